--!strict
-- Builds a GPU loop, in passes over its body.
--
-- A pass that finds a place to carry is rolled back, and the body runs again. If each nested loop did that in each
-- pass of the loop round it, the work would double with every level. So passes are rough until the slots settle: in a
-- rough pass, a nested loop makes one pass only. An exact pass follows, unless the rough one was exact already.

local flow: any = ...
local native, run, at = flow.native, flow.run, flow.at

-- The count of a loop that only an exit ends.
local ENDLESS = 2 ^ 31 - 1
flow.ENDLESS = ENDLESS
local MOST_PASSES = 200

-- How many loops have been cut short after one pass.
local shortcuts = 0

function flow.refuseEndless()
	native.refuse("this loop has no way out", "give it a break, or a condition that can end it", nil)
end

local function beginPass(loop: any)
	local frame = loop.frame
	flow.declareSlots(loop)
	at(loop.mark)
	loop.index = native.loop(loop.count or ENDLESS)
	local point = native.point()
	flow.fetchSlots(loop)
	at(loop.mark)
	local turn = flow.push("turn", loop.mark, point)
	turn.gpu, turn.serial, turn.log = true, frame.serial, frame.log
	loop.turn, loop.shortcuts, run.isRough = turn, shortcuts, loop.isInRough or loop.isRough
end

-- Makes the loop whose frame is on top a GPU loop, and begins its first pass. With no count, it is endless.
function flow.beginOnGpu(loop: any, count: any)
	if not loop.isExplicit and native.room() == 0 then
		flow.refuse("GPU branches and loops nest too deep here")
	end
	loop.frame.gpu, loop.isOnGpu, loop.count = true, true, count
	loop.slots, loop.carried, loop.passes, loop.isRough, loop.isInRough = {}, {}, 0, true, run.isRough
	-- The path on which the count runs out. It changes nothing that the slots do not hold.
	loop.entry = { point = loop.frame.point, mark = loop.mark, places = {}, changed = {}, values = {}, copies = {} }
	beginPass(loop)
end

-- Closes the loop in the shader, and merges the paths that go on after it.
local function finish(loop: any, isExact: boolean)
	local frame, turn = loop.frame, loop.turn
	local soft = flow.passing(turn, frame.serial)
	native.close(turn.point)
	if soft[1] then
		at(soft[#soft].mark)
		native.when(flow.flag(turn.point, soft, true, "leaving"))
		native.jump(false)
	end
	native.close(frame.point)
	for _, exit in run.exits do
		if exit.jumped == turn then
			exit.jumped = nil
		end
	end
	local passing = flow.passing(frame, frame.serial)
	at(loop.mark)
	if isExact and not loop.count and not frame.edges[1] and not passing[1] then
		flow.refuseEndless()
	end
	if isExact then
		flow.saveSlots(loop)
	else
		flow.declareSlots(loop)
	end
	-- What an endless loop cannot carry may still have one value at each of its breaks.
	local held, merged = {}, {}
	for place, slot in loop.slots do
		merged[place] = slot.undecided and not loop.count
		held[place] = not merged[place]
	end
	if loop.count then
		table.insert(frame.edges, loop.entry)
	end
	run.dead = if frame.edges[1] then nil else "gone"
	run.top = run.frames[#run.frames - 1] or flow.ROOT
	if frame.edges[1] then
		flow.merge(frame, held)
		flow.fetchSlots(loop, merged)
	end
	flow.pop()
	if passing[1] and frame.edges[1] then
		at(passing[#passing].mark)
		native.when(flow.flag(frame.point, passing, false, "running"))
	end
	at(loop.mark)
end

-- Ends a pass. Gives whether another has begun. If not, the loop is finished and its frame is closed.
function flow.endPass(loop: any): boolean
	if not run.dead then
		flow.addEdge(loop.turn)
	end
	flow.pop()
	flow.undo(loop.frame)
	local changed = flow.widenSlots(loop)
	run.isRough = loop.isInRough
	-- A first pass may miss the only way out, and the code after the loop with it.
	local hasWayOut = loop.count or loop.frame.edges[1]
	if loop.isInRough and (hasWayOut or not changed) or not changed and shortcuts == loop.shortcuts then
		shortcuts += if changed then 1 else 0
		finish(loop, shortcuts == loop.shortcuts)
		return false
	end
	loop.passes += 1
	if loop.passes > MOST_PASSES then
		at(loop.mark)
		flow.refuse(
			"the types of what this loop changes never settle",
			"give each a typed first value, such as shader.int(0)"
		)
	end
	-- The shortcuts were taken by code that is now rolled back.
	loop.isRough, shortcuts = changed, loop.shortcuts
	flow.rollBack(loop.frame)
	beginPass(loop)
	return true
end
