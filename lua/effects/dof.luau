--!strict
-- Depth of field: what is nearer or farther than the focus blurs into discs, as through a thin lens.
--
--   scene = dof(graph, scene, { focusAt = shader.mouse / shader.viewportSize, aperture = 0.05 })
--
-- It takes linear light, so that highlights keep their discs, and needs the scene's depth.
--
-- At half size, each pixel gathers the neighbours whose discs reach it ("scatter as gather"). Near things bleed over
-- sharp ones, and far things do not. What a blurred foreground hides is unknown, so its edge is firmer than a lens's.

local color = require("@jess/color")
local effect = require("@jess/effect")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

--- Half-transparent surfaces that the input already shows: their premultiplied colour, the depth of the nearest, and the
--- picture without them.
export type Overlay = { color: render.Target, depth: render.Target, under: render.Target }

export type Options = {
	--- By default, the target named `depth`.
	depth: render.Target?,
	--- With this, those surfaces and what shows through them each blur by their own depth.
	overlay: Overlay?,
	samples: number?,
	--- A uv, as a Vec2f, at whose surface to focus. Without it, or over the background, it is the scene's centre.
	focusAt: shader.OnlyValue?,
	--- How far beyond that the sharp plane lies, as a share of the scene's radius.
	focus: effect.Tunable?,
	--- The radius that an endlessly far point blurs to, as a share of the picture's height.
	aperture: effect.Tunable?,
	--- The largest radius of blur, as a share of the picture's height. A larger one needs more samples.
	limit: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	depth = effect.depthTarget,
	overlay = function(given: any, _: string, graph: render.Graph): (any, string?)
		local isRight = type(given) == "table"
			and effect.target(given.color or false, "color", graph)
			and effect.target(given.under or false, "under", graph)
			and effect.depthTarget(given.depth or false, "depth", graph)
		return given, if given == nil or isRight then nil else "a table with the targets color, depth and under"
	end,
	samples = effect.count(32, 4, 256),
	focusAt = effect.optionalValue("Vec2f"),
	focus = effect.tunable(0, -1, 1),
	aperture = effect.tunable(0.03, 0, 0.2),
	limit = effect.tunable(0.012, 0, 0.04),
}

-- How far in front of the camera the subject is.
local function subject(depth: render.Target, uv: Value?): Value
	local toCenter = -(shader.view * shader.vec4(shader.sceneCenter, 1)).z
	if not uv then
		return toCenter
	end
	local seen = depth:load(space.texel(depth, uv))
	return if seen < 1 then space.viewDepth(seen) else toCenter
end

-- The radius that a depth blurs to, as a share of the picture's height. It is negative in front of the focus.
local function confusion(settings: effect.Settings, depth: Value): Value
	local focus =
		shader.max(subject(settings.depth, settings.focusAt) + settings.focus * shader.sceneRadius, shader.near)
	local radius = settings.aperture * (1 - focus / shader.max(space.viewDepth(depth), 1e-20))
	return shader.sign(radius) * shader.min(shader.abs(radius), settings.limit)
end

-- The blurred colour, and in alpha how much of the pixel nearer things bleed over.
local function gather(small: render.Target, settings: effect.Settings, uv: Value): Value
	local center, size = small:sample(uv), small:size()
	local reach = shader.max(settings.limit * size.y, 0.5)
	local sum, cover = shader.vec4(center.rgb, 1), 0
	local spots = {}
	for index = 1, settings.samples do
		spots[index] = noise.spiral(index - 1, settings.samples)
	end
	shader.loop(settings.samples, function(index)
		local offset = shader.array(spots)[index] * reach
		local other = small:sample(uv + offset / size, { sampler = effect.nearest })
		local radius = shader.abs(other.a)
		if other.a > center.a then
			radius = shader.min(radius, shader.abs(center.a))
		end
		local reaches = shader.saturate(radius - shader.length(offset) + 0.5)
		-- A sample that falls short votes for the average so far, which keeps a wide disc as faint as it should be.
		sum += shader.vec4(shader.mix(sum.rgb / sum.a, other.rgb, reaches), 1)
		cover += reaches * shader.saturate(center.a - other.a - 0.5)
	end)
	return color.finite(shader.vec4(sum.rgb / sum.a, shader.saturate(cover * 6 / settings.samples)))
