--!strict
-- Film grain, which also hides banding.
--
--   grain(graph, picture, { strength = 0.05, into = graph.output })
--
-- It belongs last, after tone mapping and antialiasing, which would smear it. It changes with every frame and keeps
-- the picture's mean brightness. Like any noise, it makes a video harder to compress.

local color = require("@jess/color")
local effect = require("@jess/effect")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")

export type Options = {
	--- The most that a white pixel changes.
	strength: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = { strength = effect.tunable(0.04, 0, 0.5) }

return effect.define("grain", SETTINGS, function(graph, input, settings)
	return effect.apply(graph, input, settings.into, function(rgb, uv)
		local dice = noise.random2(shader.uvec3(shader.uvec2(uv * shader.targetSize), shader.frameIndex))
		-- As in counting photons, the noise grows with the root of the light, so it looks even across tones.
		local depth = settings.strength * shader.inverseSqrt(shader.max(color.luminance(rgb), 1e-10))
		return rgb * (1 + (dice.x - dice.y) * shader.min(depth, 1))
	end)
end) :: effect.Effect<Options>
