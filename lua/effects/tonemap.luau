--!strict
-- Fits any amount of light into what a display can show.
--
--   tonemap(graph, scene, { operator = "agx", into = graph.output })
--
-- It takes linear light and gives linear colour from 0 to 1, which `graph.output` then encodes.
--
-- "neutral" (Khronos PBR Neutral) keeps base colours true, which suits showing a model. "agx" (Sobotka's AgX) is
-- softer, and copes best with strong coloured light. "aces" (Hill's fit of ACES) is darker, with more contrast.

local color = require("@jess/color")
local effect = require("@jess/effect")
local render = require("@jess/render")

export type Options = {
	--- Unless it is given, it is an option of the graph, so `--set operator=agx` works.
	operator: ("neutral" | "agx" | "aces")?,
	--- What the light is multiplied by first.
	exposure: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	operator = effect.choice({ "neutral", "agx", "aces" }, true),
	exposure = effect.tunable(1, 0, 8),
}

local CURVES = { neutral = color.neutral, agx = color.agx, aces = color.aces }

return effect.define("tonemap", SETTINGS, function(graph, input, settings)
	return effect.apply(graph, input, settings.into, function(rgb)
		return CURVES[settings.operator](rgb * settings.exposure)
	end)
end) :: effect.Effect<Options>
