--!strict
-- The share of light that goes straight through a surface, as a Vec3f. Shadows ignore how glass bends it.

local shader = require("@jess/shader")

type Value = shader.Value

return function(surface: any, frontFacing: Value): Value
	local throughGlass = shader.vec3(0)
	if surface.transmission then
		throughGlass = require("@jess/brdf/transmission").passing(surface)
		-- A solid body absorbs all that it should where the light enters it.
		if (surface.thickness or 0) > 0 and not frontFacing then
			throughGlass = shader.vec3(surface.transmission * (1 - surface.metallic))
		end
	end
	return shader.mix(1, throughGlass, shader.saturate(surface.baseColor.a))
end
