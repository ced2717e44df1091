--!strict
-- A progressive path tracer, with the materials, lights, surroundings and settings of `pbr`. It is the ground truth to
-- compare a technique with.
--
--   jess render @jess/techniques/pathtracer --scene helmet.gltf --set environment=beach.hdr --set samples=1024 -o true.png
--
-- `pathtracer.with` takes the same hooks as `pbr.with`. To learn how it works, start at `path.luau`.

local expose = require("@self/film")
local render = require("@jess/render")

export type PathTracer = render.Technique & {
	--- Gives a technique that also has these hooks, which are those of `pbr.with`.
	with: (
		hooks: {
			surface: ((surface: any, pixel: any) -> ...any)?,
			lights: ((add: (...any) -> (), surface: any) -> ())?,
			blend: boolean?,
		}
	) -> PathTracer,
}

type Effect = (render.Graph, render.Target, any) -> render.Target

local SAMPLES = { low = 64, medium = 256, high = 2048 }

local function declare(graph: render.Graph, hooks: any)
	local quality = graph:option("quality", "medium", { "low", "medium", "high" })
	graph:converges(graph:option("samples", SAMPLES[quality]))
	local antialiasing = graph:option("antialiasing", "taa", { "none", "fxaa", "taa" })
	-- Paths find all that these stand in for. They are options only so that settings made for `pbr` are accepted.
	for _, name in { "shadows", "ssao", "ssr" } do
		graph:option(name, true)
	end

	local picture = expose(graph, { antialiasing = antialiasing ~= "none", hooks = hooks })

	-- An effect is loaded only if it is wanted.
	local effects: { Effect } = {}
	local function add(effect: Effect | false)
		if effect then
			table.insert(effects, effect)
		end
	end
	add(graph:option("dof", false) and require("@jess/effects/dof"))
	add(graph:option("autoExposure", false) and require("@jess/effects/autoExposure"))
	add(graph:option("bloom", quality ~= "low") and require("@jess/effects/bloom"))
	table.insert(effects, require("@jess/effects/tonemap"))
	add(graph:option("outline", true) and require("@jess/effects/outline"))
	add(graph:option("vignette", false) and require("@jess/effects/vignette"))
	add(graph:option("grain", false) and require("@jess/effects/grain"))

	for index, effect in effects do
		picture = effect(graph, picture, { into = if index == #effects then graph.output else nil })
	end
end

local function pathTracer(hooks: any): PathTracer
	local members = {
		with = function(...)
			return pathTracer(require("./pbr/hooks").join(hooks, ...))
		end,
	}
	return render.technique("pathtracer", function(graph)
		declare(graph, hooks)
	end, members) :: any
end

return pathTracer(nil)
