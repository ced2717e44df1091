--!strict
-- The hooks that `pbr.with` takes: one changes the surfaces, and the other adds lights.
--
--   local joined = hooks.join(nil, { surface = wet, lights = lamp })
--   local surface, changes = joined.surface(gltf.surface(pixel), pixel)
--   joined.lights(surface, function(toLight, illuminance, distance) ... end)
--
-- A hook is a user's code, so whatever it assigns or passes is checked there and then, where an error can point at it.

local adder = require("@self/lights")
local changeSurface = require("@self/surface")
local guarded = require("@self/guard")
local render = require("@jess/render")
local shader = require("@jess/shader")
local values = require("@self/values")

type Visit = adder.Visit

export type Hooks = {
	--- Gives the surface as the hooks leave it, and the set of the names of the fields that they changed.
	surface: (surface: any, pixel: shader.Values) -> (any, { [string]: boolean }),
	changesSurface: boolean,
	--- Visits each light that the hooks add, at a surface that has a `position`.
	lights: ((surface: any, visit: Visit) -> ())?,
	--- Whether a surface's alpha counts even if its material does not blend.
	blend: boolean,
}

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

-- Refuses a light that a hook returns, which would otherwise be lost.
local function refusingResult(hook: any): (...any) -> ()
	local _, wrongResult = pcall(error :: any, "a lights hook must pass each light to add, and return nothing", 7)
	return function(...)
		if hook(...) ~= nil then
			error(wrongResult, 0)
		end
	end
end

local hooks = {}

--- Checks the arguments of a call of `with`, and gives hooks that run after `earlier`.
function hooks.join(earlier: any, first: any, second: any): Hooks
	-- `pbr:with({ ... })` passes the technique first.
	local given = if values.is(first, "technique") then second else first
	if type(given) ~= "table" then
		error(`with takes a table of hooks, such as \{ surface = fn }, not {values.describe(given)}`, 3)
	end
	render.checkOptions("with", given, { "surface", "lights", "blend" })
	if given.blend ~= nil and type(given.blend) ~= "boolean" then
		error(`"blend" of with must be true or false, not {values.describe(given.blend)}`, 3)
	end

	local functions: { [string]: { any } } = {}
	for _, key in { "surface", "lights" } do
		local hook = given[key]
		if hook ~= nil and type(hook) ~= "function" then
			error(`"{key}" of with must be a function, not {values.describe(hook)}`, 3)
		end
		functions[key] = if earlier then table.clone(earlier.functions[key]) else {}
		if hook then
			-- A hook runs in several passes, whose scopes must not give each a parameter of its own.
			local checked: any = if key == "surface" then assigningResult(hook) else refusingResult(hook)
			table.insert(functions[key], render.keepScope(checked))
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
