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

--- The light that arrives through the surface being drawn, before any of it is absorbed. `beyond` is the environment's
--- light from that way, which stands in for sky that is off the screen.
export type Behind = (surface: { [string]: Value }, view: Value, roughness: Value, beyond: Value) -> Value

-- The rays through one pixel of glass. `own` is the pixel's uv, and `center` is the uv that refraction takes it to.
type Lobe = { own: Value, center: Value, distance: Value, roughness: Value, beyond: Value }

local TAPS = 16
-- The gap behind the glass is measured over at most this share of the screen's height.
local WIDEST_PROBE = 1 / 16
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

-- Past the screen's edge, the best guess at the scene is more of what is just inside it.
local mirrored = shader.sampler({ wrap = "mirror" })

-- Unlike a distance, its mean over near things and the sky is still of use, and it fits a half float at any scale.
local function closeness(distance: Value): Value
	return shader.min(shader.sceneRadius / shader.max(distance, 1e-20), color.LARGEST)
end

-- The share of the way from the camera to something that lies beyond the glass: 0 if it touches the glass or is in front
-- of it, and 1 for the sky. A half float cannot tell less than a thousandth from nothing.
local function gapOf(texel: Value, glassDistance: Value): Value
	return shader.clamp(0.999 - texel.a / closeness(glassDistance), 0, 0.999)
end

-- How far a ray moves in uv, for each radian that it turns at the glass, by the time that it has crossed a gap.
local function leverage(gap: Value, glassDistance: Value): Value
	local distance = glassDistance / (1 - gap)
	local w = (shader.projection * shader.vec4(0, 0, -distance, 1)).w
	return shader.abs(shader.vec2(shader.projection[0].x, shader.projection[1].y)) / 2 * distance * gap / w
end

-- How much of a texel is sky, since nothing in the scene is farther off than the back of its bounds.
local function skyIn(texel: Value): Value
	local farthest = shader.distance(shader.cameraPosition, shader.sceneCenter) + shader.sceneRadius
	return shader.saturate(1 - texel.a / closeness(farthest))
end

-- The mean of the chain over a GGX lobe. Each tap reads the mip whose texels span its share of the lobe.
local function blurred(chain: render.Target, lobe: Lobe): Value
	local function read(uv: Value, width: Value): Value
		return chain:sample(uv, { sampler = mirrored, level = shader.log2(shader.max(width * chain:size().y, 1)) })
	end
	-- Half of the light turns by less than this angle.
	local turn = 2 * lobe.roughness ^ 2
	local nearby = shader.min(turn * leverage(0.25, lobe.distance).y, WIDEST_PROBE)
	local middle = read(lobe.center, nearby)
	local gap = gapOf(middle, lobe.distance)
	local radius = turn * leverage(gap, lobe.distance)
	local taps = if radius.y * chain:size().y > 0.25 then TAPS else 1

	-- Where no tap will do, what lies straight behind the glass has to.
	local sum = shader.vec4(read(lobe.own, shader.min(radius.y, nearby)).rgb, 1) * 1e-4
	for tap = 0, taps - 1 do
		local share, angle = (tap + 0.5) / taps, tap * GOLDEN_ANGLE
		local reach = if taps > 1 then shader.sqrt(share / (1 - share)) else 0
		local uv = lobe.center + shader.vec2(shader.cos(angle), shader.sin(angle)) * reach * radius
		local texel = read(uv, radius.y * math.sqrt(math.pi / TAPS) / (1 - share))

		-- A ray has not moved this far by the time that it passes something much nearer, such as a window's frame.
		local isReached = shader.saturate((gapOf(texel, lobe.distance) + 0.01) / (gap + 0.01)) ^ 4
		local isBehind = 1 - shader.smoothstep(1.005, 1.02, texel.a / closeness(lobe.distance))
		local outwards = shader.abs(uv - 0.5)
		local isBeyond = shader.smoothstep(0.5, 0.75, shader.max(outwards.x, outwards.y)) * skyIn(middle)
		sum += shader.mix(shader.vec4(texel.rgb, 1) * (isReached * isBehind), shader.vec4(lobe.beyond, 1), isBeyond)
	end
	return sum.rgb / sum.a
end

--- `depth` is that of what `picture` shows. Only the passes that are declared here read the two.
return function(graph: render.Graph, picture: render.Target, depth: render.Target): Behind
	local chain = graph:scope("transmission", function()
		local target = graph:target("behind", { mips = "full", clear = false })
		graph:fullscreen("copy", {
			color = target:mip(0),
			fragment = function()
				local texel = shader.ivec2(shader.fragCoord.xy)
				local stored = depth:load(texel)
				local near = if stored < 1 then closeness(space.viewDepth(stored)) else 0
				return shader.vec4(color.finite(picture:load(texel).rgb), near)
			end,
		})
		return mips.fill(graph, target, { tiled = true })
	end)

	return function(surface, view, roughness, beyond)
		local own = shader.fragCoord.xy / shader.targetSize
		local entry = space.viewPosition(own, shader.fragCoord.z)

		-- A solid bends the ray by Snell's law, and the picture is read where the ray leaves it.
		local function through(ior: Value): Value
			local inside = shader.refract(-view, surface.normal, 1 / ior) * (surface.thickness or 0)
			local exit = shader.vec4(entry, 1) + shader.view * shader.vec4(inside, 0)
			local center = space.toUv(shader.projection * exit).xy
			return blurred(
				chain,
				{ own = own, center = center, distance = -entry.z, roughness = roughness, beyond = beyond }
			)
		end
		if not (surface.dispersion and surface.thickness) then
			return through(shader.max(surface.ior or 1.5, 1))
		end

		-- Each channel has an index of its own, and so a ray of its own.
		local iors, seen = volume.ior(surface, volume.WAVELENGTHS), shader.vec3(0)
		local isDispersed = surface.dispersion * surface.thickness > 0
		shader.loop(shader.select(isDispersed, shader.int(3), 1), function(channel)
			-- A ray fills the later channels too, so that one ray serves for all three where nothing is dispersed.
			seen = shader.select(shader.ivec3(0, 1, 2):ge(channel), through(iors[channel]), seen)
		end)
		return seen
	end
end
