--!strict
-- The markers that the call-site rewrite puts into scripts. A mark is a frame plus the number of a site, and `state`
-- holds the last one. The markers for control flow and assignments are in `flow/`.

local state: buffer, globals: { [string]: any } = ...
local read, write = buffer.readf64, buffer.writef64

function globals._jess_at(mark: number, value: any): any
	write(state, 0, mark)
	return value
end

function globals._jess_many(mark: number, ...: any): ...any
	write(state, 0, mark)
	return ...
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
		local mark = read(state, 0)
		local frame = byMark[mark]
		if not frame then
			frame = openFrame(index)
			byMark[mark] = frame
		end
		return frame
	end
end
