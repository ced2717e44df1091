--!strict
-- A Gaussian blur of all four channels.
--
--   local frosted = blur(graph, scene, { radius = 24, scale = 0.25 })
--
-- It takes any colour target or image, and keeps its total light. Past the edges, it repeats them.
--
-- It blurs across and then down, two texels to a sample, so its cost grows with the radius. For a wide blur, lower
-- `scale`: each halving is eight times quicker, and looks the same while `radius * scale` is at least 2.

local color = require("@jess/color")
local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Options = {
	--- The standard deviation, in the input's pixels.
	radius: effect.Tunable?,
	--- The size at which the work is done: 1, 0.5, 0.25 or 0.125.
	scale: number?,
	into: render.Target?,
}

local SETTINGS = {
	radius = effect.tunable(4, 0, 64),
	scale = effect.choice({ 1, 0.5, 0.25, 0.125 }),
}

-- A pass that took too long would lose the device.
local MOST_PAIRS = 256

local function gaussian(source: render.Target, uv: Value, step: Value, deviation: Value): Value
	local function tap(texels: Value): Value
		return color.finite(source:sample(uv + step * texels))
	end
	local falloff = -0.5 / shader.max(deviation ^ 2, 1e-4)
	local sum, total = tap(0), 1
	for pair = 0, shader.min(shader.ceil(deviation * 1.5), MOST_PAIRS) - 1 do
		local texels = pair * 2 + shader.vec2(1, 2)
		local weights = shader.exp(texels ^ 2 * falloff)
		local weight = weights.x + weights.y
		local between = texels.x + weights.y / shader.max(weight, 1e-30)
		sum += (tap(between) + tap(-between)) * weight
		total += 2 * weight
	end
	return color.finite(sum / total)
end

return effect.define("blur", SETTINGS, function(graph, input, settings)
	local function resize(name: string, source: render.Target, target: render.Target): render.Target
		return graph:fullscreen(name, {
			color = target,
			fragment = function(pixel)
				return color.finite(source:sample(pixel.uv))
			end,
		})
	end
	local function sweep(name: string, source: render.Target, axis: Value, into: render.Target?): render.Target
		return graph:fullscreen(name, {
			color = into or effect.scaled(graph, name, input, settings.scale),
			fragment = function(pixel)
				local size = if source.kind == "image" then shader.targetSize else source:size()
				return gaussian(source, pixel.uv, axis / size, settings.radius * settings.scale)
			end,
		})
	end

	local small = input
	for level = 1, math.round(-math.log(settings.scale, 2)) do
		small = resize(`halve{level}`, small, effect.scaled(graph, `halve{level}`, input, 0.5 ^ level))
	end
	local across = sweep("across", small, shader.vec2(1, 0))
	if settings.scale == 1 then
		return sweep("down", across, shader.vec2(0, 1), settings.into)
	end
	local down = sweep("down", across, shader.vec2(0, 1))
	return resize("enlarge", down, settings.into or effect.scaled(graph, "enlarge", input, 1))
end) :: effect.Effect<Options>
