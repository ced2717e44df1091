-- Seeded data, and a way to read what a primitive makes of it.

local helpers = require("../helpers")
local shader = require("@jess/shader")
local test = require("@jess/test")

local support = {}

--- `count` whole numbers from `low` to `high`, which are the same in every run.
function support.numbers(count, low, high, seed)
	local list, state = table.create(count), seed or 1
	local function draw()
		state = state * 48271 % 2147483647
		return state % 65536
	end
	for index = 1, count do
		list[index] = low + (draw() * 65536 + draw()) % (high - low + 1)
	end
	return list
end

--- The first `count` of a list, and then zeros up to `length`.
function support.padded(list, count, length)
	return table.move(list, 1, count, 1, table.create(length, 0))
end

--- A technique of the passes that `declare` adds.
function support.technique(declare)
	return function(graph)
		declare(graph)
		graph:fullscreen("last", { color = graph.output, fragment = helpers.white })
	end
end

--- Declares a buffer that holds `data`, which is a flat list of numbers.
function support.buffer(graph, data, element, name)
	return graph:buffer(name or "input", { element = element or shader.uint, data = data })
end

--- The numbers of the buffer `name`, after the passes that `declare` adds. A second frame shows that nothing
--- relies on memory that starts as zeros.
function support.read(name, declare, options)
	return test.read(support.technique(declare), name, options or { plain = false, frames = 2 })
end

return support
