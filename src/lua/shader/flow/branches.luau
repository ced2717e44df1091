--!strict
-- All that tests a value: `if`, `not`, `and` and `or`.
--
-- Each marker starts with the case of a plain value and no open frame. That makes no call, since calls are what is slow.

local flow: any, globals: any = ...
local native, run, state, ABSENT, ROOT = flow.native, flow.run, flow.state, flow.ABSENT, flow.ROOT
local type, rawequal, rawget, getmetatable, write = type, rawequal, rawget, getmetatable, buffer.writef64

-- What `c and a` gives to the `or` after it: whether it is true, and its value if so.
local Maybe = {}

-- Past this many frames, branches outside any stage are taken for a recursion that never ends.
local MOST_FRAMES = 1000
-- An arm may stay open as a guard only while the shader has room for this many more levels.
local ROOM_TO_SPARE = 20

-- A boolean, or a Bool if only the GPU knows.
local function truthOf(value: any): any
	if value == true or value == false then
		return value
	elseif value == nil or run.fills[value] then
		flow.testPresence(value)
	end
	return if type(value) == "userdata" then native.truth(value) else value ~= nil
end
flow.truthOf = truthOf

-- Refuses a test of a ray's hit, or of any other table whose `found` is a Bool. It would be true where that is false.
local function checkTested(value: any)
	local found = type(value) == "table" and rawget(value, "found")
	if type(found) == "userdata" and not flow.undecided[found] and native.isBool(found) then
		local help = "test its field, as in: if hit.found then. To ask whether there is a table, compare it with nil"
		native.refuse("this is a table, so it is true even where its `found` is false", help, nil)
	end
end
flow.checkTested = checkTested

local function open(mark: number, condition: any, isExplicit: boolean?): any
	if #run.frames > MOST_FRAMES or not isExplicit and native.room() == 0 then
		local help = "if a function calls itself until a value says to stop, write a loop instead"
		flow.refuse("GPU branches and loops nest too deep here", help)
	end
	local frame = flow.push("branch", mark)
	frame.gpu, frame.condition, frame.isExplicit = true, condition, isExplicit
	native.when(condition, isExplicit)
	return frame
end
flow.open = open

-- Ends a branch's first arm, and begins its second.
local function otherwise(frame: any, results: any)
	if not run.dead then
		flow.addEdge(frame, results)
	end
	flow.undo(frame)
	native.otherwise(frame.point)
	run.dead, frame.isInSecond = nil, true
end
flow.otherwise = otherwise

function flow.choose(condition: any, first: any, second: any): any
	local frame = open(flow.mark(), condition)
	otherwise(frame, { n = 1, first })
	return flow.join(frame, { n = 1, second })[1]
end

function globals._jess_if(mark: number, outer: any, value: any): (any, any)
	write(state, 0, mark)
	if type(value) == "table" then
		checkTested(value)
	end
	if run.top == ROOT and type(value) ~= "userdata" then
		return not not value, outer
	end
	local truth = if value == true or value == false then value else truthOf(value)
	if type(truth) == "boolean" then
		return truth, outer
	end
	local frame = open(mark, truth)
	frame.outer = outer
	return true, frame
end

-- Ends an arm. Gives whether it was the last to run, as one with a plain condition is.
function globals._jess_else(frame: any): boolean
	if frame.isInSecond then
		return true
	end
	otherwise(frame)
	return false
end

function globals._jess_endif(frame: any)
	while frame do
		-- If the first arm always leaves, the second can stay open, and so guard the code after the statement.
		local staysOpen = not frame.edges[1] and not run.dead and flow.passing(frame, frame.serial)[1]
		if staysOpen and native.room() > ROOM_TO_SPARE then
			flow.pop()
		else
			flow.join(frame)
		end
		frame = frame.outer
	end
end

function globals._jess_not(mark: number, value: any): any
	write(state, 0, mark)
	if type(value) == "table" then
		checkTested(value)
	end
	if run.top == ROOT and type(value) ~= "userdata" then
		return not value
	end
	local truth = truthOf(value)
	return if type(truth) == "boolean" then not truth else native.negate(truth)
end

-- Splits an operand of `and` or `or` into its truth, and the value that it has if it is true.
local function split(value: any): (any, any)
	if type(value) == "table" and rawequal(getmetatable(value), Maybe) then
		return value.truth, value.value
	end
	local truth = truthOf(value)
	if truth == false then
		return false, ABSENT
	end
	return truth, if truth ~= true or type(value) == "userdata" and native.isBool(value) then true else value
end

function globals._jess_and(mark: number, value: any): any
	write(state, 0, mark)
	if type(value) == "table" then
		checkTested(value)
	end
	if run.top == ROOT and type(value) ~= "userdata" then
		return value
	end
	local truth = truthOf(value)
	if type(truth) == "boolean" then
		return if truth or type(value) ~= "userdata" then value else false
	end
	open(mark, truth).operator = "and"
	return true
end

function globals._jess_or(mark: number, value: any): any
	write(state, 0, mark)
	if run.top == ROOT and type(value) ~= "userdata" and not rawequal(getmetatable(value), Maybe) then
		return value or false
	end
	local truth, kept = split(value)
	if truth == true then
		return kept
	elseif truth then
		local frame = open(mark, truth)
		frame.operator, frame.kept = "or", { n = 2, true, kept }
		otherwise(frame, frame.kept)
	end
	return false
end

-- Closes the branches that a chain has opened since `started`. `use` says what is wanted of its result.
local function closeChain(started: number, last: any, use: string): any
	started = math.max(started, run.resumed)
	if run.top.serial <= started then
		return last
	end
	local truth, value = split(last)
	local mark = run.top.mark
	if use == "truth" then
		checkTested(last)
	end
	while run.top.serial > started do
		local frame = run.top
		local results = { n = 2, truth, if use == "truth" then true else value }
		if frame.operator == "and" then
			otherwise(frame, results)
			results = { n = 2, false, ABSENT }
		elseif use == "truth" then
			frame.kept[2] = true
		end
		truth, value = table.unpack(flow.join(frame, results))
	end
	if truth == true then
		return value
	elseif (value == true or rawequal(value, ABSENT)) and (last ~= nil or use ~= "value") then
		return truth
	elseif use == "value" then
		flow.at(mark)
		local help = "give it a value for both cases, as in: if c then a else b"
		flow.refuse("this is false or nil on one path on the GPU, and something else on another", help)
	end
	return setmetatable({ truth = truth, value = value }, Maybe)
end

for _, use in { "value", "truth", "maybe" } do
	globals[`_jess_{use}`] = function(started: number, last: any): any
		return if run.top.serial > started then closeChain(started, last, use) else last
	end
end

-- The branch that the last test of an `if` expression opened, and the value of the arm that ended it.
local opened: any, chosen: any = nil, nil

function globals._jess_test(mark: number, value: any): any
	local goes, frame = globals._jess_if(mark, nil, value)
	opened = frame
	return goes
end

function globals._jess_opened(): any
	return opened
end

function globals._jess_arm(frame: any, value: any): boolean
	if frame then
		flow.at(frame.mark)
		otherwise(frame, { n = 1, value })
		return false
	end
	chosen = value
	return true
end

function globals._jess_chosen(started: number): any
	local value = chosen
	chosen = nil
	while run.top.serial > started and run.top.serial > run.resumed do
		value = flow.join(run.top, { n = 1, value })[1]
	end
	return value
end
