--!strict
-- What glTF's material extensions add to a surface. `@jess/gltf` loads this only for a scene that uses one of them.

local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value
type Values = shader.Values

--- A material at one point of a mesh: the one being drawn, or the one that a ray has hit.
export type Source = {
	factor: (name: string) -> Value,
	--- Bool: whether the material has one of the extensions' maps.
	has: (map: string) -> Value,
	--- Samples a map that it has.
	sample: (map: string) -> Value,
	--- Mat4f. Model space to world space.
	model: Value,
	--- The unit vectors of tangent space, in world space, on the side that is seen. A mesh may lack the first two.
	tangent: Value,
	bitangent: Value,
	normal: Value,
}

local uses, vec2, vec3, vec4 = render.sceneUses, shader.vec2, shader.vec3, shader.vec4

local materials = {}

local COLORS, DATA = "extensionColorMaps", "extensionDataMaps"

--- The texture array that holds each map, by its name in `shader.material` and `shader.scene`.
materials.ARRAYS = table.freeze({
	specular = COLORS,
	specularColor = COLORS,
	transmission = DATA,
	thickness = DATA,
	sheenColor = COLORS,
	sheenRoughness = COLORS,
	clearcoat = DATA,
	clearcoatRoughness = DATA,
	clearcoatNormal = DATA,
	iridescence = DATA,
	iridescenceThickness = DATA,
	anisotropy = DATA,
	diffuseTransmission = COLORS,
	diffuseTransmissionColor = COLORS,
}) :: { [string]: string }

local REPEAT, MIRROR = 0, 2

--- Samples one of the extensions' maps of the material being drawn, at coordinates that are already transformed.
--- All layers of an array share one sampler, which repeats, so each map's own wrapping and filter are applied here.
function materials.sampleLayer(map: string, uv: Value): Value
	local place, size = shader.material(`{map}Layer`), shader.material(`{map}Size`)
	local layer, hasMips, wrap = place.x, place.y, place.zw
	local dx, dy = shader.dpdx(uv) * hasMips, shader.dpdy(uv) * hasMips

	-- A map that does not repeat is sampled far enough from its edge that the filter stays off the opposite one.
	local reach = shader.max(shader.length(dx * size.xy), shader.length(dy * size.xy))
	local edge = shader.min(shader.max(reach, 0.5) / size.xy, 0.5)
	local folded = shader.select(wrap:eq(MIRROR), 1 - shader.abs(1 - uv % 2), uv)
	local wrapped = shader.select(wrap:eq(REPEAT), uv, shader.clamp(folded, edge, 1 - edge))
	local point = shader.select(size.z > 0, (shader.floor(wrapped * size.xy) + 0.5) / size.xy, wrapped)

	-- An image that is smaller than the array is repeated to fill its layer.
	local share = 1 / shader.material(`{map}Copies`)
	local options = { layer = shader.int(layer), dx = dx * share, dy = dy * share }
	return shader.material(materials.ARRAYS[map]):sample(point * share, options)
end

-- A map's texel. Where there is no such map it is `neutral`, or else white.
local function texel(source: Source, map: string, neutral: Value?): Value
	local missing = neutral or vec4(1)
	if not uses(`{map}Texture`) then
		return missing
	end
	return if source.has(map) then source.sample(map) else missing
end

-- The unit vector along `direction`, or along `fallback` if that has next to no length.
local function unitOr(direction: Value, fallback: Value): Value
	return space.unit(shader.select(shader.dot(direction, direction) > 1e-12, direction, fallback))
end

local function addSpecular(surface: Values, source: Source)
	local color = texel(source, "specularColor")
	surface.specular = source.factor("specularFactor") * texel(source, "specular").a
	surface.specularColor = source.factor("specularColorFactor") * color.rgb
	if uses("specularColorTexture") then
		-- The factor is 0 except in a specular-glossiness material, whose map holds the glossiness in its alpha.
		surface.roughness -= source.factor("glossinessFactor") * color.a
	end
