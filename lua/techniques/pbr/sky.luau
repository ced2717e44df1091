--!strict
-- The built-in surroundings: a bright day with a few clouds, over pale ground. It is painted, not simulated, and
-- kept nearly neutral so that a model's colours stay its own. The sun itself is left to the caller.

local noise = require("@jess/noise")
local shader = require("@jess/shader")

type Value = shader.Value

local ZENITH = shader.vec3(0.14, 0.24, 0.46)
local HORIZON = shader.vec3(0.56, 0.62, 0.72)
local CLOUD = shader.vec3(1.05, 1, 0.95)
local GLOW = shader.vec3(1, 0.85, 0.6)
local HAZE = shader.vec3(0.36, 0.39, 0.46)
local GROUND = shader.vec3(0.09, 0.082, 0.078)

--- The radiance from `direction`, when the sun lies towards `sun`.
return function(direction: Value, sun: Value): Value
	local height = shader.saturate(direction.y)
	local clear = shader.mix(ZENITH, HORIZON, shader.exp(-4 * height))
		+ GLOW * shader.exp(9 * (shader.dot(direction, sun) - 1))
	local billows = noise.fractal(noise.value, direction.xz / (height + 0.25) * 1.3 + 7, 4)
	local cover = shader.smoothstep(0.54, 0.76, billows) * shader.smoothstep(0.02, 0.25, height)
	local ground = shader.mix(GROUND, HAZE, shader.exp(4 * shader.min(direction.y, 0)))
	return shader.mix(ground, shader.mix(clear, CLOUD, cover), shader.smoothstep(-0.01, 0.06, direction.y))
end
