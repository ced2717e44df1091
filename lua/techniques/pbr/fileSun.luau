--!strict
-- Puts out the built-in sun while a directional light of the file shines, since that is the sun its author meant.
-- A panorama keeps its own.
--
-- This is a pass of its own, so that a light that moves does not make the sky's other passes run again.

local punctual = require("./punctual")
local render = require("@jess/render")
local shader = require("@jess/shader")

--- Gives a buffer like `sun`, whose one element has a `direction` and a `color`.
return function(graph: render.Graph, sun: render.Buffer, hasPanorama: () -> shader.Value): render.Buffer
	local element = { direction = shader.vec3, color = shader.vec3 }
	local shining = graph:buffer("shiningSun", { element = element, count = 1 })
	graph:compute("yieldSun", {
		once = true,
		over = shining,
		run = function()
			local light, fileHasSun = sun:load(0), punctual.findSun()
			if fileHasSun and not hasPanorama() then
				light.color = shader.vec3(0)
			end
			shining:store(0, light)
		end,
	})
	return shining
end
