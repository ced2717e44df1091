--!strict
-- `reduce`, `scan` and `compact`.
--
-- One pass totals each workgroup's span. In a second, each workgroup adds up the totals before its own, and goes through
-- its span from there. No workgroup ever waits for another, and Floats are added in the same order in every frame.

local payload = require("./payload")
local render = require("@jess/render")
local shader = require("@jess/shader")
local tiles = require("./tiles")
local workgroup = require("./workgroup")

type Buffer = render.Buffer
type Operation = workgroup.Operation
type Value = shader.Value

local sums = {}

--- More items would take so many registers that fewer workgroups could run at once.
local MOST_ITEMS = 11

--- Tiles that fit workgroup memory. An odd number of items keeps the threads' runs in different banks.
local function split(input: tiles.Input, operation: Operation): tiles.Spans
	local components = tonumber(string.match(operation.identity.type, "%d")) or 1
	local words = if components == 3 then 4 else components
	return tiles.split(input, math.min(tiles.MEMORY / tiles.THREADS / words - 1, MOST_ITEMS))
end

--- The total of what each thread has.
local function overThreads(memory: shader.Storage, value: Value, operation: Operation): Value
	local _, total = workgroup.scan(memory, value, operation)
	return total
end

--- The total of the first `count` of `totals`.
local function overGroups(memory: shader.Storage, totals: Buffer, count: Value, operation: Operation): Value
	local total = operation.identity
	for _, place in tiles.stripes(0, math.ceil((totals.count :: number) / tiles.THREADS)) do
		total = operation.join(total, shader.select(place < count, totals:load(place), operation.identity))
	end
	return overThreads(memory, total, operation)
end

--- A buffer of each span's total, in which `term` stands in for each element.
local function spanTotals(spans: tiles.Spans, name: string, operation: Operation, term: (Value) -> Value): Buffer
	local element = operation.identity.type
	local totals = spans.input.graph:buffer(name, { element = element, count = spans.groups, clear = false })
	tiles.pass(spans.input, "total", spans.groups, function()
		local own = operation.identity
		tiles.eachElement(spans, function(element)
			own = operation.join(own, term(element))
		end)
		local total = overThreads(shader.shared(element, workgroup.SCRATCH), own, operation)
		if shader.localId.x == 0 then
			totals:store(shader.workgroupId.x, total)
		end
	end)
	return totals
end

--- Declares a pass that calls `visit` with each index, its term and the total of the terms before it. One thread then
--- calls `finish` with the total of all. `visit` may also get indices past the end of the buffer, with the identity.
local function sweep(
	input: tiles.Input,
	name: string,
	operation: Operation,
	term: (Value) -> Value,
	visit: (index: Value, term: Value, before: Value) -> (),
	finish: ((total: Value) -> ())?
)
	local spans = split(input, operation)
	local totals = if spans.groups > 1 then spanTotals(spans, "totals", operation, term) else nil
	tiles.pass(input, name, spans.groups, function()
		local memory = workgroup.tileMemory(spans.items, operation)
		local carry = if totals then overGroups(memory, totals, shader.workgroupId.x, operation) else operation.identity
		tiles.each(spans, function(first, count)
			local indices, terms = tiles.stripes(first, spans.items), {}
			for item, element in tiles.load(input.buffer, indices) do
				terms[item] = shader.select(indices[item] < count, term(element), operation.identity)
			end
			local before, total = workgroup.scanTile(memory, terms, carry, operation)
			carry = total
			for item, index in indices do
				if input.isWhole or index < count then
					visit(index, terms[item], before[item])
				end
			end
		end)
		if finish and shader.globalId.x == shader.threadCount.x - 1 then
			finish(carry)
		end
	end)
end

local function itself(element: Value): Value
	return element
end

function sums.reduce(input: tiles.Input, operation: Operation): Buffer
	local spans = split(input, operation)
	if spans.groups == 1 then
		return spanTotals(spans, "result", operation, itself)
	end
	local totals = spanTotals(spans, "totals", operation, itself)
	local result = input.graph:buffer("result", { like = totals, count = 1, clear = false })
	tiles.pass(input, "finish", 1, function()
		local total = overGroups(shader.shared(totals.element, workgroup.SCRATCH), totals, totals:size(), operation)
		if shader.localId.x == 0 then
			result:store(0, total)
		end
	end)
	return result
end

function sums.scan(input: tiles.Input, operation: Operation): (Buffer, Buffer)
	local result = input.graph:buffer("result", { like = input.buffer, clear = not input.isWhole })
	local total = input.graph:buffer("total", { like = input.buffer, count = 1, clear = false })
	sweep(input, "sweep", operation, itself, function(index, _, before)
		result:store(index, before)
	end, function(all)
		total:store(0, all)
	end)
	return result, total
end

--- `keep` is asked in a pass of its own. Two programs might round it differently, and then disagree about the count.
local function marked(input: tiles.Input, keep: (element: Value, index: Value) -> Value): tiles.Input
	local marks = input.graph:buffer("marks", { like = input.buffer, element = shader.uint, clear = false })
	input.graph:compute("mark", {
		over = marks,
		workgroup = tiles.THREADS,
		once = input.once,
		run = function(id)
			if id.x < input.count() then
				marks:store(id.x, shader.uint(keep(input.buffer:load(id.x), id.x)))
			end
		end,
	})
	local result = table.clone(input)
	result.buffer = marks
	return result
end

function sums.compact(
	input: tiles.Input,
	keep: ((element: Value, index: Value) -> Value)?,
	values: payload.Values?
): (Buffer, Buffer, Buffer?)
	local graph = input.graph
	local result = graph:buffer("result", { like = input.buffer })
	local count = graph:buffer("count", { element = shader.uint, count = 1, clear = false })
	local keptValues = values and graph:buffer("values", { like = input.buffer, element = payload.element(values) })

	local function isMarked(mark: Value): Value
		return shader.uint(mark ~= 0)
	end
	local function move(index: Value, isKept: Value, place: Value)
		if isKept == 1 then
			result:store(place, input.buffer:load(index))
			if values and keptValues then
				keptValues:store(place, payload.load(values, index))
			end
		end
	end
	sweep(if keep then marked(input, keep) else input, "move", workgroup.COUNTING, isMarked, move, function(total)
		count:store(0, total)
	end)
	return result, count, keptValues
end

return table.freeze(sums)
