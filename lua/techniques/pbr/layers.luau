--!strict
-- What `./lighting` needs for a surface that has any of glTF's material layers. A plain scene never loads it.
--
-- The environment is blurred only for round lobes, so each other lobe is lit by the round ones that are most like it.

local brdf = require("@jess/brdf")
local shader = require("@jess/shader")

type Value = shader.Value
type Material = brdf.Material
type Surface = { [string]: Value }
type Behind = (surface: any, view: Value, roughness: Value, beyond: Value) -> Value

--- The environment's light: on a matte surface, in a reflection, and from a direction with nothing hidden.
export type Surroundings = {
	matte: (normal: Value) -> Value,
	mirrored: (normal: Value, roughness: Value) -> Value,
	radiance: (direction: Value, roughness: Value) -> Value,
}

local STRETCH_TAPS = 24

local layers = {}

local function isSome(share: Value): Value
	return share ~= shader.vec3(0)
end

-- A copy of the material that transmits this share of what it did from lights.
local function withBoost(material: Material, share: Value): Material
	local copy = table.clone(material)
	copy.transmission = table.clone(material.transmission)
	copy.transmission.boost *= share
	return copy
end

--- The material less what its inside absorbs. A rasteriser cannot follow the light there, so it takes the way through to
--- be as long as the surface's `thickness`.
function layers.attenuated(material: Material, surface: Surface): Material
	if not surface.thickness then
		return material
	end
	local left = require("@jess/brdf/volume").transmittance(surface, surface.thickness)
	local copy = table.clone(material)
	if material.transmission then
		copy = withBoost(material, left)
		copy.transmission.share *= left
	end
	if material.diffuseTransmission then
		copy.diffuseTransmission *= left
	end
	return copy
end

--- The material for a light that the background shows. While that light is on the screen, glass already has it from the
--- picture behind, and must not transmit it a second time.
function layers.withoutPictured(material: Material, toLight: Value): Material
	if not material.transmission then
		return material
	end
	local clip = shader.viewProjection * shader.vec4(toLight, 0)
	local outwards = shader.max(shader.abs(clip.x), shader.abs(clip.y)) / shader.max(clip.w, 1e-6)
	return withBoost(material, if clip.w > 0 then shader.smoothstep(0.9, 1.1, outwards) else 1)
end

-- The base's reflection. An anisotropic one is a row of round ones, whose normals tilt along the tangent.
local function reflection(material: Material, view: Value, around: Surroundings): Value
	local normal, layer = material.normal, material.anisotropy
	if not (layer and layer.roughness > material.roughness) then
		return around.mirrored(normal, material.roughness)
	end
	local stretch = shader.sqrt(shader.saturate(layer.roughness ^ 4 - material.roughness ^ 4))
	-- Each is blurred just enough to meet its neighbours, since that blurs it across the row too.
	local roughness = shader.sqrt(shader.length(shader.vec2(material.roughness ^ 2, stretch / STRETCH_TAPS / 2)))
	local sum = shader.vec4(0)
	shader.loop(STRETCH_TAPS, function(tap)
		-- Even steps of this sine divide GGX's slopes into equal shares.
		local sine = (shader.float(tap) + 0.5) * (2 / STRETCH_TAPS) - 1
		local slope = stretch * sine * shader.inverseSqrt(1 - sine ^ 2)
		local facet = normal + layer.tangent * slope
		local tilted = shader.normalize(facet)
		local rising = shader.saturate(shader.dot(shader.reflect(-view, tilted), normal))
		local escaping = rising / (rising + shader.sqrt(shader.mix(rising ^ 2, 1, stretch ^ 2)) + 1e-6)
		local weight = shader.max(shader.dot(view, facet), 0) * escaping + 1e-6
		sum += shader.vec4(around.mirrored(tilted, roughness), 1) * weight
	end)
	return sum.rgb / sum.a
end

-- Fibres scatter light back. Most of what they send to the eye comes from its own side, and from lower down the smoother
-- they are.
local function sheenDirection(sheen: any, view: Value): Value
	local sideways = view - sheen.normal * shader.dot(sheen.normal, view)
	return shader.normalize(sheen.normal * 4 * sheen.roughness + sideways)
end

--- The light that a layered material sends to the eye from the environment, and from the scene `behind` it.
function layers.ambient(material: Material, surface: Surface, view: Value, around: Surroundings, behind: Behind?): Value
	local coat, sheen, glass = material.clearcoat, material.sheen, material.transmission
	local sum = material.diffuse * around.matte(material.normal)
		+ material.specular * reflection(material, view, around)
	if coat and isSome(coat.specular) then
		sum += coat.specular * around.mirrored(coat.normal, coat.roughness)
	end
	if sheen and isSome(sheen.share) then
		sum += sheen.share * around.matte(sheenDirection(sheen, view))
	end
	if material.diffuseTransmission and isSome(material.diffuseTransmission) then
		sum += material.diffuseTransmission * around.matte(-material.normal)
	end
	if glass and isSome(glass.share) then
		-- The material's roughness is raised where the surface curves, which must not frost clear glass.
		local roughness = require("@jess/brdf/transmission").roughness(surface)
		local beyond = around.radiance(-view, roughness)
		sum += glass.share * (if behind then behind(surface, view, roughness, beyond) else beyond)
	end
	return sum
end

return table.freeze(layers)
