--!strict
-- The state of a run: the frames that are open, and a journal of what has been written within them.
--
-- A place is a local, a global or a field. A frame is a stage, a branch, a loop, a turn or a call that can be left
-- early. A clock orders them: a place is older than a frame if it was born before the frame's serial. Only writes to
-- older places are journaled, since the others end with the frame.

local flow: any, globals: any = ...
local native, state = flow.native, flow.state
local rawget, rawset, insert, remove = rawget, rawset, table.insert, table.remove
local read, write = buffer.readf64, buffer.writef64

-- The top frame while none is open. Nothing is older than it.
local ROOT = { serial = -math.huge }

local run: any = {
	clock = 0,
	frames = {},
	top = ROOT,
	-- Each write to an older place, with the value that it replaced.
	log = {},
	-- The exits that have been taken, and whose targets are still open.
	exits = {},
	-- How the current path has ended, if it has: "break", "continue", "return", or "gone" for an exit on the GPU.
	dead = nil,
	-- When something last happened that cannot be undone, and when a coroutine was resumed.
	irreversible = 0,
	resumed = 0,
	-- The places that have been written, by their birth or by their table and key.
	places = {},
	-- For each site of a loop, whether it turned out to be a "gpu" loop or had to be "unrolled".
	hints = {},
	-- For each value that has filled a cache, the condition that it did so under.
	fills = {},
	-- Whether quick code is forbidden for the rest of the run, and whether any coroutine has been resumed.
	hasEndedQuick = false,
	hasCoroutines = false,
}
flow.run, flow.ROOT = run, ROOT

-- When each table, function, buffer and coroutine was made, if that was within a frame. Any other is older than all frames.
local births: { [any]: number } = setmetatable({}, { __mode = "k" }) :: any
flow.births = births

-- Quick code has no markers but these. It asks for the others if it meets a shader value, or if `staged[1]` is true.
-- That is so while a frame is open, and for good once `flow.endQuick` has been called.
local staged = { false }
-- The sandbox freezes the tables that globals hold, but not the tables within those.
flow.staged, globals._jess_flow, globals._jess_slow = staged, { run = run, staged = staged }, native.needMarkers

function globals._jess_plain(value: any): any
	if type(value) == "userdata" and typeof(value) == "shader value" then
		native.needMarkers()
	end
	return value
end

function globals._jess_compared(value: any): any
	if type(value) == "table" then
		local class = getmetatable(value)
		-- A metatable that is hidden by `__metatable` is not seen by the markers either.
		if type(class) == "table" and (rawget(class, "__eq") or rawget(class, "__lt") or rawget(class, "__le")) then
			native.needMarkers()
		end
	elseif type(value) == "userdata" and typeof(value) == "shader value" then
		native.needMarkers()
	end
	return value
end

-- Forbids quick code from now on. A merged table or an undecided field may outlive its stage, and only markers see those.
function flow.endQuick()
	-- Quick code that has begun does not check again. It may be on this stack, or on that of another coroutine.
	if not run.hasEndedQuick and (run.hasCoroutines or native.isUnderQuick()) then
		native.needMarkers()
	end
	run.hasEndedQuick, staged[1] = true, true
end

function flow.at(mark: number)
	write(state, 0, mark)
end

function flow.mark(): number
	return read(state, 0)
end

-- The traces of `shader.func`s that still hold, oldest first.
local traces = {}
flow.traces = traces

