--!strict
-- Gathers all that a path can meet, and declares the passes that make its tables.

local lights = require("./lights")
local prepareEmitters = require("./emitters")
local prepareEnvironment = require("../pbr/environment")
local prepareLamps = require("./lamps")
local prepareRays = require("./rays")
local prepareSky = require("./sky")
local render = require("@jess/render")
local shader = require("@jess/shader")
local surfaces = require("./surfaces")

type Value = shader.Value

export type World = {
	read: surfaces.Reader,
	rays: prepareRays.Rays,
	environment: prepareEnvironment.Environment,
	sky: prepareSky.Sky,
	emitters: prepareEmitters.Emitters,
	--- One for each kind of light.
	picks: { lights.Pick },
	--- How many times a path may bounce.
	bounces: Value,
	--- The most light that a path may bring after it has bounced twice, or 0 for no limit.
	clamp: Value,
}

local MOST_BOUNCES = 256

--- `hooks` is what `pbr/hooks` joins, or nil.
return function(graph: render.Graph, hooks: any): World
	local environment = prepareEnvironment(graph, { matte = false })
	local read = surfaces.reader(graph, hooks)
	local sky = graph:scope("skyPicker", function()
		return prepareSky(graph, environment)
	end)
	local emitters = graph:scope("emitters", function()
		return prepareEmitters(graph, read)
	end)
	return {
		read = read,
		rays = prepareRays(read, hooks),
		environment = environment,
		sky = sky,
		emitters = emitters,
		picks = { sky.pick, emitters.pick, prepareLamps(hooks and hooks.lights) } :: any,
		bounces = shader.min(shader.parameter("bounces", 64, { min = 0, max = MOST_BOUNCES }), MOST_BOUNCES),
		clamp = shader.parameter("clamp", 0, { min = 0, max = 100 }),
	}
end
