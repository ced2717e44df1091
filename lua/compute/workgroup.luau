--!strict
-- Prefix sums within one workgroup. Every thread of the workgroup has to call these together.

local shader = require("@jess/shader")
local tiles = require("./tiles")

type Value = shader.Value

--- How two elements become one, and the element that changes nothing.
export type Operation = { read join: (a: Value, b: Value) -> Value, read identity: Value }

local workgroup = {}

--- In each step of `scan`, a thread's total comes to cover this many times as many threads.
local FAN = 4

--- The elements of workgroup memory that `scan` uses.
workgroup.SCRATCH = 2 * tiles.THREADS

workgroup.COUNTING = table.freeze({
	join = function(a: Value, b: Value): Value
		return a + b
	end,
	identity = shader.uint(0),
})

--- Gives the total of the values of the threads before this one, and the total of all. It overwrites the start of
--- `memory`, and waits for the workgroup both before and after that.
function workgroup.scan(memory: shader.Storage, value: Value, operation: Operation): (Value, Value)
	local thread, half = shader.localId.x, 0
	local function behind(distance: number): Value
		return shader.select(thread >= distance, memory:load(half + thread - distance), operation.identity)
	end
	shader.workgroupBarrier()
	memory:store(thread, value)
	shader.workgroupBarrier()
	local total, covered = value, 1
	while covered < tiles.THREADS do
		for step = 1, FAN - 1 do
			total = operation.join(behind(step * covered), total)
		end
		-- The steps take turns in two halves of the memory, so none overwrites what a slower thread still reads.
		half, covered = tiles.THREADS - half, covered * FAN
		memory:store(half + thread, total)
		shader.workgroupBarrier()
	end
	local before, all = behind(1), memory:load(half + tiles.THREADS - 1)
	shader.workgroupBarrier()
	return before, all
end

--- Workgroup memory for `scanTile`.
function workgroup.tileMemory(items: number, operation: Operation): shader.Storage
	return shader.shared(operation.identity.type, math.max(items * tiles.THREADS, workgroup.SCRATCH))
end

--- Scans a tile. `elements` are this thread's stripes of it. This gives, for each of them, the total of `carry` and the
--- elements before it, and then the total of `carry` and the whole tile.
function workgroup.scanTile(
	memory: shader.Storage,
	elements: { Value },
	carry: Value,
	operation: Operation
): ({ Value }, Value)
	local items = #elements
	local places, run = tiles.stripes(0, items), shader.localId.x * items
	for item, place in places do
		memory:store(place, elements[item])
	end
	shader.workgroupBarrier()

	-- Each thread now takes a run of neighbours, so that most of the adding needs no other thread.
	local sums = { [0] = operation.identity }
	for item = 1, items do
		sums[item] = operation.join(sums[item - 1], memory:load(run + (item - 1)))
	end
	local before, total = workgroup.scan(memory, sums[items], operation)
	before = operation.join(carry, before)
	for item = 0, items - 1 do
		memory:store(run + item, operation.join(before, sums[item]))
	end
	shader.workgroupBarrier()

	local results = {}
	for item, place in places do
		results[item] = memory:load(place)
	end
	return results, operation.join(carry, total)
end

return table.freeze(workgroup)
