--!strict
-- KHR_materials_clearcoat: a thin varnish over everything else, with a normal and a roughness of its own.
--
-- The specification dims what lies beneath by the Fresnel term at the viewing angle. Here it is dimmed by what the coat
-- really reflects, which is the same for a smooth coat, and loses no light at the edges of a rough one.

local microfacet = require("./microfacet")
local shader = require("@jess/shader")

type Value = shader.Value

--- `specular` is the Vec3f share of even light that the coat reflects.
export type Clearcoat = { normal: Value, roughness: Value, f0: Value, boost: Value, specular: Value }

local clearcoat = {}

function clearcoat.layer(surface: { [string]: Value }, view: Value, lookUp: microfacet.LookUp): Clearcoat
	local normal = surface.clearcoatNormal or surface.vertexNormal or surface.normal
	local roughness, f0 = shader.float(surface.clearcoatRoughness or 0), shader.float(microfacet.DIELECTRIC_F0)
	local share, boost = shader.float(0), shader.float(0)
	if surface.clearcoat > 0 then
		local fit = lookUp(shader.dot(normal, view), roughness)
		share = surface.clearcoat * microfacet.reflected(f0, fit)
		boost = share / microfacet.reflectedOnce(f0, fit)
	end
	return {
		normal = normal,
		roughness = roughness,
		f0 = shader.vec3(f0),
		boost = shader.vec3(boost),
		specular = shader.vec3(share),
	}
end

--- What the coat reflects to the viewer from a distant light of unit illuminance.
function clearcoat.direct(coat: Clearcoat, view: Value, light: Value, minRoughness: Value?): Value
	return microfacet.highlight(coat :: any, view, light, minRoughness)
		* shader.saturate(shader.dot(coat.normal, light))
end

return table.freeze(clearcoat)
