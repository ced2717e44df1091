--!strict
-- What is seen through glass: a picture of the scene behind it, refracted, dispersed and blurred.
--
--   situation.behind = prepareTransmission(graph, sceneColor:after("background"), depth)
--
-- The picture goes into a mip chain, whose alpha says how close each texel is to the camera. So frosted glass blurs what
-- is far behind it more than what touches it, and what stands in front of the glass stays out of it.

local color = require("@jess/color")
local mips = require("@jess/mips")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")
local volume = require("@jess/brdf/volume")

type Value = shader.Value

--- The light that arrives through the surface being drawn, before any of it is absorbed.
export type Behind = (surface: { [string]: Value }, view: Value, roughness: Value) -> Value

local TAPS = 12
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

-- Past the screen's edge, the best guess is more of what is just inside it.
local mirrored = shader.sampler({ wrap = "mirror" })

-- Unlike a distance, its mean over near things and the sky is still of use, and it fits a half float at any scale.
local function closeness(distance: Value): Value
	return shader.min(shader.sceneRadius / shader.max(distance, 1e-20), color.LARGEST)
end

-- How far a ray moves in uv for each radian that it turns at the glass, by the time that it reaches what is behind.
local function leverage(glassDistance: Value, closenessBehind: Value): Value
	local distance = shader.sceneRadius / shader.max(closenessBehind, closeness(glassDistance) * 1e-3)
	local w = (shader.projection * shader.vec4(0, 0, -distance, 1)).w
	local focal = shader.abs(shader.vec2(shader.projection[0].x, shader.projection[1].y))
	return focal / 2 * shader.max(distance - glassDistance, 0) / w
end

-- The mean of the chain around `center`, over a GGX lobe. Each tap reads the mip whose texels span its share of the lobe.
local function blurred(chain: render.Target, center: Value, own: Value, distance: Value, roughness: Value): Value
	local function read(uv: Value, width: Value): Value
		return chain:sample(uv, { sampler = mirrored, level = shader.log2(shader.max(width * chain:size().y, 1)) })
	end
	-- Half of the light turns by less than this angle.
	local turn = 2 * roughness ^ 2
	local radius = turn * leverage(distance, read(center, turn * leverage(distance, 0).y / 4).a)
	local taps = if radius.y * chain:size().y > 0.25 then TAPS else 1

	-- Where every tap is in front of the glass, what lies straight behind it will have to do.
	local sum = shader.vec4(read(own, radius.y).rgb, 1) * 1e-4
	for tap = 0, taps - 1 do
		local share, angle = (tap + 0.5) / taps, tap * GOLDEN_ANGLE
		local reach = if taps > 1 then shader.sqrt(share / (1 - share)) else 0
		local offset = shader.vec2(shader.cos(angle), shader.sin(angle)) * reach * radius
		local texel = read(center + offset, radius.y * shader.sqrt(2 * math.pi / TAPS) / (1 - share))
		local isBehind = 1 - shader.smoothstep(1.005, 1.02, texel.a / closeness(distance))
		sum += shader.vec4(texel.rgb, 1) * isBehind
	end
	return sum.rgb / sum.a
end

--- `depth` is that of what `picture` shows. Only the passes that are declared here read the two.
return function(graph: render.Graph, picture: render.Target, depth: render.Target): Behind
	local chain = graph:scope("transmission", function()
		local target = graph:target("behind", { mips = "full" })
		graph:fullscreen("copy", {
			color = target:mip(0),
			fragment = function()
				local texel = shader.ivec2(shader.fragCoord.xy)
				local stored = depth:load(texel)
				local near = if stored < 1 then closeness(space.viewDepth(stored)) else 0
				return shader.vec4(color.finite(picture:load(texel).rgb), near)
			end,
		})
		return mips.fill(graph, target)
	end)

	return function(surface, view, roughness)
		local own = shader.fragCoord.xy / shader.targetSize
		local entry = space.viewPosition(own, shader.fragCoord.z)

		-- A solid bends the ray by Snell's law, and the picture is read where the ray leaves it.
		local function through(ior: Value): Value
			local inside = shader.refract(-view, surface.normal, 1 / ior) * (surface.thickness or 0)
			local exit = shader.vec4(entry, 1) + shader.view * shader.vec4(inside, 0)
			return blurred(chain, space.toUv(shader.projection * exit).xy, own, -entry.z, roughness)
		end
		if not (surface.dispersion and surface.thickness) then
			return through(shader.max(surface.ior or 1.5, 1))
		end

		-- Each channel has an index of its own, and so a ray of its own.
		local iors, seen = volume.ior(surface, volume.WAVELENGTHS), shader.vec3(0)
		local isDispersed = surface.dispersion * surface.thickness > 0
		shader.loop(shader.select(isDispersed, shader.int(3), 1), function(channel)
			local isOwn = shader.ivec3(0, 1, 2):ge(channel)
			seen = shader.select(isOwn, through(iors[channel]), seen)
		end)
		return seen
	end
end
