--!strict
-- Draws the scene in linear light, into the targets `depth`, `normals` and `sceneColor`.
--
-- The depth and normals of opaque surfaces come first. Shadows and ambient occlusion are found from them, so that the
-- shading pass runs once a pixel, and each dims only the light that it should. Glass and blended surfaces then go over
-- that picture, if the scene has any.

local castShadows = require("./shadows")
local color = require("@jess/color")
local gltf = require("@jess/gltf")
local prepareEnvironment = require("./environment")
local prepareLighting = require("./lighting")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")
local ssao = require("@jess/effects/ssao")

type Target = render.Target
type Value = shader.Value

export type Options = {
	shadows: castShadows.Quality?,
	ssao: { samples: number }?,
	ssr: boolean,
	--- How many see-through surfaces of each kind are put in order at a pixel.
	layers: { blended: number, glass: number },
	--- What `hooks.join` gave, if the user has hooks.
	hooks: any,
}

--- The picture, and what the effects need to know of it.
export type Drawn = {
	picture: Target,
	--- Gives the depth at which each pixel seems to lie. Unlike `depth`, it counts glass that cannot be seen past.
	apparentDepth: () -> Target,
	--- The half-transparent surfaces that lie over the picture, as `dof` takes them.
	overlay: any,
	--- Stands in for `gltf.surface`, if a hook changes the surfaces.
	surface: ((pixel: shader.Values) -> gltf.Surface)?,
}

local function toEye(): Value
	return -(space.viewRay(shader.fragCoord.xy / shader.targetSize))
end

local function nothing(): Value
	return shader.vec4(0)
end

local function onScreen(mask: Target?): Value
	return if mask then mask:load(shader.ivec2(shader.fragCoord.xy)).r else shader.float(1)
end

