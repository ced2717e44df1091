--!strict
-- What the cases of ordinary Luau on shader values are written with.

local shader = require("@jess/shader")
local test = require("@jess/test")

local support = {}
local parameters = 0

--- The same value from a parameter, so that only the GPU knows it.
function support.hidden(value: shader.Operand): shader.Value
	parameters += 1
	return shader.parameter(`p{parameters}`, value)
end

--- A test that `body` gives on the GPU what it gives on numbers. Each input is a number, or a list of arguments.
function support.agrees(name: string, inputs: { any }, body: (...any) -> ...any)
	test.case(name, function()
		local expected = {}
		local rows = {}
		for index, input in inputs do
			rows[index] = if type(input) == "table" then input else { input }
			for _, result in { body(table.unpack(rows[index])) } do
				table.insert(expected, if type(result) == "boolean" then (if result then 1 else 0) else result)
			end
		end
		local actual = test.evaluate(function()
			local results = {}
			for index, row in rows do
				local arguments = {}
				for position, number in row do
					arguments[position] = support.hidden(number)
				end
				results[index] = { body(table.unpack(arguments)) }
			end
			return results
		end)
		test.near(actual, expected, 1e-4)
	end)
end

--- A test of the components that `body` returns. It is given the values 1 and 2, which only the GPU knows.
function support.gives(name: string, expected: { number }, body: (one: shader.Value, two: shader.Value) -> ...any)
	test.case(name, function()
		local actual = test.evaluate(function()
			return body(support.hidden(1), support.hidden(2))
		end)
		test.near(actual, expected, 1e-5)
	end)
end

--- Builds a fragment stage that shows what `body` makes of a varying Float. `body` is also given the graph.
function support.build(body: (x: shader.Value, graph: any) -> ...any): test.Built
	return test.build(function(graph)
		graph:fullscreen("show", {
			color = graph.output,
			fragment = function(pixel)
				return shader.vec4(body(pixel.uv.x, graph) or 0)
			end,
		})
	end)
end

--- A test that only builds. Its annotations say what must come of that.
function support.builds(name: string, body: (x: shader.Value, graph: any) -> ...any)
	test.case(name, function()
		support.build(body)
	end)
end

--- How many loops the WGSL of `body` has, and how many calls of `sin`.
function support.loopsAndSines(body: (x: shader.Value) -> ...any): { number }
	local wgsl = support.build(body).wgsl
	local function count(text: string): number
		return #string.split(wgsl, text) - 1
	end
	return { count(" for ("), count(" sin(") }
end

return table.freeze(support)
