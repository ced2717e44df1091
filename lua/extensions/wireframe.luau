--!strict
-- Draws the edges of the scene's triangles over the finished picture, where nothing hides them.
--
--   jess view my.jsl --with @jess/extensions/wireframe --set wireframe/color=1,0,0
--
-- A device that cannot draw polygons as lines gets edges traced from the pixels instead, as `traced` forces. Those are
-- not antialiased, and some that lie between triangles of one plane are missed.

local gltf = require("@jess/gltf")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")

-- A camera of its own is never jittered.
local STILL = { view = shader.view, projection = shader.projection }

local function drawEdges(graph: render.Graph): render.Target
	local nearest = graph:depthTarget("nearest", { samples = 4 })
	-- The faces step back, so that they hide the edges behind them and not their own.
	graph:mesh("faces", {
		draw = "all",
		depth = nearest,
		depthBias = { constant = 4, slope = 1.5 },
		camera = STILL,
		vertex = gltf.vertex,
	})
	return graph:mesh("edges", {
		draw = "all",
		wireframe = true,
		color = graph:target("edges", { format = "R8Unorm", samples = 4 }),
		depth = nearest,
		depthMode = "test",
		camera = STILL,
		vertex = gltf.vertex,
		fragment = function()
			return shader.vec4(1)
		end,
	})
end

local function traceEdges(graph: render.Graph): render.Target
	-- An integer varying is that of a triangle's first vertex. Triangles that share it differ in which way they face.
	local faces = graph:mesh("faces", {
		draw = "all",
		color = graph:target("faces"),
		depth = graph:depthTarget("nearest"),
		camera = STILL,
		vertex = function(vertex)
			local clip, varyings = gltf.vertex(vertex)
			return clip, { position = varyings.position, first = shader.uvec2(shader.objectId, shader.vertexIndex) }
		end,
		fragment = function(pixel)
			local across, down = shader.dpdx(pixel.position), shader.dpdy(pixel.position)
			local facing = shader.normalize(shader.cross(shader.normalize(across), shader.normalize(down)))
			return shader.vec4(facing + noise.random3(pixel.first), 1)
		end,
	})
	return graph:fullscreen("edges", {
		format = "R8Unorm",
		fragment = function(pixel)
			local function differs(x: number, y: number): shader.Value
				local neighbor = faces:sample(pixel.uv + shader.vec2(x, y) / shader.targetSize)
				return shader.distance(neighbor, faces:sample(pixel.uv)) > 0.01
			end
			return shader.vec4(if differs(1, 0) or differs(0, 1) then 1 else 0)
		end,
	})
end

return render.technique("wireframe", function(graph)
	graph:scope("wireframe", function()
		local color = shader.parameter("color", shader.vec3(0, 0.9, 0.6), { color = true })
		local opacity = shader.parameter("opacity", 0.7, { min = 0, max = 1 })
		local isTraced = graph:option("traced", false) or not graph:supports("polygon-mode-line")
		local edges = if isTraced then traceEdges(graph) else drawEdges(graph)

		graph:intercept(graph.output, function(picture)
			return graph:fullscreen("overlay", {
				fragment = function(pixel)
					return shader.mix(
						picture:sample(pixel.uv),
						shader.vec4(color, 1),
						edges:sample(pixel.uv).r * opacity
					)
				end,
			})
		end)
	end)
end)
