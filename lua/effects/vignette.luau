--!strict
-- Darkens the picture towards its corners, as a lens does.
--
--   scene = vignette(graph, scene, { strength = 0.5 })
--
-- It takes any colour. Before tone mapping, highlights shine through it; after, they dim with the rest.

local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

export type Options = {
	--- The share of light that the corners lose.
	strength: effect.Tunable?,
	--- How far in from the corners it reaches. At 1 that is the middle.
	softness: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	strength = effect.tunable(0.4, 0, 1),
	softness = effect.tunable(0.7, 0, 1),
}

return effect.define("vignette", SETTINGS, function(graph, input, settings)
	return effect.apply(graph, input, settings.into, function(rgb, uv)
		local fromCorner = 1 - shader.length(uv - 0.5) * math.sqrt(2)
		local shade = 1 - shader.smoothstep(0, shader.max(settings.softness, 1e-4), fromCorner)
		return rgb * (1 - shade * settings.strength)
	end)
end) :: effect.Effect<Options>
