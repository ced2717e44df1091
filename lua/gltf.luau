--!strict
-- The scene's vertices and materials, for mesh passes and for the hits of rays.
--
--   graph:mesh("albedo", {
--       vertex = gltf.vertex,
--       fragment = function(pixel)
--           return gltf.surface(pixel).baseColor
--       end,
--       color = graph.output,
--       depth = graph:depthTarget("depth"),
--   })
--
-- A program pays only for the varyings and maps that it uses.

local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value
type Values = { [string]: Value }

--- A material at one pixel. Colours are linear.
export type Surface = {
	--- Vec4f. Its alpha is 1 unless the material blends.
	baseColor: Value,
	--- Vec3f, in world space, with the normal map applied. On a back face it is turned round.
	normal: Value,
	--- Vec3f: the same without the normal map.
	vertexNormal: Value,
	metallic: Value,
	--- Perceptual, as glTF stores it.
	roughness: Value,
	--- Vec3f.
	emissive: Value,
	--- How much ambient light arrives, from 0 to 1.
	occlusion: Value,
	--- Bool: whether `baseColor` should be shown as it is.
	unlit: Value,

	-- Each of the rest is nil unless the scene uses its extension. A material that lacks it then has glTF's default.

	--- The index of refraction. An infinite one is 1e6.
	ior: Value?,
	--- How strongly a dielectric reflects, from 0 to 1.
	specular: Value?,
	--- Vec3f. It tints what a dielectric reflects head on.
	specularColor: Value?,
	--- The share of the light below the surface that passes straight through.
	transmission: Value?,
	--- How deep the volume is, in world units. It is 0 for a thin wall.
	thickness: Value?,
	--- Vec3f: what white light becomes after `attenuationDistance` in the volume.
	attenuationColor: Value?,
	--- In world units. It is 1e30 if nothing is absorbed.
	attenuationDistance: Value?,
	--- 20 over the Abbe number.
	dispersion: Value?,
	--- Vec3f.
	sheenColor: Value?,
	sheenRoughness: Value?,
	clearcoat: Value?,
	clearcoatRoughness: Value?,
	--- Vec3f, in world space. The base's normal map does not bend it.
	clearcoatNormal: Value?,
	iridescence: Value?,
	iridescenceIor: Value?,
	--- In nanometres.
	iridescenceThickness: Value?,
	anisotropy: Value?,
	--- Vec3f: the unit direction in world space along which highlights stretch, at right angles to `normal`.
	anisotropyDirection: Value?,
	--- The share of the matte light that leaves by the other side.
	diffuseTransmission: Value?,
	--- Vec3f.
	diffuseTransmissionColor: Value?,
}

--- A material where a ray ends.
export type HitSurface = Surface & {
	--- Vec3f, in world space.
	position: Value,
	--- Vec3f: the flat triangle's unit normal, on the side that the ray came from.
	faceNormal: Value,
	uv: Value,
}

local gltf = {}

-- A vertex in world space: its position as a Vec4f, and all that is interpolated. A mesh that lacks normals or
-- tangents reads them as zero.
local function place(vertex: Values, model: Value, normalMatrix: Value): (Value, Values)
	local position = model * shader.vec4(vertex.position, 1)
	local tangent = model * shader.vec4(vertex.tangent.xyz, 0)
	local handedness = if shader.determinant(model) < 0 then -vertex.tangent.w else vertex.tangent.w
	local varyings = {
		position = position.xyz,
		normal = space.unit(normalMatrix * vertex.normal),
		tangent = shader.vec4(space.unit(tangent.xyz), handedness),
		uv = vertex.uv,
		uv1 = vertex.uv1,
		color = vertex.color,
	}
	return position, varyings
end

--- The standard vertex stage. Its varyings are `position`, `normal` and `tangent` in world space, `uv`, `uv1` and
--- `color`.
function gltf.vertex(vertex: Values): (Value, Values)
	local position, varyings = place(vertex, shader.model, shader.normalMatrix)
	return shader.viewProjection * position, varyings
end

local function mapCoordinates(pixel: Values, map: string): Value
	local uv = if shader.material(`{map}UvSet`) > 0 then pixel.uv1 else pixel.uv
	return (shader.material(`{map}Transform`) * shader.vec3(uv, 1)).xy
end

--- Samples one of the material's maps, with the UV set, transform and sampler that the file gives it. `map` is
--- `"baseColor"`, `"metallicRoughness"`, `"normal"`, `"occlusion"`, `"emissive"`, or an extension's, as `"sheenColor"`.
function gltf.sample(pixel: Values, map: string): Value
	local uv = mapCoordinates(pixel, map)
	return shader.material(`{map}Texture`):sample(uv)
