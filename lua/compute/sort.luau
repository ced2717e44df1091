--!strict
-- `sort`: a radix sort, which takes the keys' bytes from the lowest to the highest. Each byte needs three passes:
--
-- 1. `count` counts how often each digit occurs in each workgroup's span.
-- 2. `offset` turns those counts into the number of keys with that digit in the spans before.
-- 3. `move` sorts each tile in workgroup memory, and writes each digit's keys on from where its last ones ended.
--
-- No workgroup ever waits for another.

local payload = require("./payload")
local rank = require("./rank")
local render = require("@jess/render")
local shader = require("@jess/shader")
local tiles = require("./tiles")
local workgroup = require("./workgroup")

type Buffer = render.Buffer
type Value = shader.Value

export type Settings = { bits: number, descending: boolean, values: payload.Values? }

--- What the passes for one byte share.
type Round = {
	spans: tiles.Spans,
	descending: boolean,
	--- The byte's first bit, and how many of its bits count.
	shift: number,
	bits: number,
	--- A row for each digit, with a UInt for each workgroup.
	counts: Buffer,
}

local DIGITS = rank.DIGITS
local DIGIT_BITS = 8

--- Workgroup memory has to hold a tile, and after it a word for each digit.
local ITEMS = 13
local TILE = ITEMS * tiles.THREADS
local MOST_GROUPS = 2048

local SIGN = 0x80000000

local function cast(element: any, value: Value): Value
	return if value.type == element then value else shader.bitcast(element, value)
end

--- All ones if the highest bit is set, and otherwise zero.
local function signMask(bits: Value): Value
	return shader.uint(shader.shiftRight(shader.bitcast(shader.int, bits), 31))
end

--- A UInt that orders as a key should. A negative Float's other bits grow as it falls, so they are flipped.
local function encode(key: Value, descending: boolean): Value
	local bits = cast("UInt", key)
	if key.type == "Int" then
		bits = shader.bitXor(bits, SIGN)
	elseif key.type == "Float" then
		bits = shader.bitXor(bits, shader.bitOr(signMask(bits), SIGN))
	end
	return if descending then shader.bitNot(bits) else bits
end

local function decode(code: Value, element: string, descending: boolean): Value
	local bits = if descending then shader.bitNot(code) else code
	if element == "Int" then
		bits = shader.bitXor(bits, SIGN)
	elseif element == "Float" then
		bits = shader.bitXor(bits, shader.bitOr(signMask(shader.bitNot(bits)), SIGN))
	end
	return cast(element, bits)
end

--- The mask changes nothing, but shows a driver that the digit needs no check as an index.
local function digitOf(round: Round, code: Value): Value
	return shader.bitAnd(shader.extractBits(code, round.shift, round.bits), DIGITS - 1)
end

--- Where this workgroup's count of this thread's digit lies.
local function ownCount(): Value
	return shader.localId.x * tiles.groupCount() + shader.workgroupId.x
end

local function countDigits(round: Round)
	tiles.pass(round.spans.input, "count", round.spans.groups, function()
		local counts = shader.shared(shader.uint, DIGITS)
		tiles.eachElement(round.spans, function(key)
			counts:atomicAdd(digitOf(round, encode(key, round.descending)), 1)
		end)
		shader.workgroupBarrier()
		round.counts:store(ownCount(), counts:load(shader.localId.x))
	end)
end

