--!strict
-- The shadows of the sun, from cascades of shadow maps.
--
--   local shadows = castShadows(graph, { suns = { environment.sun }, depth = depth, normals = normals }, quality)
--   shadows.atPixel()               -- the share of sunlight on the surface that `depth` holds at this pixel
--   shadows.at(position, normal, 1) -- the same at any point
--
-- A shadow map holds the depth of whatever the sun sees first, so a point that lies deeper is in shadow. One map of a
-- large scene has coarse texels. Further maps therefore cover smaller regions, in which the camera sees things closely.
--
-- `fit` places the maps, `maps` draws them, and `filter` reads them. `tints` adds blended surfaces and glass.

local drawMaps = require("@self/maps")
local fit = require("@self/fit")
local prepareFilter = require("@self/filter")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

export type Scene = {
	--- The distant lights that cast shadows. Each gets maps of its own.
	suns: { fit.Sun },
	--- The depth of the solid surfaces, and their normals in world space.
	depth: render.Target,
	normals: render.Target,
	--- Stands in for `gltf.surface`. It may discard a pixel, or change its alpha.
	surface: drawMaps.ReadSurface?,
	--- Whether `surface` may make any material partly transparent.
	blendsAll: boolean?,
}

export type Quality = {
	--- How many maps each sun has, how many texels a map has on a side, and how many of those a pixel tests.
	cascades: number,
	size: number,
	taps: number,
	--- The texels on a side of the atlas that holds the shadows of the file's lamps.
	atlasSize: number,
}

--- Both give a Float, or a Vec3f in a scene whose shadows can have colour.
export type Shadows = {
	--- This one is for the first sun only.
	atPixel: () -> Value,
	--- `sun` is a position in the list of suns.
	at: (position: Value, normal: Value, sun: number) -> Value,
}

-- Rounding can leave a stored depth off by this much.
local DEPTH_ERROR = 5e-7

local function castShadows(graph: render.Graph, scene: Scene, quality: Quality): Shadows
	local hasTints = scene.blendsAll or render.sceneUses("blend") or render.sceneUses("transmission")
	local tints = if hasTints then require("@self/tints")(graph, scene.surface, scene.blendsAll) else nil

	local depths = if tints then { scene.depth, tints.drawDepth() } else { scene.depth }
	local cascades = fit(graph, scene.suns, depths, quality.cascades, quality.size)
	local maps = drawMaps(graph, cascades, quality.size, scene.surface, scene.blendsAll)
	local at = prepareFilter(maps, quality.cascades, quality.taps, tints and tints.draw(maps))

	-- Most pixels are solid. A pass of its own filters each of those once, however many triangles meet there.
	-- It has no depth test, so that it can run as compute on a GPU where that is faster.
	local mask = graph:fullscreen("mask", {
		format = if tints then "Rgba8Unorm" else "R8Unorm",
		fragment = function(pixel)
			local texel = shader.ivec2(shader.fragCoord.xy)
			local depth = scene.depth:load(texel)
			if depth == 1 then
				return shader.vec4(1)
			end
			local position, normal = space.worldPosition(pixel.uv, depth), scene.normals:load(texel).xyz
			local doubt = shader.abs(space.viewDepth(depth) - space.viewDepth(depth - DEPTH_ERROR))
			return shader.vec4(shader.vec3(at(position, normal, 1, doubt)), 1)
		end,
	})
	local function atPixel(): Value
		local texel = mask:load(shader.ivec2(shader.fragCoord.xy))
		return if tints then texel.rgb else texel.r
	end
	return { atPixel = atPixel, at = at }
end

return function(graph: render.Graph, scene: Scene, quality: Quality): Shadows
	return graph:scope("shadows", function()
		return castShadows(graph, scene, quality)
	end)
end
