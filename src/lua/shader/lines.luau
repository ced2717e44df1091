--!strict
-- Makes one module's `_jess_line`, which coverage's rewrite calls before each statement.

local run: any, counts: { number }, countInFrame: (number, { any }) -> () = ...

return function(index: number)
	if run.frames[1] then
		countInFrame(index, run.frames)
	else
		counts[index] += 1
	end
end