--- Scans each row of the counts where it lies, and gives the total of each.
local function offsetCounts(round: Round): Buffer
	local input, counts = round.spans.input, round.counts
	local totals = input.graph:buffer("totals", { element = shader.uint, count = DIGITS, clear = false })
	tiles.pass(input, "offset", DIGITS, function()
		local groups, digit = counts:size() / DIGITS, shader.workgroupId.x
		local places, row = tiles.stripes(0, math.ceil(round.spans.groups / tiles.THREADS)), {}
		for item, place in places do
			row[item] = shader.select(place < groups, counts:load(digit * groups + place), 0)
		end
		local memory = workgroup.tileMemory(#row, workgroup.COUNTING)
		local offsets, total = workgroup.scanTile(memory, row, shader.uint(0), workgroup.COUNTING)
		for item, place in places do
			if place < groups then
				counts:store(digit * groups + place, offsets[item])
			end
		end
		if shader.localId.x == 0 then
			totals:store(digit, total)
		end
	end)
	return totals
end

--- Stores each of `words` at its rank, and gives this thread's stripes of the result.
local function exchange(memory: shader.Storage, words: { Value }, ranks: { Value }): { Value }
	for item, word in words do
		memory:store(ranks[item], word)
	end
	shader.workgroupBarrier()
	local sorted = {}
	for item, place in tiles.stripes(0, ITEMS) do
		sorted[item] = memory:load(place)
	end
	return sorted
end

--- Puts a tile's values in its keys' new order. Scalars pass through workgroup memory. For anything larger their indices
--- do, and the values are loaded from there.
local function exchangeValues(
	memory: shader.Storage,
	values: payload.Values,
	sources: { Value },
	ranks: { Value }
): { Value }
	local element = payload.element(values)
	local isScalar = element == "UInt" or element == "Int" or element == "Float"
	local words, sorted = {}, {}
	for item, source in sources do
		words[item] = if isScalar then cast("UInt", payload.load(values, source)) else source
	end
	shader.workgroupBarrier()
	for item, word in exchange(memory, words, ranks) do
		sorted[item] = if isScalar then cast(element, word) else payload.load(values, word)
	end
	return sorted
end

local function moveKeys(round: Round, totals: Buffer, sorted: Buffer, values: payload.Values?, sortedValues: Buffer?)
	local input, digit = round.spans.input, shader.localId.x
	tiles.pass(input, "move", round.spans.groups, function()
		local memory = shader.shared(shader.uint, tiles.MEMORY)
		-- Where the span's next key with this thread's digit goes.
		local cursor = round.counts:load(ownCount()) + workgroup.scan(memory, totals:load(digit), workgroup.COUNTING)

		tiles.each(round.spans, function(first, count)
			local sources, codes, digits = rank.indices(first, ITEMS), {}, {}
			for item, key in tiles.load(input.buffer, sources) do
				-- The greatest code fills a short tile. It comes last, and so ends up past the count.
				codes[item] = shader.select(sources[item] < count, encode(key, round.descending), 0xFFFFFFFF)
				digits[item] = digitOf(round, codes[item])
			end
			local ranks, start, length = rank.sort(memory, digits)
			memory:store(TILE + digit, cursor - start)
			cursor += length

			local sortedCodes, destinations = exchange(memory, codes, ranks), {}
			local function store(buffer: Buffer, item: number, value: Value)
				if input.isWhole or destinations[item] < count then
					buffer:store(destinations[item], value)
				end
			end
			for item, code in sortedCodes do
				destinations[item] = memory:load(TILE + digitOf(round, code))
					+ shader.localId.x
					+ (item - 1) * tiles.THREADS
			end
			for item, code in sortedCodes do
				store(sorted, item, decode(code, sorted.element, round.descending))
			end
			if values and sortedValues then
				for item, value in exchangeValues(memory, values, sources, ranks) do
					store(sortedValues, item, value)
				end
			end
		end)
	end)
end

return function(unsorted: tiles.Input, settings: Settings): (Buffer, Buffer?)
	local graph, keys, values = unsorted.graph, unsorted.buffer, settings.values
	local sortedValues: Buffer? = nil
	local bytes = math.ceil(settings.bits / DIGIT_BITS)
	for byte = 0, bytes - 1 do
		local input, isLast, scope = table.clone(unsorted), byte == bytes - 1, `byte{byte}`
		input.buffer = keys
		local prefix, clear = if isLast then "" else `{scope}/`, isLast and not input.isWhole
		keys = graph:buffer(if isLast then "result" else `{scope}/keys`, { like = keys, clear = clear })
		if values then
			sortedValues =
				graph:buffer(`{prefix}values`, { like = keys, element = payload.element(values), clear = clear })
		end
		graph:scope(scope, function()
			local spans, shift = tiles.split(input, ITEMS, MOST_GROUPS), byte * DIGIT_BITS
			local round: Round = {
				spans = spans,
				descending = settings.descending,
				shift = shift,
				bits = math.min(settings.bits - shift, DIGIT_BITS),
				counts = graph:buffer(
					"counts",
					{ element = shader.uint, count = DIGITS * spans.groups, clear = false }
				),
			}
			countDigits(round)
			moveKeys(round, offsetCounts(round), keys, values, sortedValues)
		end)
		values = sortedValues
	end
	return keys, sortedValues
end
