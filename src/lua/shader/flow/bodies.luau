--!strict
-- The functions that Rust runs as shader code: stages, `shader.func`s, and the bodies of `shader.when`.

local flow: any = ...
local native, run, at, pcall = flow.native, flow.run, flow.at, flow.pcall
local pack, unpack = table.pack, table.unpack

-- Runs the body of a `when` or `loop`. A value that it returned would be lost, so that is an error.
function flow.runBody(what: string, mark: number, body: any, ...: any)
	run.idle = nil
	local results = pack(body(...))
	if run.idle == body then
		at(run.idleMark)
		local help = "to leave the function round it, write: if condition then return end"
		native.refuse(`this return does nothing, since it leaves only the body of {what}`, help, nil)
	end
	at(mark)
	for index = 1, results.n do
		if results[index] ~= nil then
			native.loseResult(what, results[index])
		end
	end
end

function flow.when(condition: any, first: any, second: any)
	local mark = flow.mark()
	local frame = flow.open(mark, condition, true)
	flow.runBody("when", mark, first)
	flow.otherwise(frame)
	if second then
		flow.runBody("when", mark, second)
	end
	flow.join(frame)
end

-- After a failure, marks the innermost loop above `depth` that was on the GPU only by choice, so that it unrolls.
local function blameLoop(depth: number, blamed: any): boolean
	local marks = {}
	for index = #run.frames, depth + 1, -1 do
		local loop = run.frames[index].loop
		if loop and loop.isOptional then
			table.insert(marks, loop.mark)
		end
	end
	if not marks[1] then
		return false
	end
	-- The loops within it that were blamed before may not have been at fault, so each gets one more try.
	for mark, outer in blamed do
		if outer and table.find(outer, marks[1]) then
			run.hints[mark], blamed[mark] = nil, false
		end
	end
	run.hints[marks[1]] = "unrolled"
	blamed[marks[1]] = blamed[marks[1]] == nil and marks
	return true
end

-- Runs a stage or func in a frame that stays open. Gives that frame, the innermost GPU condition if it failed, and
-- what `pcall` gave.
local function attempt(kind: string, body: any, ...: any): (any, any, any)
	local isRough, resumed, blamed = run.isRough, run.resumed, {}
	local frame = flow.push(kind, flow.mark())
	local depth = #run.frames
	frame.gpu = kind == "func"
	while true do
		run.isRough, run.resumed = false, 0
		local results = pack(pcall(body, ...))
		local condition = not results[1] and flow.condition(frame.serial)
		local triesAgain = not results[1] and blameLoop(depth, blamed)
		flow.popTo(depth)
		run.isRough, run.resumed, run.dead = isRough, resumed, nil
		if not triesAgain then
			return frame, condition, results
		end
		flow.rollBack(frame)
		native.isRefused(false)
		at(frame.mark)
	end
end

function flow.stage(body: any, ...: any): ...any
	local _, condition, results = attempt("stage", body, ...)
	flow.pop()
	if not results[1] then
		if condition then
			native.failUnder(results[2], flow.cause(condition))
		end
		error(results[2], 0)
	end
	return unpack(results, 2, results.n)
end

-- Whether a value holds a table that is older than `serial`, or one table twice. A copy could be told from those.
local function holdsOldTable(value: any, serial: number, seen: any): boolean
	if type(value) ~= "table" then
		return false
	elseif seen[value] then
		return true
	end
	for _, source in flow.sourcesOf(value) do
		if (flow.births[source] or 0) < serial then
			return true
		end
	end
	seen[value] = true
	for _, field in next, value do
		if holdsOldTable(field, serial, seen) then
			return true
		end
	end
	return false
end

local function noteArguments(list: any)
	for _, value in next, list do
		if type(value) == "table" then
			flow.endQuick()
			flow.arguments[value] = true
			noteArguments(value)
		end
	end
end

-- Traces a func. Gives the trace and the results, or nil if a WGSL function could not do what the body does. That is
-- so if the body changes something outside itself, or gives a table that others hold. Its caller then runs it inline.
function flow.func(body: any, ...: any): ...any
	noteArguments({ ... })
	local frame, _, results = attempt("func", body, ...)
	local isPure = results[1] and not holdsOldTable(flow.young(results), frame.serial, {})
	for index = frame.log + 1, #run.log do
		isPure = isPure and run.log[index].place.birth >= frame.serial
	end
	local trace = isPure and { serial = frame.serial, holds = true }
	if trace then
		-- Traces that were made within this one are younger, and stay after it in the list.
		local position = #flow.traces + 1
		while position > 1 and flow.traces[position - 1].serial > trace.serial do
			position -= 1
		end
		table.insert(flow.traces, position, trace)
	else
		flow.rollBack(frame)
		native.isRefused(false)
	end
	flow.pop()
	at(frame.mark)
	if trace then
		return trace, unpack(results, 2, results.n)
	end
	return nil
end

local SET_ASIDE = { "frames", "top", "log", "exits", "places", "hints", "fills", "resumed", "isRough" }

-- Sets the open frames aside, for code that runs once whatever the GPU does. Gives a function that puts them back.
function flow.setAside(): () -> ()
	local saved = table.clone(run)
	run.frames, run.resumed, run.isRough = {}, 0, false
	flow.popTo(0)
	return function()
		flow.popTo(0)
		for _, name in SET_ASIDE do
			run[name] = saved[name]
		end
		flow.staged[1] = run.top ~= flow.ROOT or run.hasEndedQuick
		run.dead = nil
	end
end

-- Gives a function that closes the frames which a failure has left open since now.
function flow.recovery(): () -> ()
	local depth, resumed, isRough = #run.frames, run.resumed, run.isRough
	local bodies = native.depth()
	return function()
		flow.popTo(depth)
		native.abandon(bodies)
		run.dead, run.resumed, run.isRough = nil, resumed, isRough
	end
end
