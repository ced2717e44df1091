--!strict
-- What the cases of the render graph are written with.

local render = require("@jess/render")
local shader = require("@jess/shader")
local test = require("@jess/test")

type Value = shader.Value

local helpers = {}

--- A test that builds a technique. Its annotations say what must come of that.
function helpers.builds(name: string, declare: (graph: render.Graph) -> (), options: test.Options?)
	test.case(name, function()
		test.build(declare, options)
	end)
end

--- A fragment stage of one colour.
function helpers.solid(...: shader.Operand): () -> Value
	local color = shader.vec4(...)
	return function()
		return color
	end
end

helpers.white = helpers.solid(1)

--- A fragment stage that samples a target at its own pixel.
function helpers.copy(source: shader.Texture): (pixel: shader.Values) -> Value
	return function(pixel)
		return shader.vec4(source:sample(pixel.uv))
	end
end

--- A compute stage that stores white to a target.
function helpers.fill(target: shader.Texture): (id: Value) -> ()
	return function(id)
		target:store(id.xy, shader.vec4(1))
	end
end

--- Declares the pass `show`, which copies a target to the output.
function helpers.show(graph: render.Graph, source: shader.Texture)
	graph:fullscreen("show", { color = graph.output, fragment = helpers.copy(source) })
end

--- A vertex stage whose three vertices cover a target at a depth, turning anticlockwise.
function helpers.cover(depth: shader.Operand): () -> Value
	return function()
		local corner = shader.vec2(shader.uvec2(1, 2):eq(shader.vertexIndex))
		return shader.vec4(corner * 4 - 1, depth, 1)
	end
end

return table.freeze(helpers)
