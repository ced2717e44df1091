--!strict
-- The glow that a lens gives to bright things.
--
--   scene = bloom(graph, scene, { strength = 0.1 })
--
-- It takes linear light, before tone mapping. It moves light and adds none, so a flat field stays as it is.
--
-- The picture is halved again and again, and each level is then blended back over the one above it, after Jimenez
-- (2014). That needs a third of the picture's memory for a glow of any width, but the width is a number of pixels:
-- add a level for each doubling of the viewport.

local color = require("@jess/color")
local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Options = {
	--- How many times the picture is halved. Each doubles the glow's reach.
	levels: number?,
	--- The share of light that is scattered.
	strength: effect.Tunable?,
	--- The share of each level's light that goes on to the next, wider one.
	spread: effect.Tunable?,
	--- Only light above this brightness glows.
	threshold: effect.Tunable?,
	--- Light above this brightness glows no more, which keeps a lone glint from flashing.
	limit: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	levels = effect.count(6, 1, 12),
	strength = effect.tunable(0.06, 0, 1),
	spread = effect.tunable(0.7, 0, 1),
	threshold = effect.tunable(0, 0, 10),
	limit = effect.tunable(200, 1, 2000),
}

-- Binomial filters along one axis, as bilinear taps. An offset is in texels.
type Kernel = { { offset: number, weight: number } }
local SHRINK: Kernel = { { offset = -0.75, weight = 1 / 2 }, { offset = 0.75, weight = 1 / 2 } }
local SHRINK_SMOOTHLY: Kernel = {
	{ offset = -5 / 3, weight = 3 / 16 },
	{ offset = 0, weight = 10 / 16 },
	{ offset = 5 / 3, weight = 3 / 16 },
}
local ENLARGE: Kernel = { { offset = -0.5, weight = 1 / 2 }, { offset = 0.5, weight = 1 / 2 } }

local function filter(
	kernel: Kernel,
	source: shader.Texture,
	uv: Value,
	size: Value,
	adjust: ((Value) -> Value)?
): Value
	local sum = shader.vec3(0)
	for _, row in kernel do
		for _, column in kernel do
			local rgb = source:sample(uv + shader.vec2(column.offset, row.offset) / size).rgb
			sum += (if adjust then adjust(rgb) else rgb) * (column.weight * row.weight)
		end
	end
	return sum
end

return effect.define("bloom", SETTINGS, function(graph, input, settings)
	local function glowing(rgb: Value): Value
		local light = shader.max(color.finite(rgb), 0)
		local peak = shader.max(light.r, light.g, light.b, 1e-10)
		return light * (shader.max(shader.min(peak, settings.limit) - settings.threshold, 0) / peak)
	end

	local levels = {}
	for level = 1, settings.levels do
		levels[level] = effect.scaled(graph, `level{level}`, input, 0.5 ^ level)
	end
	graph:fullscreen("down1", {
		color = levels[1],
		fragment = function(pixel)
			return shader.vec4(filter(SHRINK, input, pixel.uv, shader.targetSize * 2, glowing), 1)
		end,
	})

	-- The other passes share two programs, and each binds the level that it reads.
	local source = shader.texture("source")
	local function resample(kernel: Kernel, alpha: Value | number): shader.Program
		return shader.program({
			fragment = function(pixel)
				return shader.vec4(filter(kernel, source, pixel.uv, source:size()), alpha)
			end,
		})
	end
	local shrink, enlarge = resample(SHRINK_SMOOTHLY, 1), resample(ENLARGE, shader.saturate(settings.spread))
	for level = 2, settings.levels do
		local above = levels[level - 1]:after(`down{level - 1}`)
		graph:fullscreen(`down{level}`, { program = shrink, bind = { source = above }, color = levels[level] })
	end
	for level = settings.levels - 1, 1, -1 do
		local bind = { source = levels[level + 1] }
		graph:fullscreen(`up{level}`, { program = enlarge, bind = bind, color = levels[level], blend = "alpha" })
	end

	return effect.apply(graph, input, settings.into, function(rgb, uv)
		return rgb + (levels[1]:sample(uv).rgb - glowing(rgb)) * settings.strength
	end)
end) :: effect.Effect<Options>
