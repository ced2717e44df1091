--!strict
-- Scans a long buffer of integers while reading each element only once.
--
-- Each workgroup takes the next tile, and posts that tile's total as soon as it has loaded it. The workgroup with the last
-- tile of a block also posts the block's total. What comes before a tile is then some blocks and some tiles, whose
-- totals its threads fetch one each.
--
-- A GPU need not let one workgroup go on while another waits for it. So a thread waits only so long for a total, and then
-- adds those elements up itself. Integers give the same sum either way. Floats would not, so they take two passes.

local render = require("@jess/render")
local shader = require("@jess/shader")
local tiles = require("./tiles")
local workgroup = require("./workgroup")

type Buffer = render.Buffer
type Value = shader.Value

local onePass = {}

--- Vectors for each thread. An odd number keeps the threads' runs in different banks of workgroup memory.
local ITEMS = 7
--- Vectors in a tile, and tiles in a block.
local TILE, BLOCK = ITEMS * tiles.THREADS, 128
--- How often a thread looks for a total. On an H200, 16 times are now and then too few.
local PATIENCE = 128

local function sumOf(vector: Value): Value
	return vector.x + vector.y + vector.z + vector.w
end

--- Posts a total. Nothing orders two stores for another workgroup, so a total is its own flag, unless it is zero.
local function post(board: Buffer, place: Value, total: Value)
	if total ~= 0 then
		board:atomicExchange(place, total, "total")
	else
		board:atomicExchange(place, 1, "isZero")
	end
end

--- The total at a place, or what `recount` gives if none is posted in time.
local function fetch(board: Buffer, place: Value, patience: number, recount: () -> Value): Value
	local posted = board:load(place)
	shader.loop(patience, function()
		if posted.total ~= 0 or posted.isZero ~= 0 then
			shader.breakLoop()
		end
		posted = board:load(place)
	end)
	return if posted.total ~= 0 or posted.isZero ~= 0 then posted.total else recount()
end

--- Scans the elements that do not fill a last vector.
local function finish(input: tiles.Input, result: Buffer, total: Buffer, count: number)
	tiles.pass(input, "finish", 1, function()
		if shader.localId.x == 0 then
			local sum = total:load(0)
			for index = count - count % 4, count - 1 do
				result:store(index, sum)
				sum += input.buffer:load(index)
			end
			total:store(0, sum)
		end
	end)
end

--- Gives the sums before each element of a whole buffer with a fixed count, and their total.
function onePass.scan(input: tiles.Input, operation: workgroup.Operation, patience: number?): (Buffer, Buffer)
	local graph, source, zero = input.graph, input.buffer:vectors(), operation.identity
	local result = graph:buffer("result", { like = input.buffer, clear = false })
	local total = graph:buffer("total", { like = input.buffer, count = 1, clear = false })
	local tileCount = math.ceil((source.count :: number) / TILE)
	local blockCount = math.ceil(tileCount / BLOCK)

	-- It has a place for each tile, then one for each block, and then one that counts the tiles that are taken.
	local element = { total = zero.type, isZero = "UInt" }
	local board = graph:buffer("board", { element = element, count = tileCount + blockCount + 1, clear = false })
	-- A dispatch can share a wgpu pass with the next, which a clear cannot.
	graph:compute("wipe", {
		over = board,
		run = function(id)
			board:store(id.x, { total = 0, isZero = 0 })
		end,
	})

	local ofTile = shader.func("ofTile", function(tile: Value): Value
		return fetch(board, tile, patience or PATIENCE, function()
			local sum = zero
			shader.loop(tiles.THREADS, function(run)
				for _, vector in tiles.load(source, tiles.series(tile * TILE + shader.uint(run) * ITEMS, 1, ITEMS)) do
					sum += sumOf(vector)
				end
			end)
			return sum
		end)
	end)
	local function ofBlock(block: Value): Value
		return fetch(board, tileCount + block, patience or PATIENCE, function()
			local sum = zero
			shader.loop(BLOCK, function(tile)
				sum += ofTile(block * BLOCK + shader.uint(tile))
			end)
			return sum
		end)
	end

	tiles.pass(input, "sweep", tileCount, function()
		local thread, memory = shader.localId.x, workgroup.tileMemory(ITEMS, operation)
		local shared = shader.shared({ tile = "UInt", own = zero.type, tiles = zero.type, blocks = zero.type }, 1)
		-- Workgroups may start in any order. By taking turns, each waits only for ones that have started.
		if thread == 0 then
			shared:store(0, { tile = board:atomicAdd(tileCount + blockCount, 1, "isZero") })
		end
		shader.workgroupBarrier()
		local tile = shared:load(0).tile
		local block, indices = tile / BLOCK, tiles.stripes(tile * TILE, ITEMS)
		local vectors, sums, own = tiles.load(source, indices), {}, zero
		for item, vector in vectors do
			sums[item] = sumOf(vector)
			own += sums[item]
		end
		shared:atomicAdd(0, own, "own")
		shader.workgroupBarrier()
		if thread == 0 then
			post(board, tile, shared:load(0).own)
		end
		-- This gives the tiles before this one time to arrive.
		local before, ofOwn = workgroup.scanTile(memory, sums, zero, operation)

		if thread < tile % BLOCK then
			shared:atomicAdd(0, ofTile(block * BLOCK + thread), "tiles")
		end
		shader.workgroupBarrier()
		if thread == 0 and tile % BLOCK == BLOCK - 1 then
			post(board, tileCount + block, shared:load(0).tiles + ofOwn)
		end
		shader.loop(math.ceil(blockCount / tiles.THREADS), function(turn)
			local earlier = shader.uint(turn) * tiles.THREADS + thread
			if earlier < block then
				shared:atomicAdd(0, ofBlock(earlier), "blocks")
			end
		end)
		shader.workgroupBarrier()

		local found = shared:load(0)
		for item, vector in vectors do
			local first = found.blocks + found.tiles + before[item]
			local second = first + vector.x
			local third = second + vector.y
			local construct = if zero.type == "Int" then shader.ivec4 else shader.uvec4
			result:vectors():store(indices[item], construct(first, second, third, third + vector.z))
		end
		if thread == 0 and tile == tileCount - 1 then
			total:store(0, found.blocks + found.tiles + ofOwn)
		end
	end)
	if (input.capacity :: number) % 4 ~= 0 then
		finish(input, result, total, input.capacity :: number)
	end
	return result, total
end

return table.freeze(onePass)
