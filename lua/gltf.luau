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

local shader = require("@jess/shader")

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

-- A mesh that lacks normals or tangents reads them as zero, which `normalize` would turn into NaN.
local function normalizeOrZero(direction: Value): Value
	return direction * shader.inverseSqrt(shader.max(shader.dot(direction, direction), 1e-30))
end

-- A vertex in world space: its position as a Vec4f, and all that is interpolated.
local function place(vertex: Values, model: Value, normalMatrix: Value): (Value, Values)
	local position = model * shader.vec4(vertex.position, 1)
	local tangent = model * shader.vec4(vertex.tangent.xyz, 0)
	local handedness = if shader.determinant(model) < 0 then -vertex.tangent.w else vertex.tangent.w
	local varyings = {
		position = position.xyz,
		normal = normalizeOrZero(normalMatrix * vertex.normal),
		tangent = shader.vec4(normalizeOrZero(tangent.xyz), handedness),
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

--- Samples one of the material's maps, with the UV set, transform and sampler that the file gives it.
--- `map` is `"baseColor"`, `"metallicRoughness"`, `"normal"`, `"occlusion"` or `"emissive"`.
function gltf.sample(pixel: Values, map: string): Value
	local uv = if shader.material(`{map}UvSet`) > 0 then pixel.uv1 else pixel.uv
	local placed = shader.material(`{map}Transform`) * shader.vec3(uv, 1)
	return shader.material(`{map}Texture`):sample(placed.xy)
end

-- Where a material comes from: the draw in a mesh pass, and the scene's tables at a hit.
type Material = { factor: (name: string) -> Value, sample: (pixel: Values, map: string) -> Value }

local function mappedNormal(pixel: Values, material: Material, normal: Value): Value
	local texel = material.sample(pixel, "normal").xyz * 2 - 1
	local tangent = normalizeOrZero(pixel.tangent.xyz)
	local bitangent = shader.cross(normal, tangent) * pixel.tangent.w
	return normalizeOrZero(
		(tangent * texel.x + bitangent * texel.y) * material.factor("normalScale") + normal * texel.z
	)
end

local function surfaceOf(pixel: Values, material: Material, frontFacing: Value): Surface
	local factor, sample = material.factor, material.sample
	local color = sample(pixel, "baseColor") * factor("baseColorFactor") * pixel.color
	local metallicRoughness = sample(pixel, "metallicRoughness")
	local normal = normalizeOrZero(pixel.normal)
	local side = if frontFacing then 1 else -1
	return {
		baseColor = shader.vec4(color.rgb, shader.mix(1, color.a, factor("blended"))),
		normal = mappedNormal(pixel, material, normal) * side,
		vertexNormal = normal * side,
		metallic = metallicRoughness.b * factor("metallicFactor"),
		roughness = metallicRoughness.g * factor("roughnessFactor"),
		emissive = sample(pixel, "emissive").rgb * factor("emissiveFactor"),
		occlusion = shader.mix(1, sample(pixel, "occlusion").r, factor("occlusionStrength")),
		unlit = factor("unlit") > 0,
	}
end

--- The current material, from the varyings of `gltf.vertex`.
function gltf.surface(pixel: Values): Surface
	return surfaceOf(pixel, { factor = shader.material, sample = gltf.sample }, shader.frontFacing)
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
	local material = {
		factor = function(name: string)
			return row[name]
		end,
		sample = function(pixel: Values, map: string)
			return scene.sample(row, map, pixel, level)
		end,
	}
	local surface: any = surfaceOf(point, material, hit.frontFacing)
	local first, second = corners[2].position - corners[1].position, corners[3].position - corners[1].position
	local face = shader.cross(normalizeOrZero(first), normalizeOrZero(second)) * (if hit.frontFacing then 1 else -1)
	surface.position, surface.uv = point.position, point.uv
	surface.faceNormal = normalizeOrZero(object.normalMatrix * face)
	return surface
end

return table.freeze(gltf)
