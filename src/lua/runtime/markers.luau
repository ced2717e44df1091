--!strict
-- The markers that the call-site rewrite puts into scripts. A mark is a frame plus the number of a site.

local state: buffer, guard: (any, any) -> (), globals: { [string]: any } = ...
local type, read, write = type, buffer.readf64, buffer.writef64

-- Where the state holds the last mark, and the serial of the last GPU body begun.
local MARK, SERIAL = 0, 8

function globals._jess_at(mark: number, value: any): any
	write(state, MARK, mark)
	return value
end

function globals._jess_many(mark: number, ...: any): ...any
	write(state, MARK, mark)
	return ...
end

function globals._jess_guard(mark: number, value: any, serial: number?): any
	write(state, MARK, mark)
	if type(value) == "userdata" then
		guard(value, serial or value)
	end
	return value
end

function globals._jess_equal(mark: number, left: any, right: any): boolean
	write(state, MARK, mark)
	if type(left) == "userdata" or type(right) == "userdata" then
		guard(left, right)
	end
	return left == right
end

function globals._jess_serial(): number
	return read(state, SERIAL)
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
		local mark = read(state, MARK)
		local frame = byMark[mark]
		if not frame then
			frame = openFrame(index)
			byMark[mark] = frame
		end
		return frame
	end
end
