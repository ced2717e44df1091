--!strict
-- The technique that runs a batch of random functions. One program holds them all, and runs a thread for each row of inputs.

local shader = require("@jess/shader")
local tools = require("./tools")

local ROWS = #tools.INPUTS
local RESULTS = 4

return function(batch: { { make: any } }): (any) -> ()
	return function(graph)
		local inputs = graph:buffer("inputs", { element = shader.vec3, data = tools.INPUTS })
		local results = graph:buffer("results", { element = shader.float, count = #batch * ROWS * RESULTS })
		local first: shader.Value
		local function emit(value: shader.Operand): shader.Operand
			results:store(first + 3, tools.mix(results:load(first + 3), value))
			return value
		end
		local functions = {}
		for index, subject in batch do
			functions[index] = subject.make(shader, tools, emit)
		end
		graph:compute("run", {
			over = inputs,
			run = function(id)
				local row = inputs:load(id.x)
				for index, run in functions do
					first = ((index - 1) * ROWS + id.x) * RESULTS
					for offset, result in { run(row.x, row.y, row.z) } do
						results:store(first + (offset - 1), result)
					end
				end
			end,
		})
		graph:fullscreen("last", {
			color = graph.output,
			fragment = function()
				return shader.vec4(1)
			end,
		})
	end
end
