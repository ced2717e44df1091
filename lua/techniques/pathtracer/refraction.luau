--!strict
-- The lobe of a solid's wall, which bends what it transmits, and from inside may reflect it instead.
--
-- Light refracts at a microfacet (Walter et al., 2007). A ray that then heads to the wrong side would meet more facets.
-- It is mirrored back to the right side instead, so a rough wall loses no light.

local color = require("@jess/color")
local lobes = require("./lobes")
local shader = require("@jess/shader")

type Value = shader.Value

local dot = shader.dot

-- Schlick's approximation takes the angle on the side of the air, but the material's own reflection took the one on
-- this side. This is the share of the rest that is reflected too. Past the critical angle, it is all of it.
local function trapped(cosine: Value, ratio: Value): Value
	local cosBeyond = shader.sqrt(shader.saturate(1 - (1 - cosine ^ 2) / ratio ^ 2))
	local counted = shader.saturate(1 - cosine) ^ 5
	return shader.saturate(((1 - cosBeyond) ^ 5 - counted) / shader.max(1 - counted, 1e-9))
end

--- `share` is what the material transmits, and `ior` is the solid's index at the path's wavelength.
return function(surface: { [string]: Value }, normal: Value, view: Value, share: Value, ior: Value): lobes.Lobe
	-- The index beyond the wall, over the one on this side. Where they are equal, no facet bends anything.
	local ratio = if surface.isFront then ior else 1 / ior
	local facets = lobes.facets(normal, shader.select(ior < 1.001, 0, surface.roughness), view)
	local mirror = lobes.glossy(share, facets, view)

	local function reflectedDensity(light: Value): Value
		return mirror.density(light) * trapped(shader.length(view + light) / 2, ratio)
	end
	local function refractedDensity(light: Value): Value
		local across = view + light * ratio
		local squared = shader.max(dot(across, across), 1e-12)
		local half = across * shader.inverseSqrt(squared) * shader.sign(dot(across, normal))
		local spread = ratio ^ 2 * shader.saturate(-dot(light, half)) / squared
		return facets.density(half) * (1 - trapped(dot(view, half), ratio)) * spread
	end

	-- Each of the two walls that light crosses takes the root of the base colour, so a solid is tinted as a thin wall is.
	local base = shader.saturate(surface.baseColor.rgb)
	local untinted = color.peak(share) / shader.max(color.peak(base), 1e-9)

	return {
		share = shader.vec3(untinted),
		isSmooth = facets.isSmooth,
		pick = function(random, coin)
			local half = facets.pick(random)
			local refracted = shader.refract(-view, half, 1 / ratio)
			local reflects = coin < trapped(dot(view, half), ratio) or refracted == shader.vec3(0)
			local light = if reflects then shader.reflect(-view, half) else refracted
			return if (dot(light, normal) > 0) == reflects then light else shader.reflect(light, normal)
		end,
		density = function(light)
			local folded = shader.reflect(light, normal)
			if dot(light, normal) > 0 then
				return reflectedDensity(light) + reflectedDensity(folded)
			end
			return refractedDensity(light) + refractedDensity(folded)
		end,
		tint = function(light)
			return untinted * shader.select(dot(light, normal) > 0, 1, shader.sqrt(base))
		end,
	}
end
