--!strict
-- Takes what a user's hook hands over, which may be a Luau value or a shader value, and makes a shader value of it.

local shader = require("@jess/shader")

type Value = shader.Value

local values = {}

--- Whether `typeof` gives this name. The type checker refuses a comparison with a name that it does not know.
function values.is(value: any, kind: string): boolean
	return typeof(value) == kind
end

--- What an error calls a value, such as "a Vec2f".
function values.describe(value: any): string
	if value == nil then
		return "nil"
	end
	return `a {if values.is(value, "shader value") then value.type else typeof(value)}`
end

--- Gives `value` as a shader value of the type `wanted`, or nil if it cannot stand for one.
function values.convert(value: any, wanted: string): Value?
	if type(value) == "boolean" then
		return if wanted == "Bool" then shader.bool(value) else nil
	elseif type(value) == "table" and #value == 3 then
		return values.convert(shader.vec3(table.unpack(value)), wanted)
	elseif type(value) == "table" and #value == 4 then
		return values.convert(shader.vec4(table.unpack(value)), wanted)
	elseif type(value) == "number" then
		return values.convert(shader.float(value), wanted)
	elseif not values.is(value, "shader value") then
		return nil
	elseif value.type == "Float" and wanted == "Vec3f" then
		return shader.vec3(value)
	end
	-- A value with no type is a mistake that has been reported already.
	return if value.type == wanted or value.type == nil then value else nil
end

return table.freeze(values)
