--!strict
-- Draws the scene in linear light, into the targets `depth`, `normals` and `sceneColor`.
--
-- Depth and normals come first. Shadows and ambient occlusion are found from them, so that the shading pass runs
-- once a pixel, and each dims only the light that it should.

local brdf = require("@jess/brdf")
local castShadows = require("./shadows")
local color = require("@jess/color")
local curtain = require("./curtain")
local gltf = require("@jess/gltf")
local prepareEnvironment = require("./environment")
local prepareLighting = require("./lighting")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")
local ssao = require("@jess/effects/ssao")

type Value = shader.Value

export type Options = {
	shadows: castShadows.Quality?,
	ssao: { samples: number }?,
	ssr: boolean,
}

local function screenUv(): Value
	return shader.fragCoord.xy / shader.targetSize
end

local function toEye(): Value
	return -(space.viewRay(screenUv()))
end

return function(graph: render.Graph, options: Options): render.Target
	local environment = prepareEnvironment(graph)
	local lighting = prepareLighting(graph, environment)

	local depth, normals = graph:depthTarget("depth"), graph:target("normals")
	local reflectance = if options.ssr then graph:target("reflectance", { format = "Rgba8UnormSrgb" }) else nil
	graph:mesh("depth", {
		color = { normals, reflectance },
		depth = depth,
		vertex = gltf.vertex,
		fragment = function(pixel)
			local surface = gltf.surface(pixel)
			if not reflectance then
				return shader.vec4(surface.vertexNormal, 1)
			end
			local specular = shader.select(surface.unlit, 0, lighting.material(surface, toEye()).specular)
			return shader.vec4(surface.normal, surface.roughness), shader.vec4(specular, 1)
		end,
	})

	local shadows = options.shadows
		and castShadows(graph, { sun = environment.sun, depth = depth, normals = normals }, options.shadows)
	local occlusion = options.ssao and ssao(graph, depth, { normals = normals, samples = options.ssao.samples })

	local function shade(surface: gltf.Surface, sunlight: Value, unoccluded: Value): Value
		surface.roughness = brdf.antialias(surface.roughness, surface.normal)
		local situation = { view = toEye(), sunlight = sunlight, occlusion = shader.min(surface.occlusion, unoccluded) }
		local lit = color.finite(lighting.shade(surface, situation))
		return if surface.unlit then surface.baseColor else shader.vec4(lit, surface.baseColor.a)
	end
	local function onScreen(mask: render.Target?): Value
		return if mask then mask:load(shader.ivec2(shader.fragCoord.xy)).r else shader.float(1)
	end

	local sceneColor = graph:target("sceneColor")
	graph:mesh("opaque", {
		color = sceneColor,
		depth = depth,
		depthMode = "test",
		vertex = gltf.vertex,
		fragment = function(pixel)
			return shade(gltf.surface(pixel), onScreen(shadows and shadows.mask), onScreen(occlusion))
		end,
	})
	graph:draw("background", {
		vertices = 3,
		color = sceneColor,
		depth = depth,
		depthMode = "test",
		vertex = function()
			return curtain(1), environment.sun()
		end,
		fragment = function(sun)
			return shader.vec4(color.finite(environment.background(-toEye(), sun.direction, sun.color)), 1)
		end,
	})
	graph:mesh("transparent", {
		draw = "blend",
		blend = "alpha",
		color = sceneColor,
		depth = depth,
		depthMode = "test",
		vertex = gltf.vertex,
		fragment = function(pixel)
			local surface = gltf.surface(pixel)
			local sunlight = if shadows then shadows.at(pixel.position, surface.vertexNormal) else shader.float(1)
			return shade(surface, sunlight, shader.float(1))
		end,
	})

	if not reflectance then
		return sceneColor
	end
	local ssr = require("@jess/effects/ssr")
	return ssr(graph, sceneColor, { normals = normals, reflectance = reflectance, environment = environment.radiance })
end
