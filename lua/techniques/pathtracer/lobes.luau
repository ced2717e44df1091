--!strict
-- The shapes in which a surface scatters light. Each can pick a direction, and say how likely it was to.

local brdf = require("@jess/brdf")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

export type Lobe = {
	--- Vec3f: the share of even light that it scatters to the view.
	share: Value,
	--- Bool: whether it scatters in single directions, as a mirror does.
	isSmooth: Value,
	--- Picks the direction to the light, from a random Vec2f and a random Float.
	pick: (random: Value, coin: Value) -> Value,
	--- The density of a direction, for each steradian. A smooth lobe gives that of the smoothest rough one.
	density: (light: Value) -> Value,
	--- Only for a lobe that `brdf.direct` lacks: its Vec3f reflectance times the cosine, over its density.
	tint: ((light: Value) -> Value)?,
}

--- The normals of the microfacets that the view can see.
export type Facets = { isSmooth: Value, pick: (random: Value) -> Value, density: (half: Value) -> Value }

local dot, vec3 = shader.dot, shader.vec3

local lobes = {}

local function onSphere(height: Value, turns: Value): Value
	local angle = 2 * math.pi * turns
	return vec3(
		shader.vec2(shader.cos(angle), shader.sin(angle)) * shader.sqrt(shader.saturate(1 - height ^ 2)),
		height
	)
end

--- A lobe that follows the cosine about a normal.
function lobes.matte(share: Value, normal: Value): Lobe
	return {
		share = share,
		isSmooth = shader.bool(false),
		pick = function(random)
			return space.basis(normal) * onSphere(shader.sqrt(1 - random.x), random.y)
		end,
		density = function(light)
			return shader.saturate(dot(normal, light)) / math.pi
		end,
	}
end

--- A lobe that covers the hemisphere evenly. It suits sheen, which is strongest near the horizon.
function lobes.even(share: Value, normal: Value): Lobe
	return {
		share = share,
		isSmooth = shader.bool(false),
		pick = function(random)
			return space.basis(normal) * onSphere(1 - random.x, random.y)
		end,
		density = function(light)
			return shader.select(dot(normal, light) > 0, 1 / (2 * math.pi), 0)
		end,
	}
end

--- GGX's visible normals, which are picked from a cap of a sphere (Dupuy and Benyoub, 2023). `anisotropy` is that of
--- `brdf.layered`, or nil.
function lobes.facets(normal: Value, roughness: Value, view: Value, anisotropy: any): Facets
	local frame = if anisotropy
		then shader.mat3(anisotropy.tangent, anisotropy.bitangent, normal)
		else space.basis(normal)
	local along = if anisotropy then anisotropy.roughness else roughness
	local isSmooth = along < brdf.MIN_ROUGHNESS
	local floored = shader.max(shader.vec2(along, roughness), brdf.MIN_ROUGHNESS)
	-- Multiplying a direction by this makes the surface one of roughness 1, whose facets form a hemisphere.
	local stretch = vec3(floored ^ 2, 1)
	local toView = view * frame

	-- Near the peak, rounding moves `brdf.distribution` by a few percent. Dividing by the same number cancels that.
	local function distribution(half: Value): Value
		if anisotropy and along > roughness then
			local slopes = half * frame / stretch
			return 1 / (math.pi * stretch.x * stretch.y * dot(slopes, slopes) ^ 2)
		end
		return brdf.distribution(dot(normal, half), floored.y)
	end

	return {
		isSmooth = isSmooth,
		pick = function(random)
			local seen = shader.normalize(toView * stretch)
			local half = seen + onSphere(shader.mix(1, -seen.z, random.x), random.y)
			return shader.select(isSmooth, normal, frame * shader.normalize(half * stretch + vec3(0, 0, 1e-9)))
		end,
		density = function(half)
			local unmasked = 2 / (toView.z + shader.length(toView * stretch))
			return if dot(normal, half) > 0 then distribution(half) * shader.saturate(dot(view, half)) * unmasked else 0
		end,
	}
end

--- A lobe that mirrors the view in some facets.
function lobes.glossy(share: Value, facets: Facets, view: Value): Lobe
	return {
		share = share,
		isSmooth = facets.isSmooth,
		pick = function(random)
			return shader.reflect(-view, facets.pick(random))
		end,
		density = function(light)
			local half = (view + light) / shader.max(shader.length(view + light), 1e-6)
			return facets.density(half) / shader.max(4 * dot(view, half), 1e-9)
		end,
	}
end

--- A lobe mirrored through the surface, as a thin wall transmits.
function lobes.flipped(lobe: Lobe, normal: Value): Lobe
	return {
		share = lobe.share,
		isSmooth = lobe.isSmooth,
		pick = function(random, coin)
			return shader.reflect(lobe.pick(random, coin), normal)
		end,
		density = function(light)
			return lobe.density(shader.reflect(light, normal))
		end,
	}
end

return table.freeze(lobes)
