--!strict
-- The markers that the call-site rewrite puts into scripts. A mark is a frame plus the number of a site.

local state: { number }, guard: (any, any) -> (), globals: { [string]: any } = ...
local type = type

-- state[1] is the last mark, and state[2] is the serial of the last GPU body begun.

function globals._jess_at(mark: number, value: any): any
	state[1] = mark
	return value
end

function globals._jess_many(mark: number, ...: any): ...any
	state[1] = mark
	return ...
end

function globals._jess_guard(mark: number, value: any, serial: number?): any
	state[1] = mark
	if type(value) == "userdata" then
		guard(value, serial or value)
	end
	return value
end

function globals._jess_equal(mark: number, left: any, right: any): boolean
	state[1] = mark
	if type(left) == "userdata" or type(right) == "userdata" then
		guard(left, right)
	end
	return left == right
end

function globals._jess_serial(): number
	return state[2]
end

-- Makes one module's `_jess_enter`, which gives the frame of a function called from the last mark.
return function(openFrame: (number) -> number)
	local frames: { { number } } = {}
	return function(index: number): number
		local byMark = frames[index]
		if not byMark then
			byMark = {}
			frames[index] = byMark
		end
		local mark = state[1]
		local frame = byMark[mark]
		if not frame then
			frame = openFrame(index)
			byMark[mark] = frame
		end
		return frame
	end
end