end

local function addVolume(surface: Values, source: Source)
	-- How far the model matrix moves apart two planes that lie along the surface, one unit from each other.
	local stretch = shader.length((shader.transpose(source.model) * vec4(source.normal, 0)).xyz)
	surface.thickness = source.factor("thicknessFactor") * texel(source, "thickness").g * stretch
	surface.attenuationColor = source.factor("attenuationColor")
	surface.attenuationDistance = source.factor("attenuationDistance")
end

local function addClearcoat(surface: Values, source: Source)
	surface.clearcoat = source.factor("clearcoatFactor") * texel(source, "clearcoat").r
	surface.clearcoatRoughness = source.factor("clearcoatRoughnessFactor") * texel(source, "clearcoatRoughness").g
	surface.clearcoatNormal = source.normal
	if uses("clearcoatNormalTexture") then
		local bump = texel(source, "clearcoatNormal", vec4(0.5, 0.5, 1, 1)).xyz * 2 - 1
		local tilt = (source.tangent * bump.x + source.bitangent * bump.y) * source.factor("clearcoatNormalScale")
		surface.clearcoatNormal = unitOr(tilt + source.normal * bump.z, source.normal)
	end
end

local function addIridescence(surface: Values, source: Source)
	local least, most = source.factor("iridescenceThicknessMinimum"), source.factor("iridescenceThicknessMaximum")
	surface.iridescence = source.factor("iridescenceFactor") * texel(source, "iridescence").r
	surface.iridescenceIor = source.factor("iridescenceIor")
	surface.iridescenceThickness = shader.mix(least, most, texel(source, "iridescenceThickness").g)
end

local function addAnisotropy(surface: Values, source: Source)
	local mapped = texel(source, "anisotropy", vec4(1, 0.5, 1, 1))
	local angle, given = source.factor("anisotropyRotation"), mapped.xy * 2 - 1
	local turned = given * shader.cos(angle) + vec2(-given.y, given.x) * shader.sin(angle)
	local direction, normal = source.tangent * turned.x + source.bitangent * turned.y, surface.normal
	-- A mesh with no UVs has no tangents, and then any direction along the surface will do.
	local anyTangent = shader.cross(if shader.abs(normal.y) < 0.999 then vec3(0, 1, 0) else vec3(0, 0, -1), normal)
	surface.anisotropy = source.factor("anisotropyStrength") * mapped.b
	surface.anisotropyDirection = unitOr(direction - normal * shader.dot(normal, direction), anyTangent)
end

--- Gives a surface the fields of each extension that the scene uses.
function materials.extend(surface: Values, source: Source)
	local factor = source.factor
	if uses("ior") then
		surface.ior = factor("ior")
	end
	if uses("specular") then
		addSpecular(surface, source)
	end
	if uses("transmission") then
		surface.transmission = factor("transmissionFactor") * texel(source, "transmission").r
	end
	if uses("volume") then
		addVolume(surface, source)
	end
	if uses("dispersion") then
		surface.dispersion = factor("dispersion")
	end
	if uses("sheen") then
		surface.sheenColor = factor("sheenColorFactor") * texel(source, "sheenColor").rgb
		surface.sheenRoughness = factor("sheenRoughnessFactor") * texel(source, "sheenRoughness").a
	end
	if uses("clearcoat") then
		addClearcoat(surface, source)
	end
	if uses("iridescence") then
		addIridescence(surface, source)
	end
	if uses("anisotropy") then
		addAnisotropy(surface, source)
	end
	if uses("diffuseTransmission") then
		local color = texel(source, "diffuseTransmissionColor").rgb
		surface.diffuseTransmission = factor("diffuseTransmissionFactor") * texel(source, "diffuseTransmission").a
		surface.diffuseTransmissionColor = factor("diffuseTransmissionColorFactor") * color
	end
end

return table.freeze(materials)
