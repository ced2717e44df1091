--!strict
-- The clip position for a `graph:draw` of three vertices that covers the screen at one depth. With a depth test, it
-- shades only the pixels on one side of that depth, and the rest cost nothing.

local shader = require("@jess/shader")

local CORNERS = shader.array({ shader.vec2(-1, -1), shader.vec2(3, -1), shader.vec2(-1, 3) })

return function(depth: shader.Operand): shader.Value
	return shader.vec4(CORNERS[shader.vertexIndex], depth, 1)
end
