--!strict
-- A plain, quick look at a model: its colours under one light, with the selection outlined.
--
--   jess view @jess/techniques/standard --scene helmet.gltf --select Visor

local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")

local OUTLINE_TAPS = 12

return render.technique("mesh.standard", function(graph)
	local lightDirection = shader.parameter("lightDirection", shader.vec3(-0.4, 0.7, 0.6), { min = -1, max = 1 })
	local ambient = shader.parameter("ambient", 0.35, { min = 0, max = 1 })
	local outlineColor = shader.parameter("outlineColor", shader.vec3(1, 0.35, 0.02), { color = true })
	local outlineWidth = shader.parameter("outlineWidth", 2, { min = 0, max = 4 })

	local depth = graph:depthTarget("depth")
	graph:mesh("depth", { vertex = gltf.vertex, depth = depth })

	-- Blended surfaces follow the opaque ones in this same pass, which no longer writes depth.
	local sceneColor = graph:mesh("opaque", {
		draw = "all",
		blend = "alpha",
		color = graph:target("sceneColor", { clear = { 0.05, 0.055, 0.065, 1 } }),
		depth = depth,
		depthMode = "test",
		vertex = gltf.vertex,
		fragment = function(pixel)
			local surface = gltf.surface(pixel)
			local direct = shader.max(shader.dot(surface.normal, shader.normalize(lightDirection)), 0)
			local sky = surface.occlusion * (0.75 + 0.25 * surface.normal.y)
			local lit = surface.baseColor.rgb * shader.mix(direct, sky, ambient) + surface.emissive
			return if surface.unlit then surface.baseColor else shader.vec4(lit, surface.baseColor.a)
		end,
	})

	local selectionMask = graph:mesh("selection", {
		draw = "selected",
		color = graph:target("selectionMask", { format = "R8Unorm" }),
		depth = depth,
		depthMode = "test",
		vertex = gltf.vertex,
		fragment = function()
			return shader.vec4(1)
		end,
	})

	graph:fullscreen("outline", {
		color = graph.output,
		fragment = function(pixel)
			local nearby = 0
			for tap = 1, OUTLINE_TAPS do
				local angle = 2 * math.pi * tap / OUTLINE_TAPS
				local offset = shader.vec2(math.cos(angle), math.sin(angle)) * outlineWidth / shader.targetSize
				nearby += selectionMask:sample(pixel.uv + offset).r
			end
			local edge = shader.saturate(nearby) * (1 - selectionMask:sample(pixel.uv).r)
			return shader.vec4(shader.mix(sceneColor:sample(pixel.uv).rgb, outlineColor, edge), 1)
		end,
	})
end)
