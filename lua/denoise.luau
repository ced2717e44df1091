--!strict
-- For effects that take a few samples at a low resolution, and make up for it afterwards.
--
-- Neighbouring pixels vary their samples by `denoise.dither`. `denoise.blur` then averages them, and
-- `denoise.enlarge` reads the result at full size. Both keep to the edges in the scene's depth.

local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Target = render.Target
type Value = shader.Value

-- Depths that differ by this share are taken for different surfaces.
local TOLERANCE = 0.01

local denoise = {}

local function distanceAt(depth: Target, uv: Value): Value
	return space.viewDepth(depth:load(space.texel(depth, uv)))
end

-- It is never zero, so that a pixel with no neighbour on its surface still gets the likeliest.
local function likeness(gap: Value, tolerance: Value): Value
	return 1 / (1 + shader.min(shader.abs(gap) / shader.max(tolerance, 1e-20), 100) ^ 4)
end

--- A Float from 0 to 1 that takes nine evenly spaced values in any three by three pixels. Under `graph:jitter` it also
--- changes with each frame.
function denoise.dither(): Value
	local cell = shader.uvec2(shader.fragCoord.xy) % 3
	return shader.fract((shader.float(cell.x * 3 + (cell.x + cell.y) % 3) + 0.5) / 9 + shader.jitter.x)
end

--- Blurs five texels of `source` that lie `step` texels apart. Once across and once down leaves no trace of the dither,
--- unless the step is a multiple of 3.
function denoise.blur(source: Target, depth: Target, uv: Value, step: Value): Value
	local size, distance = source:size(), distanceAt(depth, uv)
	local position, last = uv * size, size - 0.5
	local texels, gaps = {}, {}
	for tap = -2, 2 do
		local place = shader.clamp(position + step * tap, 0.5, last) / size
		texels[tap], gaps[tap] = source:load(space.texel(source, place)), distanceAt(depth, place) - distance
	end
	-- On a slope both neighbours differ in depth, and at an edge only one does.
	local slope, least = shader.min(shader.abs(gaps[-1]), shader.abs(gaps[1])), shader.abs(distance) * TOLERANCE
	local sum, total = shader.vec4(0), 0
	for tap = -2, 2 do
		local weight = (3 - math.abs(tap)) * likeness(gaps[tap], least + slope * (2 * math.abs(tap)))
		sum += texels[tap] * weight
		total += weight
	end
	return sum / total
end

--- A bilinear sample of a small target, from those of its texels that show the same surface as the uv.
function denoise.enlarge(source: Target, depth: Target, uv: Value): Value
	local size, distance = source:size(), distanceAt(depth, uv)
	local position, last, tolerance = uv * size, size - 0.5, shader.abs(distance) * TOLERANCE
	local first = shader.floor(position - 0.5) + 0.5
	local sum, total = shader.vec4(0), 0
	for tap = 0, 3 do
		local center = first + shader.vec2(tap % 2, tap // 2)
		local place = shader.clamp(center, 0.5, last) / size
		local cover = shader.max(1 - shader.abs(center - position), 1e-3)
		local weight = cover.x * cover.y * likeness(distanceAt(depth, place) - distance, tolerance)
		sum += source:load(space.texel(source, place)) * weight
		total += weight
	end
	return sum / total
end

return table.freeze(denoise)
