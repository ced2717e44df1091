--!strict
-- Physically based shading under a sky or an HDR panorama, with shadows and the usual effects.
--
--   jess view --scene helmet.gltf --set environment=beach.hdr --set quality=high
--
-- `quality` chooses the sample counts, and the default of every other option. To change the surfaces or add lights,
-- give `pbr.with` some hooks:
--
--   return require("@jess/techniques/pbr").with({
--       surface = function(surface, pixel)
--           surface.roughness *= 0.2
--       end,
--   })

local drawScene = require("@self/scene")
local render = require("@jess/render")

export type Pbr = render.Technique & {
	--- Gives a technique that also has these hooks.
	with: (
		hooks: {
			--- Changes a surface's fields, or adds a layer to it.
			surface: ((surface: any, pixel: any) -> ...any)?,
			--- Calls `add` with each further light.
			lights: ((add: (...any) -> (), surface: any) -> ())?,
			--- Whether the alpha that `surface` sets also counts on materials that do not blend.
			blend: boolean?,
		}
	) -> Pbr,
}

type Effect = (render.Graph, render.Target, any) -> render.Target

local TIERS = {
	low = {
		shadows = { cascades = 2, size = 1024, taps = 4, atlasSize = 1024 },
		ssao = { samples = 4 },
		layers = { blended = 2, glass = 1 },
		antialiasing = "fxaa",
	},
	medium = {
		shadows = { cascades = 3, size = 1536, taps = 12, atlasSize = 2048 },
		ssao = { samples = 8 },
		layers = { blended = 4, glass = 2 },
		antialiasing = "fxaa",
	},
	high = {
		shadows = { cascades = 4, size = 3072, taps = 24, atlasSize = 3072 },
		ssao = { samples = 16 },
		layers = { blended = 8, glass = 3 },
		antialiasing = "taa",
	},
}

local function declare(graph: render.Graph, hooks: any)
	local quality = graph:option("quality", "medium", { "low", "medium", "high" })
	local tier = TIERS[quality]
	local antialiasing = graph:option("antialiasing", tier.antialiasing, { "none", "fxaa", "taa" })

	local drawn = drawScene(graph, {
		shadows = if graph:option("shadows", true) then tier.shadows else nil,
		ssao = if graph:option("ssao", quality ~= "low") then tier.ssao else nil,
		ssr = graph:option("ssr", quality == "high"),
		layers = tier.layers,
		hooks = hooks,
	})

	-- An effect is loaded only if it is wanted.
	local chain: { { effect: Effect, options: any } } = {}
	local function add(effect: any, options: any)
		if effect then
			table.insert(chain, { effect = effect, options = options or {} })
		end
	end
	local hasDof, hasTaa = graph:option("dof", false), antialiasing == "taa"
	local depth = if hasDof or hasTaa then drawn.apparentDepth() else nil
	add(hasDof and require("@jess/effects/dof"), { depth = depth, overlay = drawn.overlay })
	add(hasTaa and require("@jess/effects/taa"), { depth = depth, surface = drawn.surface })
	add(graph:option("autoExposure", false) and require("@jess/effects/autoExposure"))
	add(graph:option("bloom", quality ~= "low") and require("@jess/effects/bloom"))
	add(require("@jess/effects/tonemap"))
	add(antialiasing == "fxaa" and require("@jess/effects/fxaa"))
	add(graph:option("outline", true) and require("@jess/effects/outline"), { surface = drawn.surface })
	add(graph:option("vignette", false) and require("@jess/effects/vignette"))
	add(graph:option("grain", false) and require("@jess/effects/grain"))

	chain[#chain].options.into = graph.output
	local picture = drawn.picture
	for _, link in chain do
		picture = link.effect(graph, picture, link.options)
	end
end

local function pbr(hooks: any): Pbr
	local members = {
		with = function(...)
			return pbr(require("@self/hooks").join(hooks, ...))
		end,
	}
	return render.technique("pbr", function(graph)
		declare(graph, hooks)
	end, members) :: any
end

return pbr(nil)
