--!strict
-- What a GPU loop carries from one turn to the next.
--
-- Each such place has a slot. A slot is a variable of some `kind`, or a table of slots in `fields`, or `undecided`.
-- Its `top` is what the place holds as a turn begins. A pass over the body shows which slots are missing or too narrow.

local flow: any = ...
local native, births, undecided, same = flow.native, flow.births, flow.undecided, flow.same
local type, rawset, insert = type, rawset, table.insert

-- How deep carried tables may nest. It also stops at a list that gains a link in each turn.
local DEEPEST_TABLE = 8

local widen

local function giveUp(pass: any, place: any, reason: any, isNow: boolean?): any
	pass.changed = true
	return { undecided = if undecided[reason] then reason else flow.undecide(pass.frame, place, reason, isNow) }
end

local function widenTable(pass: any, slot: any, entry: any, edges: { any }, values: { any }, place: any): any
	local tables, contents = { entry }, { flow.contentsOn(pass.entry, entry) }
	for index, edge in edges do
		if type(values[index]) ~= "table" then
			return giveUp(pass, place, select(2, flow.unify({ entry, values[index] }, 2)))
		end
		tables[index + 1], contents[index + 1] = values[index], flow.contentsOn(edge, values[index])
	end
	if pass.depth == DEEPEST_TABLE or not flow.areAlike(tables, contents) then
		return giveUp(pass, place, "is a table whose keys or metatable depend on the GPU")
	end
	if not slot then
		slot, pass.changed = { fields = {}, keys = flow.keysOf(contents[1]), sources = { entry }, model = entry }, true
	end
	for index, edge in edges do
		insert(pass.tables, { edge = edge, slot = slot, value = values[index] })
		for _, source in flow.sourcesOf(values[index]) do
			if (births[source] or 0) < pass.frame.serial and not table.find(slot.sources, source) then
				insert(slot.sources, source)
				pass.changed = true
			end
		end
	end
	pass.depth += 1
	for _, key in slot.keys do
		local fields = {}
		for index = 1, #edges do
			fields[index] = contents[index + 1][key]
		end
		slot.fields[key] = widen(pass, slot.fields[key], contents[1][key], edges, fields, flow.part(place, key))
	end
	pass.depth -= 1
	return slot
end

-- The slot for a place that holds `entry` before the loop, and `values` on `edges`. It needs none if those are the same.
function widen(pass: any, slot: any, entry: any, edges: { any }, values: { any }, place: any): any
	if slot and slot.undecided then
		return slot
	end
	local top, changes, count = if slot then slot.top else entry, { entry }, 1
	for index = 1, #edges do
		if undecided[values[index]] and not same(values[index], top) then
			return giveUp(pass, place, values[index])
		elseif not same(values[index], top) then
			count += 1
			changes[count] = values[index]
		end
	end
	if count == 1 and not (slot and slot.fields) then
		return slot
	elseif undecided[entry] then
		return giveUp(pass, place, entry)
	elseif type(entry) == "table" then
		return widenTable(pass, slot, entry, edges, values, place)
	end
	changes[count + 1] = top
	local kind, reason, isNow = flow.unify(changes, count + 1)
	if not kind then
		-- A number that began as a Float may turn out to be given another type.
		kind, reason, isNow = flow.unify(changes, count)
	end
	if not kind then
		return giveUp(pass, place, reason, isNow)
	elseif slot and slot.kind == kind then
		return slot
	end
	pass.changed = true
	return { kind = kind, name = place.name, mark = place.mark, seen = changes }
end

