--!strict
-- Screen-space reflections: smooth surfaces mirror what the picture already shows.
--
--   scene = ssr(graph, scene, { normals = normals })
--
-- It takes linear light. It needs the scene's depth, and a target with world-space normals in xyz and perceptual
-- roughness in w.
--
-- Each ray is marched across the depth target in even steps on screen, after McGuire and Mara (2014). What is hidden
-- or off screen cannot be reflected, so there the reflection fades to whatever the input had.

local color = require("@jess/color")
local denoise = require("@jess/denoise")
local effect = require("@jess/effect")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value
type Reflectance = render.Target | (uv: Value) -> Value
type Environment = (direction: Value, roughness: Value) -> Value

export type Options = {
	--- By default, the target named `depth`.
	depth: render.Target?,
	--- By default, the target named `normals`.
	normals: render.Target?,
	--- The share of light that each pixel reflects: a target's rgb, or a function of uv. By default, that of glass.
	reflectance: Reflectance?,
	--- The light that the input already reflects from a world-space direction, which a reflection then replaces.
	environment: Environment?,
	steps: number?,
	--- The size at which rays are traced: 0.5, 1 or 0.25.
	scale: number?,
	strength: effect.Tunable?,
	--- How far a ray goes, as a share of the scene's radius.
	distance: effect.Tunable?,
	--- How solid things are taken to be behind what shows of them, as a share of the scene's radius, or of the view's
	--- height there if that is less.
	thickness: effect.Tunable?,
	--- Reflections fade out towards this roughness.
	maxRoughness: effect.Tunable?,
	into: render.Target?,
}

local SETTINGS = {
	depth = effect.depthTarget,
	normals = effect.target,
	reflectance = function(given: any): (any, string?)
		local _, isWrong = effect.optionalTarget(given)
		return given, if isWrong and type(given) ~= "function" then "a colour target or a function" else nil
	end,
	environment = effect.optionalFunction,
	steps = effect.count(24, 1, 256),
	scale = effect.choice({ 0.5, 1, 0.25 }),
	strength = effect.tunable(1, 0, 1),
	distance = effect.tunable(1, 0.05, 4),
	thickness = effect.tunable(0.05, 0.005, 0.5),
	maxRoughness = effect.tunable(0.6, 0.05, 1),
}

local REFINEMENTS = 5
local GLASS = 0.04
-- One ray cannot resolve a glint, which would only sparkle.
local BRIGHTEST = 32

-- A pixel's surface in the world. `isGlossy` is false for the background, and where it is too rough to reflect.
type Surface = { position: Value, normal: Value, roughness: Value, view: Value, isGlossy: Value }

local function surfaceAt(settings: effect.Settings, uv: Value): Surface
	local stored = settings.normals:load(space.texel(settings.normals, uv))
	local depth = settings.depth:load(space.texel(settings.depth, uv))
	return {
		position = (shader.inverseView * shader.vec4(space.viewSurface(settings.depth, uv), 1)).xyz,
		normal = stored.xyz / shader.max(shader.length(stored.xyz), 1e-6),
		roughness = stored.w,
		view = space.viewRay(uv),
		isGlossy = depth < 1 and stored.w < settings.maxRoughness,
	}
end

-- The part of a ray that is on screen, as a start and a span in uv and depth.
local function onScreen(origin: Value, ray: Value): (Value, Value)
	local from, along = shader.viewProjection * shader.vec4(origin, 1), shader.viewProjection * shader.vec4(ray, 0)
	local room = shader.vec4(from.w - from.xy, from.w + from.xy)
	local closing = shader.vec4(along.xy - along.w, -along.xy - along.w)
	local exits = shader.max(room, 0) / shader.max(closing, 1e-20)
	local share = shader.min(exits.x, exits.y, exits.z, exits.w, from.z / shader.max(-along.z, 1e-20), 1)
	return space.toUv(from), space.toUv(from + along * share) - space.toUv(from)
end

