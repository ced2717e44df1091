--!strict
-- The hooks that `pbr.with` takes: one changes the surfaces, and the other adds lights.
--
--   local joined = hooks.join(nil, { surface = wet, lights = lamp })
--   local surface, changes = joined.surface(gltf.surface(pixel), pixel)
--   joined.lights(surface, function(toLight, illuminance, distance) ... end)
--
-- A hook is a user's code, so whatever it assigns or passes is checked there and then, where an error can point at it.

local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value
type Fields = { [string]: any }
type Visit = (toLight: Value, illuminance: Value, distance: Value) -> ()

export type Hooks = {
	--- Gives the surface as the hooks leave it, and the set of the names of the fields that they changed.
	surface: (surface: any, pixel: shader.Values) -> (any, { [string]: boolean }),
	changesSurface: boolean,
	--- Visits each light that the hooks add, at a surface that has a `position`.
	lights: ((surface: any, visit: Visit) -> ())?,
	--- Whether a surface's alpha counts even if its material does not blend.
	blend: boolean,
}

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
local LIGHT_KEYS = { "position", "direction", "color", "intensity", "range", "innerConeAngle", "outerConeAngle" }
local ENDLESS = 1e30

local function unit(direction: Value): Value
	return direction * shader.inverseSqrt(shader.max(shader.dot(direction, direction), 1e-30))
end

-- The fields of each layer that a scene may lack, with the values that leave a surface as it is.
local function layersOf(surface: Fields, pixel: shader.Values): { Fields }
	local float, vec3 = shader.float, shader.vec3
	local anyTangent = space.basis(surface.normal)[0]
	local tangent = if pixel.tangent and pixel.tangent.xyz ~= vec3(0) then unit(pixel.tangent.xyz) else anyTangent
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

local function is(value: any, kind: string): boolean
	return typeof(value) == kind
end

local function describe(value: any): string
	if value == nil then
		return "nil"
	end
	return `a {if is(value, "shader value") then value.type else typeof(value)}`
end

-- Gives `value` as a shader value of the type `wanted`, or nil if it cannot stand for one.
local function convert(value: any, wanted: string): Value?
	if type(value) == "boolean" then
		return if wanted == "Bool" then shader.bool(value) else nil
	elseif type(value) == "table" and #value == 3 then
		return convert(shader.vec3(table.unpack(value)), wanted)
	elseif type(value) == "number" then
		return convert(shader.float(value), wanted)
	elseif not is(value, "shader value") then
		return nil
	elseif value.type == "Float" and wanted == "Vec3f" then
		return shader.vec3(value)
	end
	-- A value with no type is a mistake that has been reported already.
	return if value.type == wanted or value.type == nil then value else nil
end

-- Gives what a field becomes when `value` is assigned to it, or else nil and the reason.
local function assigned(fields: Fields, model: any, name: string, value: any): (Value?, string?)
	if model == nil then
		return nil, `a hook cannot change a surface's "{name}"`
	end
	local converted = convert(value, model.type)
	if converted == nil and name == "baseColor" then
		local rgb = convert(value, "Vec3f")
		converted = rgb and shader.vec4(rgb, fields.baseColor.a)
	end
	if converted == nil then
		return nil, `a surface's "{name}" must be a {model.type}, not {describe(value)}`
	end
	return converted, nil
end

-- Refuses a name that is not among a table's keys, and suggests the nearest.
local function checkName(fields: Fields, name: any)
	if fields[name] == nil then
		local names = {}
		for known in fields do
			table.insert(names, known)
		end
		table.sort(names)
		render.checkOptions("a surface", { [name] = true }, names)
	end
end

-- Stands in front of `fields`, to check each use of them. `settable` has a value of the right type for each field.
local function guarded(fields: Fields, settable: Fields): any
	return setmetatable({}, {
		__index = function(_, name: string)
			checkName(fields, name)
			return fields[name]
		end,
		__newindex = function(_, name: string, value: any)
			checkName(fields, name)
			local converted, fault = assigned(fields, settable[name], name, value)
			if fault then
				error(fault, 2)
			end
			fields[name] = converted
		end,
		__iter = function()
			return next, fields
		end,
	})
end

