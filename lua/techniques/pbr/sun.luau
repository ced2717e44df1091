--!strict
-- Finds the sun in a panorama, so that it can cast shadows and need not be blurred with the rest.
--
-- A sun is small and bright. It is the light near the panorama's brightest point that stands far above both the
-- panorama's mean and everything on a ring around that point. A softbox or a window reaches the ring, so it is no sun.

local color = require("@jess/color")
local panoramas = require("./panorama")
local shader = require("@jess/shader")

type Value = shader.Value

--- Within the ring around `axis`, the radiance whose luminance passes `ceiling` belongs to the sun.
export type Cone = { axis: Value, ceiling: Value }

local TIMES_THE_MEAN, TIMES_THE_RING = 12, 2
local RING_RADIUS, RING_POINTS = math.rad(5), 96

local sun = {}

sun.cone = { axis = shader.vec3, ceiling = shader.float }

--- What is left of the radiance from `direction` without the sun.
sun.remove = shader.func("withoutSun", function(cone: Cone, direction: Value, radiance: Value): Value
	local kept = shader.min(cone.ceiling / shader.max(color.luminance(radiance), 1e-20), 1)
	return radiance * shader.select(shader.dot(direction, cone.axis) > math.cos(RING_RADIUS), kept, 1)
end)

--- Searches the panorama, which is work for one thread, once.
function sun.find(panorama: panoramas.Panorama): Cone
	local total, peak, axis = 0, 0, shader.vec3(0, 1, 0)
	panorama.each(192, shader.vec2(0), shader.vec2(1), function(direction, radiance, area)
		local luminance = color.luminance(radiance)
		total += luminance * area
		if luminance > peak then
			peak, axis = luminance, direction
		end
	end)

	-- The small number keeps this from being zero in a black panorama, whose axis stays upright.
	local across = shader.normalize(shader.vec3(axis.z, 0, 1e-6 - axis.x)) * math.sin(RING_RADIUS)
	local ceiling = total * (TIMES_THE_MEAN / (4 * math.pi))
	shader.loop(RING_POINTS, function(index)
		local angle = shader.float(index) * (2 * math.pi / RING_POINTS)
		local offset = across * shader.cos(angle) + shader.cross(axis, across) * shader.sin(angle)
		local radiance = panorama.sample(axis * math.cos(RING_RADIUS) + offset, 1024)
		ceiling = shader.max(ceiling, color.luminance(radiance) * TIMES_THE_RING)
	end)
	return { axis = axis, ceiling = ceiling }
end

return table.freeze(sun)
