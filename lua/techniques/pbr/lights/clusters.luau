--!strict
-- Lists the lights that can reach each part of the view, so that a pixel need not try all the others.
--
-- The view is cut into a grid of clusters: into tiles across the screen, and into slices that get thicker with distance
-- (Olsson, Billeter and Assarsson, 2012). A list has a fixed length. If it fills up, the cluster's pixels also try every
-- light that was left untested. So a crowded cluster is slower, but loses no light.

local punctual = require("../punctual")
local render = require("@jess/render")
local scene = require("@jess/scene")
local shader = require("@jess/shader")

type Value = shader.Value

--- Calls `visit`, in a GPU loop, with each row of `scene.lights` that may reach a point.
export type EachRow = (position: Value, visit: (row: Value) -> ()) -> ()

local COLUMNS, ROWS, SLICES = 24, 16, 24
local GRID = shader.vec3(COLUMNS, ROWS, SLICES)
local CAPACITY = 254
-- The grid is a little wider than the view, since antialiasing shifts the picture.
local OVERSCAN = 1.01

-- The distances between which the slices are spread. The first slice also takes in all that is nearer.
local function depthRange(): (Value, Value)
	local distance, radius = shader.distance(shader.cameraPosition, shader.sceneCenter), shader.sceneRadius * 1.05
	local first = shader.max(shader.near, distance - radius, radius * 1e-6)
	return first, shader.max(shader.min(shader.far, distance + radius), first * 1.1)
end

-- Where a point in the world lies in the grid.
local function toGrid(position: Value): Value
	local point = shader.view * shader.vec4(position, 1)
	local clip, first, last = shader.projection * point, depthRange()
	local slice = shader.log(shader.max(-point.z / first, 1)) / shader.log(last / first)
	return shader.vec3(clip.xy / clip.w / OVERSCAN * 0.5 + 0.5, if point.z < 0 then slice else -1) * GRID
end

-- Where a corner of the grid lies in view space.
local function fromGrid(corner: Value): Value
	local share, first, last = corner / GRID, depthRange()
	local z = if corner.z > 0 then -first * shader.pow(last / first, share.z) else 0
	local axis = shader.projection * shader.vec4(0, 0, z, 1)
	local scale = shader.vec2(shader.projection[0].x, shader.projection[1].y)
	return shader.vec3(((share.xy * 2 - 1) * OVERSCAN * axis.w - axis.xy) / scale, z)
end

-- Whether a light may reach into a box in view space. Its cone is tested against the sphere around the box.
local function reaches(light: shader.Values, low: Value, high: Value): Value
	local position = (shader.view * shader.vec4(light.position, 1)).xyz
	local gap = shader.distance(position, shader.clamp(position, low, high))
	local range = punctual.range(light)
	local isInRange = light.kind == scene.DIRECTIONAL or range == 0 or gap < range

	local axis, toBox = (shader.view * shader.vec4(light.direction, 0)).xyz, (low + high) / 2 - position
	local outerSin = shader.sqrt(shader.saturate(1 - light.outerCos ^ 2))
	local pastCone = light.outerCos * shader.length(shader.cross(toBox, axis)) - outerSin * shader.dot(toBox, axis)
	local isInCone = light.kind ~= scene.SPOT or pastCone < shader.distance(low, high) / 2
	return light.intensity > 0 and isInRange and isInCone
end

local function indexOf(cell: Value): Value
	return (cell.z * ROWS + cell.y) * COLUMNS + cell.x
end

return function(graph: render.Graph): EachRow
	local clusters = graph:buffer("clusters", {
		-- Zeros must mean that there is nothing to try, since on lavapipe the idle pixels beside a triangle load zeros.
		element = { count = shader.uint, rows = shader.array(shader.uint, CAPACITY), untested = shader.uint },
		count = COLUMNS * ROWS * SLICES,
	})
	-- It runs again whenever the camera or a light changes.
	graph:compute("cluster", {
		once = true,
		over = { COLUMNS, ROWS, SLICES },
		run = function(cell)
			local low, high = shader.vec3(1e30), shader.vec3(-1e30)
			for corner = 0, 7 do
				local point = fromGrid(shader.vec3(cell) + shader.vec3(corner % 2, corner // 2 % 2, corner // 4))
				low, high = shader.min(low, point), shader.max(high, point)
			end
			local row, count = shader.uint(0), shader.uint(0)
			while row < scene.lights:size() and count < CAPACITY do
				if reaches(scene.lights:load(row), low, high) then
					clusters:store(indexOf(cell), row, "rows", count)
					count += 1
				end
				row += 1
			end
			clusters:store(indexOf(cell), { count = count, untested = scene.lights:size() - row })
		end,
	})

	return function(position, visit)
		local cell = toGrid(position)
		local index = indexOf(shader.uvec3(cell))
		-- A point outside the view has no list, and tries every light.
		local count, untested = shader.uint(0), scene.lights:size()
		if shader.all(cell:ge(0), cell:lt(GRID)) then
			local cluster = clusters:load(index)
			count, untested = cluster.count, cluster.untested
		end
		shader.loop(count + untested, function(step)
			local turn = shader.uint(step)
			local fromEnd = count + untested - turn
			visit(if turn < count then clusters:load(index, "rows", turn) else scene.lights:size() - fromEnd)
		end)
	end
end
