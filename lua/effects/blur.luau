--!strict
-- A Gaussian blur of all four channels.
--
--   local frosted = blur(graph, scene, { radius = 24, scale = 0.25 })
--
-- It takes any colour target or image, and keeps its total light. Past the edges, it repeats them.
--
-- It blurs across and then down, so its cost grows with the radius. For a wide blur, lower `scale`: each halving is
-- eight times quicker, and looks the same while `radius * scale` is at least 2.

local color = require("@jess/color")
local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Target = render.Target
type Value = shader.Value

export type Options = {
	--- The standard deviation, in the input's pixels. A Float may differ from pixel to pixel, but is slower than a number.
	radius: effect.Tunable?,
	--- The size at which the work is done: 1, 0.5, 0.25 or 0.125.
	scale: number?,
	into: Target?,
}

local radiusOf = effect.tunable(4, 0, 64)

local SETTINGS = {
	radius = function(given, name, graph)
		local radius, expected = radiusOf(given, name, graph)
		return { value = radius, mayVary = given ~= nil and type(given) ~= "number" }, expected
	end :: effect.Setting,
	scale = effect.choice({ 1, 0.5, 0.25, 0.125 }),
}

-- A pass that took too long would lose the device.
local MOST_PAIRS = 256

-- How many pixels in a line one thread blurs.
local RUN = 8

-- The texels on each side that the default radius takes in. A blur of about that width is written out with no loop.
local SHORT_REACH = 12

--- How many pairs of texels count on each side, and what gives the logarithm of a weight from a squared distance.
local function bell(deviation: Value): (Value, Value)
	return shader.clamp(shader.ceil(deviation * 1.5), 0, MOST_PAIRS), -0.5 / shader.max(deviation ^ 2, 1e-4)
end

--- One blurred pixel, at two texels to a sample.
local function blurPixel(source: Target, uv: Value, step: Value, deviation: Value): Value
	local function tap(texels: Value): Value
		return color.finite(source:sample(uv + step * texels))
	end
	local count, falloff = bell(deviation)
	local sum, total = tap(0), 1
	for pair = 0, count - 1 do
		local texels = pair * 2 + shader.vec2(1, 2)
		local weights = shader.exp(texels ^ 2 * falloff)
		local weight = weights.x + weights.y
		local between = texels.x + weights.y / shader.max(weight, 1e-30)
		sum += (tap(between) + tap(-between)) * weight
		total += 2 * weight
	end
	return color.finite(sum / total)
end

--- `RUN` blurred pixels in a line, for which each texel is read once. `read` takes a distance from the first pixel.
local function blurRun(read: (distance: Value) -> Value, deviation: Value): { Value }
	local count, falloff = bell(deviation)
	local reach = count * 2
	local sums, total = table.create(RUN, shader.vec4(0)), 0
	-- What the latest texel weighs in each pixel. The next texel weighs the same in the next pixel.
	local weights: { Value | number } = table.create(RUN, 0)
	shader.loop(shader.int(shader.ceil(2 * reach / RUN)) + 1, function(turn)
		-- This loop unrolls, so all its reads are under way at once.
		for offset = 0, RUN - 1 do
			local distance = shader.float(turn) * RUN - reach + offset
			for pixel = RUN, 2, -1 do
				weights[pixel] = weights[pixel - 1]
			end
			weights[1] = shader.select(distance:le(reach), shader.exp(distance ^ 2 * falloff), 0)
			total += weights[1]
			local value = read(distance)
			for pixel = 1, RUN do
				sums[pixel] += value * weights[pixel]
			end
		end
	end)
	for pixel, sum in sums do
		sums[pixel] = sum * (1 / total)
	end
	return sums
end

--- The same as `blurRun`, for a blur that reaches further than `RUN`, up to `SHORT_REACH`. All its reads are under way at once, and it
--- leaves out the products of texels that are too far from a pixel.
local function blurShortRun(read: (distance: number) -> Value, deviation: Value): { Value }
	local count, falloff = bell(deviation)
	local weights, total = { [0] = shader.float(1) }, 1
	for distance = 1, SHORT_REACH do
		local weight = shader.exp(distance ^ 2 * falloff)
		weights[distance] = if distance <= RUN then weight else shader.select(distance <= count * 2, weight, 0)
		total += 2 * weights[distance]
	end
	for distance = 0, SHORT_REACH do
		weights[distance] *= 1 / total
	end
	local sums = table.create(RUN, shader.vec4(0))
	for distance = -SHORT_REACH, RUN - 1 + SHORT_REACH do
		local value = read(distance)
		for pixel = math.max(distance - SHORT_REACH, 0), math.min(distance + SHORT_REACH, RUN - 1) do
			sums[pixel + 1] += value * weights[math.abs(distance - pixel)]
		end
	end
	return sums