end

-- Declares the passes that blur one layer of the picture, whose colour at a uv is `colorAt(uv)`. It returns a function
-- that gives the blurred colour from the sharp one.
local function blurLayer(
	graph: render.Graph,
	settings: effect.Settings,
	input: render.Target,
	depth: render.Target,
	colorAt: (uv: Value) -> Value
): (sharp: Value, uv: Value) -> Value
	local function pass(name: string, shade: (uv: Value) -> Value): render.Target
		return graph:fullscreen(name, {
			color = effect.scaled(graph, name, input, 0.5),
			fragment = function(pixel)
				return shade(pixel.uv)
			end,
		})
	end

	-- Its alpha is the radius of blur, in its own pixels.
	local small = pass("shrink", function(uv)
		local depths = depth:gather(uv)
		local radius = confusion(settings, shader.min(depths.x, depths.y, depths.z, depths.w)) * shader.targetSize.y
		return shader.vec4(color.finite(colorAt(uv)), radius)
	end)
	local gathered = pass("gather", function(uv)
		return gather(small, settings, uv)
	end)
	-- This fills the gaps between samples, among texels that blur about as much.
	local filled = pass("fill", function(uv)
		local own, sum, total = small:sample(uv).a, shader.vec4(0), 0
		for tap = 0, 8 do
			local place = uv + shader.vec2(tap % 3 - 1, tap // 3 - 1) / shader.targetSize
			local other = gathered:sample(place, { sampler = effect.nearest })
			local radius = shader.min(shader.abs(small:sample(place, { sampler = effect.nearest }).a), shader.abs(own))
			local weight = if tap == 4 then 1 else shader.saturate(shader.max(radius / 2 - 0.5, other.a))
			sum, total = sum + other * weight, total + weight
		end
		return color.finite(sum / total)
	end)

	return function(sharp, uv)
		local radius = confusion(settings, depth:load(space.texel(depth, uv))) * shader.targetSize.y
		local blurred = filled:sample(uv)
		return shader.mix(sharp, blurred.rgb, shader.max(shader.smoothstep(0.5, 2, shader.abs(radius)), blurred.a))
	end
end

-- Takes a colour of the picture apart, into what is under the overlay, the overlay's own light, and its cover as a grey.
local function separate(overlay: Overlay, rgb: Value, uv: Value): { [string]: Value }
	local over, under = color.finite(overlay.color:sample(uv)), color.finite(overlay.under:sample(uv).rgb)
	-- Whatever has been done to the picture since the overlay was laid on it is done to both.
	local change = rgb - (over.rgb + under * (1 - over.a))
	return { under = under + change, light = over.rgb + change * over.a, cover = shader.vec3(over.a) }
end

return effect.define("dof", SETTINGS, function(graph, input, settings)
	local overlay: Overlay? = settings.overlay
	if not overlay then
		local blur = blurLayer(graph, settings, input, settings.depth, function(uv)
			return input:sample(uv).rgb
		end)
		return effect.apply(graph, input, settings.into, blur)
	end

	local function blurPart(name: string, depth: render.Target): (Value, Value) -> Value
		local blur = graph:scope(name, function()
			return blurLayer(graph, settings, input, depth, function(uv)
				return separate(overlay, color.finite(input:sample(uv).rgb), uv)[name]
			end)
		end)
		return function(rgb, uv)
			return blur(separate(overlay, rgb, uv)[name], uv)
		end
	end
	local under = blurPart("under", settings.depth)
	local light, cover = blurPart("light", overlay.depth), blurPart("cover", overlay.depth)
	return effect.apply(graph, input, settings.into, function(rgb, uv)
		return shader.max(light(rgb, uv) + under(rgb, uv) * (1 - cover(rgb, uv)), 0)
	end)
end) :: effect.Effect<Options>
