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

-- Sums up the distances to some points. `mean` is that of their logarithms, and `squares` totals the squares of the
-- logarithms' differences from it.
type Tally = { nearest: Value, farthest: Value, count: Value, mean: Value, squares: Value }
local TALLY = { nearest = "Float", farthest = "Float", count = "Float", mean = "Float", squares = "Float" }

-- The picture is sampled on a grid of this many points each way, which is one workgroup.
local GRID = 16
-- A map that is not needed is moved here, so that nothing is drawn to it or read from it.
local NOWHERE = 1e20

-- The tally of one point of the picture. The sky does not count.
local function tallyOf(depth: Value): Tally
	local distance = shader.select(depth < 1, space.viewDepth(depth), 1)
	return {
		nearest = shader.select(depth < 1, distance, shader.far),
		farthest = shader.select(depth < 1, distance, shader.near),
		count = shader.float(depth < 1),
		mean = shader.log(distance),
		squares = shader.float(0),
	}
end

-- The tally of two sets of points together, by Chan's formula.
local function joined(a: Tally, b: Tally): Tally
	local count, change = a.count + b.count, b.mean - a.mean
	local share = b.count / shader.max(count, 1)
	return {
		nearest = shader.min(a.nearest, b.nearest),
		farthest = shader.max(a.farthest, b.farthest),
		count = count,
		mean = a.mean + change * share,
		squares = a.squares + b.squares + change ^ 2 * a.count * share,
	}
end

-- The sphere around a slice of the view. As `share` goes from 0 to 1, the slice takes in more and more of the picture.
-- Its end follows the bulk of the pixels, so that a far horizon or one near leaf does not spoil it.
local function slice(seen: Tally, share: Value): (Value, Value)
	local deviation = shader.sqrt(seen.squares / shader.max(seen.count, 1))
	local reach = shader.min(shader.exp(seen.mean + deviation * (share * 4 - 1)), seen.farthest)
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
	local tallies = shader.shared(TALLY, GRID ^ 2)

	local function store(index: Value, center: Value, radius: Value, helps: Value)
		for number, readSun in suns do
			local sun = readSun()
			local cascade = cover(sun.direction, center, radius, size)
			cascade.center = shader.select(shader.all(helps, sun.color ~= shader.vec3(0)), cascade.center, NOWHERE)
			cascades:store((number - 1) * count + index, cascade)
		end
	end

	local function place(seen: Tally)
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
			-- Every thread measures one point. Each step then halves the tallies, and the first thread places the maps.
			local thread = id.y * GRID + id.x
			local own: Tally? = nil
			for _, target in depths do
				local tally = tallyOf(target:load(space.texel(target, shader.vec2(id.xy) / (GRID - 1))))
				own = if own then joined(own, tally) else tally
			end
			tallies:store(thread, own)
			shader.workgroupBarrier()
			shader.loop(math.log(GRID ^ 2, 2), function(step)
				local half = shader.shiftRight(shader.uint(GRID ^ 2 / 2), shader.uint(step))
				if thread < half then
					tallies:store(thread, joined(tallies:load(thread), tallies:load(thread + half)))
				end
				shader.workgroupBarrier()
			end)
			if thread == 0 then
				place(tallies:load(0))
			end
		end,
	})
	return cascades
end
