--!strict
-- Picks directions towards the surroundings, most often where they are brightest.

local color = require("@jess/color")
local environments = require("../pbr/environment")
local lights = require("./lights")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")
local tabulate = require("./distribution")

type Value = shader.Value

export type Sky = {
	pick: lights.Pick,
	--- The density with which `pick` gives a direction, for each steradian.
	density: (direction: Value) -> Value,
}

local WIDTH, HEIGHT = 1024, 512
local SIZE = shader.vec2(WIDTH, HEIGHT)

return function(graph: render.Graph, environment: environments.Environment): Sky
	-- Four filtered samples also see what spills over from the next cell, such as the edge of a sun.
	local cells = tabulate(graph, WIDTH, HEIGHT, function(cell)
		local sum = 0
		shader.loop(4, function(corner)
			local uv = (shader.vec2(cell * 2 + shader.ivec2(corner % 2, corner / 2)) + 0.5) / (2 * SIZE)
			local radiance = environment.incoming(space.fromEquirectangular(uv), WIDTH)
			sum += color.luminance(radiance) * shader.sin(uv.y * math.pi)
		end)
		return sum
	end)

	local function densityIn(cell: Value, direction: Value): Value
		local cellArea = 2 * math.pi ^ 2 / (WIDTH * HEIGHT) * shader.max(shader.length(direction.xz), 1e-6)
		return cells.chance(cell) / cellArea
	end

	return {
		pick = function(_, choice, place)
			local cell = cells.pick(choice)
			local direction = space.fromEquirectangular((shader.vec2(cell) + place) / SIZE)
			return lights.spread(direction, lights.ENDLESS, environment.incoming(direction), densityIn(cell, direction))
		end,
		density = function(direction)
			local cell = shader.clamp(space.toEquirectangular(direction) * SIZE, 0, SIZE - 1)
			return densityIn(shader.ivec2(cell), direction)
		end,
	}
end
