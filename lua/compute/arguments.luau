--!strict
-- Checks what a script gives to `@jess/compute`, and turns it into what the passes use.

local payload = require("./payload")
local render = require("@jess/render")
local shader = require("@jess/shader")
local tiles = require("./tiles")
local workgroup = require("./workgroup")

type Value = shader.Value

--- One call of the library.
export type Call = { name: string, input: tiles.Input, options: any }

local arguments = {}

local LARGEST_FLOAT = 3.4028234663852886e38

--- The least and the greatest value of each kind of component.
local EXTREMES = { f = { -LARGEST_FLOAT, LARGEST_FLOAT }, i = { -2 ^ 31, 2 ^ 31 - 1 }, u = { 0, 2 ^ 32 - 1 } }
local SCALARS = { Float = "f", Int = "i", UInt = "u" }
local CONSTRUCTORS: { [string]: any } = { Float = shader.float, Int = shader.int, UInt = shader.uint }
for kind, prefix in { f = "", i = "i", u = "u" } :: { [string]: string } do
	for width = 2, 4 do
		CONSTRUCTORS[`Vec{width}{kind}`] = (shader :: any)[`{prefix}vec{width}`]
	end
end

local function is(value: any, kind: string): boolean
	return typeof(value) == kind
end

local function isBuffer(value: any): boolean
	return is(value, "resource") and value.kind == "buffer"
end

local function isWhole(value: any, least: number, most: number): boolean
	return type(value) == "number" and value % 1 == 0 and value >= least and value <= most
end

local function isOfType(value: any, ...: string): boolean
	return is(value, "shader value") and table.find({ ... }, value.type) ~= nil
end

local function describe(value: any): string
	if type(value) == "string" then
		return `"{value}"`
	elseif is(value, "shader value") then
		return `a value of type {value.type}`
	end
	return if type(value) == "table" or type(value) == "function" then `a {type(value)}` else tostring(value)
end

--- Raises an error at the script's call of the library.
function arguments.raise(message: string): never
	local level = 1
	-- The functions of jess itself have no line.
	while string.find(debug.info(level, "s"), "^@jess/compute") or debug.info(level, "l") < 1 do
		level += 1
	end
	error(message, level)
end

local function refuse(name: string, key: string, expected: string, given: any): never
	return arguments.raise(`"{key}" of {name} must be {expected}, not {describe(given)}`)
end

--- A function that gives the option `count` as a UInt.
local function readCount(name: string, buffer: render.Buffer, count: any): () -> Value
	local expected = "a whole number, an Int or UInt, a buffer of those, or a function that gives one"
	if isBuffer(count) and count.element ~= "UInt" and count.element ~= "Int" then
		arguments.raise(`"count" of {name} is {count}, which does not hold Ints or UInts`)
	elseif isWhole(count, 0, math.huge) and (count :: number) > (buffer.count or 2 ^ 32 - 1) then
		arguments.raise(`"count" of {name} is {count}, which is more than {buffer} holds`)
	elseif not (isWhole(count, 0, math.huge) or isBuffer(count) or isOfType(count, "Int", "UInt")) then
		if type(count) ~= "function" then
			refuse(name, "count", expected, count)
		end
		count = render.keepScope(count)
	end
	return function()
		local value = if isBuffer(count) then count:load(0) elseif type(count) == "function" then count() else count
		if isWhole(value, 0, 2 ^ 32 - 1) then
			value = shader.uint(value)
		elseif not isOfType(value, "Int", "UInt") then
			arguments.raise(`"count" of {name} must return an Int or UInt, not {describe(value)}`)
		end
		return shader.min(shader.uint(shader.max(value, 0)), buffer:size())
	end
end

--- Checks what all the functions take. `keys` are this one's own options.
function arguments.read(name: string, graph: any, buffer: any, options: any, keys: { string }): Call
	if not is(graph, "graph") then
		arguments.raise(`argument 1 of {name} must be the graph, not {describe(graph)}`)
	elseif not isBuffer(buffer) then
		arguments.raise(`argument 2 of {name} must be a buffer, not {describe(buffer)}`)
	end
	local given = render.checkOptions(name, options, { "count", "once", table.unpack(keys) })
	local function size(): Value
		return buffer:size()
	end
	local input: tiles.Input = {
		graph = graph,
		buffer = buffer,
		count = if given.count == nil then size else readCount(name, buffer, given.count),
		capacity = if type(given.count) == "number" then given.count else buffer.count,
		isWhole = given.count == nil,
	}
	local call = { name = name, input = input, options = given }
	input.once = arguments.boolean(call, "once")
	return call
end

