--!strict
-- The standard functions that change something, catch errors or look at a value. Each must respect the journal.

local flow: any, globals: any = ...
local native, run, births, ROOT, young, whole = flow.native, flow.run, flow.births, flow.ROOT, flow.young, flow.whole
local type, rawget, rawset, rawequal, tonumber, assert, next = type, rawget, rawset, rawequal, tonumber, assert, next

local function replace(library: any, names: { string }, wrap: (any, string) -> any)
	for _, name in names do
		library[name] = wrap(library[name], name)
	end
end

local function makes(original: any): any
	return function(...: any): any
		return young(original(...))
	end
end
replace(globals.table, { "create", "pack" }, makes)
replace(globals.string, { "split" }, makes)
replace(globals.buffer, { "create", "fromstring" }, makes)
replace(globals.coroutine, { "create" }, makes)

local clone = table.clone
function globals.table.clone(owner: any): any
	local copy = young(clone(owner))
	flow.uneven[copy] = flow.uneven[owner]
	return copy
end

local function readsAll(original: any): any
	return function(owner: any, ...: any): ...any
		return original(whole(owner), ...)
	end
end
replace(globals.table, { "concat", "unpack", "maxn" }, readsAll)
replace(globals, { "next", "unpack", "rawlen" }, readsAll)

local function contentsOf(owner: any): any
	local contents = {}
	for key, value in next, owner do
		contents[key] = value
	end
	return contents
end

-- Runs a function that changes a table, and journals what it did.
local function journaled(owner: any, original: any, ...: any): ...any
	if type(owner) ~= "table" or run.top == ROOT and not flow.linked[owner] then
		return original(...)
	end
	local birth = births[whole(owner)] or 0
	if birth >= run.top.serial and not flow.linked[owner] then
		flow.outdate(birth)
		return original(...)
	end
	local before, mark = contentsOf(owner), flow.mark()
	local results = table.pack(original(...))
	local after = contentsOf(owner)
	flow.at(mark)
	for key, value in before do
		if not rawequal(after[key], value) then
			flow.noteField(owner, key, value)
		end
	end
	for key in after do
		if before[key] == nil then
			flow.noteField(owner, key, nil, true)
		end
	end
	return table.unpack(results, 1, results.n)
end

local sort, move, insert, find = table.sort, table.move, table.insert, table.find
replace(globals.table, { "remove", "clear" }, function(original: any): any
	return function(...: any): ...any
		return journaled((...), original, ...)
	end
end)

function globals.table.insert(...: any)
	local list = ...
	if run.top ~= ROOT and select("#", ...) == 2 and type(list) == "table" then
		insert(whole(list), (select(2, ...)))
		flow.noteField(list, rawlen(list), nil, true)
	else
		journaled(list, insert, ...)
	end
end

function globals.table.move(source: any, first: any, last: any, to: any, target: any): any
	return journaled(target or source, move, whole(source), first, last, to, target)
end

function globals.table.sort(list: any, order: any)
	local mark = flow.mark()
	local function plainOrder(left: any, right: any): boolean
		local truth = flow.truthOf(if order then order(left, right) else globals._jess_less(mark, left, right))
		if type(truth) ~= "boolean" then
			flow.at(mark)
			flow.refuse("table.sort needs its order in Luau, but the GPU decides it", "swap the items in an if instead")
		end
		return truth
	end
	journaled(list, sort, list, if order == nil or type(order) == "function" then plainOrder else order)
end

function globals.table.find(list: any, wanted: any, first: any): any
	local found, mark = find(whole(list), wanted, first), flow.mark()
	for index = first or 1, found or rawlen(list) do
		local item = rawget(list, index)
		if type(item) == "userdata" or type(wanted) == "userdata" or flow.linked[item] then
			if not rawequal(item, wanted) and type(globals._jess_equal(mark, item, wanted)) ~= "boolean" then
				flow.refuse(
					"table.find needs its answer in Luau, but the GPU decides it",
					"search with a for loop instead"
				)
			end
		end
	end
	return found
end

function globals.rawset(owner: any, key: any, value: any): any
	flow.checkKey(key)
	local old = rawget(owner, key)
	rawset(owner, key, value)
	flow.noteField(owner, key, old)
	return owner
end

function globals.rawget(owner: any, key: any): any
	flow.checkKey(key)
	return rawget(owner, key)
end

function globals.rawequal(left: any, right: any): any
	if (type(left) == "userdata" or type(right) == "userdata") and not rawequal(left, right) then
		return native.compare("==", left, right) or false
	end
	flow.refuseIdentity(left, right)
	return rawequal(left, right)
end

local getmetatable = getmetatable

function globals.getmetatable(...: any): any
	if flow.undecided[(...)] then
		native.truth((...))
	end
	return getmetatable(...)
