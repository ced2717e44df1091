--!strict
-- Picks cells of a grid in proportion to their weights.
--
-- It keeps running sums along each row, and one down the rows' totals. A pick is then two binary searches. The passes
-- run once, and again when anything that the weights read changes.

local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Distribution = {
	--- The Vec2i cell for a random Vec2f.
	pick: (random: Value) -> Value,
	--- How likely `pick` is to give a cell. It is 0 for every cell if all the weights are.
	chance: (cell: Value) -> Value,
}

local ivec2 = shader.ivec2

-- Declares a target whose every texel is the sum of `term` over its row, up to and including itself.
local function runningSums(graph: render.Graph, name: string, size: { number }, term: (Value) -> Value): render.Target
	local sums = graph:target(name, { format = "R32Float", size = size })
	graph:compute(name, {
		once = true,
		over = { size[2] },
		run = function(id)
			local sum = 0
			shader.loop(size[1], function(column)
				local cell = ivec2(column, shader.int(id.x))
				sum += term(cell)
				sums:store(cell, shader.vec4(sum))
			end)
		end,
	})
	return sums
end

-- The first column whose running sum passes a share of the row's total.
local function search(sums: render.Target, width: number, row: Value, share: Value): Value
	local goal, column, step = share * sums:load(ivec2(width - 1, row)).r, shader.int(0), shader.int(width / 2)
	while step > 0 do
		if sums:load(ivec2(column + step - 1, row)).r <= goal then
			column += step
		end
		step /= 2
	end
	return column
end

-- A column's share of its row. It comes from the sums, so that it is what `search` really gives after their rounding.
local function shareOf(sums: render.Target, width: number, row: Value, column: Value): Value
	local before = if column > 0 then sums:load(ivec2(column - 1, row)).r else 0
	return (sums:load(ivec2(column, row)).r - before) / shader.max(sums:load(ivec2(width - 1, row)).r, 1e-30)
end

--- `width` and `height` are powers of two, and `weigh` gives the Float weight of a Vec2i cell.
return function(graph: render.Graph, width: number, height: number, weigh: (cell: Value) -> Value): Distribution
	local weights = graph:fullscreen("weights", {
		once = true,
		format = "R32Float",
		size = { width, height },
		fragment = function()
			return shader.vec4(shader.clamp(weigh(ivec2(shader.fragCoord.xy)), 0, 1e30))
		end,
	})
	local rows = runningSums(graph, "rows", { width, height }, function(cell)
		return weights:load(cell).r
	end)
	local totals = runningSums(graph, "totals", { height, 1 }, function(cell)
		return rows:load(ivec2(width - 1, cell.x)).r
	end)

	return {
		pick = function(random)
			local row = search(totals, height, shader.int(0), random.y)
			return ivec2(search(rows, width, row, random.x), row)
		end,
		chance = function(cell)
			return shareOf(totals, height, shader.int(0), cell.y) * shareOf(rows, width, cell.y, cell.x)
		end,
	}
end