-- The uv at which a ray meets the scene, and how far that can be trusted, from 0 to 1.
local function march(settings: effect.Settings, origin: Value, direction: Value): (Value, Value)
	-- The steps are even on screen, so a long ray is no coarser than a short one that crosses as many pixels.
	local length = settings.distance * shader.sceneRadius
	local start, span = onScreen(origin, direction * length)
	local function sceneDepth(along: Value): Value
		return settings.depth:load(space.texel(settings.depth, start.xy + span.xy * along))
	end
	local function isBehind(along: Value): Value
		return start.z + span.z * along > sceneDepth(along)
	end
	local function gap(ray: Value, scene: Value): Value
		return space.viewDepth(start.z + span.z * ray) - space.viewDepth(sceneDepth(scene))
	end

	-- Inside a large scene, the height of the view says more about the size of things than the scene's radius does.
	local function thickness(along: Value): Value
		local w = (shader.projection * shader.vec4(0, 0, -space.viewDepth(sceneDepth(along)), 1)).w
		return settings.thickness * shader.min(shader.sceneRadius, shader.abs(2 * w / shader.projection[1].y))
	end

	local before, after, isHit = 0, 0, false
	for step = 1, settings.steps do
		before, after = after, (step - denoise.dither() * 0.9) / settings.steps
		local isInside = shader.min(gap(before, after), gap(after, after)) < thickness(after)
		if isBehind(after) and isInside and sceneDepth(after) < 1 then
			isHit = true
			break
		end
	end
	if not isHit then
		return start.xy + span.xy * after, 0
	end

	shader.loop(REFINEMENTS, function()
		local middle = (before + after) / 2
		if isBehind(middle) then
			after = middle
		else
			before = middle
		end
	end)
	local hit = start + span * after
	local toEdge = shader.saturate(shader.min(hit.xy, 1 - hit.xy) * 16)
	local travelled = shader.distance(space.worldPosition(hit.xy, hit.z), origin) / shader.max(length, 1e-20)
	local solid = 2 - gap(after, after) / shader.max(thickness(after), 1e-20)
	return hit.xy, toEdge.x * toEdge.y * shader.saturate(4 - 4 * travelled) * shader.saturate(solid)
end

-- The light that a surface's reflection finds, premultiplied by the trust in alpha.
local function trace(input: render.Target, settings: effect.Settings, surface: Surface): Value
	-- Neighbours lean their rays different ways, by more on a rough surface, and the blur then averages them.
	local lean = shader.vec3(noise.spiral(denoise.dither() * 9 - 0.5, 9) * surface.roughness ^ 2 * 1.5, 1)
	local direction = space.basis(shader.reflect(surface.view, surface.normal)) * shader.normalize(lean)
	-- A lift of about a pixel keeps a ray from meeting the surface that it leaves.
	local w = (shader.viewProjection * shader.vec4(surface.position, 1)).w
	local lift = surface.normal * 3 * w / (shader.projection[1].y * settings.depth:size().y)
	local uv, trust = march(settings, surface.position + lift, direction)

	local facing = shader.dot(settings.normals:load(space.texel(settings.normals, uv)).xyz, direction)
	local light = shader.max(color.finite(input:sample(uv, { level = 0 }).rgb), 0)
	local dimmed = light / shader.max(shader.max(light.r, light.g, light.b) / BRIGHTEST, 1)
	return color.finite(shader.vec4(dimmed, 1) * trust * shader.saturate(2 - facing * 4))
end

local function reflectance(given: Reflectance?, surface: Surface, uv: Value): Value
	if type(given) == "function" then
		return given(uv)
	elseif given then
		return given:sample(uv, { level = 0 }).rgb
	end
	local grazing = shader.saturate(1 + shader.dot(surface.view, surface.normal))
	return shader.mix(GLASS, shader.max(1 - surface.roughness, GLASS), grazing ^ 5)
end

return effect.define("ssr", SETTINGS, function(graph, input, settings)
	local function whereGlossy(uv: Value, otherwise: Value, shade: (Surface) -> Value): Value
		local surface = surfaceAt(settings, uv)
		return if surface.isGlossy then shade(surface) else otherwise
	end
	local function pass(name: string, shade: (Surface, uv: Value) -> Value): render.Target
		return graph:fullscreen(name, {
			color = effect.scaled(graph, name, input, settings.scale),
			fragment = function(pixel)
				return whereGlossy(pixel.uv, shader.vec4(0), function(surface)
					return shade(surface, pixel.uv)
				end)
			end,
		})
	end

	local reflection = pass("trace", function(surface)
		return trace(input, settings, surface)
	end)
	-- The second round is wider, to join the nine copies that a rough surface makes of a small bright thing.
	for round = 1, 2 do
		for index, name in { "across", "down" } do
			local source, step = reflection, shader.vec2(2 - index, index - 1) * round
			reflection = pass(`{name}{round}`, function(surface, uv)
				local amount = shader.saturate(surface.roughness * 10 - (round - 1))
				return shader.mix(
					source:load(space.texel(source, uv)),
					denoise.blur(source, settings.depth, uv, step),
					amount
				)
			end)
		end
	end

	local environment: Environment? = settings.environment
	return effect.apply(graph, input, settings.into, function(rgb, uv)
		return whereGlossy(uv, rgb, function(surface)
			local found = denoise.enlarge(reflection, settings.depth, uv)
			local fade = shader.saturate(3 - 3 * surface.roughness / shader.max(settings.maxRoughness, 1e-4))
			local share = reflectance(settings.reflectance, surface, uv) * fade * settings.strength
			-- A metal's colour is all reflection, so it loses all of it even where the environment accounts for less.
			local mirrored = shader.reflect(surface.view, surface.normal)
			local replaced = if environment then shader.max(environment(mirrored, surface.roughness), rgb) else rgb
			return shader.mix(rgb, shader.max(rgb - replaced * share, 0), found.a) + found.rgb * share
		end)
	end)
end) :: effect.Effect<Options>
