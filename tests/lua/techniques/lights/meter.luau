-- A technique that draws the lux which arrive on each surface, into the target `lux`. It uses pbr's lights and shadows
-- and nothing else of pbr, so it is quick to build.

local castShadows = require("@jess/techniques/pbr/shadows")
local gltf = require("@jess/gltf")
local prepareLights = require("@jess/techniques/pbr/lights")
local render = require("@jess/render")
local shader = require("@jess/shader")

-- The sky's sun stands 45 degrees up towards +X, and is dark unless `sun` is set to its lux on level ground.
local TO_SUN = shader.normalize(shader.vec3(1, 1, 0))

return function(quality, hooks)
	return render.technique("meter", function(graph)
		local sunlight = shader.parameter("sun", 0)
		local function sun()
			return { direction = TO_SUN, color = shader.vec3(sunlight) }
		end
		local depth = graph:depthTarget("depth")
		local normals = graph:mesh("depth", {
			draw = { transmissive = false },
			color = graph:target("normals"),
			depth = depth,
			vertex = gltf.vertex,
			fragment = function(pixel)
				return shader.vec4(pixel.normal, 0)
			end,
		})
		local lights = if render.sceneUses("lights") then prepareLights(graph, quality) else nil
		local scene = table.clone(hooks or {})
		scene.suns, scene.depth, scene.normals = { sun, lights and lights.sun }, depth, normals
		local shadows = quality and castShadows(graph, scene, quality)

		local isSolid = graph:option("solid", true)
		local lux = graph:mesh("lux", {
			draw = "all",
			color = graph:target("lux"),
			depth = graph:depthTarget("nearest"),
			vertex = gltf.vertex,
			fragment = function(pixel)
				local sum = shader.vec3(sunlight)
				if shadows then
					sum *= if isSolid then shadows.atPixel() else shadows.at(pixel.position, pixel.normal, 1)
				end
				if lights then
					lights.each(pixel.position, pixel.normal, shadows, function(toLight, illuminance)
						sum += illuminance * shader.abs(shader.dot(toLight, pixel.normal))
					end)
				end
				return shader.vec4(sum, 1)
			end,
		})
		graph:fullscreen("show", {
			color = graph.output,
			fragment = function(pixel)
				return lux:sample(pixel.uv)
			end,
		})
	end)
end
