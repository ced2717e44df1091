--!strict
-- Screen-space ambient occlusion: how much of the sky each pixel can see, from 0 to 1, in the result's red channel.
--
--   local visibility = ssao(graph, depth)
--   local ambient = skyColor * visibility:sample(shader.fragCoord.xy / shader.targetSize).r -- in a later pass
--
-- Its input is the scene's depth. Multiply only ambient light by it: over a finished picture it dims sunlight too.
--
-- It samples a spiral around each pixel and blurs the noise away, after McGuire, Mara and Luebke's scalable ambient
-- obscurance (2012). Only what is on screen occludes, so the shade thins near the picture's edges.

local denoise = require("@jess/denoise")
local effect = require("@jess/effect")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

export type Options = {
	--- World-space normals in xyz. Without them it uses the faces in the depth, which shows facets on curved things.
	normals: render.Target?,
	samples: number?,
	--- The size at which it samples: 0.5, 1 or 0.25.
	scale: number?,
	--- How far occlusion reaches, as a share of the scene's radius.
	radius: effect.Tunable?,
	--- The power to which the visibility is raised.
	strength: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	input = effect.depthTarget,
	normals = effect.optionalTarget,
	samples = effect.count(8, 1, 64),
	scale = effect.choice({ 0.5, 1, 0.25 }),
	radius = effect.tunable(0.25, 0.01, 1),
	strength = effect.tunable(2, 0, 4),
}

-- The sine of the angle above a surface below which nothing occludes it, so that it never shades itself.
local BIAS = 0.1

local function visibility(depth: render.Target, settings: effect.Settings, uv: shader.Value): shader.Value
	local center, radius = space.viewSurface(depth, uv), shader.max(settings.radius, 1e-4) * shader.sceneRadius
	local normals: render.Target? = settings.normals
	local normal = if normals
		then (shader.view * shader.vec4(normals:load(space.texel(normals, uv)).xyz, 0)).xyz
		else space.viewNormal(depth, uv)
	local w = (shader.projection * shader.vec4(center, 1)).w
	local reach = shader.vec2(shader.projection[0].x, shader.projection[1].y) * radius / (2 * w)
	local turn, hidden = space.rotation(denoise.dither() * 2 * math.pi), 0
	for index = 0, settings.samples - 1 do
		-- Near things matter most, so the samples crowd the middle.
		local spot = shader.normalize(noise.spiral(index, settings.samples))
			* (index + shader.fract(denoise.dither() * 4 + 0.05))
		local toward = space.viewSurface(depth, uv + turn * spot / settings.samples * reach) - center
		local distance = shader.max(shader.length(toward), radius * 1e-3)
		local rise = shader.saturate((shader.dot(toward, normal) / distance - BIAS) / (1 - BIAS))
		hidden += rise * shader.saturate(2 - 2 * (distance / radius) ^ 2)
	end
	return shader.saturate(1 - 2 * hidden / settings.samples)
end

return effect.define("ssao", SETTINGS, function(graph, depth, settings)
	local function pass(name: string, scale: number, into: render.Target?, shade: (uv: shader.Value) -> shader.Value)
		return graph:fullscreen(name, {
			color = into or effect.scaled(graph, name, depth, scale, "R8Unorm"),
			fragment = function(pixel)
				local visible = if depth:load(space.texel(depth, pixel.uv)) < 1 then shade(pixel.uv) else 1
				return shader.vec4(shader.vec3(visible), 1)
			end,
		})
	end
	local noisy = pass("sample", settings.scale, nil, function(uv)
		return visibility(depth, settings, uv)
	end)
	local across = pass("across", settings.scale, nil, function(uv)
		return denoise.blur(noisy, depth, uv, shader.vec2(1, 0)).r
	end)
	local smooth = pass("down", settings.scale, nil, function(uv)
		return shader.pow(shader.max(denoise.blur(across, depth, uv, shader.vec2(0, 1)).r, 1e-4), settings.strength)
	end)
	return pass("visibility", 1, settings.into, function(uv)
		return denoise.enlarge(smooth, depth, uv).r
	end)
end) :: effect.Effect<Options>
