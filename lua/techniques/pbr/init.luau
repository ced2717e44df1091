--!strict
-- Physically based shading under a sky or an HDR panorama, with shadows and the usual effects.
--
--   jess view --scene helmet.gltf --set environment=beach.hdr --set quality=high
--
-- `quality` chooses the sample counts, and the default of every other option.

local drawScene = require("@self/scene")
local render = require("@jess/render")

type Effect = (render.Graph, render.Target, any) -> render.Target

local TIERS = {
	low = { shadows = { cascades = 1, size = 1024, taps = 4 }, ssao = { samples = 4 }, antialiasing = "fxaa" },
	medium = { shadows = { cascades = 3, size = 1536, taps = 12 }, ssao = { samples = 8 }, antialiasing = "fxaa" },
	high = { shadows = { cascades = 4, size = 3072, taps = 24 }, ssao = { samples = 16 }, antialiasing = "taa" },
}

return render.technique("pbr", function(graph)
	local quality = graph:option("quality", "medium", { "low", "medium", "high" })
	local tier = TIERS[quality]
	local antialiasing = graph:option("antialiasing", tier.antialiasing, { "none", "fxaa", "taa" })

	local picture = drawScene(graph, {
		shadows = if graph:option("shadows", true) then tier.shadows else nil,
		ssao = if graph:option("ssao", quality ~= "low") then tier.ssao else nil,
		ssr = graph:option("ssr", quality == "high"),
	})

	-- An effect is loaded only if it is wanted.
	local effects: { Effect } = {}
	local function add(effect: Effect | false)
		if effect then
			table.insert(effects, effect)
		end
	end
	add(antialiasing == "taa" and require("@jess/effects/taa"))
	add(graph:option("dof", false) and require("@jess/effects/dof"))
	add(graph:option("autoExposure", false) and require("@jess/effects/autoExposure"))
	add(graph:option("bloom", quality ~= "low") and require("@jess/effects/bloom"))
	table.insert(effects, require("@jess/effects/tonemap"))
	add(antialiasing == "fxaa" and require("@jess/effects/fxaa"))
	add(graph:option("outline", true) and require("@jess/effects/outline"))
	add(graph:option("vignette", false) and require("@jess/effects/vignette"))
	add(graph:option("grain", false) and require("@jess/effects/grain"))

	for index, effect in effects do
		picture = effect(graph, picture, { into = if index == #effects then graph.output else nil })
	end
end)
