--!strict
-- KHR_materials_transmission: light that goes through a surface, tinted by its base colour and spread by its roughness.
--
-- A thin wall bends nothing on average, so its lobe is a reflection's, mirrored through the surface. The same lobe stands
-- in for both walls of a solid, where the way that light takes inside is not known.

local microfacet = require("./microfacet")
local shader = require("@jess/shader")
local volume = require("./volume")

type Value = shader.Value
--- The fields of `gltf.surface`. Those of a layer may be nil.
type Surface = any

export type Transmission = {
	normal: Value,
	--- That of a reflection which is as blurred.
	roughness: Value,
	--- Vec3f: the share of even light from behind that comes through. What a solid absorbs is still to be taken from it.
	share: Value,
	--- Vec3f: the factor that makes the lobe add up to `share`.
	boost: Value,
}

local transmission = {}

--- The roughness of a reflection that is as blurred as what this surface transmits.
function transmission.roughness(surface: Surface): Value
	-- A microfacet turns a reflection by twice its slope, and a refraction by `ior - 1` times it. A solid has two walls,
	-- whose slopes are unrelated. By the specification, a thin wall of the usual glass blurs as its reflection does.
	local bending = (surface.ior or 1.5) - 1
	local perSlope = if (surface.thickness or 0) > 0 then bending * math.sqrt(2) / 2 else bending * 2
	return surface.roughness * shader.sqrt(shader.saturate(perSlope))
end

--- The transmission of a surface, when the share `entering` of the light is not reflected.
function transmission.layer(surface: Surface, view: Value, lookUp: microfacet.LookUp, entering: Value): Transmission
	local share = shader.saturate(surface.baseColor.rgb) * (entering * surface.transmission)
	local roughness, boost = transmission.roughness(surface), shader.vec3(0)
	if surface.transmission > 0 then
		local fit = lookUp(shader.dot(surface.normal, view), roughness)
		boost = share / (fit.x + fit.y)
	end
	return { normal = surface.normal, roughness = roughness, share = share, boost = boost }
end

--- What comes through to the viewer from a distant light of unit illuminance behind the surface.
function transmission.direct(layer: Transmission, view: Value, light: Value, minRoughness: Value?): Value
	local mirrored = shader.reflect(light, layer.normal)
	local lobe = { normal = layer.normal, roughness = layer.roughness, f0 = 1, boost = layer.boost }
	return microfacet.highlight(lobe :: any, view, mirrored, minRoughness)
		* shader.saturate(shader.dot(layer.normal, mirrored))
end

--- The Vec3f share of light that gets through a surface head on, for its shadow. For a solid it counts the whole body.
function transmission.passing(surface: Surface): Value
	local ior = surface.ior or 1.5
	local entering = (1 - ((ior - 1) / (ior + 1)) ^ 2 * (surface.specular or 1)) * (1 - surface.metallic)
	return shader.saturate(surface.baseColor.rgb)
		* volume.transmittance(surface, surface.thickness or 0)
		* (entering * (surface.transmission or 0))
end

return table.freeze(transmission)
