--!strict
-- KHR_materials_anisotropy: a surface that is rougher in one direction, as brushed metal is across its grooves.
--
-- `alpha` is the square of a roughness. The base's own roughness holds along the bitangent.

local microfacet = require("./microfacet")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

--- `roughness` is along the `tangent`. Both directions are at right angles to the normal, and to each other.
export type Anisotropy = { tangent: Value, bitangent: Value, roughness: Value }

type Material = microfacet.Lobe & { anisotropy: Anisotropy, minRoughness: Value? }

local anisotropy = {}

-- The split sum of a stretched lobe, from the table of round ones. A round lobe of about the mean slope loses as much
-- light, when it is seen from the angle at which as many microfacets are hidden. The two small factors are fitted to
-- the integral, so that the total errs on the high side and a surface does not gain light.
local function stretchedFit(view: Value, along: Value, across: Value, lookUp: microfacet.LookUp): Value
	local alpha = shader.sqrt((along ^ 2 + across ^ 2) / 2) * (1 - 0.06 * (along - across))
	local slanted = shader.vec3(along, across, alpha) * view
	local matched = lookUp(slanted.z / shader.max(shader.length(slanted), 1e-9), shader.sqrt(alpha))
	local total = shader.min((matched.x + matched.y) * (1 + 0.025 * shader.sqrt(along - across)), 1)
	local fit = lookUp(view.z, shader.sqrt(alpha))
	return fit * (total / (fit.x + fit.y))
end

--- A surface's anisotropy, and the split sum that takes the place of `roundFit`.
function anisotropy.layer(
	surface: { [string]: Value },
	view: Value,
	lookUp: microfacet.LookUp,
	roundFit: Value
): (Anisotropy, Value)
	local normal, fit = surface.normal, roundFit
	-- With no direction, or with one that lies along the normal, any will do.
	local side = shader.cross(normal, surface.anisotropyDirection or shader.vec3(0))
	local bitangent = if shader.length(side) > 1e-4 then shader.normalize(side) else space.basis(normal)[1]
	local tangent, roughness = shader.cross(bitangent, normal), shader.float(surface.roughness)
	if surface.anisotropy > 0 then
		local across = shader.saturate(roughness) ^ 2
		local along = across + (1 - across) * shader.saturate(surface.anisotropy) ^ 2
		roughness = shader.sqrt(along)
		fit = stretchedFit(view * shader.mat3(tangent, bitangent, normal), along, across, lookUp)
	end
	return { tangent = tangent, bitangent = bitangent, roughness = roughness }, fit
end

--- `microfacet.highlight`, stretched along the tangent.
function anisotropy.highlight(material: Material, view: Value, light: Value): Value
	local layer = material.anisotropy
	local roughness = shader.vec2(layer.roughness, material.roughness)
	local alpha = shader.vec3(shader.max(roughness, material.minRoughness or microfacet.MIN_ROUGHNESS) ^ 2, 1)
	local frame = shader.mat3(layer.tangent, layer.bitangent, material.normal)
	local toView, toLight = view * frame, light * frame
	local half = microfacet.half(toView, toLight)

	local slopes = half / alpha
	local density = 1 / (math.pi * alpha.x * alpha.y * shader.max(shader.dot(slopes, slopes), 1) ^ 2)
	local hidden = shader.saturate(toLight.z) * shader.length(toView * alpha)
		+ shader.saturate(toView.z) * shader.length(toLight * alpha)
	local fresnel = microfacet.fresnel(material.f0, shader.dot(toView, half), material.f90)
	return density * 0.5 / shader.max(hidden, 1e-6) * fresnel * material.boost
end

return table.freeze(anisotropy)
