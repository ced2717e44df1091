--!strict
-- Sorts one tile by one digit, within a workgroup, and keeps the order of equal digits.
--
-- The threads form 16 rows of 16 lanes, and each row takes a run of the tile, 16 keys at a time. Workgroup memory has a
-- word for each row and digit. Its high half counts the row's keys with that digit so far. Its low half has a bit for
-- each lane whose present key has that digit. So one word tells a thread how many of its row's keys go before its own,
-- whatever order the atomics ran in.

local shader = require("@jess/shader")
local tiles = require("./tiles")
local workgroup = require("./workgroup")

type Value = shader.Value

local rank = {}

--- How many values a digit has. Each thread also looks after one of them.
rank.DIGITS = tiles.THREADS

local LANES = 16
local ROWS = tiles.THREADS / LANES
local ONE_KEY = 2 ^ LANES

--- The indices of this thread's keys, in a tile that starts at `first`.
function rank.indices(first: Value, items: number): { Value }
	local row, lane = shader.localId.x / LANES, shader.localId.x % LANES
	return tiles.series(first + row * (items * LANES) + lane, LANES, items)
end

--- The word for a row and a digit. Odd rows are shuffled, so that two rows with one digit use different banks of memory.
local function wordOf(row: Value, digit: Value): Value
	return row * rank.DIGITS + shader.bitXor(digit, row % 2 * LANES)
end

--- For each key, how many keys with the same digit come before it in its row.
local function withinRow(memory: shader.Storage, words: { Value }): { Value }
	local own = shader.shiftLeft(shader.uint(1), shader.localId.x % LANES)
	local ownAndLater, ranks = ONE_KEY - own, {}
	for item, word in words do
		memory:atomicAdd(word, ONE_KEY + own)
		shader.workgroupBarrier()
		local seen = memory:load(word)
		ranks[item] = seen / ONE_KEY - shader.countOneBits(shader.bitAnd(seen, ownAndLater))
		shader.workgroupBarrier()
		memory:atomicSub(word, own)
	end
	return ranks
end

--- Takes the digits of the keys at `rank.indices`, and gives their places in the sorted tile. It also gives the place at
--- which this thread's digit starts, and how many keys have it. It overwrites all of `memory`, and waits for the
--- workgroup both before and after that.
function rank.sort(memory: shader.Storage, digits: { Value }): ({ Value }, Value, Value)
	local column, words = {}, {}
	for row = 1, ROWS do
		column[row] = wordOf(shader.uint(row - 1), shader.localId.x)
	end
	for item, digit in digits do
		words[item] = wordOf(shader.localId.x / LANES, digit)
	end
	shader.workgroupBarrier()
	for _, word in column do
		memory:store(word, 0)
	end
	shader.workgroupBarrier()
	local ranks = withinRow(memory, words)

	-- Each word becomes the place at which its row's keys with its digit start.
	local count, above = shader.uint(0), {}
	for row, word in column do
		above[row] = count
		count += memory:load(word) / ONE_KEY
	end
	local start = workgroup.scan(memory, count, workgroup.COUNTING)
	for row, word in column do
		memory:store(word, start + above[row])
	end
	shader.workgroupBarrier()

	for item, word in words do
		ranks[item] += memory:load(word)
	end
	shader.workgroupBarrier()
	return ranks, start, count
end

return table.freeze(rank)
