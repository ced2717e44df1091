--!strict
-- Temporal antialiasing: each frame is drawn a little to one side, and averaged with those before it.
--
--   scene = taa(graph, scene)
--
-- It takes linear light, before bloom and tone mapping, and needs the scene's depth. It sets `graph:jitter`.
--
-- A still picture converges to a supersampled one. The past is found by following the camera and the scene's objects,
-- and is trusted only within the colours now around each pixel (Karis, 2014). So what a shader moves leaves a faint
-- trail unless `velocity` is given, and everything is a little softer in motion.

local color = require("@jess/color")
local effect = require("@jess/effect")
local gltf = require("@jess/gltf")
local motion = require("@self/motion")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

export type Options = {
	--- By default, the target named `depth`.
	depth: render.Target?,
	--- In xy, each pixel's uv less the uv that its surface had last frame. By default, it is drawn from the scene.
	velocity: render.Target?,
	--- Stands in for `gltf.surface` when the velocity is drawn, for a technique that changes the surfaces' alpha.
	surface: ((pixel: shader.Values) -> any)?,
	--- How many frames are averaged in motion. At rest it is four times as many.
	frames: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	depth = effect.depthTarget,
	velocity = effect.optionalTarget,
	surface = effect.optionalFunction,
	frames = effect.tunable(8, 1, 32),
}

local PHASES = 32

-- A box in these axes (YCoCg) fits a neighbourhood's colours more tightly than one in red, green and blue.
local TO_AXES = shader.mat3(0.25, 0.5, -0.25, 0.5, 0, 0.5, 0.25, -0.5, -0.25)
local FROM_AXES = shader.inverse(TO_AXES)

local function jitter(): Value
	local offsets, mean = {}, shader.vec2(0)
	for phase = 1, PHASES do
		offsets[phase] = shader.vec2(noise.halton(phase, 2), noise.halton(phase, 3))
		mean += offsets[phase] / PHASES
	end
	return shader.array(offsets)[shader.frameIndex % PHASES] - mean
end

local function drawsScene(graph: render.Graph): boolean
	for _, pass in graph:passes() do
		if pass.kind == "mesh" and not pass.hasCamera then
			return true
		end
	end
	return false
end

-- The motion of the nearest surface around a pixel, so that an edge moves with the thing that it belongs to.
local function nearestMotion(velocity: render.Target?, depth: render.Target, uv: Value): Value
	local nearest = shader.vec3(uv, depth:load(space.texel(depth, uv)))
	for corner = 0, 3 do
		local place = uv + shader.vec2(corner % 2 * 2 - 1, corner // 2 * 2 - 1) / depth:size()
		local z = depth:load(space.texel(depth, place))
		if z < nearest.z then
			nearest = shader.vec3(place, z)
		end
	end
	if velocity then
		return velocity:sample(nearest.xy, { sampler = effect.nearest })
	end
	return motion.ofCamera(nearest.xy, nearest.z).xyxy
end

-- A Catmull-Rom sample without its four faint corners. A bilinear one would blur the past more with every frame.
local function sharpSample(source: render.Target, uv: Value): Value
	local position = uv * source:size() - 0.5
	local texel, t = shader.floor(position) + 0.5, shader.fract(position)
	local before, after = -0.5 * t * (1 - t) ^ 2, -0.5 * t ^ 2 * (1 - t)
	local middle = 1 - before - after
	local between = t * (0.5 + t * (2 - 1.5 * t)) / middle
	local function tap(x: Value, y: Value, weight: Value): Value
		return shader.vec4(source:sample((texel + shader.vec2(x, y)) / source:size()).rgb, 1) * weight
	end
	local sum = tap(between.x, between.y, middle.x * middle.y)
		+ tap(-1, between.y, before.x * middle.y)
		+ tap(2, between.y, after.x * middle.y)
		+ tap(between.x, -1, middle.x * before.y)
		+ tap(between.x, 2, middle.x * after.y)
	return sum.rgb / sum.a
end

-- A pixel's colour, and the corners of the box that holds it and its eight neighbours.
local function neighbourhood(source: render.Target, uv: Value): (Value, Value, Value)
	local colors: { Value }, axes: { Value } = {}, {}
	for tap = 0, 8 do
		local place = uv + shader.vec2(tap % 3 - 1, tap // 3 - 1) / shader.targetSize
		table.insert(colors, color.finite(source:sample(place, { sampler = effect.nearest }).rgb))
		table.insert(axes, TO_AXES * colors[#colors])
	end
	return colors[5], shader.min(table.unpack(axes)), shader.max(table.unpack(axes))
end

-- Light beyond white counts for less, or one glint would outweigh every other frame.
local function importance(rgb: Value): Value
	return 1 / shader.max(rgb.r, rgb.g, rgb.b, 1)
end

return effect.define("taa", SETTINGS, function(graph, input, settings)
	graph:jitter(jitter())
	graph:converges(PHASES)

	local velocity, depth = settings.velocity, settings.depth
	local isDrawn = velocity == nil and drawsScene(graph)
	local blends = isDrawn and (settings.surface ~= nil or render.sceneUses("blend"))
	if blends or isDrawn and render.sceneUses("motion") then
		velocity, depth = motion.draw(graph, depth, blends, settings.surface or gltf.surface)
	end

	-- Its alpha counts the frames in each pixel's average, which is none at first.
	local history = effect.scaled(graph, "history", input, 1)
	graph:fullscreen("accumulate", {
		color = history,
		fragment = function(pixel)
			local now, low, high = neighbourhood(input, pixel.uv)
			local places = color.finite(pixel.uv.xyxy - nearestMotion(velocity, depth, pixel.uv))
			local from, found = places.xy, sharpSample(history:previous(), places.xy)
			-- A blended surface and what shows through it move apart. The past that fits better has the detail here.
			if blends and places.zw ~= places.xy then
				local other = sharpSample(history:previous(), places.zw)
				if shader.distance(other, now) < shader.distance(found, now) then
					from, found = places.zw, other
				end
			end
			local past = FROM_AXES * shader.clamp(TO_AXES * found, low, high)
			local age = history:previous():sample(from, { sampler = effect.nearest }).a
			local oldest = shader.max(settings.frames * (if shader.stillFrames > 0 then 4 else 1) - 1, 0)
			local isOnScreen = from == shader.saturate(from)
			local pastWeight = (if isOnScreen then shader.min(age, oldest) else 0) * importance(past)

			local total = pastWeight + importance(now)
			local average = shader.mix(now, past, pastWeight / total)
			return color.finite(shader.vec4(average, total / importance(average)))
		end,
	})

	return effect.apply(graph, input, settings.into, function(_, uv)
		return history:sample(uv).rgb
	end)
end) :: effect.Effect<Options>
