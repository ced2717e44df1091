--!strict
-- Reads the shadow maps: what share of a sun's light reaches a point.
--
-- It tests several texels around the point and takes their mean, which softens a shadow's edge (percentage-closer
-- filtering). It uses the finest map that holds the point. Towards that map's edge, more and more of the tests go to
-- the next map, so that no seam shows.

local drawMaps = require("./maps")
local fit = require("./fit")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

--- Reads the colour of the light that has come through blended surfaces and glass.
export type Tints = {
	--- Where a surface lies along the sun's rays, in the form that `sample` takes.
	locate: (cascade: fit.Cascade, position: Value, normal: Value) -> Value,
	sample: (layer: Value, uv: Value, place: Value) -> Value,
}

--- `doubt` is how far the position may be from the true surface.
export type Filter = (position: Value, normal: Value, sun: number, doubt: Value?) -> Value

-- Where a point lies in one map.
type Spot = { layer: Value, clip: Value, place: Value? }

-- A map fades out over this share of the way from its middle to its edge.
local FADE = 0.05

local comparison = shader.sampler({ compare = "lessEqual" })

-- Points that cover the unit disc evenly.
local function spiral(count: number): Value
	local points: { any } = {}
	for index = 1, count do
		points[index] = noise.spiral(index - 1, count)
	end
	return shader.array(points)
end

return function(maps: drawMaps.Maps, count: number, taps: number, tints: Tints?): Filter
	local softness = shader.parameter("softness", maps.size / 640, { min = 0, max = 8 })
	local disc = spiral(taps)
	-- Such a surface is also lit from behind, and must then be lifted to that side.
	local hasTwoSides = tints or render.sceneUses("diffuseTransmission")

	local function locate(layer: number, position: Value, normal: Value, margin: Value): Spot
		local cascade: fit.Cascade = maps.cascades:load(layer)
		local outward = if hasTwoSides and shader.dot(normal, cascade.toSun) < 0 then -normal else normal
		-- Lifted by the filter's radius, a surface stays clear of its own texels at any slope.
		local lifted = position + outward * ((softness + 1) * 2 / maps.size * cascade.radius + margin)
		return {
			layer = shader.int(layer),
			clip = (cascade.toMap * shader.vec4(lifted, 1)).xyz,
			place = tints and tints.locate(cascade, lifted, outward),
		}
	end

	return function(position, normal, sun, doubt)
		-- The maps' depths are rounded in proportion to the whole scene.
		local margin = shader.sceneRadius * 1e-6 + (doubt or 0)
		local finest, coarsest = (sun - 1) * count, sun * count - 1

		local fine = locate(coarsest, position, normal, margin)
		local coarse, share = fine, 1
		for layer = coarsest - 1, finest, -1 do
			local spot = locate(layer, position, normal, margin)
			local toEdge = 1 - shader.max(shader.abs(spot.clip.x), shader.abs(spot.clip.y))
			if toEdge > 0 then
				fine, coarse, share = spot, fine, toEdge / FADE
			end
		end

		local light = 0
		shader.loop(taps, function(tap)
			local spot = if shader.float(tap) < share * taps then fine else coarse
			local uv = spot.clip.xy * shader.vec2(0.5, -0.5) + 0.5 + disc[tap] * (softness / maps.size)
			local lit = maps.depth:sample(uv, { sampler = comparison, compare = spot.clip.z, layer = spot.layer })
			light += if tints then lit * tints.sample(spot.layer, uv, spot.place) else lit
		end)
		return light / taps
	end
end
