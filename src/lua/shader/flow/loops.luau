--!strict
-- Luau's loops. Each unrolls until the GPU decides how it ends. It is then rolled back, and built as a GPU loop.

local flow: any, globals: any = ...
local native, run, at, ROOT = flow.native, flow.run, flow.at, flow.ROOT
local type, tonumber = type, tonumber

-- How many turns a `while` unrolls with exits on the GPU, if it could not be a GPU loop from its start.
local MOST_UNROLLED = 256

local function openFrame(loop: any)
	loop.frame = flow.push("loop", loop.mark)
	loop.frame.loop = loop
end

local function isInStage(): boolean
	return run.top ~= ROOT and (run.frames[1].kind == "stage" or run.frames[1].kind == "func")
end

-- A loop needs frames only if an exit of its own could depend on the GPU. A coroutine could yield with them open.
local function newLoop(mark: number, hasExits: boolean): any
	at(mark)
	local loop = { mark = mark, started = run.clock }
	if hasExits and run.resumed == 0 and isInStage() then
		openFrame(loop)
	end
	return loop
end

-- Whether the stage could run again with the loop unrolled, should the body turn out to need its numbers in Luau.
local function mayTryGpu(loop: any): boolean
	return loop.frame ~= nil and run.hints[loop.mark] ~= "unrolled" and run.irreversible < run.frames[1].serial
end

local function tryGpu(loop: any, count: number?)
	run.hints[loop.mark], loop.isOptional = "gpu", true
	flow.beginOnGpu(loop, count)
end

local function beginTurn(loop: any)
	if loop.frame then
		-- A turn closes the guard that the one before it opened, so that unrolled turns do not nest.
		loop.turn = flow.push("turn", loop.mark, loop.frame.point)
		loop.turn.since = loop.frame.serial
	end
end

-- Ends an unrolled turn, and gives whether the loop goes on.
local function endTurn(loop: any): boolean
	if run.dead == "continue" then
		run.dead = nil
	end
	local turn = loop.turn
	if turn and not run.dead and flow.passing(nil, turn.since)[1] then
		flow.join(turn)
	elseif turn then
		flow.leave(turn)
	end
	return not run.dead
end

local function endUnrolled(frame: any)
	if run.dead == "break" then
		run.dead = nil
	end
	if frame then
		flow.leave(frame)
	end
end

-- How many turns a numeric `for` takes. Luau adds the step again and again, so a fraction is counted in that way.
local function countPlain(first: number, last: number, step: number): number
	if not (if step > 0 then first <= last else last <= first) then
		return 0
	end
	local count = if step == 0 then math.huge else math.floor((last - first) / step) + 1
	if count < 2 ^ 20 and (first % 1 ~= 0 or step % 1 ~= 0) then
		count = 0
		for _ = first, last, step do
			count += 1
		end
	end
	return math.min(count, flow.ENDLESS)
end

local function countOnGpu(first: any, last: any, step: any): any
	if type(last) == "number" and math.abs(last) == math.huge and type(step) == "number" then
		return if last * step > 0 then flow.ENDLESS else 0
	end
	local steps = if step == 1 then last - first elseif step == -1 then first - last else (last - first) // step
	if type(step) == "userdata" then
		-- Luau takes a step of 0 for a negative one, which never gets to the end.
		steps = flow.shader.select(step:eq(0), flow.shader.select((last - first + step):le(0), math.huge, -1), steps)
	end
	if native.kind(steps) ~= "Whole" then
		steps = globals.math.floor(flow.shader.min(steps, 2 ^ 31 - 256))
	end
	return flow.shader.int(steps + 1)
end

local function counterOf(loop: any): any
	local counter = native.whole(loop.index)
	counter = if loop.step == 1 then counter else counter * loop.step
	counter = if loop.first == 0 then counter else counter + loop.first
	native.promote(counter)
	return counter
end

local function stepFor(loop: any): (any, any)
	if loop.isOnGpu then
		if loop.counter and not flow.endPass(loop) then
			return nil
		end
		loop.counter = counterOf(loop)
		return loop, loop.counter
	end
	local goesOn = true
	-- A turn with no frame and no exit has nothing to end.
	if loop.counter and (loop.frame or run.dead) then
		goesOn = endTurn(loop)
		if loop.leaves and mayTryGpu(loop) then
			flow.rollBack(loop.frame)
			loop.counter = nil
			tryGpu(loop, countPlain(loop.first, loop.last, loop.step))
			return stepFor(loop)
		end
	end
	local counter = if loop.counter then loop.counter + loop.step else loop.first
	if goesOn and (if loop.step > 0 then counter <= loop.last else loop.last <= counter) then
		loop.counter = counter
		if loop.frame then
			beginTurn(loop)
		end
		return loop, counter
	end
	endUnrolled(loop.frame)
	return nil
