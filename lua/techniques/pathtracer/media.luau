--!strict
-- What a path travels through: the air, or the inside of a solid.

local shader = require("@jess/shader")
local volume = require("@jess/brdf/volume")

type Value = shader.Value
type Surface = { [string]: Value }

export type Medium = { attenuationColor: Value, attenuationDistance: Value, ior: Value }

-- How many nanometres each of red, green and blue spans.
local BAND = 85

local media = {}

function media.air(): Medium
	return { attenuationColor = shader.vec3(1), attenuationDistance = shader.float(1e30), ior = shader.float(1) }
end

local function inside(surface: Surface): Medium
	local color, distance = surface.attenuationColor, surface.attenuationDistance
	return { attenuationColor = color, attenuationDistance = distance, ior = shader.float(surface.ior or 1.5) }
end

--- The medium that a ray crossed to reach a surface. The back of a solid's wall tells, whatever the path believed.
function media.before(surface: Surface, believed: Medium): Medium
	return if surface.isSolid and not surface.isFront then inside(surface) else believed
end

--- The medium that a ray from a surface starts in.
function media.after(surface: Surface, before: Medium, goesThrough: Value): Medium
	if surface.isSolid and goesThrough then
		return if surface.isFront then inside(surface) else media.air()
	end
	return before
end

--- The Vec3f share of light that is left after a distance.
function media.transmittance(medium: Medium, distance: Value): Value
	return volume.transmittance(medium :: any, distance)
end

--- What a lamp in a medium is multiplied by. Its rays fan out as they leave for the air, which makes it look dimmer.
function media.dimming(medium: Medium): Value
	return 1 / medium.ior ^ 2
end

--- A solid with dispersion bends each colour its own way, so a path can follow only one. For a random Vec2f, this gives
--- its wavelength in nanometres, and the Vec3f that keeps only its channel.
function media.pickColor(random: Value): (Value, Value)
	local channel = shader.int(random.x * 3)
	local kept = shader.select(shader.ivec3(0, 1, 2):eq(channel), shader.vec3(3), 0)
	return volume.WAVELENGTHS[channel] + (random.y - 0.5) * BAND, kept
end

--- The index of a solid for that wavelength.
function media.ior(surface: Surface, nanometres: Value): Value
	return volume.ior(surface, nanometres)
end

return table.freeze(media)
