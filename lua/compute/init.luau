--!strict
-- Parallel primitives on buffers. Each declares its passes in a scope of its own, and gives new buffers.
--
--   local near, count, indices = compute.compact(graph, depths, { keep = isInView, values = "indices" })
--   local _, order = compute.sort(graph, near, { count = count, values = indices })
--
-- They need no optional feature, and fit WebGPU's default limits.

local arguments = require("@self/arguments")
local countBins = require("@self/histogram")
local onePass = require("@self/onePass")
local payload = require("@self/payload")
local radixSort = require("@self/sort")
local render = require("@jess/render")
local shader = require("@jess/shader")
local sums = require("@self/sums")
local workgroup = require("@self/workgroup")

type Buffer = render.Buffer
type Graph = render.Graph
type Value = shader.Value

--- How many elements to take from the start: a number, an Int or UInt, a buffer whose first element is one, or a function
--- that gives one. It is all of them by default.
export type Count = number | shader.OnlyValue | Buffer | () -> Value

export type SumOptions = {
	count: Count?,
	once: boolean?,
	--- `"sum"` by default. A function must not mind how the elements are grouped or ordered.
	operation: ("sum" | "min" | "max" | (a: Value, b: Value) -> Value)?,
	--- For a function, the element that changes nothing.
	identity: (number | shader.OnlyValue)?,
}

export type SortOptions = {
	count: Count?,
	once: boolean?,
	--- What to put in the same order as the keys.
	values: payload.Values?,
	descending: boolean?,
	--- How many low bits of a UInt key to compare; 32 by default. Each 8 take the same time.
	bits: number?,
}

export type CompactOptions = {
	count: Count?,
	once: boolean?,
	--- Gives a Bool for each element. By default, those that are not zero are kept.
	keep: ((element: any, index: Value) -> Value)?,
	--- What to keep along with the elements.
	values: payload.Values?,
}

export type HistogramOptions = {
	count: Count?,
	once: boolean?,
	--- 256 by default.
	bins: number?,
	--- The lowest and highest values, between which the bins are of equal width. For Floats it is 0 to 1 by default.
	--- Without it, an integer is the number of its own bin.
	range: { any }?,
	--- Gives each element's bin as an Int or UInt, in place of `range`.
	bin: ((element: any, index: Value) -> Value)?,
}

local compute = {}

local MOST_BINS = 2 ^ 24

--- A shorter scan takes little more than starting its passes, and the plain way is quicker to compile.
local LEAST_FOR_ONE_PASS = 2 ^ 16

--- Gives a buffer of one element: the total.
function compute.reduce(graph: Graph, buffer: Buffer, options: SumOptions?): Buffer
	local call = arguments.read("compute.reduce", graph, buffer, options, { "operation", "identity" })
	local operation = arguments.operation(call)
	return graph:scope("reduce", function()
		return sums.reduce(call.input, operation)
	end)
end

--- Gives, for each element, the total of those before it. The second result has one element: the total of all.
function compute.scan(graph: Graph, buffer: Buffer, options: SumOptions?): (Buffer, Buffer)
	local call = arguments.read("compute.scan", graph, buffer, options, { "operation", "identity" })
	local operation = arguments.operation(call)
	local input, element = call.input, buffer.element
	local isSum = operation.join == workgroup.COUNTING.join and (element == "UInt" or element == "Int")
	local isLong = input.isWhole and (input.capacity or 0) >= LEAST_FOR_ONE_PASS
	return graph:scope("scan", function()
		return (if isSum and isLong and not input.once then onePass.scan else sums.scan)(input, operation)
	end)
end

--- Gives the keys in rising order, and `values` in the same order. Equal keys stay in the order that they had.
function compute.sort(graph: Graph, keys: Buffer, options: SortOptions?): (Buffer, Buffer)
	local call = arguments.read("compute.sort", graph, keys, options, { "values", "descending", "bits" })
	local element = arguments.scalar(call, 'store the keys in a buffer of their own, and give this one as "values"')
	local settings: radixSort.Settings = {
		bits = arguments.whole(call, "bits", 32, 32),
		descending = arguments.boolean(call, "descending"),
		values = arguments.values(call),
	}
	if settings.bits < 32 and element ~= "UInt" then
		arguments.raise(`"bits" of compute.sort is only for UInt keys, but the element of {keys} is {element}`)
	end
	return graph:scope("sort", function(): (Buffer, any)
		return radixSort(call.input, settings)
	end)
end

--- Gives the elements that are kept, in their order, then a buffer of one UInt that counts them, and then their `values`.
function compute.compact(graph: Graph, buffer: Buffer, options: CompactOptions?): (Buffer, Buffer, Buffer)
	local call = arguments.read("compute.compact", graph, buffer, options, { "keep", "values" })
	local keep, values = arguments.callback(call, "keep", "Bool"), arguments.values(call)
	if not keep then
		arguments.scalar(call, 'say which elements to keep with a function as "keep"')
	end
	return graph:scope("compact", function(): (Buffer, Buffer, any)
		return sums.compact(call.input, keep, values)
	end)
end

--- The bin of an element among `bins` equal ones from `low` to `high`, or `bins` if it lies outside.
local function binInRange(element: Value, low: Value, high: Value, bins: number): Value
	local value = shader.float(element)
	local bin = shader.min(shader.uint((value - low) * (bins / (high - low))), bins - 1)
	return shader.select(value >= low and value <= high, bin, bins)
end

--- Gives a UInt for each bin: how many elements fall in it. Those that fall in none are not counted.
function compute.histogram(graph: Graph, buffer: Buffer, options: HistogramOptions?): Buffer
	local call = arguments.read("compute.histogram", graph, buffer, options, { "bins", "range", "bin" })
	local bins, bin = arguments.whole(call, "bins", 256, MOST_BINS), arguments.callback(call, "bin", "Int", "UInt")
	local low, high = nil, nil
	if bin and call.options.range ~= nil then
		arguments.raise('compute.histogram takes "bin" or "range", but not both')
	elseif not bin then
		local element = arguments.scalar(call, 'give each element its bin with a function as "bin"')
		if call.options.range ~= nil then
			low, high = arguments.range(call)
		elseif element == "Float" then
			low, high = shader.float(0), shader.float(1)
		end
	end
	return graph:scope("histogram", function()
		return countBins(call.input, bins, function(element, index)
			return if bin then bin(element, index) elseif low then binInRange(element, low, high, bins) else element
		end)
	end)
end

return table.freeze(compute)