end

--- Blurs a target across and then down, with a thread for each run of pixels.
local function blurInRuns(graph: render.Graph, input: Target, deviation: Value): Target
	local size = if input.width and input.height then { input.width, input.height } else nil
	-- These two only count the threads, and take no memory.
	local tiles = if size
		then effect.scaled(graph, "tiles", input, 1 / RUN)
		else graph:target("tiles", { scale = input.scale, tile = (input.tile or 1) * RUN })
	local runs = graph:buffer("runs", { element = shader.uint, count = { per = tiles, times = RUN } })

	local function sweep(name: string, source: Target, axis: Value): Target
		local result = graph:target(name, { size = size, scale = input.scale, tile = input.tile, clear = false })
		graph:compute(name, {
			over = runs,
			workgroup = { 64 },
			run = function(id)
				-- The second sweep goes backwards, to start with the texels that are still in the GPU's cache.
				local tile = (if source == input then id.x else runs:size() - 1 - id.x) // RUN
				local columns = shader.uint(tiles:size().x)
				local first = shader.ivec2(shader.uvec2(tile % columns, tile // columns) * RUN)
					+ axis.yx * shader.int(id.x % RUN)
				local uv, step = (shader.vec2(first) + 0.5) / result:size(), shader.vec2(axis) / result:size()
				local function read(distance: Value): Value
					return source:sample(uv + step * distance, { sampler = effect.nearest, level = 0 })
				end
				local function readFinite(distance: Value): Value
					return color.finite(read(distance))
				end
				-- Each way to blur has stores of its own, so that they overlap its arithmetic. This gives whether every texel
				-- that was read was finite, since the first and last pixels take in all of them.
				local function store(run: { Value }): Value
					for pixel, blurred in run do
						result:store(first + axis * (pixel - 1), blurred)
					end
					return color.isFinite(run[1] + run[RUN])
				end
				-- Making each texel finite would add a third to the work. A half float needs it only if it is NaN or
				-- infinite, and that shows in the results. A 32-bit float can also be just too large, which may not.
				local isWide = string.find(source.format or "", "32") ~= nil
				local readFirst, count = if isWide then readFinite else read, bell(deviation)
				local isFinite = if count * 2 > RUN and count * 2 <= SHORT_REACH
					then store(blurShortRun(readFirst, deviation))
					else store(blurRun(readFirst, deviation))
				if source == input and not isWide and not isFinite then
					store(blurRun(readFinite, deviation))
				end
			end,
		})
		return result
	end
	return sweep("down", sweep("across", input, shader.ivec2(1, 0)), shader.ivec2(0, 1))
end

return effect.define("blur", SETTINGS, function(graph, input, settings)
	local deviation = settings.radius.value * settings.scale
	local function halve(source: Target, level: number): Target
		return graph:fullscreen(`halve{level}`, {
			color = effect.scaled(graph, `halve{level}`, input, 0.5 ^ level),
			fragment = function(pixel)
				return color.finite(source:sample(pixel.uv))
			end,
		})
	end
	local function sweep(name: string, source: Target, axis: Value, into: Target?): Target
		return graph:fullscreen(name, {
			color = into or effect.scaled(graph, name, input, settings.scale),
			fragment = function(pixel)
				local size = if source.kind == "image" then shader.targetSize else source:size()
				return blurPixel(source, pixel.uv, axis / size, deviation)
			end,
		})
	end

	local small = input
	for level = 1, math.round(-math.log(settings.scale, 2)) do
		small = halve(small, level)
	end
	local blurred: Target
	if settings.radius.mayVary or small.kind == "image" then
		local into = if settings.scale == 1 then settings.into else nil
		blurred = sweep("down", sweep("across", small, shader.vec2(1, 0)), shader.vec2(0, 1), into)
	else
		blurred = blurInRuns(graph, small, deviation)
	end
	if settings.scale == 1 and (settings.into or blurred) == blurred then
		return blurred
	end
	return graph:fullscreen("enlarge", {
		color = settings.into or effect.scaled(graph, "enlarge", input, 1),
		-- The sweeps' results are finite. As a plain copy, this pass lets the last sweep store straight to the output.
		fragment = function(pixel)
			return blurred:sample(pixel.uv)
		end,
	})
end) :: effect.Effect<Options>