-- A trace may have read any place that is older than itself, so a write to such a place ends it.
local function outdate(birth: number)
	while traces[1] and traces[#traces].serial > birth do
		(remove(traces) :: any).holds = false
	end
end
flow.outdate = outdate

function flow.push(kind: string, mark: number, point: number?): any
	run.clock += 1
	local frame = { kind = kind, mark = mark, serial = run.clock, log = #run.log, edges = {} }
	frame.point = point or native.point()
	insert(run.frames, frame)
	run.top, staged[1] = frame, true
	return frame
end

-- Closes all frames but the first `count`.
function flow.popTo(count: number)
	local frames = run.frames
	for index = #frames, count + 1, -1 do
		frames[index] = nil
	end
	run.top, staged[1] = frames[count] or ROOT, count > 0 or run.hasEndedQuick
	if count == 0 then
		run.log, run.exits, run.places, run.hints, run.fills = {}, {}, {}, {}, {}
		outdate(-math.huge)
	end
end

function flow.pop()
	flow.popTo(#run.frames - 1)
end

-- The innermost frame that is younger than `birth`, and in which the GPU decides whether the current code runs.
function flow.condition(birth: number): any
	for index = #run.frames, 1, -1 do
		local frame = run.frames[index]
		if frame.serial <= birth then
			break
		elseif frame.gpu or frame.edges[1] then
			return frame
		end
	end
	return nil
end

-- The mark of a frame's condition, or of the exit that made the rest of it conditional.
function flow.cause(frame: any): number?
	return frame and (if frame.gpu then frame.mark else frame.edges[1].mark)
end

function flow.refuse(message: string, help: string?)
	native.refuse(message, help, flow.cause(flow.condition(-math.huge)))
end

-- Notes an act on something born at `birth` that no journal can undo. That is refused where the GPU decides if it runs.
function flow.irreversible(birth: number, what: string, help: string)
	if birth < run.top.serial then
		if flow.condition(birth) then
			flow.refuse(`{what} cannot depend on the GPU: it happens once, while the script loads`, help)
		end
		run.irreversible = run.clock
	end
	outdate(birth)
end

function flow.field(owner: any, key: any): any
	local fields = run.places[owner] or {}
	run.places[owner] = fields
	fields[key] = fields[key] or { birth = births[owner] or 0, owner = owner, key = key, name = key }
	return fields[key]
end

function flow.read(place: any): any
	if place.access then
		return place.access()
	end
	return rawget(place.owner, place.key)
end

local function put(place: any, value: any)
	if place.access then
		place.access(true, value)
	else
		rawset(place.owner, place.key, value)
	end
	if not place.access or place.birth % 1 ~= 0 then
		outdate(place.birth)
	end
end

function flow.store(place: any, value: any)
	if place.birth < run.top.serial then
		insert(run.log, { place = place, old = flow.read(place) })
	end
	put(place, value)
end

-- Gives each place the value that it had when the frame began.
function flow.undo(frame: any)
	for _ = frame.log + 1, #run.log do
		local entry: any = remove(run.log)
		put(entry.place, entry.old)
	end
end

local function dropSince(list: { any }, serial: number)
	while list[1] and list[#list].time >= serial do
		remove(list)
	end
end

-- Takes back all that has happened in the top frame, so that its code can run again.
function flow.rollBack(frame: any)
	flow.undo(frame)
	for _, open in run.frames do
		dropSince(open.edges, frame.serial)
	end
	dropSince(run.exits, frame.serial)
	native.rollBack(frame.point)
	run.dead = nil
end

-- Notes the contents that a value's young tables have now, since they may change before the paths meet.
local function copyTables(value: any, serial: number, copies: any)
	if type(value) == "table" and not copies[value] and (births[value] or 0) >= serial then
		local copy = {}
		copies[value] = copy
		for key, field in next, value do
			copy[key] = field
			copyTables(field, serial, copies)
		end
	end
end

-- Adds the current path to those that meet at the end of a frame. An edge holds the places that the path has changed.
function flow.addEdge(frame: any, results: any): any
	local edge: any = { time = run.clock, mark = read(state, 0), point = native.point(), results = results }
	edge.places, edge.changed, edge.values, edge.copies = {}, {}, {}, {}
	for index = frame.log + 1, #run.log do
		local place = run.log[index].place
		if place.birth < frame.serial and not edge.changed[place] then
			insert(edge.places, place)
			edge.changed[place], edge.values[place] = true, flow.read(place)
			copyTables(edge.values[place], frame.serial, edge.copies)
		end
	end
	for index = 1, if results then results.n else 0 do
		copyTables(results[index], frame.serial, edge.copies)
	end
	insert(frame.edges, edge)
	return edge
end

-- What a place held on an edge. The edge's frame must have been undone.
function flow.valueOn(edge: any, place: any): any
	if edge.changed[place] then
		return edge.values[place]
	end
	return flow.read(place)
end

-- What a table held on an edge. The edge's frame must have been undone.
function flow.contentsOn(edge: any, owner: any): any
	if edge.copies[owner] then
		return edge.copies[owner]
	end
	local contents = {}
	for key, value in next, owner do
		contents[key] = value
	end
	for key, place in run.places[owner] or {} do
		if edge.changed[place] then
			contents[key] = edge.values[place]
		end
	end
	return contents
end
