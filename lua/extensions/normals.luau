--!strict
-- Paints the scene with its normals: x as red, y as green and z as blue, each from black at -1 to full at 1.
--
--   jess view my.jsl --with @jess/extensions/normals --set normals/space=view
--
-- It draws the scene again over the finished picture, so it shows the model and not what a vertex stage makes of it.

local color = require("@jess/color")
local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")

return render.technique("normals", function(graph)
	graph:scope("normals", function()
		local opacity = shader.parameter("opacity", 1, { min = 0, max = 1 })
		local inViewSpace = graph:option("space", "world", { "world", "view" }) == "view"
		local isMapped = graph:option("mapped", true)

		local painted = graph:mesh("surfaces", {
			draw = "all",
			color = graph:target("painted"),
			depth = graph:depthTarget("nearest"),
			-- A camera of its own is never jittered.
			camera = { view = shader.view, projection = shader.projection },
			vertex = gltf.vertex,
			fragment = function(pixel)
				local surface = gltf.surface(pixel)
				local normal = if isMapped then surface.normal else surface.vertexNormal
				if inViewSpace then
					normal = (shader.view * shader.vec4(normal, 0)).xyz
				end
				-- The output encodes sRGB, so its bytes come out as those of a normal map.
				return shader.vec4(color.fromSrgb(normal * 0.5 + 0.5), 1)
			end,
		})

		graph:intercept(graph.output, function(picture)
			return graph:fullscreen("overlay", {
				fragment = function(pixel)
					local paint = painted:sample(pixel.uv)
					return shader.mix(picture:sample(pixel.uv), paint, paint.a * opacity)
				end,
			})
		end)
	end)
end)