-- Lets a surface hook return the fields that it wants, in place of setting them.
local function assigningResult(hook: any): (any, shader.Values) -> ()
	-- A hook that has returned has no line left to blame, so this error is made now, at the user's call of `with`.
	local _, wrongResult =
		pcall(error :: any, "a surface hook must set the surface's fields, or return a table of them", 7)
	return function(surface, pixel)
		local result = hook(surface, pixel)
		if type(result) == "table" then
			for name, value in pairs(result) do
				surface[name] = value
			end
		elseif result ~= nil then
			error(wrongResult, 0)
		end
	end
end

local function changeSurface(functions: { any }, surface: Fields, pixel: shader.Values): (Fields, { [string]: boolean })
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
				then unit(value)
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

-- The direction to a light, its illuminance and its distance, from a point. The formulas are KHR_lights_punctual's.
local function illuminate(light: Fields, point: Value): (Value, Value, Value)
	local strength = (light.color or shader.vec3(1)) * (light.intensity or 1)
	if not light.position then
		return -unit(light.direction), strength, shader.float(ENDLESS)
	end
	local toLight, distance = unit(light.position - point), shader.distance(light.position, point)
	strength /= shader.max(distance ^ 2, 1e-12)
	if light.range and light.range > 0 then
		strength *= shader.saturate(1 - (distance / light.range) ^ 4)
	end
	if light.direction then
		local inner, outer = shader.cos(light.innerConeAngle or 0), shader.cos(light.outerConeAngle or math.pi / 4)
		local cosine = -shader.dot(unit(light.direction), toLight)
		strength *= shader.saturate((cosine - outer) / shader.max(inner - outer, 1e-3)) ^ 2
	end
	return toLight, strength, distance
end

-- Makes the `add` that a lights hook calls, either with a light, or with the direction to one and its illuminance.
local function adder(point: Value, visit: Visit): (...any) -> ()
	local function argument(what: string, value: any, wanted: string): Value
		return convert(value, wanted) or error(`{what} must be a {wanted}, not {describe(value)}`, 3)
	end
	return function(first, illuminance)
		if illuminance ~= nil then
			local toLight = unit(argument("the direction to a light", first, "Vec3f"))
			visit(toLight, argument("a light's illuminance", illuminance, "Vec3f"), shader.float(ENDLESS))
			return
		elseif type(first) ~= "table" then
			error(`add takes a table that describes a light, or a direction and a colour, not {describe(first)}`, 2)
		end
		local light: Fields = {}
		for key, value in render.checkOptions("a light", first, LIGHT_KEYS) do
			local isVector = key == "position" or key == "direction" or key == "color"
			light[key] = argument(`a light's "{key}"`, value, if isVector then "Vec3f" else "Float")
		end
		if light.position == nil and light.direction == nil then
			error('a light needs a "position", a "direction", or for a spot light both', 2)
		end
		visit(illuminate(light, point))
	end
end

local hooks = {}

--- Checks the arguments of a call of `with`, and gives hooks that run after `earlier`.
function hooks.join(earlier: any, first: any, second: any): Hooks
	-- `pbr:with({ ... })` passes the technique first.
	local given = if is(first, "technique") then second else first
	if type(given) ~= "table" then
		error(`with takes a table of hooks, such as \{ surface = fn }, not {describe(given)}`, 3)
	end
	render.checkOptions("with", given, { "surface", "lights", "blend" })
	if given.blend ~= nil and type(given.blend) ~= "boolean" then
		error(`"blend" of with must be true or false, not {describe(given.blend)}`, 3)
	end

	local functions: { [string]: { any } } = {}
	for _, key in { "surface", "lights" } do
		local hook = given[key]
		if hook ~= nil and type(hook) ~= "function" then
			error(`"{key}" of with must be a function, not {describe(hook)}`, 3)
		end
		functions[key] = if earlier then table.clone(earlier.functions[key]) else {}
		if hook then
			-- A hook runs in several passes, whose scopes must not give each a parameter of its own.
			table.insert(functions[key], render.keepScope(if key == "surface" then assigningResult(hook) else hook))
		end
	end

	local function addLights(surface: any, visit: Visit)
		for _, hook in functions.lights do
			hook(adder(surface.position, visit), guarded(surface, {}))
		end
	end
	return {
		functions = functions,
		surface = function(surface: any, pixel: shader.Values)
			return changeSurface(functions.surface, surface, pixel)
		end,
		changesSurface = #functions.surface > 0,
		lights = if #functions.lights > 0 then addLights else nil,
		blend = given.blend == true or earlier ~= nil and earlier.blend,
	}
end

return table.freeze(hooks)
