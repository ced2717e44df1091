--!strict
-- Caches. Filling one is work of load time: it happens once, even if a GPU condition is what reaches it.

local flow: any = ...
local native, run, births = flow.native, flow.run, flow.births

-- A mark modulo this is the number of its site.
local SITES = 2 ^ 24

local function makeOld(value: any)
	if type(value) == "table" and births[value] then
		births[value] = nil
		for _, field in next, value do
			makeOld(field)
		end
	end
end

-- Takes a write to an empty place for the filling of a cache, if it is one, and gives whether it is. That needs a place
-- from before the stage, a test that has just found nil, and a value of load time that the GPU could not hold instead.
function flow.fillCache(place: any, value: any): boolean
	local condition, kind = flow.condition(place.birth), type(value)
	if not condition or place.birth >= run.frames[1].serial or run.sawNil < condition.serial then
		return false
	elseif kind == "nil" or kind == "number" or kind == "boolean" or not native.isLoadTime(value) then
		return false
	end
	makeOld(value)
	births[value] = nil
	run.fills[value] = { frame = condition, isInSecond = condition.isInSecond, cause = flow.cause(condition) }
	return true
end

-- Notes a test of whether a value is there. A cache's own test may find what has filled it. The answer to any other
-- would depend on the GPU, once the condition round the filling has ended.
function flow.testPresence(value: any)
	local site = flow.mark() % SITES
	if value == nil then
		run.sawNil, run.nilTests[site] = run.clock, run.clock
		return
	end
	local fill = run.fills[value]
	local isWithin = table.find(run.frames, fill.frame) and fill.frame.isInSecond == fill.isInSecond
	if not isWithin and fill.frame.kind ~= "func" and (run.nilTests[site] or 0) < fill.frame.serial then
		local message = "whether this is there depends on the GPU, since it was first made under a GPU condition"
		native.refuse(message, "make it before the condition", fill.cause)
	end
end
