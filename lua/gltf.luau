--!strict
-- The scene's vertices and materials, for mesh passes.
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

local gltf = {}

-- A mesh that lacks normals or tangents reads them as zero, which `normalize` would turn into NaN.
local function normalizeOrZero(direction: Value): Value
	return direction * shader.inverseSqrt(shader.max(shader.dot(direction, direction), 1e-30))
end

--- The standard vertex stage. Its varyings are `position`, `normal` and `tangent` in world space, `uv`, `uv1` and
--- `color`.
function gltf.vertex(vertex: Values): (Value, Values)
	local position = shader.model * shader.vec4(vertex.position, 1)
	local tangent = shader.model * shader.vec4(vertex.tangent.xyz, 0)
	local handedness = if shader.determinant(shader.model) < 0 then -vertex.tangent.w else vertex.tangent.w
	local varyings = {
		position = position.xyz,
		normal = normalizeOrZero(shader.normalMatrix * vertex.normal),
		tangent = shader.vec4(normalizeOrZero(tangent.xyz), handedness),
		uv = vertex.uv,
		uv1 = vertex.uv1,
		color = vertex.color,
	}
	return shader.viewProjection * position, varyings
end

--- Samples one of the material's maps, with the UV set, transform and sampler that the file gives it.
--- `map` is `"baseColor"`, `"metallicRoughness"`, `"normal"`, `"occlusion"` or `"emissive"`.
function gltf.sample(pixel: Values, map: string): Value
	local uv = if shader.material(`{map}UvSet`) > 0 then pixel.uv1 else pixel.uv
	local placed = shader.material(`{map}Transform`) * shader.vec3(uv, 1)
	return shader.material(`{map}Texture`):sample(placed.xy)
end

local function mappedNormal(pixel: Values, normal: Value): Value
	local texel = gltf.sample(pixel, "normal").xyz * 2 - 1
	local tangent = normalizeOrZero(pixel.tangent.xyz)
	local bitangent = shader.cross(normal, tangent) * pixel.tangent.w
	return normalizeOrZero(
		(tangent * texel.x + bitangent * texel.y) * shader.material("normalScale") + normal * texel.z
	)
end

--- The current material, from the varyings of `gltf.vertex`.
function gltf.surface(pixel: Values): Surface
	local color = gltf.sample(pixel, "baseColor") * shader.material("baseColorFactor") * pixel.color
	local metallicRoughness = gltf.sample(pixel, "metallicRoughness")
	local normal = normalizeOrZero(pixel.normal)
	local side = if shader.frontFacing then 1 else -1
	return {
		baseColor = shader.vec4(color.rgb, shader.mix(1, color.a, shader.material("blended"))),
		normal = mappedNormal(pixel, normal) * side,
		vertexNormal = normal * side,
		metallic = metallicRoughness.b * shader.material("metallicFactor"),
		roughness = metallicRoughness.g * shader.material("roughnessFactor"),
		emissive = gltf.sample(pixel, "emissive").rgb * shader.material("emissiveFactor"),
		occlusion = shader.mix(1, gltf.sample(pixel, "occlusion").r, shader.material("occlusionStrength")),
		unlit = shader.material("unlit") > 0,
	}
end

return table.freeze(gltf)
