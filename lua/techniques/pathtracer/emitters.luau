--!strict
-- Picks points on the surfaces that glow: an object by its power, then any of its triangles, then any point of that.
--
-- The powers are only estimates. Light from an object that is never picked still arrives, by the bounces that hit it.

local color = require("@jess/color")
local lights = require("./lights")
local noise = require("@jess/noise")
local render = require("@jess/render")
local scene = require("@jess/scene")
local shader = require("@jess/shader")
local surfaces = require("./surfaces")
local tabulate = require("./distribution")

type Value = shader.Value

export type Emitters = {
	pick: lights.Pick,
	--- The density with which `pick` gives the point of a hit, for each steradian as it is seen from `from`.
	density: (hit: scene.Hit, surface: surfaces.Surface, from: Value) -> Value,
}

-- The objects lie in a grid of this size, row by row. Those that do not fit are never picked.
local WIDTH, HEIGHT = 256, 128
local POWER_SAMPLES = 16

-- A hit at an evenly random point of a triangle, which a random Float chooses.
local function pointOn(objectId: Value, choice: Value, place: Value): scene.Hit
	local count, root = scene.object(objectId).triangleCount, shader.sqrt(place.x)
	return {
		found = shader.bool(true),
		distance = shader.float(0),
		objectId = objectId,
		triangle = shader.min(shader.uint(choice * shader.float(count)), count - 1),
		barycentric = shader.vec3(1 - root, root * (1 - place.y), root * place.y),
		frontFacing = shader.bool(true),
	}
end

-- The area of a hit's triangle, times the number of triangles in its object.
local function areaStoodFor(hit: scene.Hit): Value
	local object = scene.object(hit.objectId)
	local a, b, c = scene.triangle(hit.objectId, hit.triangle)
	local toWorld = shader.mat3(object.model)
	local spanned = shader.cross(toWorld * (b.position - a.position), toWorld * (c.position - a.position))
	return shader.length(spanned) / 2 * shader.float(object.triangleCount)
end

local function objectIn(cell: Value): Value
	return shader.uint(cell.y * WIDTH + cell.x + 1)
end

return function(graph: render.Graph, read: surfaces.Reader): Emitters
	local objects = tabulate(graph, WIDTH, HEIGHT, function(cell)
		local objectId, power = objectIn(cell), 0
		local object = scene.object(objectId)
		-- A point of a masked object might be one that is cut out.
		if object.triangleCount > 0 and not object.hidden and not object.masked then
			shader.loop(POWER_SAMPLES, function(index)
				local hit = pointOn(objectId, (shader.float(index) + 0.5) / POWER_SAMPLES, noise.random2(index))
				power += color.luminance(surfaces.glow(read.at(hit))) * areaStoodFor(hit)
			end)
		end
		return power
	end)

	local function density(hit: scene.Hit, surface: surfaces.Surface, from: Value): Value
		local row = shader.int(hit.objectId) - 1
		local chance = if row < WIDTH * HEIGHT then objects.chance(shader.ivec2(row % WIDTH, row / WIDTH)) else 0
		local offset = from - surface.position
		local seenArea = areaStoodFor(hit) * shader.abs(shader.dot(surface.faceNormal, offset))
		return chance * shader.length(offset) ^ 3 / shader.max(seenArea, 1e-30)
	end

	local function pick(lit: surfaces.Surface, choice: Value, place: Value): lights.Sample
		local cell = objects.pick(choice)
		if objects.chance(cell) == 0 then
			return lights.none()
		end
		local hit = pointOn(objectIn(cell), noise.random(choice), place)
		local front = read.at(hit)
		hit.frontFacing = shader.dot(front.faceNormal, lit.position - front.position) > 0
		local surface = read.at(hit)
		local offset = scene.offset(surface.position, surface.faceNormal) - lit.position
		local distance = shader.max(shader.length(offset), 1e-20)
		local direction = offset / distance
		local radiance = surfaces.glow(surface, read.material(surface, -direction)) * surface.coverage
		return lights.spread(direction, distance, radiance, density(hit, surface, lit.position))
	end

	return { pick = pick, density = density }
end
