--!strict
-- Follows one path from the camera, and gives the light that comes back along it.
--
-- At each surface the path does three things. It takes the light that the surface gives off. It aims a ray at a light
-- of each kind. Then it bounces, in a direction that the material picks.

local color = require("@jess/color")
local lights = require("./lights")
local media = require("./media")
local noise = require("@jess/noise")
local sampler = require("./sampler")
local scatter = require("./scatter")
local scene = require("@jess/scene")
local shader = require("@jess/shader")
local surfaces = require("./surfaces")
local worlds = require("./world")

type Value = shader.Value
type Surface = surfaces.Surface
type World = worlds.World

-- A path bounces this many times before chance may end it.
local SURE_BOUNCES = 3

-- Where a ray starts from a surface, and whether that is on the far side. Where the normal is smoothed or mapped, a
-- reflection may head into its own triangle. It starts on this side, hits the triangle again, and so is not lost.
local function leave(surface: Surface, material: any, direction: Value): (Value, Value)
	local passed = (material.transmission and material.transmission.share or 0) + (material.diffuseTransmission or 0)
	local goesThrough = color.peak(shader.vec3(passed)) > 0
		and shader.dot(direction, material.normal) < 0
		and shader.dot(direction, surface.faceNormal) < 0
	return scene.offset(surface.position, if goesThrough then -surface.faceNormal else surface.faceNormal), goesThrough
end

-- The light that a surface scatters to the view from one light of each kind.
local function directLight(
	world: World,
	surface: Surface,
	material: any,
	scatterer: scatter.Scatterer,
	medium: media.Medium,
	random: (kind: Value, use: sampler.Use) -> Value
): Value
	local sum = shader.vec3(0)
	-- The kinds share one GPU loop, so that the program has only one copy of the ray.
	shader.loop(#world.picks, function(kind)
		local light = lights.none()
		for index, pick in world.picks do
			if kind == index - 1 then
				light = pick(surface, random(kind, "light"), random(kind, "place"))
			end
		end
		local reflectance, density = scatterer.evaluate(light.direction, light.density == 0)
		local brought = reflectance * light.arriving * lights.share(light.density, density)
		if brought ~= shader.vec3(0) then
			local origin, goesThrough = leave(surface, material, light.direction)
			if light.distance < lights.ENDLESS then
				local crossed = media.after(surface, medium, goesThrough)
				brought *= media.transmittance(crossed, light.distance) * media.dimming(crossed)
			end
			sum += brought * world.rays.passing(surface.position, origin, light)
		end
	end)
	return sum
end

--- `seed` is a UInt that differs for each path.
return function(world: World, origin: Value, direction: Value, random: sampler.Random, seed: Value): Value
	local radiance, carried, medium = shader.vec3(0), shader.vec3(1), media.air()
	-- Where the path last changed direction, and the density with which it picked the new one.
	local turnedAt, density = origin, shader.float(0)
	local wavelength, channel = media.pickColor(random(shader.int(0), "wavelength"))
	local isOneColor, bounce = false, shader.int(0)

	local function take(light: Value, bounces: Value)
		local brought = carried * light
		local isClamped = world.clamp > 0 and bounces >= 2 and color.peak(brought) > world.clamp
		radiance += if isClamped then brought * (world.clamp / color.peak(brought)) else brought
	end

	while true do
		local hit = world.rays.next(origin, direction, bounce == 0, noise.hash(seed + shader.uint(bounce)))
		if not hit.found then
			if bounce == 0 then
				local sun = world.environment.sun()
				return world.environment.background(direction, sun.direction, sun.color)
			end
			take(world.environment.incoming(direction) * lights.share(density, world.sky.density(direction)), bounce)
			break
		end

		local surface = world.read.at(hit)
		local material = world.read.material(surface, -direction)
		medium = media.before(surface, medium)
		carried *= media.transmittance(medium, hit.distance)
		local glow = surfaces.glow(surface, material) * media.dimming(medium)
		if glow ~= shader.vec3(0) then
			take(glow * lights.share(density, world.emitters.density(hit, surface, turnedAt)), bounce)
		end
		if surface.unlit or shader.float(bounce) >= world.bounces then
			break
		end

		if surface.dispersion and surface.isSolid and surface.dispersion > 0 and not isOneColor then
			carried, isOneColor = carried * channel, true
		end
		local scatterer = scatter.at(surface, material, -direction, media.ior(surface, wavelength))
		local function randomForLight(kind: Value, use: sampler.Use): Value
			return random(bounce * #world.picks + kind, use)
		end
		take(directLight(world, surface, material, scatterer, medium, randomForLight), bounce + 1)

		local onward = scatterer.pick(random(bounce, "lobe"), random(bounce, "direction"))
		carried *= onward.weight
		-- Russian roulette: a dim path is likely to end, and one that goes on makes up for those that did.
		local survival = if bounce < SURE_BOUNCES
			then shader.sign(color.peak(carried))
			else shader.min(color.peak(carried), 1)
		if not (random(bounce, "survival").x < survival) then
			break
		end
		carried /= survival

		local start, goesThrough = leave(surface, material, onward.direction)
		origin, direction, medium = start, shader.normalize(onward.direction), media.after(surface, medium, goesThrough)
		if not onward.isStraight then
			turnedAt, density = surface.position, onward.density
		end
		bounce += 1
	end
	return radiance
end
