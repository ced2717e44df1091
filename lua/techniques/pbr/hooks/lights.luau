--!strict
-- Makes the `add` that a lights hook calls, either with a light, or with the direction to one and its illuminance.

local punctual = require("../punctual")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")
local values = require("./values")

type Value = shader.Value
type Fields = { [string]: any }

export type Visit = (toLight: Value, illuminance: Value, distance: Value) -> ()

local KEYS = { "position", "direction", "color", "intensity", "range", "innerConeAngle", "outerConeAngle" }

-- Says what is wrong with a light, if any of its keys would silently do nothing, or the wrong thing.
local function faultIn(light: any): string?
	if light.position == nil and light.direction == nil then
		return 'a light needs a "position", a "direction", or for a spot light both'
	elseif light.range ~= nil and light.position == nil then
		return 'a light with a "range" needs a "position"'
	end
	for _, key in { "innerConeAngle", "outerConeAngle" } do
		local angle = light[key]
		if angle ~= nil and (light.position == nil or light.direction == nil) then
			return `a light with an "{key}" is a spot, which needs both a "position" and a "direction"`
		elseif type(angle) == "number" and (angle < 0 or angle > math.pi) then
			return `a light's "{key}" must be in radians, from 0 to pi, not {angle}`
		end
	end
	return nil
end

local function arrival(light: Fields, point: Value): punctual.Arrival
	local strength = (light.color or shader.vec3(1)) * (light.intensity or 1)
	local direction = light.direction and space.unit(light.direction)
	if not light.position then
		return punctual.distant(direction, strength)
	end
	local lamp = {
		position = light.position,
		range = light.range,
		direction = direction,
		innerCos = shader.cos(light.innerConeAngle or 0),
		outerCos = shader.cos(light.outerConeAngle or math.pi / 4),
	}
	return punctual.lamp(lamp, strength, point)
end

return function(point: Value, visit: Visit): (...any) -> ()
	local function argument(what: string, value: any, wanted: string): Value
		return values.convert(value, wanted) or error(`{what} must be a {wanted}, not {values.describe(value)}`, 3)
	end
	return function(first, illuminance)
		local light: punctual.Arrival
		if illuminance ~= nil then
			local toLight = space.unit(argument("the direction to a light", first, "Vec3f"))
			light = punctual.distant(-toLight, argument("a light's illuminance", illuminance, "Vec3f"))
		elseif type(first) == "table" then
			local given: Fields = {}
			for key, value in render.checkOptions("a light", first, KEYS) do
				local isVector = key == "position" or key == "direction" or key == "color"
				given[key] = argument(`a light's "{key}"`, value, if isVector then "Vec3f" else "Float")
			end
			local fault = faultIn(first)
			if fault then
				error(fault, 2)
			end
			light = arrival(given, point)
		else
			local given = values.describe(first)
			error(`add takes a table that describes a light, or a direction and a colour, not {given}`, 2)
		end
		visit(light.direction, light.illuminance, light.distance)
	end
end
