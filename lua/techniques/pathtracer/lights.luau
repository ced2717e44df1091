--!strict
-- What every kind of light gives to a path, and how its samples are weighed against those of a surface.

local shader = require("@jess/shader")

type Value = shader.Value

--- One direction that light may come from.
export type Sample = {
	direction: Value,
	distance: Value,
	--- Vec3f: the light that arrives if nothing is in the way, over the chance of picking it.
	arriving: Value,
	--- The density of picking it, for each steradian. It is 0 for a light with no size, which no ray can find by chance.
	density: Value,
}

--- Picks a sample for a surface, from two random Vec2fs: one to choose among lights, and one for a place on the light.
export type Pick = (surface: any, choice: Value, place: Value) -> Sample

local lights = {}

--- The distance to the surroundings, and to a directional light.
lights.ENDLESS = shader.float(1e30)

--- A sample of a light that has no size.
function lights.point(direction: Value, distance: Value, illuminance: Value): Sample
	return { direction = direction, distance = distance, arriving = illuminance, density = shader.float(0) }
end

--- A sample that brings no light.
function lights.none(): Sample
	return lights.point(shader.vec3(0, 1, 0), lights.ENDLESS, shader.vec3(0))
end

--- A sample of a light that has a size.
function lights.spread(direction: Value, distance: Value, radiance: Value, density: Value): Sample
	local arriving = if density > 0 then radiance / density else shader.vec3(0)
	return { direction = direction, distance = distance, arriving = arriving, density = density }
end

--- Light that has a size is found in two ways: by aiming at it, and by a bounce that happens to hit it. This is the
--- share that counts for the way whose density is `own` (Veach's power heuristic). The two shares sum to 1, and the
--- likelier way gets the larger. An `own` of 0 marks a direction that the other way cannot find.
function lights.share(own: Value, other: Value): Value
	return if own > 0 then 1 / (1 + shader.min(other / own, 1e15) ^ 2) else 1
end

return table.freeze(lights)
