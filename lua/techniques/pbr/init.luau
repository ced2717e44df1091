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
	local function add(name: string, wanted: boolean)
		if wanted then
			table.insert(effects, (require :: any)(`@jess/effects/{name}`))
		end
	end
	add("taa", antialiasing == "taa")
	add("dof", graph:option("dof", false))
	add("autoExposure", graph:option("autoExposure", false))
	add("bloom", graph:option("bloom", quality ~= "low"))
	add("tonemap", true)
	add("fxaa", antialiasing == "fxaa")
	add("outline", graph:option("outline", true))
	add("vignette", graph:option("vignette", false))
	add("grain", graph:option("grain", false))

	for index, effect in effects do
		picture = effect(graph, picture, { into = if index == #effects then graph.output else nil })
	end
end)
