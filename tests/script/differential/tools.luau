--!strict
-- What the random functions call, and how one is run on numbers. Stock Luau loads this too, so it requires nothing.

local tools = {}

local Pair = {}
Pair.__index = Pair

function tools.pair(x: any, y: any): any
	return setmetatable({ x = x, y = y }, Pair)
end

function Pair.__add(a: any, b: any): any
	return tools.pair((a.x + b.y) % 16, (a.y - b.x) % 16)
end

function Pair.__lt(a: any, b: any): any
	return a.x < b.x or a.x == b.x and a.y < b.y
end

function Pair.push(self: any, value: any)
	self.x, self.y = value, self.x
end

--- A table whose every field is an upvalue of its metamethods.
function tools.proxy(held: any): any
	return setmetatable({}, {
		__index = function()
			return held
		end,
		__newindex = function(_, _, value)
			held = value
		end,
	})
end

function tools.forward(callee: any, ...: any): ...any
	return callee(...)
end

function tools.protect(callee: any, ...: any): ...any
	return select(2, pcall(callee, ...))
end

--- Mixes a number into a running total, so that the total depends on the order.
function tools.mix(total: any, value: any): any
	return (total * 3 + value + 1) % 1024
end

local BREAK, CONTINUE = {}, {}

-- What the primitives of `@jess/shader` mean on numbers.
local plain = { int = math.floor, vec2 = vector.create }

function plain.float(x: number): number
	return x
end

function plain.func(_: string, body: any): any
	return body
end

function plain.select(condition: boolean, whenTrue: any, whenFalse: any): any
	return if condition then whenTrue else whenFalse
end

function plain.var(held: number): any
	return {
		get = function()
			return held
		end,
		set = function(_, value: number)
			held = value
		end,
	}
end

function plain.when(condition: boolean, body: () -> (), otherwise: (() -> ())?)
	if condition then
		body()
	elseif otherwise then
		otherwise()
	end
end

function plain.loop(count: number, body: (number) -> ...any)
	for index = 0, count - 1 do
		local isFinished, thrown = pcall(body, index)
		if thrown == BREAK then
			break
		elseif not isFinished and thrown ~= CONTINUE then
			error(thrown)
		end
	end
end

function plain.breakLoop()
	error(BREAK)
end

function plain.continueLoop()
	error(CONTINUE)
end

--- The arguments that each function is run on.
tools.INPUTS = {
	{ 0, 0, 0 },
	{ 1, 2, 3 },
	{ 3, 2, 1 },
	{ -1, 5, 0.5 },
	{ 7, -2.5, 2 },
	{ 2, 2, -4 },
	{ -3.25, -1, 6 },
	{ 0.5, 1.25, -0.75 },
	{ 5, 7, 9 },
	{ -6, -4, -2 },
	{ 10.5, 0, 1 },
	{ 1, -8, 3.75 },
}

--- For each row of inputs, the function's three results and then the total of what it emitted.
function tools.onNumbers(make: any): { number }
	local results = {}
	for _, row in tools.INPUTS do
		local total = 0
		local function emit(value: number): number
			total = tools.mix(total, value)
			return value
		end
		local first, second, third = make(plain, tools, emit)(table.unpack(row))
		table.move({ first, second, third, total }, 1, 4, #results + 1, results)
	end
	return results
end

return tools