-- Two carried tables that may be one at the end of a turn may be one at the start of the next.
local function shareSources(pass: any)
	for index, first in pass.tables do
		for _, second in table.move(pass.tables, index + 1, #pass.tables, 1, {}) do
			local areKnown = first.edge == second.edge and first.slot.top and second.slot.top
			if
				areKnown
				and flow.mayAlias(first.value, second.value)
				and not flow.mayAlias(first.slot.top, second.slot.top)
			then
				local token = {}
				insert(first.slot.sources, token)
				insert(second.slot.sources, token)
				pass.changed = true
			end
		end
	end
end

local function valuesOn(edges: { any }, place: any): { any }
	local values = {}
	for index, edge in edges do
		values[index] = flow.valueOn(edge, place)
	end
	return values
end

-- The edges on which a slot's variables are set. After the loop, they also hold what a `break` left.
local function edgesOf(loop: any, slot: any, place: any): { any }
	local edges = table.clone(loop.turn.edges)
	if slot or loop.count and type(flow.read(place)) == "table" then
		table.move(loop.frame.edges, 1, #loop.frame.edges, #edges + 1, edges)
	end
	return edges
end

-- Fits the slots to the pass that has just been undone. Gives whether any had to change.
function flow.widenSlots(loop: any): boolean
	local pass = { frame = loop.frame, entry = loop.entry, changed = false, depth = 0, tables = {} }
	local seen = {}
	for _, edges in { loop.turn.edges, loop.frame.edges } do
		for _, edge in edges do
			for _, place in edge.places do
				if not seen[place] then
					seen[place] = true
					local old = loop.slots[place]
					local all = edgesOf(loop, old, place)
					loop.slots[place] = widen(pass, old, flow.read(place), all, valuesOn(all, place), place)
					if loop.slots[place] and not old then
						insert(loop.carried, place)
					end
				end
			end
		end
	end
	shareSources(pass)
	return pass.changed
end

local function declare(slot: any, entry: any, point: number)
	if slot.kind then
		flow.at(slot.mark or flow.mark())
		local isReady = native.canRead(point, entry)
		slot.variable = native.variable(point, slot.kind, if isReady then entry else nil, slot.name)
		if not isReady then
			native.set(point, slot.variable, entry)
		end
	elseif slot.fields then
		slot.entry = {}
		for _, key in slot.keys do
			slot.entry[key] = rawget(entry, key)
			if slot.fields[key] then
				declare(slot.fields[key], slot.entry[key], point)
			end
		end
	end
end

-- Declares the variables, ahead of the loop.
function flow.declareSlots(loop: any)
	local point = loop.carried[1] and native.point()
	for _, place in loop.carried do
		declare(loop.slots[place], flow.read(place), point)
	end
end

local function fetch(slot: any): any
	if slot.kind then
		flow.at(slot.mark or flow.mark())
		slot.top = native.get(slot.variable, slot.kind)
		native.promote(slot.top, table.unpack(slot.seen))
	elseif slot.fields then
		slot.top = flow.newLike(slot.model)
		for _, key in slot.keys do
			rawset(slot.top, key, if slot.fields[key] then fetch(slot.fields[key]) else slot.entry[key])
		end
		for _, source in slot.sources do
			flow.link(slot.top, source)
		end
	end
	return slot.undecided or slot.top
end

-- Gives each carried place what its variables hold now.
function flow.fetchSlots(loop: any, skipped: any)
	for _, place in loop.carried do
		if not (skipped and skipped[place]) then
			if place.owner and loop.slots[place].undecided then
				flow.uneven[place.owner] = true
			end
			flow.store(place, fetch(loop.slots[place]))
		end
	end
end

local function save(slot: any, edge: any, value: any)
	if slot.kind and not rawequal(value, slot.top) then
		flow.at(slot.mark or edge.mark)
		native.set(edge.point, slot.variable, value)
	elseif slot.fields then
		local contents = flow.contentsOn(edge, value)
		for _, key in slot.keys do
			if slot.fields[key] then
				save(slot.fields[key], edge, contents[key])
			end
		end
	end
end

-- Sets the variables at the end of each path through the pass that has just been undone.
function flow.saveSlots(loop: any)
	for _, place in loop.carried do
		for _, edge in edgesOf(loop, true, place) do
			save(loop.slots[place], edge, flow.valueOn(edge, place))
		end
	end
end
