--!strict
-- A rough surface as a field of tiny mirrors. `@jess/brdf` and its layers are built from these terms.
--
-- The distribution is GGX (Walter et al., 2007), with Smith's height-correlated masking (Heitz, 2014). Light from
-- an environment is split as by Karis (2013), and what scatters more than once is restored as by Fdez-Agüera (2019).

local shader = require("@jess/shader")

type Value = shader.Value

--- Gives `splitSum`, usually from a table.
export type LookUp = (cosView: Value, roughness: Value) -> Value

--- One highlight.
export type Lobe = {
	normal: Value,
	roughness: Value,
	--- The reflectance head on, and at a grazing angle, where it is 1 unless it is given.
	f0: Value,
	f90: Value?,
	--- How much scattering more than once adds to it.
	boost: Value,
}

local SPLIT_SUM_SAMPLES = 256

local microfacet = {}

--- The reflectance head on of glTF's usual dielectric, whose index of refraction is 1.5.
microfacet.DIELECTRIC_F0 = 0.04
--- A light with no size would make a highlight with no size on anything smoother.
microfacet.MIN_ROUGHNESS = 0.06

--- The density of microfacets whose normal is at this cosine to the surface's.
function microfacet.distribution(cosHalf: Value, roughness: Value): Value
	local alphaSquared = roughness ^ 4
	local sinSquared = shader.saturate(1 - cosHalf ^ 2)
	return alphaSquared / (math.pi * (sinSquared + alphaSquared * cosHalf ^ 2) ^ 2)
end

--- The share of microfacets that both directions see, over `4 * cosView * cosLight`.
function microfacet.visibility(cosView: Value, cosLight: Value, roughness: Value): Value
	local alphaSquared = roughness ^ 4
	local view = cosLight * shader.sqrt(shader.mix(cosView ^ 2, 1, alphaSquared))
	local light = cosView * shader.sqrt(shader.mix(cosLight ^ 2, 1, alphaSquared))
	return 0.5 / shader.max(view + light, 1e-6)
end

--- Schlick's approximation of the reflectance at an angle. It runs from `f0` to `f90`, or else to 1.
function microfacet.fresnel(f0: Value, cosine: Value, f90: Value?): Value
	local grazing = shader.saturate(1 - cosine)
	return shader.mix(f0, f90 or 1, (grazing ^ 2) ^ 2 * grazing)
end

--- The microfacet normal about +Z for sample `index` of `count`. Together they follow the distribution, times its
--- cosine.
function microfacet.normal(index: Value, count: Value, roughness: Value): Value
	local share = (shader.float(index) + 0.5) / shader.float(count)
	local cosSquared = (1 - share) / (1 - share + share * roughness ^ 4)
	local turn = shader.float(index) * math.pi * (3 - math.sqrt(5))
	local around = shader.vec2(shader.cos(turn), shader.sin(turn))
	return shader.vec3(around * shader.sqrt(shader.saturate(1 - cosSquared)), shader.sqrt(cosSquared))
end

--- The Vec2f `fit` for which a surface reflects `f0 * fit.x + fit.y` of even light in one bounce.
--- It is a long loop: draw it once into a table, over `cosView` and `roughness`.
function microfacet.splitSum(cosView: Value, roughness: Value): Value
	local view = shader.vec3(shader.sqrt(1 - cosView ^ 2), 0, cosView)
	-- A loop that changes only a `var` is traced once, where a local would take two passes.
	local sum = shader.var(shader.vec2(0))
	shader.loop(SPLIT_SUM_SAMPLES, function(index)
		local half = microfacet.normal(index, SPLIT_SUM_SAMPLES, roughness)
		local cosDifference = shader.saturate(shader.dot(view, half))
		local cosLight = shader.saturate(2 * cosDifference * half.z - cosView)
		local weight = 4 * microfacet.visibility(cosView, cosLight, roughness) * cosLight * cosDifference / half.z
		local grazing = microfacet.fresnel(shader.float(0), cosDifference)
		sum:set(sum + shader.vec2(1 - grazing, grazing) * weight)
	end)
	return sum / SPLIT_SUM_SAMPLES
end

--- The share of even light that is reflected by the first microfacet that it meets.
function microfacet.reflectedOnce(f0: Value, fit: Value, f90: Value?): Value
	return f0 * fit.x + (if f90 then f90 * fit.y else fit.y)
end

--- The share of even light that is reflected after any number of bounces between microfacets.
function microfacet.reflected(f0: Value, fit: Value, f90: Value?): Value
	local meanFresnel = f0 + ((f90 or 1) - f0) / 21
	return microfacet.reflectedOnce(f0, fit, f90) / (1 - (1 - fit.x - fit.y) * meanFresnel)
end

--- The normal of the microfacets that mirror a light to the viewer.
function microfacet.half(view: Value, light: Value): Value
	return (view + light) / shader.max(shader.length(view + light), 1e-6)
end

--- A highlight's reflectance, which is still to be multiplied by the light's cosine.
function microfacet.highlight(lobe: Lobe, view: Value, light: Value, minRoughness: Value?): Value
	local half = microfacet.half(view, light)
	local cosView = shader.saturate(shader.dot(lobe.normal, view))
	local cosLight = shader.saturate(shader.dot(lobe.normal, light))
	local roughness = shader.max(lobe.roughness, minRoughness or microfacet.MIN_ROUGHNESS)
	return microfacet.distribution(shader.dot(lobe.normal, half), roughness)
		* microfacet.visibility(cosView, cosLight, roughness)
		* microfacet.fresnel(lobe.f0, shader.dot(view, half), lobe.f90)
		* lobe.boost
end

return table.freeze(microfacet)
