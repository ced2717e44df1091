--!strict
-- Shows overdraw: how many of the scene's surfaces lie on each pixel, from purple for one to pale yellow for `most`.
--
--   jess view my.jsl --with @jess/extensions/heatmap --set heatmap/most=12
--
-- It counts with no depth test, which is what a pass shades at worst. Culled faces and masked pixels do not count.
-- The counts themselves are in the target `heatmap/layers`.

local color = require("@jess/color")
local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")

return render.technique("heatmap", function(graph)
	graph:scope("heatmap", function()
		local most = shader.parameter("most", 5, { min = 1, max = 32 })
		local opacity = shader.parameter("opacity", 0.9, { min = 0, max = 1 })

		local layers = graph:mesh("count", {
			draw = "all",
			blend = "add",
			color = graph:target("layers", { format = "R16Float" }),
			-- A camera of its own is never jittered.
			camera = { view = shader.view, projection = shader.projection },
			vertex = gltf.vertex,
			fragment = function()
				return shader.vec4(1)
			end,
		})

		graph:intercept(graph.output, function(picture)
			return graph:fullscreen("overlay", {
				fragment = function(pixel)
					local heat = color.heat(layers:sample(pixel.uv).r / shader.max(most, 1))
					return shader.mix(picture:sample(pixel.uv), shader.vec4(heat, 1), opacity)
				end,
			})
		end)
	end)
end)
