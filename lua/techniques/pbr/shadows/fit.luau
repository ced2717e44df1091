--!strict
-- Decides what each shadow map covers, from how far away the things in the picture are.
--
-- Each map covers a sphere. The last holds the whole scene, so that every point has a shadow. Each of the others holds
-- a slice of the view, which starts at the nearest thing that is seen. A map stays empty unless it is much finer than
-- the next.
--
-- Shadows would shimmer if a map's texels slid or stretched over the scene as the camera moved. So a map moves by whole
-- texels, and keeps its size for as long as it can.

local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

--- Reads the direction to a distant light, and its illuminance, inside a stage.
export type Sun = () -> { direction: Value, color: Value }

--- An element of the buffer. It has each sun's cascades in turn, from the finest.
export type Cascade = {
	--- Mat4f: from world space to the map's clip space.
	toMap: Value,
	toSun: Value,
	center: Value,
	radius: Value,
}

-- The distances that are seen. `mean` and `deviation` are those of their logarithms.
type Seen = { nearest: Value, farthest: Value, mean: Value, deviation: Value }

local ELEMENT = { toMap = shader.mat4, toSun = shader.vec3, center = shader.vec3, radius = shader.float }
-- The picture is sampled on a grid of this many points each way, which is one workgroup.
local GRID = 16
-- It puts every point outside the map, so that nothing is drawn to it or read from it.
local NOWHERE = shader.mat4(shader.vec4(0), shader.vec4(0), shader.vec4(0), shader.vec4(2, 2, 0, 1))

-- Sums up the distances that are not zero, by Welford's method.
local function summarize(distances: shader.Storage, length: number): Seen
	local nearest, farthest, count, mean, squares = shader.far, shader.near, 0, 0, 0
	shader.loop(length, function(index)
		local distance = distances:load(index)
		if distance > 0 then
			nearest, farthest, count = shader.min(nearest, distance), shader.max(farthest, distance), count + 1
			local change = shader.log(distance) - mean
			mean += change / count
			squares += change ^ 2 * (count - 1) / count
		end
	end)
	local deviation = shader.sqrt(squares / shader.max(count, 1))
	return { nearest = nearest, farthest = farthest, mean = mean, deviation = deviation }
end

-- The sphere around a slice of the view. As `share` goes from 0 to 1, the slice takes in more and more of the picture.
-- Its end follows the bulk of the pixels, so that a far horizon or one near leaf does not spoil it.
local function slice(seen: Seen, share: Value): (Value, Value)
	local reach = shader.min(shader.exp(seen.mean + seen.deviation * (share * 4 - 1)), seen.farthest)
	local w = (shader.projection * shader.vec4(0, 0, -reach, 1)).w
	local corner = shader.vec3(w / shader.projection[0].x, w / shader.projection[1].y, (reach - seen.nearest) / 2)
	return (shader.inverseView * shader.vec4(0, 0, corner.z - reach, 1)).xyz, shader.length(corner)
end

-- Last frame's radius if that still suits, and otherwise the next of a fixed series.
local function steady(radius: Value, previous: Value): Value
	local stepped = 2 ^ (shader.ceil(shader.log2(radius) * 3) / 3)
	return if previous >= radius and previous < radius * 1.6 then previous else stepped
end

-- A view from the sun, whose depth spans the whole scene, since a shadow may come from anywhere in it.
local function viewFromSun(toSun: Value, center: Value, radius: Value, size: number): Value
	local up = if shader.abs(toSun.y) < 0.99 then shader.vec3(0, 1, 0) else shader.vec3(0, 0, 1)
	local right = shader.normalize(shader.cross(up, toSun))
	local function across(axis: Value): Value
		local texels = shader.round(shader.dot(axis, center) / radius * size / 2)
		return shader.vec4(axis / radius, -texels * 2 / size)
	end
	local range = shader.sceneRadius * 2.5
	local along = shader.vec4(-toSun / range, shader.dot(toSun, shader.sceneCenter) / range + 0.5)
	return shader.transpose(
		shader.mat4(across(right), across(shader.cross(toSun, right)), along, shader.vec4(0, 0, 0, 1))
	)
end

return function(
	graph: render.Graph,
	suns: { Sun },
	depths: { render.Target },
	count: number,
	size: number
): render.Buffer
	local cascades = graph:buffer("cascades", { element = ELEMENT, count = count * #suns, persistent = true })
	local distances = shader.shared(shader.float, GRID ^ 2 * #depths)

	local function place(seen: Seen)
		-- An animated model can stray a little outside its bounds, and a map fades out at its edge.
		local center, radius = shader.sceneCenter, shader.sceneRadius * 1.05
		local finest = radius * 2
		shader.loop(count, function(step)
			local index = count - 1 - step
			if step > 0 then
				center, radius = slice(seen, (shader.float(index) + 0.5) / (count - 1))
				radius = steady(radius, cascades:load(index).radius)
			end
			local helps = radius < finest * 0.7
			finest = if helps then radius else finest
			for number, readSun in suns do
				local sun = readSun()
				local isUsed = helps and sun.color ~= shader.vec3(0)
				local toMap = if isUsed then viewFromSun(sun.direction, center, radius, size) else NOWHERE
				local cascade: Cascade = { toMap = toMap, toSun = sun.direction, center = center, radius = radius }
				cascades:store((number - 1) * count + index, cascade)
			end
		end)
	end

	graph:compute("fit", {
		over = { GRID, GRID },
		workgroup = { GRID, GRID },
		run = function(id)
			local thread = id.y * GRID + id.x
			for number, target in depths do
				local depth = target:load(space.texel(target, shader.vec2(id.xy) / (GRID - 1)))
				distances:store((number - 1) * GRID ^ 2 + thread, if depth < 1 then space.viewDepth(depth) else 0)
			end
			shader.barrier()
			if thread == 0 then
				place(summarize(distances, GRID ^ 2 * #depths))
			end
		end,
	})
	return cascades
end
