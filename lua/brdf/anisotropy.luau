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

-- These are Fibonacci numbers, so that the samples of a spiral with this many turns are evenly spread.
local SAMPLES, TURNS = 34, 21
local MIN_COSINE = 0.01

local anisotropy = {}

-- `microfacet.splitSum` for a stretched lobe, which has too many variables for a table. `view` is in the lobe's frame.
--
-- Dividing the microfacets' slopes by `alpha` makes them those of a hemisphere. The sum is over only the part of it that
-- mirrors the view above the horizon. The integrand has no edge there, so few samples are enough.
local function stretchedFit(view: Value, alpha: Value): Value
	local stretch = shader.vec3(alpha, 1)
	local hiddenFromView = shader.length(view * stretch)
	local sum = shader.var(shader.vec2(0))
	shader.loop(SAMPLES, function(index)
		local share = (shader.float(index) + 0.5) / SAMPLES
		local slope = space.rotation(2 * math.pi * TURNS * share)[0] * alpha
		-- A microfacet that tilts this far along the slope mirrors the view into the horizon.
		local towards, steepness = shader.dot(slope, view.xy), shader.dot(slope, slope) * view.z
		local farthest = shader.atan2(towards + shader.sqrt(towards ^ 2 + steepness * view.z), steepness)
		-- The samples crowd towards that tilt, where masking changes fastest.
		local tilt, step = farthest * shader.sin(share * math.pi / 2), farthest * shader.cos(share * math.pi / 2)

		local facet = shader.vec3(slope * shader.sin(tilt), shader.cos(tilt))
		local half = shader.normalize(facet)
		local light = shader.reflect(-view, half)
		local rising = shader.saturate(light.z)
		local unmasked = 2 * rising / (rising * hiddenFromView + view.z * shader.length(light * stretch))
		local weight = unmasked * shader.saturate(shader.dot(view, facet)) * shader.sin(tilt) * step
		local grazing = microfacet.fresnel(shader.float(0), shader.dot(view, half))
		sum:set(sum + shader.vec2(1 - grazing, grazing) * weight)
	end)
	local fit = sum * (math.pi / SAMPLES)
	return fit / shader.max(fit.x + fit.y, 1)
end

--- A surface's anisotropy, and the split sum that takes the place of `roundFit`.
function anisotropy.layer(surface: { [string]: Value }, view: Value, roundFit: Value): (Anisotropy, Value)
	local normal, fit = surface.normal, roundFit
	-- With no direction, or with one that lies along the normal, any will do.
	local side = shader.cross(normal, surface.anisotropyDirection or shader.vec3(0))
	local bitangent = if shader.length(side) > 1e-4 then shader.normalize(side) else space.basis(normal)[1]
	local tangent, roughness = shader.cross(bitangent, normal), shader.float(surface.roughness)
	if surface.anisotropy > 0 then
		local across = shader.saturate(roughness) ^ 2
		local along = across + (1 - across) * shader.saturate(surface.anisotropy) ^ 2
		roughness = shader.sqrt(along)
		local toView = view * shader.mat3(tangent, bitangent, normal)
		toView.z = shader.max(toView.z, MIN_COSINE)
		fit =
			stretchedFit(shader.normalize(toView), shader.max(shader.vec2(along, across), microfacet.MIN_ROUGHNESS ^ 2))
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
