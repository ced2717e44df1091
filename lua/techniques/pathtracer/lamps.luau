--!strict
-- Picks one of the lights that have no size: those of the file, and those that a hook adds.
--
-- It looks at each in turn, and keeps one in proportion to what it would bring (weighted reservoir sampling).

local color = require("@jess/color")
local lights = require("./lights")
local render = require("@jess/render")
local scene = require("@jess/scene")
local shader = require("@jess/shader")

type Value = shader.Value
type Visit = (direction: Value, illuminance: Value, distance: Value) -> ()

local MOST_CANDIDATES = 32

-- Of many lights, it visits every nth from a random start, and each then stands for n.
local function visitFileLights(position: Value, random: Value, visit: Visit)
	local punctual = require("../pbr/punctual")
	local count = scene.lightCount()
	local stride = (count + MOST_CANDIDATES - 1) / MOST_CANDIDATES
	local row = shader.uint(random * shader.float(stride))
	while row < count do
		local arrival = punctual.arrival(scene.lights:load(row), position)
		visit(arrival.direction, arrival.illuminance * shader.float(stride), arrival.distance)
		row += stride
	end
end

--- Gives nil if there are no such lights.
return function(visitAdded: ((surface: any, visit: Visit) -> ())?): lights.Pick?
	local hasFileLights = render.sceneUses("lights")
	if not (hasFileLights or visitAdded) then
		return nil
	end
	return function(surface, choice)
		local kept, keptWeight, total, random = lights.none(), 1, 0, choice.x
		local function consider(direction: Value, illuminance: Value, distance: Value)
			-- A light behind the surface keeps some chance, since the surface may let it through.
			local facing = 0.1 + shader.saturate(shader.dot(surface.normal, direction))
			local weight = color.luminance(shader.abs(illuminance)) * facing
			if weight > 0 then
				total += weight
				-- Whichever way this goes, what is left of the random number is stretched to serve again.
				local chance = weight / total
				if random < chance then
					kept, keptWeight = lights.point(direction, distance, illuminance), weight
					random = shader.min(random / chance, 1 - 2 ^ -24)
				else
					random = (random - chance) / (1 - chance)
				end
			end
		end
		if hasFileLights then
			visitFileLights(surface.position, choice.y, consider)
		end
		if visitAdded then
			local visitHooks = visitAdded
			shader.withoutPixel(function()
				visitHooks(surface, consider)
			end, function() end)
		end
		return lights.point(kept.direction, kept.distance, kept.arriving * (total / keptWeight))
	end
end
