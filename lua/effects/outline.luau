--!strict
-- Draws a line around the selected objects, or around any mask.
--
--   outline(graph, picture, { width = 3, color = { 0, 0.5, 1 }, into = graph.output })
--
-- It belongs after tone mapping, so that the line has the colour asked for. The selection's whole silhouette is
-- outlined, even where something hides it; for only what shows, draw a `mask` with a depth test.
--
-- It finds each pixel's true distance to the mask, across and then down, so corners are round and the thinnest thing
-- is outlined. Its cost grows with the width.

local effect = require("@jess/effect")
local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Options = {
	--- What to outline: wherever its red is above a half. By default, the selection.
	mask: render.Target?,
	--- Stands in for `gltf.surface` when the selection is drawn, for a technique that cuts or fades the surfaces.
	surface: ((pixel: shader.Values) -> any)?,
	--- In pixels, up to 32.
	width: effect.Tunable?,
	color: (shader.OnlyValue | { number })?,
	into: render.Target?,
}

local WIDEST = 32

local SETTINGS = {
	mask = effect.optionalTarget,
	surface = effect.optionalFunction,
	width = effect.tunable(2, 0, WIDEST),
	color = effect.color(shader.vec3(1, 0.35, 0.02)),
}

-- The distance in pixels that is stored as 1. A step of an 8-bit target is then one pixel.
local FAR = 255

-- The alpha below which a blended surface is left out, as the clear margin around a leaf or a decal is.
local FAINTEST = 0.02

local function drawSelection(graph: render.Graph, like: render.Target, settings: effect.Settings): render.Target
	local mayBeClear, surfaceOf = settings.surface ~= nil or render.sceneUses("blend"), settings.surface or gltf.surface
	return graph:mesh("selection", {
		draw = "selected",
		color = effect.scaled(graph, "selection", like, 1, "R8Unorm"),
		-- A camera of its own is never jittered, so the line keeps still under temporal antialiasing.
		camera = { view = shader.view, projection = shader.projection },
		vertex = gltf.vertex,
		fragment = function(pixel)
			if mayBeClear and (surfaceOf :: any)(pixel).baseColor.a < FAINTEST then
				shader.discard()
			end
			return shader.vec4(1)
		end,
	})
end

-- The least that `measure` gives for the texels within `width` of a uv along an axis.
local function nearest(source: render.Target, uv: Value, axis: Value, width: Value, measure: (Value, Value) -> Value)
	local reach, least = shader.ceil(width), FAR
	for offset = -reach, reach do
		local texel = source:sample(uv + axis * offset / shader.targetSize, { sampler = effect.nearest, level = 0 })
		least = shader.min(least, measure(texel.r, offset))
	end
	return least
end

return effect.define("outline", SETTINGS, function(graph, input, settings)
	local mask = settings.mask or drawSelection(graph, input, settings)
	local width = shader.clamp(settings.width, 0, WIDEST)
	local across = graph:fullscreen("across", {
		color = effect.scaled(graph, "across", settings.into or input, 1, "R8Unorm"),
		fragment = function(pixel)
			local distance = nearest(mask, pixel.uv, shader.vec2(1, 0), width, function(masked, offset)
				return if masked > 0.5 then shader.abs(offset) else FAR
			end)
			return shader.vec4(distance / FAR)
		end,
	})
	return effect.apply(graph, input, settings.into, function(rgb, uv)
		local distance = nearest(across, uv, shader.vec2(0, 1), width, function(sideways, offset)
			return shader.length(shader.vec2(sideways * FAR, offset))
		end)
		return shader.mix(rgb, settings.color, shader.saturate(width + 1 - distance) * shader.saturate(distance))
	end)
end) :: effect.Effect<Options>