end

-- A bound as a number, or as a Float that only the GPU knows.
local function readBound(bound: any): any
	return if type(bound) == "userdata"
		then native.bound(bound)
		elseif type(bound) == "string" then tonumber(bound) or bound
		else bound
end

function globals._jess_for(mark: number, hasExits: boolean, first: any, last: any, step: any): (any, any)
	at(mark)
	if run.top == ROOT and type(first) == "number" and type(last) == "number" and type(step) == "number" then
		return stepFor, { mark = mark, started = run.clock, first = first, last = last, step = step }
	end
	first, last, step = readBound(first), readBound(last), readBound(step)
	local hasValue = type(first) == "userdata" or type(last) == "userdata" or type(step) == "userdata"
	-- Luau's own loop says what is wrong with a bound that is no number.
	local function plain(bound: any): any
		return if type(bound) == "userdata" then 1 else bound
	end
	for _ = plain(first), plain(last), plain(step) do
		break
	end
	if hasValue and not isInStage() then
		flow.refuse(
			"this loop's bounds depend on the GPU, but it is outside any stage",
			"call it from a stage's function"
		)
	end
	local count = hasValue and countOnGpu(first, last, step)
	local loop = newLoop(mark, hasExits and not hasValue)
	loop.first, loop.last, loop.step = first, last, step
	if hasValue then
		openFrame(loop)
		flow.beginOnGpu(loop, count)
	elseif run.hints[mark] == "gpu" and mayTryGpu(loop) and countPlain(first, last, step) > 0 then
		tryGpu(loop, countPlain(first, last, step))
	end
	return stepFor, loop
end

local function stepWhile(loop: any): any
	if not loop.frame and not run.dead and not loop.hasGpuTest then
		loop.hasBegun = true
		return loop
	elseif loop.isOnGpu then
		if flow.endPass(loop) then
			return loop
		end
		endUnrolled(loop.unrolled)
		return nil
	end
	local goesOn = not loop.hasBegun or endTurn(loop)
	loop.hasBegun = true
	loop.unrolledTurns += if loop.leaves then 1 else 0
	if (loop.leaves or run.hints[loop.mark] == "gpu") and mayTryGpu(loop) then
		flow.rollBack(loop.frame)
		tryGpu(loop)
	elseif not goesOn then
		endUnrolled(loop.frame)
		return nil
	elseif
		loop.hasGpuTest or loop.unrolledTurns > (if run.hints[loop.mark] == "unrolled" then MOST_UNROLLED else 0)
	then
		-- The turns so far stay as they are, and a GPU loop takes the rest.
		loop.unrolled = loop.frame
		openFrame(loop)
		flow.beginOnGpu(loop)
	else
		beginTurn(loop)
	end
	return loop
end

function globals._jess_while(mark: number, isEndless: boolean?): (any, any)
	local loop = newLoop(mark, true)
	if isEndless and loop.frame then
		flow.refuseEndless()
	end
	loop.unrolledTurns = 0
	return stepWhile, loop
end

local function breakIf(mark: number, loop: any, ends: any)
	local goes, frame = globals._jess_if(mark, nil, ends)
	if goes then
		globals._jess_break(mark, loop)
	end
	if frame then
		loop.hasGpuTest = true
		flow.otherwise(frame)
		globals._jess_endif(frame)
	end
end
globals._jess_until = breakIf

function globals._jess_holds(mark: number, loop: any, value: any): boolean
	if value ~= true then
		breakIf(mark, loop, globals._jess_not(mark, value))
	end
	-- A turn that is about to be rolled back need not run.
	return not run.dead and not (loop.hasGpuTest and not loop.isOnGpu and mayTryGpu(loop))
end

-- Begins the part of a `repeat` that a `continue` skips.
function globals._jess_skippable(loop: any)
	loop.skippable = loop.frame and flow.push("skippable", loop.mark)
end

function globals._jess_rejoin(loop: any)
	if run.dead == "continue" then
		run.dead = nil
	end
	if loop.skippable then
		flow.leave(loop.skippable)
	end
end

function globals._jess_each(mark: number): any
	return newLoop(mark, true)
end

globals._jess_turn = beginTurn

function globals._jess_ended(loop: any): boolean
	return not endTurn(loop)
end

function globals._jess_done(loop: any)
	endUnrolled(loop.frame)
end

-- `shader.loop`.
function flow.loop(count: any, body: any)
	local loop: any = { mark = flow.mark(), isExplicit = true }
	openFrame(loop)
	flow.beginOnGpu(loop, count)
	repeat
		flow.runBody("loop", loop.mark, body, loop.index)
	until not flow.endPass(loop)
end
