--!strict
-- The markers of a module that an editor asks about. `syntax/rewrite/spots.rs` puts them in.

local note: (spot: number, value: any) -> (), globals: { [string]: any } = ...
local type = type

-- Looking through a table is slow, and one that is read often seldom changes its shape.
local MOST_LOOKS = 32
local looks: { number } = {}

function globals._jess_see(spot: number, ...: any): ...any
	local value = ...
	local kind = type(value)
	if kind == "table" or kind == "function" then
		looks[spot] = (looks[spot] or 0) + 1
		if looks[spot] > MOST_LOOKS then
			return ...
		end
	end
	note(spot, value)
	return ...
end

-- Gives the three markers that can start a loop. Each notes whether the loop is on the GPU.
function globals._jess_see_loop(spot: number): (any, any, any)
	local function noting(start: any)
		return function(...: any): (any, any)
			local step, state = start(...)
			return function(loop: any): (any, any)
				local goesOn, counter = step(loop)
				note(spot, loop.isOnGpu == true)
				return goesOn, counter
			end,
				state
		end
	end
	local function startGeneric(...: any): ...any
		note(spot, false)
		return globals._jess_in(...)
	end
	return noting(globals._jess_for), noting(globals._jess_while), startGeneric
end
