--!strict
-- Merged tables. One stands for whichever of its sources the GPU chose, so a write to either may change the other.

local flow: any = ...
local insert = table.insert

local sources: any = setmetatable({}, { __mode = "k" })
local merges: any = setmetatable({}, { __mode = "k" })
-- The tables that are merges or sources.
local linked: any = setmetatable({}, { __mode = "k" })
flow.linked = linked

-- The copies that a func is traced with. Which table one is cannot be known in a trace, so the func then runs inline.
flow.arguments = setmetatable({}, { __mode = "k" })

function flow.link(merged: any, source: any)
	flow.endQuick()
	sources[merged], merges[source] = sources[merged] or {}, merges[source] or {}
	insert(sources[merged], source)
	insert(merges[source], merged)
	linked[merged], linked[source] = true, true
end

-- Adds to a list of tables all that `links` leads to from them.
local function spread(list: { any }, links: any): { any }
	local seen, index = {}, 1
	for _, known in list do
		seen[known] = true
	end
	while list[index] do
		for _, other in links[list[index]] or {} do
			if not seen[other] then
				seen[other] = true
				insert(list, other)
			end
		end
		index += 1
	end
	return list
end

-- A table, and all those that it may stand for.
function flow.sourcesOf(owner: any): { any }
	return spread({ owner }, sources)
end

-- A table, and then all others that may be the same table on the GPU.
function flow.aliasesOf(owner: any): { any }
	return spread(flow.sourcesOf(owner), merges)
end

function flow.mayAlias(first: any, second: any): boolean
	return rawequal(first, second) or linked[first] and table.find(flow.aliasesOf(first), second) ~= nil or false
end

function flow.isMerged(owner: any): boolean
	return sources[owner] ~= nil
end
