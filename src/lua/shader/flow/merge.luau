--!strict
-- Where paths meet: gives each place that differs between them one value, which the GPU chooses.

local flow: any = ...
local native, run, births = flow.native, flow.run, flow.births
local rawequal, rawset, setmetatable, type, insert = rawequal, rawset, setmetatable, type, table.insert

-- Stands for a result that nothing will read on its edge.
local ABSENT = {}
flow.ABSENT = ABSENT

-- The values that stand for what could not be merged. Using one is refused.
local undecided: { [any]: boolean } = {}
-- The tables in which the GPU may decide whether a key is there.
local uneven: any = setmetatable({}, { __mode = "k" })
flow.undecided, flow.uneven = undecided, uneven

local function same(first: any, second: any): boolean
	return rawequal(first, second) or type(first) == "number" and first ~= first and second ~= second
end
flow.same = same

-- The type that a value needs in a variable, if one can hold it. "Whole" is a Float that may also serve as an integer.
local function kindOf(value: any): string?
	if type(value) == "number" then
		return if value % 1 == 0 and math.abs(value) <= 2 ^ 24 then "Whole" else "Float"
	elseif type(value) == "boolean" then
		return "Bool"
	end
	return if type(value) == "userdata" and not undecided[value] then native.kind(value) else nil
end

local function describe(value: any): string
	if type(value) == "userdata" then
		return native.describe(value)
	elseif type(value) == "number" then
		return `the number {value}`
	end
	return if value == nil then "nil" else `a {type(value)}`
end

-- The one type that all of `values` fit. Without one, gives nil, the reason, and whether a number is at fault.
function flow.unify(values: { any }, count: number): (string?, string?, boolean?)
	local kind, typed = nil, nil
	for index = 1, count do
		local value = values[index]
		local own = kindOf(value)
		if own and own ~= "Whole" and type(value) ~= "number" then
			kind, typed = own, value
			break
		end
		kind = if kind == "Float" then kind else own or kind
	end
	for index = 1, count do
		local value = values[index]
		if not kind or not kindOf(value) or not native.fits(value, kind, typed ~= nil) then
			local other = if typed ~= nil then typed else values[if index == 1 then 2 else 1]
			if kind == "Float" and type(value) == "number" and value % 1 == 0 and math.abs(value) < 2 ^ 32 then
				return nil,
					`may be {value}, which a Float would round: give it a type, as in shader.uint({value})`,
					true
			elseif describe(value) == describe(other) then
				return nil, `is {describe(value)} that differs from one path on the GPU to another`
			end
			return nil, `is {describe(other)} on one path on the GPU, and {describe(value)} on another`
		end
	end
	return kind
end

-- A value that is refused where it is used, or at once if `isNow`.
function flow.undecide(frame: any, place: any, reason: string, isNow: boolean?): any
	local subject = place.subject
		or if type(place.name) == "string" then `\`{place.name}\`` else "an item of this table"
	local value = native.undecided(`{subject} {reason}`, place.mark, frame and frame.mark)
	undecided[value] = true
	flow.endQuick()
	if isNow then
		flow.at(place.mark or frame.mark)
		native.truth(value)
	end
	return value
end

-- Whether tables with these contents have the same keys and metatable.
function flow.areAlike(tables: { any }, contents: { any }): boolean
	for index = 2, #tables do
		if not rawequal(native.classOf(tables[index]), native.classOf(tables[1])) then
			return false
		end
		for _, pair in { { contents[1], contents[index] }, { contents[index], contents[1] } } do
			for key in pair[1] do
				if pair[2][key] == nil then
					return false
				end
			end
		end
	end
	return true
end

