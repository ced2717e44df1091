--!strict
-- Divides a buffer among workgroups.
--
-- A tile is the run of elements that a workgroup handles at once, and a span is the run of tiles that it handles in all.
-- The number of workgroups is fixed as the script loads, and each works out its span on the GPU. So the same passes
-- serve a count that follows the viewport or the scene, or that an earlier pass has decided.

local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

--- The elements to work on.
export type Input = {
	graph: render.Graph,
	buffer: render.Buffer,
	--- How many there are, as a UInt.
	count: () -> Value,
	--- The most that there can be, if the script knows.
	capacity: number?,
	--- Whether they are certain to be the whole buffer.
	isWhole: boolean,
	once: boolean?,
}

export type Spans = {
	input: Input,
	--- How many elements of a tile each thread handles.
	items: number,
	groups: number,
}

local tiles = {}

--- The threads of a workgroup. No device has to allow more.
tiles.THREADS = 256

--- The words of workgroup memory that every device has.
tiles.MEMORY = 4096

--- Enough workgroups to fill the largest GPUs.
local GROUPS = 1024

--- Gives each workgroup one tile, until there are `most` workgroups.
function tiles.split(input: Input, items: number, most: number?): Spans
	local needed = if input.capacity then math.ceil(input.capacity / (items * tiles.THREADS)) else GROUPS
	return { input = input, items = items, groups = math.clamp(needed, 1, most or GROUPS) }
end

--- Declares a pass of so many workgroups.
function tiles.pass(input: Input, name: string, groups: number, run: shader.ComputeStage)
	input.graph:compute(name, {
		over = { groups * tiles.THREADS },
		workgroup = tiles.THREADS,
		once = input.once,
		run = run,
	})
end

--- The number of workgroups in this pass.
function tiles.groupCount(): Value
	return shader.threadCount.x / tiles.THREADS
end

--- Calls `visit` in a GPU loop, for each tile of this workgroup's span. It gets the index of the tile's first element,
--- and the count. The last tile of all may reach past that.
function tiles.each(spans: Spans, visit: (first: Value, count: Value) -> (), isBackwards: boolean?)
	local size, count, group = spans.items * tiles.THREADS, spans.input.count(), shader.workgroupId.x
	local all = (count + (size - 1)) / size
	local from, to = group * all / tiles.groupCount(), (group + 1) * all / tiles.groupCount()
	shader.loop(to - from, function(turn)
		visit(size * (if isBackwards then to - 1 - shader.uint(turn) else from + shader.uint(turn)), count)
	end)
end

--- So many evenly spaced indices. The step is added last: a driver would work out any sum that is the same for each tile
--- ahead of the loop, and spend a register on it.
function tiles.series(first: Value, step: number, items: number): { Value }
	local indices = {}
	for item = 1, items do
		indices[item] = first + (item - 1) * step
	end
	return indices
end

--- The indices that this thread handles, of a tile that starts at `first`. Neighbouring threads get neighbouring
--- indices, which lets the GPU join their accesses.
function tiles.stripes(first: Value, items: number): { Value }
	return tiles.series(first + shader.localId.x, tiles.THREADS, items)
end

--- Loads several elements before any is used, which lets the GPU wait for them together.
function tiles.load(buffer: render.Buffer, indices: { Value }): { Value }
	local elements = {}
	for item, index in indices do
		elements[item] = buffer:load(index)
	end
	return elements
end

--- Calls `visit` with each element of this workgroup's span, and its index. It goes from the last tile to the first, so
--- the GPU's cache is left with the tiles that a following pass reads first.
function tiles.eachElement(spans: Spans, visit: (element: Value, index: Value) -> ())
	tiles.each(spans, function(first, count)
		local indices = tiles.stripes(first, spans.items)
		for item, element in tiles.load(spans.input.buffer, indices) do
			if indices[item] < count then
				visit(element, indices[item])
			end
		end
	end, true)
end

return table.freeze(tiles)
