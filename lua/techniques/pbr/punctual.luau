--!strict
-- What the lights of a glTF file (KHR_lights_punctual) send to a point, for `pbr` and the path tracer alike.
--
--   local arrival = punctual.arrival(scene.lights:load(row), position)
--   local color = brdf.direct(material, view, arrival.direction) * arrival.illuminance
--
-- A lux is one unit of the environment, as in Khronos's Sample Viewer: a white matte surface that faces a light of
-- pi lux is as bright as a panorama whose texels are 1.

local color = require("@jess/color")
local scene = require("@jess/scene")
local shader = require("@jess/shader")

type Value = shader.Value

export type Arrival = {
	--- Vec3f: the unit direction to the light.
	direction: Value,
	--- How far away the light is. It is 1e30 for a directional one.
	distance: Value,
	--- Vec3f: the lux on a surface that faces the light, if nothing is in the way.
	illuminance: Value,
}

local lightIntensity = shader.parameter("lightIntensity", 1, { min = 0, max = 4 })
local lightCutoff = shader.parameter("lightCutoff", 0, { min = 0, max = 1 })

local punctual = {}

--- What arrives from a directional light that shines along `direction`.
function punctual.distant(direction: Value, lux: Value): Arrival
	return { direction = -direction, distance = shader.float(1e30), illuminance = lux }
end

--- What arrives at a point from a lamp with the fields of a row of `scene.lights`. It fades with range and across a cone
--- as the specification recommends. A lamp may lack its `range`, and one with no `direction` shines every way.
function punctual.lamp(lamp: shader.Values, candela: Value, position: Value): Arrival
	local distance = shader.max(shader.distance(lamp.position, position), 1e-6)
	local direction, illuminance = (lamp.position - position) / distance, candela / distance ^ 2
	if lamp.range and lamp.range > 0 then
		illuminance *= 1 - shader.saturate(distance / lamp.range) ^ 4
	end
	if lamp.direction then
		local fade = shader.max(lamp.innerCos - lamp.outerCos, 1e-6)
		illuminance *= shader.saturate((shader.dot(lamp.direction, -direction) - lamp.outerCos) / fade) ^ 2
	end
	return { direction = direction, distance = distance, illuminance = illuminance }
end

--- How far a row of `scene.lights` reaches, or 0 for no end. A light with no `range` ends where it would give `lightCutoff`
--- lux. Fading out by there takes at most that many lux from any point.
function punctual.range(light: shader.Values): Value
	if light.range == 0 and lightCutoff > 0 then
		return shader.sqrt(color.peak(light.color) * light.intensity * lightIntensity / lightCutoff)
	end
	return light.range
end

--- The light of a row of `scene.lights` at a point.
function punctual.arrival(light: shader.Values, position: Value): Arrival
	local strength = light.color * light.intensity * lightIntensity
	if light.kind == scene.DIRECTIONAL then
		return punctual.distant(light.direction, strength)
	end
	local lamp = table.clone(light)
	lamp.range = punctual.range(light)
	return punctual.lamp(lamp, strength, position)
end

--- The file's sun, which is its brightest directional light: whether it has one that shines, and then its row.
--- It loops over every light, so keep the answer in a buffer.
function punctual.findSun(): (Value, Value)
	local brightest, found = 0, shader.uint(0)
	shader.loop(scene.lights:size(), function(row)
		local light = scene.lights:load(row)
		local brightness = color.luminance(light.color) * light.intensity * lightIntensity
		if light.kind == scene.DIRECTIONAL and brightness > brightest then
			brightest, found = brightness, shader.uint(row)
		end
	end)
	return brightest > 0, found
end

return table.freeze(punctual)
