--!strict
-- Runs the hooks that change a surface. It gives the surface as they leave it, and the set of the fields that they changed.

local guarded = require("./guard")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Fields = { [string]: any }

-- What a hook may set in any scene. Only the fields' types matter here.
local CORE: Fields = {
	baseColor = shader.vec4(),
	normal = shader.vec3(),
	vertexNormal = shader.vec3(),
	metallic = shader.float(),
	roughness = shader.float(),
	emissive = shader.vec3(),
	occlusion = shader.float(),
	unlit = shader.bool(),
}

local DIRECTIONS = { "normal", "vertexNormal", "clearcoatNormal", "anisotropyDirection" }
local SHARES = {
	"metallic",
	"roughness",
	"occlusion",
	"specular",
	"transmission",
	"sheenRoughness",
	"clearcoat",
	"clearcoatRoughness",
	"iridescence",
	"anisotropy",
	"diffuseTransmission",
}
local ENDLESS = 1e30

-- The fields of each layer that a scene may lack, with the values that leave a surface as it is.
local function layersOf(surface: Fields, pixel: shader.Values): { Fields }
	local float, vec3 = shader.float, shader.vec3
	local anyTangent = space.basis(surface.normal)[0]
	local tangent = if pixel.tangent and pixel.tangent.xyz ~= vec3(0) then space.unit(pixel.tangent.xyz) else anyTangent
	return {
		{ ior = float(1.5) },
		{ specular = float(1), specularColor = vec3(1) },
		{ transmission = float(0) },
		{ thickness = float(0), attenuationColor = vec3(1), attenuationDistance = float(ENDLESS) },
		{ dispersion = float(0) },
		{ sheenColor = vec3(0), sheenRoughness = float(0) },
		{ clearcoat = float(0), clearcoatRoughness = float(0), clearcoatNormal = surface.vertexNormal },
		{ iridescence = float(0), iridescenceIor = float(1.3), iridescenceThickness = float(400) },
		{ anisotropy = float(0), anisotropyDirection = tangent },
		{ diffuseTransmission = float(0), diffuseTransmissionColor = vec3(1) },
	}
end

-- Whether two things are the very same. For two different shader values, `rawequal` gives a Bool for the GPU to decide.
local function isSame(a: any, b: any): boolean
	local answer = rawequal(a, b)
	return type(answer) == "boolean" and answer
end

return function(functions: { any }, surface: Fields, pixel: shader.Values): (Fields, { [string]: boolean })
	-- Every layer is there while the hooks run, so that they can read it, or set it on only some pixels.
	local layers, fields, settable = layersOf(surface, pixel), table.clone(surface), table.clone(CORE)
	for _, layer in layers do
		for name, neutral in layer do
			fields[name], settable[name] = fields[name] or neutral, neutral
		end
	end
	local before, guard = table.clone(fields), guarded(fields, settable)
	for _, hook in functions do
		hook(guard, pixel)
	end

	local changes, changed = {}, table.clone(surface)
	for name, value in fields do
		if not isSame(value, before[name]) then
			changes[name] = true
			changed[name] = if table.find(DIRECTIONS, name)
				then space.unit(value)
				elseif table.find(SHARES, name) then shader.saturate(value)
				else value
		end
	end
	-- A layer that no hook touched stays absent, so that it costs nothing.
	for _, layer in layers do
		local isTouched = false
		for name in layer do
			isTouched = isTouched or changes[name] == true
		end
		for name, neutral in layer do
			changed[name] = changed[name] or (if isTouched then neutral else nil)
		end
	end
	return changed, changes
end
