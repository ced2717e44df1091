--!strict
-- Assignments to locals, globals, fields and swizzles, and the reads of a table that a shader value must not decide.

local flow: any, globals: any = ...
local native, run, state, ROOT = flow.native, flow.run, flow.state, flow.ROOT
local births, linked, uneven, undecided = flow.births, flow.linked, flow.uneven, flow.undecided
local type, rawget, rawequal, setmetatable, write = type, rawget, rawequal, setmetatable, buffer.writef64

-- Notes when a table, function, buffer or coroutine was made.
local function young(made: any): any
	if run.top ~= ROOT then
		births[made] = run.clock
	end
	return made
end
flow.young, globals._jess_new = young, young

-- A local's birth is a number of its own. It has a fraction if another function uses the local.
function globals._jess_born(isCaptured: boolean): number
	run.clock += 1
	return (if run.top == ROOT then -run.clock else run.clock) + (if isCaptured then 0.5 else 0)
end

local function refuseResize(birth: number)
	for index = #run.frames, 1, -1 do
		local frame = run.frames[index]
		if frame.gpu and frame.serial > birth then
			local help = "give it all its items beforehand, or keep them in a shader.array"
			flow.refuse("a list cannot grow or shrink under a GPU condition or in a GPU loop", help)
		end
	end
end

-- Journals a write that has just replaced `old`. One that a function of `table` has made never fills a cache.
local function note(place: any, old: any, isByLibrary: boolean?)
	place.mark = flow.mark()
	local value = flow.read(place)
	if old == nil and not isByLibrary and flow.fillCache(place, value) then
		return
	end
	table.insert(run.log, { place = place, old = old })
	if type(place.key) == "number" and (old == nil) ~= (value == nil) then
		refuseResize(place.birth)
	end
end

function flow.noteField(owner: any, key: any, old: any, isByLibrary: boolean?)
	local birth = births[owner] or 0
	if run.top ~= ROOT then
		flow.outdate(birth)
		if birth < run.top.serial then
			note(flow.field(owner, key), old, isByLibrary)
		end
	end
	if linked[owner] then
		-- On the GPU, each of these may be the table that was written, or may not.
		local place = { name = key, mark = flow.mark() }
		local reason = "is unknown here: it was written in a table that may be this one, as the GPU decides"
		for _, alias in flow.aliasesOf(owner) do
			if not rawequal(alias, owner) and not table.isfrozen(alias) then
				uneven[alias] = true
				flow.store(flow.field(alias, key), flow.undecide(nil, place, reason))
			end
		end
	end
end

function globals._jess_changed(birth: any): boolean
	if run.top == ROOT then
		return false
	elseif type(birth) ~= "number" then
		return true
	elseif birth % 1 ~= 0 then
		flow.outdate(birth)
	end
	return birth < run.top.serial
end

-- `birth` is a local's birth, or the table of a global.
local function noteVariable(mark: number, old: any, birth: any, name: string, access: any)
	write(state, 0, mark)
	if type(birth) == "table" then
		flow.noteField(birth, name, old)
	else
		run.places[birth] = run.places[birth] or { birth = birth, name = name, access = access }
		note(run.places[birth], old)
	end
end
globals._jess_note = noteVariable

local function checkKey(key: any)
	if type(key) == "userdata" then
		native.refuseKey(key)
	elseif flow.arguments[key] or linked[key] and flow.isMerged(key) then
		flow.refuse("which table this key is depends on the GPU", "use a field of it as the key instead")
	end
end
flow.checkKey = checkKey

local function setField(owner: any, key: any, value: any)
	if type(owner) ~= "table" then
		owner[key] = value
		return
	end
	checkKey(key)
	local old, metatable = rawget(owner, key), getmetatable(owner)
	local fallback = old == nil and type(metatable) == "table" and rawget(metatable, "__newindex")
	if type(fallback) == "table" then
		setField(fallback, key, value)
		return
	end
	owner[key] = value
	if not fallback and not rawequal(old, value) then
		flow.noteField(owner, key, old)
	end
end

local function getField(owner: any, key: any): any
	if type(owner) == "table" and (type(key) == "userdata" or type(key) == "table") then
		-- A table with a metamethod for it may take a shader value as a key, and pass it on to an array.
		local metatable = getmetatable(owner)
		if next(owner) ~= nil or type(metatable) ~= "table" or type(rawget(metatable, "__index")) ~= "function" then
			checkKey(key)
		end
	end
	return owner[key]
