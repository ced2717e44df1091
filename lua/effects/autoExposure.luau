--!strict
-- Brightens or dims the picture until its typical pixel is middle grey, as an eye adapts.
--
--   scene = autoExposure(graph, scene, { compensation = 1 })
--
-- It takes linear light of any scale, before bloom and tone mapping. The first frame is already adapted.
--
-- It meters from a histogram of brightness in stops, and leaves out the darkest and brightest pixels, so neither a
-- shadow nor the sun sways it. Pure black does not count at all. Like any meter, it turns snow and coal grey.

local color = require("@jess/color")
local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Options = {
	--- Stops of brightness to add.
	compensation: effect.Tunable?,
	--- How quickly it adapts: about two thirds of the way in `1 / speed` seconds.
	speed: effect.Tunable?,
	--- The shares of pixels, counted from the darkest, between which it meters.
	low: effect.Tunable?,
	high: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	compensation = effect.tunable(0, -4, 4),
	speed = effect.tunable(3, 0.1, 20),
	low = effect.tunable(0.1, 0, 1),
	high = effect.tunable(0.9, 0, 1),
}

local MIDDLE_GREY = 0.18
-- The meter reads this many pixels on each side, whatever the picture's size.
local GRID = 128
-- The bins cover all that a half float holds, from 2^-16 to 2^16.
local DARKEST, BINS_A_STOP, BINS = -16, 4, 130
-- A pixel's vote is shared between the two bins around it, so that the reading never moves in steps.
local VOTE = 64

-- The mean brightness in stops of the pixels between two shares of the histogram, and whether there were any.
local function meter(histogram: render.Buffer, low: Value, high: Value): (Value, Value)
	local total = 0
	shader.loop(BINS, function(bin)
		total += shader.float(histogram:load(bin))
	end)
	local first = shader.clamp(low, 0, 0.999) * total
	local last = shader.max(high * total, first + total * 0.001)
	local below, sum, counted = 0, 0, 0
	shader.loop(BINS, function(bin)
		local above = below + shader.float(histogram:load(bin))
		local inside = shader.max(shader.min(above, last) - shader.max(below, first), 0)
		sum += inside * shader.float(bin)
		counted += inside
		below = above
	end)
	return sum / shader.max(counted, 1e-6) / BINS_A_STOP + DARKEST, counted > 0
end

return effect.define("autoExposure", SETTINGS, function(graph, input, settings)
	graph:converges(2)

	local histogram = graph:buffer("histogram", { element = shader.uint, count = BINS })
	graph:compute("count", {
		over = { GRID, GRID },
		workgroup = { 8, 8 },
		run = function(id)
			local pixel = input:sample((shader.vec2(id.xy) + 0.5) / GRID, { level = 0, sampler = effect.nearest })
			local luminance = color.luminance(color.finite(pixel.rgb))
			if luminance >= 2 ^ DARKEST then
				local place = shader.max(shader.log2(luminance) - DARKEST, 0) * BINS_A_STOP
				local upper = shader.uint(shader.round(shader.fract(place) * VOTE))
				histogram:atomicAdd(shader.int(place), VOTE - upper)
				histogram:atomicAdd(shader.int(place) + 1, upper)
			end
		end,
	})

	local eye = graph:buffer("eye", {
		element = { stops = shader.float, isAdapted = shader.uint },
		count = 1,
		persistent = true,
	})
	graph:compute("adapt", {
		over = eye,
		workgroup = { 1 },
		run = function()
			local brightness, sawLight = meter(histogram, settings.low, settings.high)
			local before = eye:load(0)
			-- While time is held still for a picture to settle, an eye that adapts over time would never catch up.
			local isGradual = before.isAdapted > 0 and shader.deltaTime > 0
			local change = if isGradual then 1 - shader.exp(-settings.speed * shader.deltaTime) else 1
			if sawLight then
				local wanted = math.log(MIDDLE_GREY, 2) - brightness
				eye:store(0, { stops = shader.mix(before.stops, wanted, shader.saturate(change)), isAdapted = 1 })
			end
		end,
	})

	return effect.apply(graph, input, settings.into, function(rgb)
		return rgb * shader.exp2(eye:load(0).stops + settings.compensation)
	end)
end) :: effect.Effect<Options>
