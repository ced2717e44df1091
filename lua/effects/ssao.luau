--!strict
-- Screen-space ambient occlusion: how much of the sky each pixel can see, from 0 to 1, in the result's red channel.
--
--   local visibility = ssao(graph, depth)
--   local ambient = skyColor * visibility:sample(shader.fragCoord.xy / shader.targetSize).r -- in a later pass
--
-- Its input is the scene's depth. Multiply only ambient light by it: over a finished picture it dims sunlight too.
--
-- It samples a spiral around each pixel and blurs the noise away, after McGuire, Mara and Luebke's scalable ambient
-- obscurance (2012). Only what is on screen occludes, so the shade thins near the picture's edges. Nothing
-- shows how thick a thing is, so each is taken to be thin, and a panel does not smudge the wall behind it.

local denoise = require("@jess/denoise")
local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

export type Options = {
	--- World-space normals in xyz. Without them it uses the faces in the depth, which shows facets on curved things.
	normals: render.Target?,
	samples: number?,
	--- The size at which it samples: 0.5, 1 or 0.25.
	scale: number?,
	--- How far occlusion reaches, as a share of the scene's radius, or of the view's height there if that is less.
	radius: effect.Tunable?,
	--- How solid things are taken to be behind what shows of them, as a share of that reach.
	solidity: effect.Tunable?,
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
	solidity = effect.tunable(0.4, 0.05, 2),
	strength = effect.tunable(2, 0, 4),
}

-- The sine of the angle above a surface below which nothing occludes it, so that it never shades itself.
local BIAS = 0.1
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

local function normalAt(depth: render.Target, normals: render.Target?, uv: shader.Value): shader.Value
	if normals then
		return (shader.view * shader.vec4(normals:load(space.texel(normals, uv)).xyz, 0)).xyz
	end
	return space.viewNormal(depth, uv)
end

local function visibility(depth: render.Target, settings: effect.Settings, uv: shader.Value): shader.Value
	local center, normal = space.viewSurface(depth, uv), normalAt(depth, settings.normals, uv)
	-- The share of the picture that a unit of length covers here.
	local zoom = shader.vec2(shader.projection[0].x, shader.projection[1].y)
		/ (2 * (shader.projection * shader.vec4(center, 1)).w)
	-- Inside a large scene, the height of the view says more about the size of things than the scene's radius does.
	local radius = shader.max(settings.radius, 1e-4) * shader.min(shader.sceneRadius, 1 / shader.abs(zoom.y))
	local thickness = shader.max(settings.solidity, 1e-4) * radius
	local dither, hidden = denoise.dither(), shader.float(0)
	local turn = space.rotation(dither * 2 * math.pi)
	local directions = {}
	for index = 1, settings.samples do
		directions[index] = shader.vec2(math.cos(index * GOLDEN_ANGLE), math.sin(index * GOLDEN_ANGLE))
	end
	shader.loop(settings.samples, function(index)
		-- Near things matter most, so the samples crowd the middle.
		local along = (shader.float(index) + shader.fract(dither * 4 + 0.05)) / settings.samples
		local place = uv + turn * shader.array(directions)[index] * along * radius * zoom
		local toward = space.viewSurface(depth, place) - center
		local distance = shader.max(shader.length(toward), radius * 1e-3)
		local rise = shader.saturate((shader.dot(toward, normal) / distance - BIAS) / (1 - BIAS))
		-- A surface that faces away from this point occludes it only by what lies behind that surface, out of sight.
		-- That is most in doubt if the two are parallel. One that curves down towards this surface is likely a solid's.
		local facing = normalAt(depth, settings.normals, place)
		local behind = shader.dot(toward, facing) * shader.saturate(shader.dot(normal, facing)) ^ 2
		hidden += rise * shader.saturate(2 - 2 * (distance / radius) ^ 2) * shader.saturate(1 - behind / thickness)
	end)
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