end

-- A proxy stands in for the target of an assignment. Its fields have keys that no script can name.
local OWNER, MARK, GET, SET = {}, {}, {}, {}
local Proxy = {}

function Proxy.__index(proxy: any, key: any): any
	local mark = flow.mark()
	write(state, 0, rawget(proxy, MARK))
	local value = getField(rawget(proxy, OWNER), key)
	write(state, 0, mark)
	return value
end

function Proxy.__newindex(proxy: any, key: any, value: any)
	write(state, 0, rawget(proxy, MARK))
	local owner, get = rawget(proxy, OWNER), rawget(proxy, GET)
	local isPlain = type(owner) == "table" and (type(key) == "number" or type(key) == "string")
	if isPlain and run.top == ROOT and not linked[owner] and getmetatable(owner) == nil then
		owner[key] = value
	elseif get then
		-- An earlier target of the same statement may have given the place another vector.
		rawget(proxy, SET)(native.withPart(get(), key, value))
	else
		setField(owner, key, value)
	end
end

local function keyed(mark: number, owner: any): any
	write(state, 0, mark)
	return setmetatable({ [OWNER] = owner, [MARK] = mark }, Proxy)
end
globals._jess_keyed = keyed

local function into(mark: number, owner: any): any
	write(state, 0, mark)
	return if run.top ~= ROOT or linked[owner] then keyed(mark, owner) else owner
end
globals._jess_into = into

local function hasParts(value: any): boolean
	return type(value) == "userdata" and native.hasParts(value)
end

-- The target `q.xy` or `q[i]`, where `q` is a variable.
function globals._jess_lanes(mark: number, owner: any, birth: any, name: string, access: any): any
	write(state, 0, mark)
	if type(owner) == "table" or not birth or not hasParts(owner) then
		return setmetatable({ [OWNER] = owner, [MARK] = mark }, Proxy)
	elseif type(birth) == "table" then
		return globals._jess_within(mark, birth, name)
	end
	local function set(vector: any)
		local old = access()
		access(true, vector)
		if globals._jess_changed(birth) then
			noteVariable(mark, old, birth, name, access)
		end
	end
	return setmetatable({ [OWNER] = owner, [MARK] = mark, [GET] = access, [SET] = set }, Proxy)
end

-- The target `holder[key].xy`.
function globals._jess_within(mark: number, holder: any, key: any): any
	write(state, 0, mark)
	local owner = if type(key) == "number" or type(key) == "string" then holder[key] else getField(holder, key)
	if type(owner) == "table" or not hasParts(owner) then
		return setmetatable({ [OWNER] = owner, [MARK] = mark }, Proxy)
	end
	local function get(): any
		return holder[key]
	end
	local function set(vector: any)
		setField(holder, key, vector)
	end
	return setmetatable({ [OWNER] = owner, [MARK] = mark, [GET] = get, [SET] = set }, Proxy)
end

-- Comes before `function owner.name()`.
function globals._jess_touch(mark: number, owner: any, name: string)
	write(state, 0, mark)
	if type(owner) == "table" and run.top ~= ROOT then
		flow.noteField(owner, name, rawget(owner, name))
	end
end

function globals._jess_index(mark: number, owner: any, key: any): any
	write(state, 0, mark)
	return if type(key) == "number" or type(key) == "string" then owner[key] else getField(owner, key)
end

function globals._jess_key(mark: number, key: any): any
	write(state, 0, mark)
	checkKey(key)
	return key
end

-- Refuses a table if the GPU decides which keys it has.
local function whole(owner: any): any
	if uneven[owner] then
		for _, value in next, owner do
			if undecided[value] or run.fills[value] then
				flow.truthOf(value)
			end
		end
	elseif type(owner) == "table" and undecided[rawget(owner, rawlen(owner))] then
		native.truth(rawget(owner, rawlen(owner)))
	end
	return owner
end
flow.whole = whole

function globals._jess_whole(mark: number, owner: any): any
	write(state, 0, mark)
	return whole(owner)
end

function globals._jess_in(mark: number, ...: any): ...any
	write(state, 0, mark)
	local first, second = ...
	if typeof(first) == "shader value" and not undecided[first] then
		local help = "count with shader.loop, and read a buffer with :load(index) or an array with [index]"
		native.refuse("a shader value is not a Luau table, so `in` cannot go over it", help, nil)
	end
	whole(first)
	whole(second)
	return ...
end
