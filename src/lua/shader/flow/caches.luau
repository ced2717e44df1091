--!strict
-- Caches. Filling one is work of load time: it happens once, even if a GPU condition is what reaches it.

local flow: any = ...
local native, run, births = flow.native, flow.run, flow.births

-- A mark modulo this is the number of its site, and the quotient stands for its call.
local SITES = 2 ^ 24

-- When a test last found nil: at each site, and in each call of a function.
local testsBySite: { number }, testsByCall: { number } = {}, {}

local function makeOld(value: any)
	if type(value) == "table" and births[value] then
		births[value] = nil
		for _, field in next, value do
			makeOld(field)
		end
	end
end

local function holdsOnlyLoadTime(value: any, seen: any): boolean
	if type(value) ~= "table" then
		return type(value) ~= "userdata" or native.isLoadTime(value)
	elseif births[value] and not seen[value] then
		seen[value] = true
		for _, field in next, value do
			if not holdsOnlyLoadTime(field, seen) then
				return false
			end
		end
	end
	return true
end

-- What modules have returned.
local modules: any = {}

function flow.noteModule(value: any)
	if type(value) == "table" or type(value) == "function" then
		modules[value] = true
	end
end

-- Whether a value is what a cache is filled with: one that has just been made. An older one has been chosen instead.
local function isNew(value: any, condition: any): boolean
	if type(value) == "userdata" then
		return native.isNew(condition.point, value)
	end
	local hasAge = type(value) == "table" or type(value) == "function" or type(value) == "buffer"
	return type(value) == "string" or hasAge and (modules[value] or (births[value] or 0) >= condition.serial)
end

-- Takes a write to an empty place for the filling of a cache, if it is one, and gives whether it is. That needs a place
-- from before the stage, a test in the same function that has just found nil, and a new value of load time.
function flow.fillCache(place: any, value: any): boolean
	local condition = flow.condition(place.birth)
	if not condition or place.birth >= run.frames[1].serial then
		return false
	elseif (testsByCall[flow.mark() // SITES] or 0) < condition.serial then
		return false
	elseif not isNew(value, condition) or not holdsOnlyLoadTime(value, {}) then
		return false
	end
	makeOld(value)
	births[value] = nil
	if place.owner then
		flow.uneven[place.owner] = true
	end
	run.fills[value] = { frame = condition, isInSecond = condition.isInSecond, cause = flow.cause(condition) }
	return true
end

-- Notes a test of whether a value is there. A cache's own test may find what has filled it. The answer to any other
-- would depend on the GPU, once the condition round the filling has ended.
function flow.testPresence(value: any)
	local site = flow.mark() % SITES
	if value == nil then
		testsBySite[site], testsByCall[flow.mark() // SITES] = run.clock, run.clock
		return
	end
	local fill = run.fills[value]
	local isWithin = table.find(run.frames, fill.frame) and fill.frame.isInSecond == fill.isInSecond
	if not isWithin and fill.frame.kind ~= "func" and (testsBySite[site] or 0) < fill.frame.serial then
		local message = "whether this is there depends on the GPU, since it was first made under a GPU condition"
		native.refuse(message, "make it before the condition", fill.cause)
	end
end
