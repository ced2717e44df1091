--!strict
-- Smooths jagged edges from the finished picture alone: Lottes's fast approximate antialiasing.
--
--   fxaa(graph, tonemap(graph, scene), { into = graph.output })
--
-- It takes linear colour from 0 to 1, so it follows tone mapping. It needs no depth or history and leaves no ghosts,
-- but it softens fine texture a little, and cannot steady things thinner than a pixel. `taa` can.

local color = require("@jess/color")
local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Options = {
	--- The least contrast that counts as an edge, as a share of the brightness there.
	threshold: effect.Tunable?,
	--- How much lone pixels are blended with their neighbours.
	subpixel: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	threshold = effect.tunable(0.125, 0.03, 0.5),
	subpixel = effect.tunable(0.5, 0, 1),
}

-- Edges fainter than this are too dark to see.
local FAINTEST = 0.03
-- How far along an edge each look for its end is, in pixels.
local SEARCH = shader.array({ 1, 2, 3, 4.5, 6.5, 8.5, 12, 16, 24 })

-- Roughly how light a colour looks.
local lightness = shader.func("lightness", function(rgb: Value): Value
	return shader.sqrt(shader.saturate(color.luminance(color.finite(rgb))))
end)

-- How far to move the pixel's sample across the edge that it is on, in pixels. `at` gives the lightness at an offset.
local function shift(at: (Value) -> Value, center: Value, sides: Value, contrast: Value, subpixel: Value): Value
	local left, right, up, down = sides.x, sides.y, sides.z, sides.w
	local upLeft, upRight = at(shader.vec2(-1, -1)), at(shader.vec2(1, -1))
	local downLeft, downRight = at(shader.vec2(-1, 1)), at(shader.vec2(1, 1))

	local top, bottom = shader.vec3(upLeft, up, upRight), shader.vec3(downLeft, down, downRight)
	local west, east = shader.vec3(upLeft, left, downLeft), shader.vec3(upRight, right, downRight)
	local tent = shader.vec3(1, 2, 1)
	local bendDown = shader.dot(shader.abs(top + bottom - 2 * shader.vec3(left, center, right)), tent)
	local bendAcross = shader.dot(shader.abs(west + east - 2 * shader.vec3(up, center, down)), tent)
	local isLevel = bendDown >= bendAcross

	local rises = (if isLevel then sides.zw else sides.xy) - center
	local isBehind = shader.abs(rises.x) >= shader.abs(rises.y)
	local rise = if isBehind then rises.x else rises.y
	local along = if isLevel then shader.vec2(1, 0) else shader.vec2(0, 1)
	local across = if isBehind then -along.yx else along.yx

	-- Walks the line between the two sides. It gives where that stops being half of each, and what it has become.
	local onEdge = at(across / 2)
	local function findEnd(direction: Value): Value
		local found = shader.vec2(0)
		for step = 0, #SEARCH - 1 do
			found = shader.vec2(SEARCH[step], at(across / 2 + direction * SEARCH[step]) - onEdge)
			if shader.abs(found.y) >= shader.abs(rise) / 4 then
				break
			end
		end
		return found
	end
	local ahead, behind = findEnd(along), findEnd(-along)
	local nearer = if ahead.x < behind.x then ahead else behind
	local isCutInto = nearer.y * rise >= rise ^ 2 / 8
	local stair = if isCutInto then 0.5 - (nearer.x - 0.5) / (ahead.x + behind.x - 1) else 0

	local around = (shader.dot(top + bottom, tent) + 2 * (left + right)) / 12
	local loneliness = shader.smoothstep(0, 1, shader.abs(around - center) / contrast) ^ 2
	return across * shader.max(stair, loneliness * subpixel)
end

return effect.define("fxaa", SETTINGS, function(graph, input, settings)
	return effect.apply(graph, input, settings.into, function(rgb, uv)
		local size = input:size()
		local function at(offset: Value): Value
			return lightness(input:sample(uv + offset / size, { level = 0 }).rgb)
		end
		local function texel(offset: Value): Value
			return input:sample(uv + offset / size, { level = 0, sampler = effect.nearest }).rgb
		end
		local function beside(x: number, y: number): Value
			return lightness(texel(shader.vec2(x, y)))
		end
		local center, sides = lightness(rgb), shader.vec4(beside(-1, 0), beside(1, 0), beside(0, -1), beside(0, 1))
		local lightest = shader.max(center, sides.x, sides.y, sides.z, sides.w)
		local contrast = lightest - shader.min(center, sides.x, sides.y, sides.z, sides.w)

		if contrast < shader.max(lightest * settings.threshold, FAINTEST) then
			return rgb
		end
		local offset = shift(at, center, sides, contrast, settings.subpixel)
		return shader.mix(rgb, color.finite(texel(shader.sign(offset))), shader.length(offset))
	end)
end) :: effect.Effect<Options>