end

-- Where a material comes from: the draw in a mesh pass, and the scene's tables at a hit.
type Material = {
	factor: (name: string) -> Value,
	sample: (pixel: Values, map: string) -> Value,
	-- These three serve the extensions.
	hasLayer: (map: string) -> Value,
	sampleLayer: (pixel: Values, map: string) -> Value,
	model: () -> Value,
}

local DRAWN: Material = {
	factor = shader.material,
	sample = gltf.sample,
	hasLayer = function(map)
		return shader.material(`{map}Layer`).x >= 0
	end,
	sampleLayer = function(pixel, map)
		return require("@jess/materials").sampleLayer(map, mapCoordinates(pixel, map))
	end,
	model = function()
		return shader.model
	end,
}

local EXTENSIONS = {
	"ior",
	"specular",
	"transmission",
	"volume",
	"dispersion",
	"sheen",
	"clearcoat",
	"iridescence",
	"anisotropy",
	"diffuseTransmission",
}

local function sceneUsesExtensions(): boolean
	for _, extension in EXTENSIONS do
		if render.sceneUses(extension :: any) then
			return true
		end
	end
	return false
end

local function surfaceOf(pixel: Values, material: Material, frontFacing: Value): Surface
	local factor, sample = material.factor, material.sample
	local color = sample(pixel, "baseColor") * factor("baseColorFactor") * pixel.color
	local metallicRoughness = sample(pixel, "metallicRoughness")
	local normal = space.unit(pixel.normal)
	local side = if frontFacing then 1 else -1
	local bump = sample(pixel, "normal").xyz * 2 - 1
	local tangent = space.unit(pixel.tangent.xyz)
	local bitangent = shader.cross(normal, tangent) * pixel.tangent.w
	local tilt = (tangent * bump.x + bitangent * bump.y) * factor("normalScale")
	local surface: any = {
		baseColor = shader.vec4(color.rgb, shader.mix(1, color.a, factor("blended"))),
		normal = space.unit(tilt + normal * bump.z) * side,
		vertexNormal = normal * side,
		metallic = metallicRoughness.b * factor("metallicFactor"),
		roughness = metallicRoughness.g * factor("roughnessFactor"),
		emissive = sample(pixel, "emissive").rgb * factor("emissiveFactor"),
		occlusion = shader.mix(1, sample(pixel, "occlusion").r, factor("occlusionStrength")),
		unlit = factor("unlit") > 0,
	}
	if sceneUsesExtensions() then
		require("@jess/materials").extend(surface, {
			factor = factor,
			has = material.hasLayer,
			sample = function(map: string)
				return material.sampleLayer(pixel, map)
			end,
			model = material.model(),
			tangent = tangent * side,
			bitangent = bitangent * side,
			normal = surface.vertexNormal,
		})
	end
	return surface
end

--- The current material, from the varyings of `gltf.vertex`.
function gltf.surface(pixel: Values): Surface
	return surfaceOf(pixel, DRAWN, shader.frontFacing)
end

--- The material where a ray of `scene.trace` ends, in any stage. Maps are sampled at the mip `level`, or else at 0.
function gltf.surfaceAt(hit: any, level: Value?): HitSurface
	-- It is required here so that a technique that traces no rays does not load it.
	local scene = require("@jess/scene")
	local object = scene.object(hit.objectId)
	local corners = { scene.triangle(hit.objectId, hit.triangle) }
	local function inWorld(vertex: any): Values
		return (select(2, place(vertex, object.model, object.normalMatrix)))
	end
	local point = scene.interpolate(hit.barycentric, inWorld(corners[1]), inWorld(corners[2]), inWorld(corners[3]))

	local row = scene.materials:load(object.material)
	local function sample(pixel: Values, map: string): Value
		return scene.sample(row, map, pixel, level)
	end
	local material: Material = {
		factor = function(name)
			return row[name]
		end,
		sample = sample,
		hasLayer = function(map)
			return row[`{map}Place`].x >= 0
		end,
		sampleLayer = sample,
		model = function()
			return object.model
		end,
	}
	local surface: any = surfaceOf(point, material, hit.frontFacing)
	local first, second = corners[2].position - corners[1].position, corners[3].position - corners[1].position
	local face = shader.cross(space.unit(first), space.unit(second)) * (if hit.frontFacing then 1 else -1)
	surface.position, surface.uv = point.position, point.uv
	surface.faceNormal = space.unit(object.normalMatrix * face)
	return surface
end

return table.freeze(gltf)
