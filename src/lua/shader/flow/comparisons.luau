--!strict
-- `==`, `<` and the other comparisons.

local flow: any, globals: any = ...
local native, run, state, linked, truthOf = flow.native, flow.run, flow.state, flow.linked, flow.truthOf
local type, rawequal, rawget, getmetatable, write = type, rawequal, rawget, getmetatable, buffer.writef64

-- The metamethod that Luau would use to compare two tables. Luau itself would turn a Bool from it into true.
local function sharedMethod(left: any, right: any, name: string): any
	local first, second = getmetatable(left), getmetatable(right)
	local method = type(first) == "table" and type(second) == "table" and rawget(first, name)
	return method and rawequal(method, rawget(second, name)) and method
end

-- A Bool, if either side is a shader value that the GPU can compare.
local function onGpu(operator: string, left: any, right: any): any
	return (type(left) == "userdata" or type(right) == "userdata") and native.compare(operator, left, right)
end

local function less(left: any, right: any): any
	local method = type(left) == "table" and sharedMethod(left, right, "__lt")
	return if method then truthOf(method(left, right)) else left < right
end

local function atMost(left: any, right: any): any
	if type(left) == "table" and sharedMethod(left, right, "__le") then
		return truthOf(sharedMethod(left, right, "__le")(left, right))
	elseif type(left) == "table" and sharedMethod(left, right, "__lt") then
		return globals._jess_not(flow.mark(), less(right, left))
	end
	return left <= right
end

function flow.refuseIdentity(left: any, right: any)
	local isCopy = flow.arguments[left] or flow.arguments[right]
	if not rawequal(left, right) and (isCopy or linked[left] and flow.mayAlias(left, right)) then
		flow.refuse("whether these are the same table depends on the GPU", "compare a field of theirs instead")
	end
end

local function equal(operator: string, left: any, right: any): any
	if left == nil or right == nil then
		local other = if left == nil then right else left
		if other == nil or run.fills[other] then
			flow.testPresence(other)
		elseif flow.undecided[other] then
			native.truth(other)
		end
	elseif type(left) == "userdata" or type(right) == "userdata" then
		local result = native.compare(operator, left, right)
		if result ~= nil then
			return result
		end
	elseif type(left) == "table" and type(right) == "table" then
		local method = sharedMethod(left, right, "__eq")
		if method then
			local truth = truthOf(method(left, right))
			return if operator == "==" then truth else globals._jess_not(flow.mark(), truth)
		end
		flow.refuseIdentity(left, right)
	end
	return (left == right) == (operator == "==")
end

function globals._jess_equal(mark: number, left: any, right: any): any
	write(state, 0, mark)
	if type(left) == "number" and type(right) == "number" then
		return left == right
	end
	return equal("==", left, right)
end

function globals._jess_unequal(mark: number, left: any, right: any): any
	write(state, 0, mark)
	if type(left) == "number" and type(right) == "number" then
		return left ~= right
	end
	return equal("~=", left, right)
end

function globals._jess_less(mark: number, left: any, right: any): any
	write(state, 0, mark)
	if type(left) == "number" and type(right) == "number" then
		return left < right
	end
	return onGpu("<", left, right) or less(left, right)
end

function globals._jess_at_most(mark: number, left: any, right: any): any
	write(state, 0, mark)
	if type(left) == "number" and type(right) == "number" then
		return left <= right
	end
	return onGpu("<=", left, right) or atMost(left, right)
end

function globals._jess_greater(mark: number, left: any, right: any): any
	write(state, 0, mark)
	if type(left) == "number" and type(right) == "number" then
		return left > right
	end
	return onGpu(">", left, right) or less(right, left)
end

function globals._jess_at_least(mark: number, left: any, right: any): any
	write(state, 0, mark)
	if type(left) == "number" and type(right) == "number" then
		return left >= right
	end
	return onGpu(">=", left, right) or atMost(right, left)
end