return function(graph: render.Graph, options: Options): Drawn
	local hooks = options.hooks
	local addLights: ((surface: any, visit: any) -> ())? = hooks and hooks.lights
	-- Most scenes are opaque throughout, and need not load the module that tells their parts apart.
	local parts: any = if hooks
			or render.sceneUses("blend")
			or render.sceneUses("transmission")
		then require("./parts")(hooks)
		else { opaque = { surface = gltf.surface } }

	local environment = prepareEnvironment(graph)
	local lighting = prepareLighting(graph, environment)

	local depth, normals = graph:depthTarget("depth"), graph:target("normals")
	local reflectance = if options.ssr then graph:target("reflectance", { format = "Rgba8UnormSrgb" }) else nil
	local function drawDepth(name: string, part: any)
		graph:mesh(name, {
			draw = part.draw,
			color = { normals, reflectance },
			depth = depth,
			vertex = gltf.vertex,
			fragment = function(pixel)
				local surface = part.surface(pixel)
				if not reflectance then
					-- Only reflections are worth the cost of sampling the normal map here.
					return shader.vec4(if parts.changesNormal then surface.normal else surface.vertexNormal, 1)
				end
				local specular = shader.select(surface.unlit, 0, lighting.material(surface, toEye()).specular)
				return shader.vec4(surface.normal, surface.roughness), shader.vec4(specular, 1)
			end,
		})
	end
	drawDepth("depth", parts.opaque)
	if parts.solid then
		drawDepth("solid", parts.solid)
	end

	local lights = if render.sceneUses("lights") then require("./lights")(graph, options.shadows) else nil
	local shadows = options.shadows
		and castShadows(graph, {
			suns = { environment.sun, lights and lights.sun } :: { any },
			depth = depth,
			normals = normals,
			surface = parts.hooked,
			blendsAll = parts.mayAllPassLight,
		}, options.shadows)
	local occlusion = options.ssao and ssao(graph, depth, { normals = normals, samples = options.ssao.samples })

	-- Gives a surface's colour and alpha. `situation` holds what differs between the passes that shade.
	local function shade(pixel: shader.Values, surface: any, situation: any): Value
		surface.position = pixel.position
		situation.view = toEye()
		situation.occlusion = shader.min(surface.occlusion, situation.occlusion or 1)
		situation.lights = function(visit, front)
			if lights then
				lights.each(pixel.position, surface.vertexNormal, shadows, visit, front)
			end
			if addLights then
				addLights(surface, visit)
			end
		end
		local lit = color.finite(lighting.shade(surface, situation))
		return if surface.unlit then surface.baseColor else shader.vec4(lit, surface.baseColor.a)
	end

	local sceneColor = graph:target("sceneColor")
	local function shadeSolid(part: any): (shader.Values) -> Value
		return function(pixel)
			local situation = { sunlight = if shadows then shadows.atPixel() else 1, occlusion = onScreen(occlusion) }
			return shader.vec4(shade(pixel, part.surface(pixel), situation).rgb, 1)
		end
	end
	graph:mesh("opaque", {
		draw = parts.opaque.draw,
		color = sceneColor,
		depth = depth,
		depthMode = "test",
		vertex = gltf.vertex,
		fragment = shadeSolid(parts.opaque),
	})
	-- The sun's direction and colour, as two texels. A software adapter reads those faster than a buffer.
	local sunTexels = graph:fullscreen("sunTexels", {
		once = true,
		size = { 2, 1 },
		format = "Rgba32Float",
		fragment = function(pixel)
			local sun = environment.sun()
			return shader.vec4(shader.select(pixel.uv.x < 0.5, sun.direction, sun.color), 1)
		end,
	})
	-- This pass lies on the far plane, so the depth test leaves it only the pixels that no surface covers.
	graph:fullscreen("background", {
		color = sceneColor,
		depth = depth,
		depthMode = "test",
		fragment = function()
			local toSun, sunColor = sunTexels:load(shader.ivec2(0, 0)).xyz, sunTexels:load(shader.ivec2(1, 0)).rgb
			return shader.vec4(color.finite(environment.background(-toEye(), toSun, sunColor)), 1)
		end,
	})
	-- This shades the solid pixels of blended objects. Every scene has it, since extensions place their passes by it.
	graph:mesh("transparent", {
		draw = if parts.solid then parts.solid.draw else "blend",
		color = sceneColor,
		blend = "alpha",
		depth = depth,
		depthMode = "test",
		depthCompare = "equal",
		vertex = if parts.solid then gltf.vertex else nothing,
		fragment = if parts.solid then shadeSolid(parts.solid) else nothing,
	})

	local function reflect(picture: Target, into: Target?): Target
		return require("@jess/effects/ssr")(graph, picture, {
			normals = normals,
			reflectance = reflectance,
			environment = environment.radiance,
			into = into,
		})
	end
	if not (parts.translucent or parts.glass) then
		return {
			picture = if options.ssr then reflect(sceneColor) else sceneColor,
			apparentDepth = function()
				return depth
			end,
			surface = parts.hooked,
		}
	end

	-- The reflections belong to the opaque surfaces, so they go under whatever is seen through.
	if options.ssr then
		reflect(sceneColor:after("transparent"), sceneColor)
	end
	local seenThrough = require("./transparency")(graph, {
		color = sceneColor,
		depth = depth,
		parts = parts,
		layers = options.layers,
		shade = function(pixel: shader.Values, surface: gltf.Surface, behind: any): Value
			local sunlight = if shadows then shadows.at(pixel.position, surface.vertexNormal, 1) else shader.float(1)
			return shade(pixel, surface, { sunlight = sunlight, behind = behind })
		end,
		transmitted = function(surface: any): Value
			local material = require("./layers").attenuated(lighting.material(surface, toEye()), surface)
			return shader.select(surface.unlit, 0, material.transmission.share)
		end,
	})
	return {
		picture = sceneColor,
		apparentDepth = seenThrough.apparentDepth,
		overlay = seenThrough.overlay,
		surface = parts.hooked,
	}
end
