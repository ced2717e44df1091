--!strict
-- Closes the ways round a script's limits: catching their errors, and library calls that no interrupt reaches.

local caught: (any) -> any, refuse: (string, string) -> (), globals: { [string]: any } = ...
local pcall, xpcall, type, tonumber = pcall, xpcall, type, tonumber
local resume, move, sort = coroutine.resume, table.move, table.sort

local function checked(succeeded: boolean, ...: any): (boolean, ...any)
	if succeeded then
		return true, ...
	end
	return false, caught((...))
end

function globals.pcall(...: any)
	return checked(pcall(...))
end

function globals.xpcall(body: any, handler: any, ...: any)
	if type(handler) ~= "function" then
		return xpcall(body, handler)
	end
	return xpcall(body, function(failure)
		return handler(caught(failure))
	end, ...)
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

-- Each call of a comparison function is interrupted, and the built-in order never is.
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
