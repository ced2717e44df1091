--!strict
-- `break`, `continue` and `return`, and the ends of the frames that they leave.
--
-- An exit that depends on the GPU adds an edge to its target. Within a GPU loop it then jumps. Otherwise it is soft:
-- whatever lies between it and its target is put under a guard, a branch that only the other paths enter.

local flow: any, globals: any = ...
local native, run, at = flow.native, flow.run, flow.at
local insert, pack, unpack = table.insert, table.pack, table.unpack
local state, write = flow.state, buffer.writef64

-- The results of a `return` that does not depend on the GPU, on their way to the end of its function. A lone
-- result is not packed: it is in `lone`, and `returned` is nil.
local returned: any, lone: any = nil, nil

-- Forgets the exits to a frame. Gives the soft ones that were taken since `serial` and go further.
function flow.passing(frame: any, serial: number): { any }
	local kept, soft = {}, {}
	for _, exit in run.exits do
		if exit.target ~= frame then
			insert(kept, exit)
			if exit.time >= serial and not exit.jumped then
				insert(soft, exit)
			end
		end
	end
	run.exits = kept
	return soft
end

-- A Bool that says whether one of `edges` was taken since a point.
function flow.flag(point: number, edges: { any }, value: boolean, name: string): any
	local flag = native.variable(point, "Bool", not value, name)
	for _, edge in edges do
		native.set(edge.point, flag, value)
	end
	return native.get(flag, "Bool")
end

-- Ends the top frame, where its edges meet. Gives their results.
function flow.join(frame: any, results: any): any
	if not run.dead then
		flow.addEdge(frame, results)
	end
	local soft = flow.passing(frame, frame.since or frame.serial)
	native.close(frame.point)
	flow.undo(frame)
	run.dead = if frame.edges[1] then nil else "gone"
	if frame.condition and not frame.isExplicit and not soft[1] then
		native.hoist(frame.point)
	end
	-- The merged values are written in the frame below.
	run.top = run.frames[#run.frames - 1] or flow.ROOT
	results = frame.edges[1] and flow.merge(frame)
	flow.pop()
	if soft[1] and frame.edges[1] then
		at(soft[#soft].mark)
		native.when(flow.flag(frame.point, frame.edges, true, "running"))
	end
	at(frame.mark)
	return results
end

-- Ends the top frame, if it is no branch and no GPU loop. Only an exit gives it anything to merge.
function flow.leave(frame: any, results: any): any
	if frame.edges[1] then
		return flow.join(frame, results)
	end
	flow.pop()
	return results
end

-- Records an exit that depends on the GPU. If `isLuau`, each Luau loop that it leaves learns so.
function flow.exit(target: any, results: any, isLuau: boolean)
	local edge, jumped, varies = flow.addEdge(target, results), nil, false
	for index = #run.frames, 1, -1 do
		local frame = run.frames[index]
		if frame.kind == "turn" and frame.gpu and not jumped then
			jumped = frame
		elseif frame.kind == "loop" and varies and isLuau then
			frame.loop.leaves = true
		end
		if frame == target then
			break
		end
		varies = varies or frame.gpu or frame.edges[1] ~= nil
	end
	edge.isExit = true
	if jumped then
		native.jump(jumped == target)
	end
	insert(run.exits, { target = target, time = edge.time, mark = edge.mark, point = edge.point, jumped = jumped })
end

local function refuseOutsideStage(what: string)
	local help = "do this within a stage's function and outside any coroutine, or choose with an if expression"
	flow.refuse(`this {what} depends on the GPU, but no shader code is being built here`, help)
end

local function leaveLoop(mark: number, loop: any, keyword: string, target: any)
	at(mark)
	local condition = flow.condition(if target then target.serial else math.max(loop.started, run.resumed))
	if not target and condition and condition.gpu then
		refuseOutsideStage(keyword)
	elseif target and (condition or loop.isOnGpu) then
		flow.exit(target, nil, true)
		keyword = "gone"
	end
	run.dead = keyword
end

function globals._jess_break(mark: number, loop: any)
	leaveLoop(mark, loop, "break", loop.frame)
end

function globals._jess_continue(mark: number, loop: any)
	leaveLoop(mark, loop, "continue", loop.skippable or loop.turn)
end

-- The frame of the call that began at `started`. It is made at the first exit, below the call's other frames.
local function callFrame(started: number): any
	local frames = run.frames
	local index = #frames
	while index > 1 and frames[index - 1].serial > started do
		index -= 1
	end
	local lowest = frames[index]
	if lowest.kind ~= "call" then
		local mark = flow.mark()
		insert(frames, index, { kind = "call", mark = mark, serial = lowest.serial, log = lowest.log, edges = {} })
		frames[index].point = lowest.point
	end
	return frames[index]
end

function globals._jess_return(mark: number, started: number, ...: any)
	write(state, 0, mark)
	if run.top.serial > started then
		started = math.max(started, run.resumed)
		local condition = flow.condition(started)
		if condition and condition.kind ~= "call" then
			if run.frames[1].kind ~= "stage" and run.frames[1].kind ~= "func" then
				refuseOutsideStage("return")
			end
			flow.exit(callFrame(started), pack(...), true)
			run.dead = "gone"
			return
		end
	end
	if select("#", ...) == 1 then
		run.dead, returned, lone = "return", nil, ...
	else
		run.dead, returned = "return", pack(...)
	end
end

-- Ends a function that has a `return` within a block.
function globals._jess_results(started: number): ...any
	local top = run.top
	if run.dead == "return" and not returned and top.kind ~= "call" then
		run.dead = nil
		return lone
	end
	local results = if run.dead == "return" then returned or pack(lone) else { n = 0 }
	if run.dead == "return" then
		run.dead = nil
	end
	if top.kind == "call" and top.serial > math.max(started, run.resumed) then
		results = flow.leave(top, results)
	end
	-- Every path may have left by `breakLoop`. What follows never runs on the GPU, but Luau goes on with it.
	run.dead = nil
	return unpack(results or {}, 1, if results then results.n else 0)
end

-- Notes a function that ends in a `return` with no values.
function globals._jess_idle(mark: number)
	run.idle, run.idleMark = debug.info(2, "f"), mark
end

-- `shader.breakLoop` and `shader.continueLoop`. Gives whether there is a `shader.loop` for them to act on.
function flow.leaveExplicit(continues: boolean): boolean
	for index = #run.frames, 1, -1 do
		local frame = run.frames[index]
		if frame.kind == "stage" or frame.kind == "func" then
			break
		elseif frame.kind == "loop" and frame.loop.isExplicit then
			flow.exit(if continues then frame.loop.turn else frame, nil, false)
			return true
		end
	end
	return false
end
