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

--- Where a map lies. The buffer has each sun's cascades in turn, from the finest.
export type Cascade = {
	--- Mat3f. `position * axes` is in the sun's space, where +Z points to the sun.
	axes: Value,
	--- The sphere, in the sun's space.
	center: Value,
	radius: Value,
}

-- The distances that are seen. `mean` and `deviation` are those of their logarithms.
type Seen = { nearest: Value, farthest: Value, mean: Value, deviation: Value }

-- The picture is sampled on a grid of this many points each way, which is one workgroup.
local GRID = 16
-- A map that is not needed is moved here, so that nothing is drawn to it or read from it.
local NOWHERE = 1e20

-- Sums up the distances that are not zero, by Welford's method.
local function summarize(distances: shader.Storage, length: number): Seen
	local nearest, farthest = shader.far, shader.near
	local count, mean, squares = shader.float(0), shader.float(0), shader.float(0)
	shader.loop(length, function(index)
		local distance = distances:load(index)
		if distance == 0 then
			shader.continueLoop()
		end
		local logarithm = shader.log(distance)
		local change = logarithm - mean
		nearest, farthest, count = shader.min(nearest, distance), shader.max(farthest, distance), count + 1
		mean += change / count
		squares += change * (logarithm - mean)
	end)
	local deviation = shader.sqrt(shader.max(squares, 0) / shader.max(count, 1))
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
	local stepped = shader.exp2(shader.ceil(shader.log2(radius) * 3) / 3)
	return shader.select(shader.all(previous >= radius, previous < radius * 1.6), previous, stepped)
end

-- The cascade that covers a sphere in the world.
local function cover(toSun: Value, center: Value, radius: Value, size: number): Cascade
	local up = shader.select(shader.abs(toSun.y) < 0.99, shader.vec3(0, 1, 0), shader.vec3(0, 0, 1))
	local right = shader.normalize(shader.cross(up, toSun))
	local axes, texel = shader.mat3(right, shader.cross(toSun, right), toSun), radius * (2 / size)
	return { axes = axes, center = shader.round(center * axes / texel) * texel, radius = radius }
end

return function(
	graph: render.Graph,
	suns: { Sun },
	depths: { render.Target },
	count: number,
	size: number
): render.Buffer
	local element = { axes = shader.mat3, center = shader.vec3, radius = shader.float }
	local cascades = graph:buffer("cascades", { element = element, count = count * #suns, persistent = true })
	local distances = shader.shared(shader.float, GRID ^ 2 * #depths)

	local function store(index: Value, center: Value, radius: Value, helps: Value)
		for number, readSun in suns do
			local sun = readSun()
			local cascade = cover(sun.direction, center, radius, size)
			cascade.center = shader.select(shader.all(helps, sun.color ~= shader.vec3(0)), cascade.center, NOWHERE)
			cascades:store((number - 1) * count + index, cascade)
		end
	end

	local function place(seen: Seen)
		-- An animated model can stray a little outside its bounds.
		local wholeScene = shader.sceneRadius * 1.05
		store(count - 1, shader.sceneCenter, wholeScene, true)
		local finest = shader.var(wholeScene)
		shader.loop(count - 1, function(step)
			local index = count - 2 - step
			local center, wanted = slice(seen, (shader.float(index) + 0.5) / (count - 1))
			local radius = steady(wanted, cascades:load(index).radius)
			local helps = radius < finest * 0.7
			store(index, center, radius, helps)
			finest:set(shader.select(helps, radius, finest))
		end)
	end

	graph:compute("fit", {
		over = { GRID, GRID },
		workgroup = { GRID, GRID },
		run = function(id)
			-- Every thread measures one point of the picture, and then the first places the maps.
			local thread = id.y * GRID + id.x
			for number, target in depths do
				local depth = target:load(space.texel(target, shader.vec2(id.xy) / (GRID - 1)))
				distances:store((number - 1) * GRID ^ 2 + thread, shader.select(depth < 1, space.viewDepth(depth), 0))
			end
			shader.barrier()
			if thread == 0 then
				place(summarize(distances, GRID ^ 2 * #depths))
			end
		end,
	})
	return cascades
end