end

replace(globals, { "type", "typeof" }, function(original: any): any
	return function(...: any): string
		if flow.undecided[(...)] then
			native.truth((...))
		end
		-- A number that the GPU has taken over is still a number to its script.
		return type((...)) == "userdata" and native.promotedType((...)) or original(...)
	end
end)

function globals.tonumber(...: any): any
	local value = ...
	return if type(value) == "userdata" and native.isScalar(value) then value else tonumber(...)
end

function globals.assert(...: any): ...any
	local value, message = ...
	flow.checkTested(value)
	local truth = type(value) ~= "userdata" or native.truth(value)
	-- A constant Bool that is false is no failure yet, if the GPU may never come this way.
	if truth == false and flow.condition(-math.huge) then
		truth = value
	end
	if type(truth) ~= "boolean" then
		native.assert(truth, if message == nil then nil else tostring(message))
		return ...
	elseif truth and value then
		return ...
	end
	-- Luau's own would name this function as the place of the failure.
	error(if message == nil then "assertion failed!" else message, 2)
end

globals._jess_begin_assertion, globals._jess_end_assertion = native.beginAssertion, native.endAssertion

local function changes(what: string, help: string): any
	return function(original: any, name: string): any
		local subject = string.format(what, name)
		return function(object: any, ...: any): ...any
			if run.top ~= ROOT then
				flow.irreversible(births[object] or 0, subject, help)
			end
			return original(object, ...)
		end
	end
end

local writers = { "copy", "fill" }
for name in globals.buffer do
	if string.sub(name, 1, 5) == "write" then
		insert(writers, name)
	end
end
replace(globals.buffer, writers, changes("buffer.%s", "store to a buffer of the graph instead"))
replace(globals.table, { "freeze" }, changes("table.%s", "do it where the table is made"))
replace(globals, { "setmetatable" }, changes("%s", "do it where the table is made"))
replace(globals.coroutine, { "close" }, changes("coroutine.%s", "do it before the condition"))

replace(globals.math, { "random", "randomseed" }, function(original: any, name: string): any
	return function(...: any): ...any
		for _, frame in run.frames do
			if frame.gpu and frame.kind ~= "branch" then
				flow.refuse(`math.{name} in a GPU loop would run once for all its turns`, "hash the counter instead")
			end
		end
		run.irreversible = run.clock
		return original(...)
	end
end)

-- After a failure that was caught: it is thrown again if it is a refusal, if the GPU decides what runs, or if one of
-- Luau's own functions could not take a shader value.
local function recovered(recover: any, succeeded: boolean, ...: any): ...any
	if not succeeded then
		local failure = ...
		local isAboutValue = type(failure) == "string" and string.find(failure, "got shader value)", 1, true)
		if isAboutValue or native.isRefused() or flow.condition(-math.huge) then
			error((...), 0)
		end
		recover()
	end
	return succeeded, ...
end

replace(globals, { "pcall", "xpcall" }, function(original: any): any
	return function(...: any): ...any
		return recovered(flow.recovery(), original(...))
	end
end)

local function resumed(outer: number, ...: any): ...any
	run.resumed = outer
	return ...
end

local function resuming(thread: any, resume: any, ...: any): ...any
	flow.irreversible(births[thread] or 0, "resuming a coroutine", "collect what it gives beforehand")
	-- The coroutine may be suspended within quick code, past the check at its entry.
	if flow.staged[1] then
		native.needMarkers()
	end
	run.hasCoroutines = true
	local outer = run.resumed
	run.clock += 1
	run.resumed = run.clock
	return resumed(outer, resume(...))
end

local resume, wrap, yield = coroutine.resume, coroutine.wrap, coroutine.yield

function globals.coroutine.resume(thread: any, ...: any): ...any
	return recovered(flow.recovery(), resuming(thread, resume, thread, ...))
end

function globals.coroutine.wrap(body: any): any
	local wrapped = young(wrap(body))
	return function(...: any): ...any
		return resuming(wrapped, wrapped, ...)
	end
end

function globals.coroutine.yield(...: any): ...any
	if run.resumed > 0 and run.top.serial > run.resumed then
		flow.refuse(
			"a coroutine cannot yield where the GPU decides what runs",
			"yield before the condition or after it"
		)
	end
	return yield(...)
end

local gmatch = string.gmatch

function globals.string.gmatch(...: any): any
	local matches = young(gmatch(...))
	return function(): ...any
		flow.irreversible(births[matches] or 0, "a call of this iterator", "collect its matches beforehand")
		return matches()
	end
end

function flow.happensOnce(method: string)
	flow.irreversible(0, `graph:{method}`, "declare it outside the stage's function")
end
