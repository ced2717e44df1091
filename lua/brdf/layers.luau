--!strict
-- Stacks glTF's material layers, for `brdf.layered` and `brdf.direct`.
--
-- Light meets the clear coat, then the sheen, then the base's reflection, and last the base's body, which scatters it
-- back or lets it through. Each takes its share of what the ones above left, so the stack never gains light.
--
-- A layer's module is loaded only if the surface has its field. Where that field is zero, the GPU skips the layer.

local color = require("@jess/color")
local microfacet = require("./microfacet")
local shader = require("@jess/shader")

type Value = shader.Value

--- The fields of `gltf.surface`. Those of a layer may be nil.
export type Surface = { [string]: Value }

--- What `brdf.Material` has, and more. Every share is of the light that reaches the top of the stack.
export type Material = {
	isLayered: boolean,
	normal: Value,
	roughness: Value,
	minRoughness: Value?,
	--- Vec3f: the base's reflectance head on and at a grazing angle, with its `ior`, `specular` and film.
	f0: Value,
	f90: Value,
	--- Vec3f: the factor that makes the base's highlight add up to `specular`.
	boost: Value,
	--- Vec3f shares.
	specular: Value,
	diffuse: Value,
	diffuseTransmission: Value?,
	--- The share of the surface's emission that gets out through the clear coat.
	emission: Value?,
	--- What the module of each name gives.
	clearcoat: any,
	sheen: any,
	anisotropy: any,
	transmission: any,
}

local layers = {}

-- The reflectance of the base's dielectric, head on and at a grazing angle (KHR_materials_ior and _specular).
local function dielectricFresnel(surface: Surface): (Value, Value)
	local ior, strength = surface.ior or 1.5, shader.vec3(surface.specular or 1)
	local f0 = ((ior - 1) / (ior + 1)) ^ 2 * shader.vec3(surface.specularColor or 1)
	return shader.min(f0, 1) * strength, strength
end

-- Gives the material the base's reflection of the share `arriving`. It returns the share that enters the body.
local function addReflection(material: Material, surface: Surface, view: Value, fit: Value, arriving: Value): Value
	local metallic = surface.metallic
	local dielectric0, dielectric90 = dielectricFresnel(surface)
	local metal0, metal90 = shader.saturate(surface.baseColor.rgb), shader.vec3(1)
	if surface.iridescence then
		local iridescence = require("./iridescence")
		dielectric0, dielectric90 = iridescence.cover(surface, view, dielectric0, dielectric90, metallic < 1)
		metal0, metal90 = iridescence.cover(surface, view, metal0, metal90, metallic > 0)
	end

	local dielectric = microfacet.reflected(dielectric0, fit, dielectric90)
	material.f0, material.f90 = shader.mix(dielectric0, metal0, metallic), shader.mix(dielectric90, metal90, metallic)
	material.specular = shader.mix(dielectric, microfacet.reflected(metal0, fit, metal90), metallic) * arriving
	material.boost = material.specular / shader.max(microfacet.reflectedOnce(material.f0, fit, material.f90), 1e-9)
	-- Taking the same from each channel keeps a coloured reflection from giving the body the opposite colour.
	return arriving * (1 - color.peak(dielectric)) * (1 - metallic)
end

-- Divides what enters the body between transmission, diffuse transmission and diffuse reflection, in that order.
local function addBody(material: Material, surface: Surface, view: Value, lookUp: microfacet.LookUp, entering: Value)
	local left = entering
	if surface.transmission then
		material.transmission = require("./transmission").layer(surface, view, lookUp, left)
		left *= 1 - surface.transmission
	end
	if surface.diffuseTransmission then
		local tint = shader.saturate(shader.vec3(surface.diffuseTransmissionColor or 1))
		material.diffuseTransmission = tint * left * surface.diffuseTransmission
		left *= 1 - surface.diffuseTransmission
	end
	material.diffuse = shader.saturate(surface.baseColor.rgb) * left
end

function layers.material(surface: Surface, view: Value, lookUp: microfacet.LookUp): Material
	local material: any = { isLayered = true, normal = surface.normal, roughness = surface.roughness }
	local left = shader.float(1)
	if surface.clearcoat then
		material.clearcoat = require("./clearcoat").layer(surface, view, lookUp)
		left -= material.clearcoat.specular.r
		material.emission = left
	end
	if surface.sheenColor then
		material.sheen = require("./sheen").layer(surface, view, left)
		left -= color.peak(material.sheen.share)
	end
	local fit = lookUp(shader.dot(surface.normal, view), surface.roughness)
	if surface.anisotropy then
		material.anisotropy, fit = require("./anisotropy").layer(surface, view, fit)
	end
	addBody(material, surface, view, lookUp, addReflection(material, surface, view, fit, left))
	return material
end

local function baseHighlight(material: Material, view: Value, light: Value): Value
	if material.anisotropy and material.anisotropy.roughness > material.roughness then
		return require("./anisotropy").highlight(material :: any, view, light)
	end
	return microfacet.highlight(material :: any, view, light, material.minRoughness)
end

function layers.direct(material: Material, view: Value, light: Value): Value
	local cosLight = shader.dot(material.normal, light)
	local sum = (material.diffuse / math.pi + baseHighlight(material, view, light)) * shader.saturate(cosLight)
	if material.diffuseTransmission then
		sum += material.diffuseTransmission / math.pi * shader.saturate(-cosLight)
	end
	if material.transmission and cosLight < 0 and color.peak(material.transmission.boost) > 0 then
		sum += require("./transmission").direct(material.transmission, view, light, material.minRoughness)
	end
	if material.sheen and cosLight > 0 and color.peak(material.sheen.share) > 0 then
		sum += require("./sheen").direct(material.sheen, view, light)
	end
	if material.clearcoat and material.clearcoat.specular.r > 0 then
		local least = material.clearcoat.minRoughness or material.minRoughness
		sum += require("./clearcoat").direct(material.clearcoat, view, light, least)
	end
	return sum
end

return table.freeze(layers)
