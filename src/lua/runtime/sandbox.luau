--!strict
-- Closes two ways round a script's limits. One is to catch their errors: `caught` throws those again. The other is a
-- long library call that no interrupt reaches: `refuse` ends the run before it starts.

local caught: (any) -> any, refuse: (string, string) -> (), globals: { [string]: any } = ...
local pcall, xpcall, error, type, tonumber = pcall, xpcall, error, type, tonumber
local resume, move, sort = coroutine.resume, table.move, table.sort

local function checked(succeeded: boolean, ...: any): (boolean, ...any)
	if succeeded then
		return true, ...
	end
	return false, caught((...))
end

-- When memory is so short that `xpcall` cannot even call its handler, it returns Luau's own message.
local function handled(succeeded: boolean, ...: any): (boolean, ...any)
	if not succeeded and ... == "not enough memory" then
		caught((...))
	end
	return succeeded, ...
end

function globals.pcall(...: any)
	return checked(pcall(...))
end

function globals.xpcall(body: any, handler: any, ...: any)
	if type(handler) ~= "function" then
		return xpcall(body, handler)
	end
	local function handle(failure: any): any
		-- Luau hides the cause of a handler's own error, which may be that memory ran out.
		local succeeded, result = checked(pcall(handler, caught(failure)))
		return if succeeded then result else error(result, 0)
	end
	return handled(xpcall(body, handle, ...))
end

function globals.coroutine.resume(...: any)
	return checked(resume(...))
end

function globals.table.move(source: any, first: any, last: any, ...: any)
	if (tonumber(last) or 0) - (tonumber(first) or 0) >= 2 ^ 24 then
		refuse("table.move", "16,777,216 elements")
	end
	return move(source, first, last, ...)
end

local function less(left: any, right: any): boolean
	return left < right
end

-- Luau checks the time limit at each call of a comparison function, but never while it sorts by the built-in order.
function globals.table.sort(list: any, order: any)
	sort(list, if order == nil then less else order)
end

for _, name in { "find", "match", "gmatch", "gsub", "split" } do
	local search = globals.string[name]
	globals.string[name] = function(...: any)
		local text, pattern = ...
		if type(text) == "string" and type(pattern) == "string" and #text * #pattern > 2 ^ 30 then
			refuse(`string.{name}`, "1,073,741,824 for the length of the text times that of the pattern")
		end
		return search(...)
	end
end
