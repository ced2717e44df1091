--!strict
-- glTF's metallic-roughness reflectance, and the microfacet terms that it is made of.
--
--   local fit = brdf.splitSum(shader.dot(surface.normal, view), surface.roughness) -- best kept in a table
--   local material = brdf.material(surface, fit)
--   local color = brdf.direct(material, view, light) * lightColor
--
-- Directions are unit vectors that point away from the surface. `roughness` is perceptual, as glTF stores it.
-- The distribution is GGX (Walter et al., 2007), with Smith's height-correlated masking (Heitz, 2014). Light from
-- an environment is split as by Karis (2013), and what scatters more than once is restored as by Fdez-Agüera (2019).

local shader = require("@jess/shader")

type Value = shader.Value

--- What `brdf.material` needs to know. `gltf.surface` gives it.
export type Surface = { baseColor: Value, normal: Value, metallic: Value, roughness: Value }

--- A surface as it looks from one direction.
export type Material = {
	normal: Value,
	roughness: Value,
	--- Vec3f: the reflectance head on.
	f0: Value,
	--- Vec3f: the share of even light that comes back diffusely.
	diffuse: Value,
	--- Vec3f: the share that comes back as a reflection. For a white surface, the two sum to 1.
	specular: Value,
	--- Vec3f: how much scattering more than once adds to a highlight.
	boost: Value,
}

local DIELECTRIC_F0 = 0.04
-- A light with no size would make a highlight with no size on anything smoother.
local MIN_HIGHLIGHT_ROUGHNESS = 0.06
local SPLIT_SUM_SAMPLES = 256

local brdf = {}

--- The density of microfacets whose normal is at this cosine to the surface's.
function brdf.distribution(cosHalf: Value, roughness: Value): Value
	local alphaSquared = roughness ^ 4
	local sinSquared = shader.saturate(1 - cosHalf ^ 2)
	return alphaSquared / (math.pi * (sinSquared + alphaSquared * cosHalf ^ 2) ^ 2)
end

--- The share of microfacets that both directions see, over `4 * cosView * cosLight`.
function brdf.visibility(cosView: Value, cosLight: Value, roughness: Value): Value
	local alphaSquared = roughness ^ 4
	local view = cosLight * shader.sqrt(shader.mix(cosView ^ 2, 1, alphaSquared))
	local light = cosView * shader.sqrt(shader.mix(cosLight ^ 2, 1, alphaSquared))
	return 0.5 / shader.max(view + light, 1e-6)
end

--- Schlick's approximation of the reflectance at an angle.
function brdf.fresnel(f0: Value, cosine: Value): Value
	local grazing = shader.saturate(1 - cosine)
	return shader.mix(f0, 1, (grazing ^ 2) ^ 2 * grazing)
end

--- The microfacet normal about +Z for sample `index` of `count`. Together they follow the distribution, times its
--- cosine.
function brdf.microfacet(index: Value, count: Value, roughness: Value): Value
	local share = (shader.float(index) + 0.5) / shader.float(count)
	local cosSquared = (1 - share) / (1 - share + share * roughness ^ 4)
	local turn = shader.float(index) * math.pi * (3 - math.sqrt(5))
	local around = shader.vec2(shader.cos(turn), shader.sin(turn))
	return shader.vec3(around * shader.sqrt(shader.saturate(1 - cosSquared)), shader.sqrt(cosSquared))
end

--- The Vec2f `fit` for which a surface reflects `f0 * fit.x + fit.y` of even light in one bounce.
--- It is a long loop: draw it once into a table, over `cosView` and `roughness`.
function brdf.splitSum(cosView: Value, roughness: Value): Value
	local view = shader.vec3(shader.sqrt(1 - cosView ^ 2), 0, cosView)
	local sum = shader.vec2(0)
	shader.loop(SPLIT_SUM_SAMPLES, function(index)
		local half = brdf.microfacet(index, SPLIT_SUM_SAMPLES, roughness)
		local cosDifference = shader.saturate(shader.dot(view, half))
		local cosLight = shader.saturate(2 * cosDifference * half.z - cosView)
		local weight = 4 * brdf.visibility(cosView, cosLight, roughness) * cosLight * cosDifference / half.z
		local grazing = brdf.fresnel(shader.float(0), cosDifference)
		sum += shader.vec2(1 - grazing, grazing) * weight
	end)
	return sum / SPLIT_SUM_SAMPLES
end

-- The share of even light that is reflected after any number of bounces between microfacets.
local function reflected(f0: Value, fit: Value): Value
	local meanFresnel = f0 + (1 - f0) / 21
	return (f0 * fit.x + fit.y) / (1 - (1 - fit.x - fit.y) * meanFresnel)
end

--- Blends a metal and a dielectric, as glTF does. `fit` is `brdf.splitSum` for the surface and the view.
function brdf.material(surface: Surface, fit: Value): Material
	local color = shader.saturate(surface.baseColor.rgb)
	local coat = reflected(shader.float(DIELECTRIC_F0), fit)
	local f0 = shader.mix(DIELECTRIC_F0, color, surface.metallic)
	local specular = shader.mix(coat, reflected(color, fit), surface.metallic)
	return {
		normal = surface.normal,
		roughness = surface.roughness,
		f0 = f0,
		diffuse = color * (1 - coat) * (1 - surface.metallic),
		specular = specular,
		boost = specular / shader.max(f0 * fit.x + fit.y, 1e-4),
	}
end

--- What reaches the viewer from a distant light of unit illuminance.
function brdf.direct(material: Material, view: Value, light: Value): Value
	local half = (view + light) / shader.max(shader.length(view + light), 1e-6)
	local cosView = shader.saturate(shader.dot(material.normal, view))
	local cosLight = shader.saturate(shader.dot(material.normal, light))
	local roughness = shader.max(material.roughness, MIN_HIGHLIGHT_ROUGHNESS)
	local highlight = brdf.distribution(shader.dot(material.normal, half), roughness)
		* brdf.visibility(cosView, cosLight, roughness)
		* brdf.fresnel(material.f0, shader.dot(view, half))
	return (material.diffuse / math.pi + highlight * material.boost) * cosLight
end

--- The roughness that also covers how the normal turns within this pixel, so that highlights on small curved
--- things do not sparkle (Tokuyoshi and Kaplanyan, 2019). It takes derivatives.
function brdf.antialias(roughness: Value, normal: Value): Value
	local across, down = shader.dpdx(normal), shader.dpdy(normal)
	local spread = shader.min(0.25 * (shader.dot(across, across) + shader.dot(down, down)), 0.18)
	return shader.sqrt(shader.sqrt(shader.saturate(roughness ^ 4 + spread)))
end

return table.freeze(brdf)
