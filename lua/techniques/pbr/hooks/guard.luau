--!strict
-- Stands between a hook and a surface's fields, and checks each use of them there and then, where an error can point at it.

local render = require("@jess/render")
local shader = require("@jess/shader")
local values = require("./values")

type Value = shader.Value
type Fields = { [string]: any }

-- Gives what a field becomes when `value` is assigned to it, or else nil and the reason.
local function assigned(fields: Fields, model: any, name: string, value: any): (Value?, string?)
	if model == nil then
		return nil, `a hook cannot change a surface's "{name}"`
	end
	local converted = values.convert(value, model.type)
	if converted == nil and name == "baseColor" then
		local rgb = values.convert(value, "Vec3f")
		converted = rgb and shader.vec4(rgb, fields.baseColor.a)
	end
	if converted == nil then
		return nil, `a surface's "{name}" must be a {model.type}, not {values.describe(value)}`
	end
	return converted, nil
end

-- Refuses a name that is not among a table's keys, and suggests the nearest.
local function checkName(fields: Fields, name: any)
	if fields[name] == nil then
		local names = {}
		for known in fields do
			table.insert(names, known)
		end
		table.sort(names)
		render.checkOptions("a surface", { [name] = true }, names)
	end
end

--- `settable` has a value of the right type for each field that the hook may change.
return function(fields: Fields, settable: Fields): any
	return setmetatable({}, {
		__index = function(_, name: string)
			checkName(fields, name)
			return fields[name]
		end,
		__newindex = function(_, name: string, value: any)
			checkName(fields, name)
			local converted, fault = assigned(fields, settable[name], name, value)
			if fault then
				error(fault, 2)
			end
			fields[name] = converted
		end,
		__iter = function()
			return next, fields
		end,
	})
end
