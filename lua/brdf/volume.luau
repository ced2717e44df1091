--!strict
-- KHR_materials_volume and KHR_materials_dispersion: what the inside of a solid does to light.
--
--   local iors = volume.ior(surface, volume.WAVELENGTHS)
--   local left = volume.transmittance(surface, surface.thickness)

local shader = require("@jess/shader")

type Value = shader.Value

--- The fields of `gltf.surface`, any of which may be nil.
type Medium = any

-- Fraunhofer's lines C, d and F, in nanometres. An index of refraction is given at the second, and an Abbe number says how
-- much it changes between the others.
local RED, YELLOW, BLUE = 656.27, 587.56, 486.13

local volume = {}

--- The wavelengths that stand for red, green and blue, in nanometres. The middle one has the material's own index.
volume.WAVELENGTHS = shader.vec3(RED, YELLOW, BLUE)

--- The Vec3f share of light that is left after going this far through the medium, by Beer's law.
function volume.transmittance(medium: Medium, distance: Value): Value
	local tint, reference = medium.attenuationColor or 1, medium.attenuationDistance or 1e30
	-- `pow` has no value for zero to the power of zero, which a thin wall with a pure colour would ask for.
	local color = shader.clamp(shader.vec3(tint), 1e-30, 1)
	return shader.pow(color, shader.min(distance / shader.max(reference, 1e-20), 1e20))
end

--- The medium's index of refraction at a wavelength, or at a vector of them, by Cauchy's equation.
function volume.ior(medium: Medium, nanometres: Value): Value
	local ior = medium.ior or 1.5
	-- `dispersion` is 20 over the Abbe number.
	local blueLessRed = (ior - 1) * (medium.dispersion or 0) / 20
	return shader.max(ior + blueLessRed * (1 / nanometres ^ 2 - YELLOW ^ -2) / (BLUE ^ -2 - RED ^ -2), 1)
end

return table.freeze(volume)
