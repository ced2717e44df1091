--!strict
-- How glTF's materials reflect and transmit light.
--
--   local lookUp = brdf.tabulate(graph)
--   ...
--   local material = brdf.layered(gltf.surface(pixel), view, lookUp)
--   local color = brdf.direct(material, view, light) * lightColor
--
-- Directions are unit vectors that point away from the surface. `roughness` is perceptual, as glTF stores it.
-- This file has the metallic-roughness core. The others are loaded only for a surface that has their fields.

local microfacet = require("@self/microfacet")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type LookUp = microfacet.LookUp

--- What a material is made from. `gltf.surface` gives it. `brdf.layered` also reads the fields of the layers.
export type Surface = { baseColor: Value, normal: Value, metallic: Value, roughness: Value }

--- A surface as it looks from one direction. For a white surface, its shares of even light sum to 1.
export type Material = {
	normal: Value,
	roughness: Value,
	--- Vec3f: the reflectance head on.
	f0: Value,
	--- Vec3f: the share of even light that comes back diffusely.
	diffuse: Value,
	--- Vec3f: the share that comes back as a reflection.
	specular: Value,
	--- Vec3f: how much scattering more than once adds to a highlight.
	boost: Value,
	--- `direct` makes no highlight sharper than this, or else than `brdf.MIN_ROUGHNESS`. A clear coat may have its own.
	minRoughness: Value?,
	--- True if the surface had a layer. The material then has the fields that `@jess/brdf/layers` describes.
	isLayered: boolean?,
	[string]: any,
}

local TABLE_SIZE = 64
local LAYERS = {
	"ior",
	"specular",
	"specularColor",
	"iridescence",
	"anisotropy",
	"transmission",
	"diffuseTransmission",
	"sheenColor",
	"clearcoat",
}

local brdf = {
	MIN_ROUGHNESS = microfacet.MIN_ROUGHNESS,
	distribution = microfacet.distribution,
	visibility = microfacet.visibility,
	fresnel = microfacet.fresnel,
	microfacet = microfacet.normal,
	splitSum = microfacet.splitSum,
}

--- Declares the pass `splitSum`, which draws `brdf.splitSum` into a table once. It returns the function that reads it.
function brdf.tabulate(graph: render.Graph): LookUp
	-- The first and last texels hold the ends of each range exactly.
	local fits = graph:fullscreen("splitSum", {
		once = true,
		format = "Rg16Float",
		size = { TABLE_SIZE, TABLE_SIZE },
		fragment = function()
			local at = shader.floor(shader.fragCoord.xy) / (TABLE_SIZE - 1)
			return shader.vec4(microfacet.splitSum(shader.max(at.x, 1e-3), at.y), 0, 1)
		end,
	})
	return function(cosView, roughness)
		return fits:sample((shader.vec2(cosView, roughness) * (TABLE_SIZE - 1) + 0.5) / TABLE_SIZE, { level = 0 }).xy
	end
end

--- Blends a metal and a dielectric, as glTF's core does, and leaves out any layers. `fit` is `brdf.splitSum` for the
--- surface and the view.
function brdf.material(surface: Surface, fit: Value): Material
	local color = shader.saturate(surface.baseColor.rgb)
	local dielectric = microfacet.reflected(shader.float(microfacet.DIELECTRIC_F0), fit)
	local f0 = shader.mix(microfacet.DIELECTRIC_F0, color, surface.metallic)
	local specular = shader.mix(dielectric, microfacet.reflected(color, fit), surface.metallic)
	return {
		normal = surface.normal,
		roughness = surface.roughness,
		f0 = f0,
		diffuse = color * (1 - dielectric) * (1 - surface.metallic),
		specular = specular,
		boost = specular / shader.max(microfacet.reflectedOnce(f0, fit), 1e-4),
	}
end

--- The material with every layer whose fields the surface has, as it looks from `view`.
function brdf.layered(surface: Surface, view: Value, lookUp: LookUp): Material
	for _, field in LAYERS do
		if (surface :: any)[field] then
			return require("@self/layers").material(surface :: any, view, lookUp) :: any
		end
	end
	return brdf.material(surface, lookUp(shader.dot(surface.normal, view), surface.roughness))
end

--- What reaches the viewer from a distant light of unit illuminance. A material that transmits counts a light behind it.
function brdf.direct(material: Material, view: Value, light: Value): Value
	if material.isLayered then
		return require("@self/layers").direct(material :: any, view, light)
	end
	local highlight = microfacet.highlight(material :: any, view, light, material.minRoughness)
	return (material.diffuse / math.pi + highlight) * shader.saturate(shader.dot(material.normal, light))
end

--- The roughness that also covers how the normal turns within this pixel, so that highlights on small curved
--- things do not sparkle (Tokuyoshi and Kaplanyan, 2019). It takes derivatives.
function brdf.antialias(roughness: Value, normal: Value): Value
	local across, down = shader.dpdx(normal), shader.dpdy(normal)
	local spread = shader.min(0.25 * (shader.dot(across, across) + shader.dot(down, down)), 0.18)
	return shader.sqrt(shader.sqrt(shader.saturate(roughness ^ 4 + spread)))
end

return table.freeze(brdf)