function arguments.boolean(call: Call, key: string): boolean
	local given = call.options[key]
	return if given == nil or type(given) == "boolean"
		then given == true
		else refuse(call.name, key, "a boolean", given)
end

function arguments.whole(call: Call, key: string, default: number, most: number): number
	local given = if call.options[key] == nil then default else call.options[key]
	return if isWhole(given, 1, most) then given else refuse(call.name, key, `a whole number from 1 to {most}`, given)
end

--- An option that is a function of an element and its index, and returns one of the types given.
function arguments.callback(call: Call, key: string, ...: string): ((element: Value, index: Value) -> Value)?
	local given, types = call.options[key], { ... }
	if given == nil then
		return nil
	elseif type(given) ~= "function" then
		refuse(call.name, key, "a function", given)
	end
	local scoped: any = render.keepScope(given)
	return function(element, index)
		local result = scoped(element, index)
		if type(result) == "boolean" then
			result = shader.bool(result)
		elseif isWhole(result, 0, 2 ^ 32 - 1) then
			result = shader.uint(result)
		end
		if not isOfType(result, table.unpack(types)) then
			arguments.raise(`"{key}" of {call.name} must return {table.concat(types, " or ")}, not {describe(result)}`)
		end
		return result
	end
end

local function refuseElement(call: Call, expected: string, help: string?): never
	local buffer = call.input.buffer
	local held = if type(buffer.element) == "string" then buffer.element else "a struct"
	return arguments.raise(
		`{call.name} takes {expected}, but the element of {buffer} is {held}{if help then `: {help}` else ""}`
	)
end

--- The buffer's element, which must be a Float, Int or UInt.
function arguments.scalar(call: Call, help: string?): string
	local element = call.input.buffer.element
	return if SCALARS[element] then element else refuseElement(call, "Floats, Ints or UInts", help)
end

function arguments.values(call: Call): payload.Values?
	local given, input = call.options.values, call.input
	if given ~= nil and given ~= "indices" and not isBuffer(given) then
		refuse(call.name, "values", 'a buffer or "indices"', given)
	elseif isBuffer(given) and given.count and input.capacity and given.count < input.capacity then
		arguments.raise(
			`"values" of {call.name} is {given}, which has {given.count} elements and needs {input.capacity}`
		)
	end
	return given
end

--- The two ends of the option `range`, as Floats.
function arguments.range(call: Call): (Value, Value)
	local given = call.options.range
	local function isEnd(value: any): boolean
		return (type(value) == "number" and math.abs(value) <= LARGEST_FLOAT) or isOfType(value, "Float")
	end
	if type(given) ~= "table" or #given ~= 2 or not isEnd(given[1]) or not isEnd(given[2]) then
		refuse(call.name, "range", "{ low, high }, with two numbers or Floats", given)
	elseif type(given[1]) == "number" and type(given[2]) == "number" and given[1] >= given[2] then
		arguments.raise(`"range" of {call.name} must rise, but goes from {given[1]} to {given[2]}`)
	end
	return shader.float(given[1]), shader.float(given[2])
end

function arguments.operation(call: Call): workgroup.Operation
	local element, given, identity = call.input.buffer.element, call.options.operation, call.options.identity
	local construct: any = CONSTRUCTORS[element] or refuseElement(call, "Floats, Ints, UInts or vectors of them")
	local extremes = EXTREMES[SCALARS[element] or string.sub(element, -1)]
	local known: { [any]: { join: any, identity: number } } = {
		sum = { join = workgroup.COUNTING.join, identity = 0 },
		min = { join = shader.min, identity = extremes[2] },
		max = { join = shader.max, identity = extremes[1] },
	}
	if type(given) ~= "function" then
		local named = known[if given == nil then "sum" else given]
			or refuse(call.name, "operation", '"sum", "min", "max" or a function', given)
		if identity ~= nil then
			arguments.raise(`"identity" of {call.name} is only for an "operation" that is a function`)
		end
		return { join = named.join, identity = construct(named.identity) }
	end
	if type(identity) ~= "number" and not isOfType(identity, element) then
		refuse(call.name, "identity", `the {element} that "operation" leaves others unchanged by`, identity)
	end
	local scoped: any = render.keepScope(given)
	local function join(a: Value, b: Value): Value
		local result = scoped(a, b)
		if not isOfType(result, element) then
			arguments.raise(`"operation" of {call.name} must return {element}, not {describe(result)}`)
		end
		return result
	end
	local isNumber = type(identity) == "number"
	return {
		join = join,
		identity = if isNumber then construct(math.clamp(identity, extremes[1], extremes[2])) else identity,
	}
end

return table.freeze(arguments)