-- A table's keys, in an order that does not depend on addresses.
function flow.keysOf(contents: any): { any }
	local keys, others = {}, {}
	for key in contents do
		insert(if type(key) == "string" then keys else others, key)
	end
	table.sort(keys)
	return table.move(others, 1, #others, #keys + 1, keys)
end

function flow.part(place: any, key: any): any
	return { name = if type(key) == "string" then key else place.name, mark = place.mark, subject = place.subject }
end

function flow.newLike(model: any): any
	local made = {}
	native.copyMetatable(made, model)
	births[made] = if run.top == flow.ROOT then nil else run.clock
	return made
end

local mergeValues

local function mergeTables(join: any, edges: { any }, tables: { any }, place: any, isOne: boolean): any
	-- The same tables give the same merge, so that places which shared a table still do.
	local known = join.merged
	for index, owner in tables do
		known[edges[index]] = known[edges[index]] or {}
		known = known[edges[index]]
		known[owner] = known[owner] or {}
		known = known[owner]
	end
	if known.result then
		return known.result
	end
	local contents = {}
	for index, owner in tables do
		contents[index] = flow.contentsOn(edges[index], owner)
	end
	if not flow.areAlike(tables, contents) then
		return flow.undecide(join.frame, place, "is a table whose keys or metatable depend on the GPU")
	end
	local merged = if isOne then tables[1] else flow.newLike(tables[1])
	known.result = merged
	if isOne and not table.isfrozen(merged) then
		table.clear(merged)
	end
	for _, key in flow.keysOf(contents[1]) do
		local values = {}
		for index = 1, #tables do
			values[index] = contents[index][key]
		end
		local value = mergeValues(join, edges, values, flow.part(place, key))
		if not table.isfrozen(merged) then
			rawset(merged, key, value)
		end
	end
	for _, owner in tables do
		if not isOne then
			flow.link(merged, owner)
		end
		uneven[merged] = uneven[merged] or uneven[owner]
	end
	return merged
end

-- A variable that is declared before the paths part, and set at the end of each.
local function throughVariable(join: any, edges: { any }, values: { any }, kind: string, name: any): any
	local point = join.frame.point
	-- The last edge is most often the one that changed nothing, so its value is the first choice to start with.
	local first = nil
	for index = #edges, 1, -1 do
		if first == nil and native.canRead(point, values[index]) then
			first = values[index]
		end
	end
	local variable = native.variable(point, kind, first, name)
	for index, edge in edges do
		if not rawequal(values[index], first) then
			native.set(edge.point, variable, values[index])
		end
	end
	return native.get(variable, kind)
end

-- One value for `values`, of which each belongs to the edge at its index.
function mergeValues(join: any, edges: { any }, values: { any }, place: any): any
	local first, isOne, areTables = values[1], true, true
	for index = 1, #edges do
		local value = values[index]
		if undecided[value] then
			return value
		end
		isOne, areTables = isOne and same(value, first), areTables and type(value) == "table"
	end
	if areTables and not (isOne and (births[first] or 0) < join.frame.serial) then
		return mergeTables(join, edges, values, place, isOne)
	elseif isOne and join.hasExit and (births[first] or 0) >= join.frame.serial then
		-- What a function, buffer or coroutine holds cannot be copied at an exit, and may have changed since.
		return flow.undecide(join.frame, place, `is a {type(first)} that is carried out by an exit on the GPU`)
	elseif isOne and (type(first) ~= "userdata" or native.isVisible(first)) then
		return first
	end
	local kind, reason, isNow = flow.unify(values, #edges)
	if not kind then
		return flow.undecide(join.frame, place, reason, isNow)
	end
	flow.at(place.mark or join.frame.mark)
	local condition = #edges == 2 and join.frame.condition
	local merged = condition and native.select(condition, values[1], values[2], kind)
		or throughVariable(join, edges, values, kind, place.name)
	native.promote(merged, table.unpack(values))
	return merged
end

local function mergeResults(join: any, edges: { any }): any
	local results: any = { n = edges[1].results.n }
	for _, edge in edges do
		if edge.results.n ~= results.n then
			local more, fewer = edges[1], edge
			if edge.results.n > results.n then
				more, fewer = fewer, more
			end
			flow.at(more.mark)
			local other = if fewer.results.n == 0 then "nothing" else fewer.results.n
			local message =
				`this returns {more.results.n} value{if more.results.n == 1 then "" else "s"}, but another path on the GPU returns {other}`
			local help = "return the same number of values on every path"
			native.refuse(message, help, if fewer.results.n > 0 then fewer.mark else nil, "the other path")
		end
	end
	for position = 1, results.n do
		local present, values = {}, {}
		for _, edge in edges do
			if not rawequal(edge.results[position], ABSENT) then
				insert(present, edge)
				values[#present] = edge.results[position]
			end
		end
		local place = { name = "result", subject = "the result", mark = edges[1].mark }
		results[position] = if present[1] then mergeValues(join, present, values, place) else ABSENT
		if undecided[results[position]] then
			flow.at(place.mark)
			native.truth(results[position])
		end
	end
	return results
end

-- Merges the edges of a frame that has been closed and undone, but for the places in `skipped`. Gives their results.
function flow.merge(frame: any, skipped: any): any
	local join: any, edges = { frame = frame, merged = {} }, frame.edges
	for _, edge in edges do
		join.hasExit = join.hasExit or edge.isExit
	end
	local places, merged = {}, {}
	for _, edge in edges do
		for _, place in edge.places do
			if not merged[place] and not (skipped and skipped[place]) then
				local values = {}
				for index, other in edges do
					values[index] = flow.valueOn(other, place)
					if values[index] == nil and place.owner then
						uneven[place.owner] = true
					end
				end
				insert(places, place)
				merged[place] = { mergeValues(join, edges, values, place) }
			end
		end
	end
	local results = edges[1].results and mergeResults(join, edges)
	for _, place in places do
		if not same(merged[place][1], flow.read(place)) then
			flow.store(place, merged[place][1])
		end
	end
	return results
end
