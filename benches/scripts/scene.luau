--!strict
-- Bright spots on a ramp, drawn once, standing in for a rendered scene.

local render = require("@jess/render")
local shader = require("@jess/shader")

return function(graph: render.Graph)
	return graph:fullscreen("scene", {
		once = true,
		fragment = function(pixel)
			local waves = shader.sin(pixel.uv * 40)
			local spots = shader.max(waves.x * waves.y, 0) ^ 20.5
			return shader.vec4(shader.vec3(pixel.uv, 0.5) * (0.5 + 8 * spots), 1)
		end,
	})
end
