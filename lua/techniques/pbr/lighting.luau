--!strict
-- Shades a surface under an environment and any other lights, for forward and deferred passes alike.
--
--   local lighting = prepareLighting(graph, environment)
--   local color = lighting.shade(surface, { view = view, sunlight = shadow, occlusion = surface.occlusion })

local brdf = require("@jess/brdf")
local environments = require("./environment")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Situation = {
	--- The direction to the eye.
	view: Value,
	--- How much of the sun, and of the rest of the environment, is in sight.
	sunlight: Value,
	occlusion: Value,
	--- Calls `visit` for each other light that reaches the surface. It may skip those that lie behind `front`.
	lights: ((visit: (toLight: Value, illuminance: Value) -> (), front: Value?) -> ())?,
	--- What `./transmission` gives. Without it, glass shows only the environment.
	behind: ((surface: any, view: Value, roughness: Value, beyond: Value) -> Value)?,
}

export type Lighting = {
	material: (surface: brdf.Surface, view: Value) -> brdf.Material,
	--- All the light that leaves the surface for the eye: reflected, transmitted and emitted. It takes derivatives.
	shade: (surface: brdf.Surface, situation: Situation) -> Value,
}

-- Where a normal turns within a pixel, a smooth surface has to be shaded as a rougher one, or it sparkles. This gives the
-- roughness for the environment, and then the least for a highlight. The environment has no points of light in it, so it
-- needs only half the blur, and a blur's width goes as the square of the roughness.
local function antialias(roughness: Value, normal: Value): (Value, Value)
	local least = brdf.antialias(shader.float(0), normal)
	return shader.max(roughness, least * math.sqrt(0.5)), shader.max(least, brdf.MIN_ROUGHNESS)
end

-- What a surface gets from the environment, less what its occlusion hides.
local function surroundings(environment: environments.Environment, situation: Situation)
	local view, occlusion = situation.view, situation.occlusion
	local around = { radiance = environment.radiance }

	function around.matte(normal: Value): Value
		return environment.irradiance(normal) * occlusion
	end

	-- A rough reflection leans towards the normal, and a smooth one is hidden less than matte light is
	-- (Lagarde and de Rousiers, 2014).
	function around.mirrored(normal: Value, roughness: Value): Value
		local alpha = roughness ^ 2
		local direction = shader.mix(shader.reflect(-view, normal), normal, alpha)
		local cosView = shader.saturate(shader.dot(normal, view))
		local exponent = shader.exp2(-16 * alpha - 1)
		local unhidden = shader.saturate(shader.pow(cosView + occlusion + 1e-4, exponent) - 1 + occlusion)
		return environment.radiance(direction, roughness) * unhidden
	end

	return around
end

return function(graph: render.Graph, environment: environments.Environment): Lighting
	local lookUp = brdf.tabulate(graph)
	local lighting = {}

	function lighting.material(surface: brdf.Surface, view: Value): brdf.Material
		return brdf.layered(surface, view, lookUp)
	end

	function lighting.shade(surface: any, situation: Situation): Value
		local view, sun, around = situation.view, environment.sun(), surroundings(environment, situation)
		local rougher, least, coatLeast = table.clone(surface), nil, nil
		rougher.roughness, least = antialias(surface.roughness, surface.normal)
		if surface.clearcoat then
			local normal = surface.clearcoatNormal or surface.vertexNormal or surface.normal
			rougher.clearcoatRoughness, coatLeast = antialias(surface.clearcoatRoughness or 0, normal)
		end
		local material = lighting.material(rougher, view)
		material.minRoughness = least
		if coatLeast then
			material.clearcoat.minRoughness = coatLeast
		end

		local sum, underSun = nil, material
		if material.isLayered then
			local layers = require("./layers")
			material = layers.attenuated(material, surface)
			underSun = if situation.behind then layers.withoutPictured(material, sun.direction) else material
			sum = layers.ambient(material, surface, view, around, situation.behind)
		else
			sum = material.diffuse * around.matte(surface.normal)
				+ material.specular * around.mirrored(surface.normal, material.roughness)
		end

		sum += brdf.direct(underSun, view, sun.direction) * sun.color * situation.sunlight
		if situation.lights then
			-- A clear coat has a normal of its own, so it may face a light that the base does not.
			local isLitFromBehind = material.transmission or material.diffuseTransmission or material.clearcoat
			situation.lights(function(toLight, illuminance)
				sum += brdf.direct(material, view, toLight) * illuminance
			end, if isLitFromBehind then nil else material.normal)
		end
		return sum + (if material.emission then surface.emissive * material.emission else surface.emissive)
	end

	return lighting
end
