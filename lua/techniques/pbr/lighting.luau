--!strict
-- Shades a surface under an environment, for forward and deferred passes alike.
--
--   local lighting = prepareLighting(graph, environment)
--   local color = lighting.shade(surface, { view = view, sunlight = shadow, occlusion = surface.occlusion })

local brdf = require("@jess/brdf")
local environments = require("./environment")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Situation = {
	--- The direction to the eye.
	view: Value,
	--- How much of the sun, and of the rest of the environment, is in sight.
	sunlight: Value,
	occlusion: Value,
}

export type Lighting = {
	material: (surface: brdf.Surface, view: Value) -> brdf.Material,
	--- The light that the surface reflects to the eye.
	shade: (surface: brdf.Surface, situation: Situation) -> Value,
}

local TABLE_SIZE = 64

return function(graph: render.Graph, environment: environments.Environment): Lighting
	-- The first and last texels hold the ends of each range exactly.
	local splitSum = graph:fullscreen("splitSum", {
		once = true,
		format = "Rg16Float",
		size = { TABLE_SIZE, TABLE_SIZE },
		fragment = function()
			local at = shader.floor(shader.fragCoord.xy) / (TABLE_SIZE - 1)
			return shader.vec4(brdf.splitSum(shader.max(at.x, 1e-3), at.y), 0, 1)
		end,
	})

	local lighting = {}

	function lighting.material(surface: brdf.Surface, view: Value): brdf.Material
		local at = shader.vec2(shader.dot(surface.normal, view), surface.roughness)
		return brdf.material(surface, splitSum:sample((at * (TABLE_SIZE - 1) + 0.5) / TABLE_SIZE).xy)
	end

	function lighting.shade(surface: brdf.Surface, situation: Situation): Value
		local view, occlusion, sun = situation.view, situation.occlusion, environment.sun()
		local material = lighting.material(surface, view)
		-- A rough reflection leans towards the normal, and a smooth one is hidden less than matte light is
		-- (Lagarde and de Rousiers, 2014).
		local alpha = surface.roughness ^ 2
		local mirrored = shader.mix(shader.reflect(-view, surface.normal), surface.normal, alpha)
		local cosView = shader.saturate(shader.dot(surface.normal, view))
		local exponent = shader.exp2(-16 * alpha - 1)
		local unhidden = shader.saturate(shader.pow(cosView + occlusion + 1e-4, exponent) - 1 + occlusion)
		return brdf.direct(material, view, sun.direction) * sun.color * situation.sunlight
			+ material.diffuse * environment.irradiance(surface.normal) * occlusion
			+ material.specular * environment.radiance(mirrored, surface.roughness) * unhidden
	end

	return lighting
end
