--!strict
-- Shader code is shared as plain Luau functions.

local shader = require("@jess/shader")

local AMBIENT = 0.1

local lighting = {}

--- How much light a matte surface gets, from `AMBIENT` in the shade to 1 where it faces the light.
function lighting.diffuse(normal: shader.Value, light: shader.Value): shader.Value
	local facing = shader.dot(normal, shader.normalize(light))
	return shader.mix(AMBIENT, 1, shader.max(facing, 0))
end

return lighting
