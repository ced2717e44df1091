--!strict
-- Finds the sun in a panorama, so that it can cast shadows and need not be blurred with the rest.
--
-- The sun is whatever stands far above the panorama's mean, near its brightest point. Both functions agree on that,
-- so the light that one finds is the light that the other removes. An evenly lit panorama has no sun.

local color = require("@jess/color")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

--- Gives the radiance from a direction, averaged as if the panorama were `width` texels wide.
export type Panorama = (direction: Value, width: number) -> Value

--- `color` is an illuminance. Radiance whose luminance passes `ceiling` belongs to the sun.
export type Sun = { direction: Value, color: Value, ceiling: Value }

local COLUMNS, ROWS = 128, 64
local TIMES_THE_MEAN = 12
local CONE = math.cos(math.rad(12))

local sun = {}

sun.element = { direction = shader.vec3, color = shader.vec3, ceiling = shader.float }

-- Visits the whole sphere, with each patch's direction, radiance and solid angle.
local function survey(panorama: Panorama, visit: (Value, Value, Value) -> ())
	shader.loop(COLUMNS * ROWS, function(index)
		local cell = shader.ivec2(shader.rem(index, COLUMNS), index / COLUMNS)
		local uv = (shader.vec2(cell) + 0.5) / shader.vec2(COLUMNS, ROWS)
		local direction = space.fromEquirectangular(uv)
		visit(direction, panorama(direction, COLUMNS), shader.sin(uv.y * math.pi) * 2 * math.pi ^ 2 / (COLUMNS * ROWS))
	end)
end

--- What is left of the radiance from `direction` without the sun.
function sun.remove(found: Sun, direction: Value, radiance: Value): Value
	local kept = shader.min(found.ceiling / shader.max(color.luminance(radiance), 1e-6), 1)
	return if shader.dot(direction, found.direction) > CONE then radiance * kept else radiance
end

--- Searches the panorama, which is work for one thread, once.
function sun.find(panorama: Panorama): Sun
	local mean, peak, brightest = 0, 0, shader.vec3(0, 1, 0)
	survey(panorama, function(direction, radiance, solidAngle)
		local luminance = color.luminance(radiance)
		mean += luminance * solidAngle / (4 * math.pi)
		if luminance > peak then
			peak, brightest = luminance, direction
		end
	end)

	local roughly: Sun = { direction = brightest, color = shader.vec3(0), ceiling = mean * TIMES_THE_MEAN }
	local total, center = shader.vec3(0), brightest * 1e-6
	survey(panorama, function(direction, radiance, solidAngle)
		local excess = (radiance - sun.remove(roughly, direction, radiance)) * solidAngle
		total += excess
		center += direction * color.luminance(excess)
	end)
	return { direction = shader.normalize(center), color = total, ceiling = roughly.ceiling }
end

return table.freeze(sun)
