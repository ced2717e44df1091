--!strict
-- Draws the scene in linear light, into the targets `depth`, `normals` and `sceneColor`.
--
-- Each frame adds one path to every pixel's mean, in the target `mean`. That starts again with `shader.stillFrames`.

local color = require("@jess/color")
local followPath = require("./path")
local gltf = require("@jess/gltf")
local noise = require("@jess/noise")
local prepareWorld = require("./world")
local render = require("@jess/render")
local sampler = require("./sampler")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

export type Options = {
	--- If false, every path starts at its pixel's centre.
	antialiasing: boolean,
	--- What `pbr/hooks` joins, or nil.
	hooks: any,
}

return function(graph: render.Graph, options: Options): render.Target
	local world = prepareWorld(graph, options.hooks)

	-- No path needs these two. They are for effects and extensions.
	graph:mesh("depth", {
		keep = true,
		color = graph:target("normals"),
		depth = graph:depthTarget("depth"),
		vertex = gltf.vertex,
		fragment = function(pixel)
			return shader.vec4(gltf.surface(pixel).vertexNormal, 1)
		end,
	})

	local mean = graph:target("mean", { format = "Rgba32Float" })
	graph:fullscreen("trace", {
		color = mean,
		fragment = function()
			local texel, count = shader.ivec2(shader.fragCoord.xy), shader.stillFrames
			local seed = noise.hash(texel)
			local random = sampler(seed, count)
			local within = if options.antialiasing then random(shader.int(0), "pixel") else 0.5
			local direction, origin = space.viewRay((shader.vec2(texel) + within) / shader.targetSize)
			local light = followPath(world, origin, direction, random, noise.hash(shader.uvec2(seed, count)))

			-- One NaN, as from a hook or a damaged mesh, would spoil the pixel for good.
			local sample = shader.vec4(shader.select(color.isFinite(light), light, 0), 1)
			local before = mean:previous():load(texel)
			return if count == 0 then sample else before + (sample - before) / shader.float(count + 1)
		end,
	})

	-- Effects filter this target and extensions may draw on it, so it is not the mean itself.
	return graph:fullscreen("develop", {
		color = graph:target("sceneColor"),
		fragment = function()
			return shader.min(mean:load(shader.ivec2(shader.fragCoord.xy)), color.LARGEST)
		end,
	})
end
