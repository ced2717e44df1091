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

--- Reads the colour that blended surfaces and glass let through.
export type Tint = {
	--- Where a surface lies along the sun's rays, from a point and a normal in the sun's space.
	locate: (cascade: fit.Cascade, point: Value, normal: Value) -> Value,
	sample: (layer: Value, uv: Value, place: Value) -> Value,
}

--- `doubt` is how far the position may be from the true surface.
export type Filter = (position: Value, normal: Value, sun: number, doubt: Value?) -> Value

type Map = { layer: Value, center: Value, radius: Value }
-- Where a point lies in one map.
type Spot = { layer: Value, uv: Value, depth: Value, place: Value? }

-- A map fades out over this share of the way from its middle to its edge.
local FADE = 0.05

local comparison = shader.sampler({ compare = "lessEqual" })

-- How far inside a map a point in the sun's space lies: 1 in its middle, and 0 on its edge.
local function toEdge(map: Map, point: Value): Value
	local offset = shader.abs(point - map.center)
	return 1 - shader.max(offset.x, offset.y) / map.radius
end

-- The two finest maps that hold a point in the sun's space, and the share of the tests that go to the finer.
local function choose(cascades: render.Buffer, finest: number, coarsest: number, point: Value): (Map, Map, Value)
	local function mapAt(layer: number): Map
		local cascade = cascades:load(layer)
		return { layer = shader.int(layer), center = cascade.center, radius = cascade.radius }
	end
	local fine, share = mapAt(coarsest), shader.float(1)
	local coarse = fine
	for layer = coarsest - 1, finest, -1 do
		local map = mapAt(layer)
		local inside = toEdge(map, point)
		if inside > 0 then
			fine, coarse, share = map, fine, inside / FADE
		end
	end
	return fine, coarse, share
end

return function(maps: drawMaps.Maps, count: number, taps: number, tint: Tint?): Filter
	local softness = shader.parameter("softness", maps.size / 640, { min = 0, max = 8 })
	-- Such surfaces are also lit from behind, and must then be lifted to that side.
	local hasTwoSides = tint or render.sceneUses("diffuseTransmission")
	local result = if tint then shader.vec3 else shader.float

	return function(position, normal, sun, doubt)
		local finest, coarsest = (sun - 1) * count, sun * count - 1
		local axes = maps.cascades:load(finest).axes
		local point, outward = position * axes, normal * axes
		if hasTwoSides and outward.z < 0 then
			outward = -outward
		end

		-- Lifted by the filter's radius, a surface stays clear of its own texels at any slope. The margin allows for the
		-- maps' depths, which are rounded in proportion to the whole scene.
		local margin = shader.sceneRadius * 1e-6 + (doubt or 0)
		local function locate(map: Map): Spot
			local cascade = { axes = axes, center = map.center, radius = map.radius }
			local lifted = point + outward * ((softness + 1) * (2 / maps.size) * map.radius + margin)
			local clip = maps.toClip(cascade, lifted)
			local uv, place = clip.xy * shader.vec2(0.5, -0.5) + 0.5, tint and tint.locate(cascade, lifted, outward)
			return { layer = map.layer, uv = uv, depth = clip.z, place = place }
		end
		local fineMap, coarseMap, share = choose(maps.cascades, finest, coarsest, point)
		-- No map holds the point if the sun is dark.
		if toEdge(fineMap, point) <= 0 then
			return result(1)
		end

		local fine, coarse, light = locate(fineMap), locate(coarseMap), shader.var(result(0))
		shader.loop(taps, function(tap)
			local spot = shader.select(shader.float(tap) < share * taps, fine, coarse)
			local uv = spot.uv + noise.spiral(tap, taps) * (softness / maps.size)
			local lit = maps.depth:sample(uv, { sampler = comparison, compare = spot.depth, layer = spot.layer })
			light:set(light + (if tint then lit * tint.sample(spot.layer, uv, spot.place) else lit))
		end)
		return light / taps
	end
end
