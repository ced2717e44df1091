--!strict
-- A path's two kinds of ray: one finds the next surface, and the other what is left of a light on its way.
--
-- They must agree on what is in the way, since a light can be found by either.

local lights = require("./lights")
local noise = require("@jess/noise")
local render = require("@jess/render")
local scatter = require("./scatter")
local scene = require("@jess/scene")
local shader = require("@jess/shader")
local surfaces = require("./surfaces")

type Value = shader.Value

export type Rays = {
	--- `seed` is a UInt that differs for each ray. The camera's own ray passes the faces that a rasteriser culls.
	next: (origin: Value, direction: Value, isFromCamera: Value, seed: Value) -> scene.Hit,
	--- The Vec3f share of a light's sample that reaches `origin`, which is just off the surface at `position`.
	passing: (position: Value, origin: Value, light: lights.Sample) -> Value,
}

-- Files often put a lamp inside a glowing bulb. As in `pbr`, its light gets out through the bulb's outer face.
local function isBulb(hit: scene.Hit): Value
	local material = scene.materials:load(scene.object(hit.objectId).material)
	return hit.frontFacing and (material.emissiveFactor ~= shader.vec3(0) or material.unlit > 0)
end

--- `hooks` is what `pbr/hooks` joins, or nil.
return function(read: surfaces.Reader, hooks: any): Rays
	local isHooked = hooks ~= nil and hooks.changesSurface
	local mayBlend = render.sceneUses("blend") or isHooked and hooks.blend
	local mayBeClear = mayBlend or isHooked or render.sceneUses("transmission")
	local hasLamps = render.sceneUses("lights")

	local function next(origin: Value, direction: Value, isFromCamera: Value, seed: Value): scene.Hit
		local function stops(hit: scene.Hit): Value
			local object = scene.object(hit.objectId)
			if isHooked and read.at(hit).isCut then
				return shader.bool(false)
			elseif isFromCamera and not hit.frontFacing and not object.doubleSided then
				-- The camera may be inside a solid, whose walls count from both sides.
				return read.at(hit).isSolid or shader.bool(false)
			elseif mayBlend and (object.blended or isHooked and hooks.blend) then
				return noise.random(shader.uvec3(seed, hit.objectId, hit.triangle)) < read.at(hit).coverage
			end
			return shader.bool(true)
		end
		return scene.trace(origin, direction, { objects = "all", cull = "none", filter = stops })
	end

	local function passing(position: Value, origin: Value, light: lights.Sample): Value
		local left = shader.vec3(1)
		-- Each surface that lets some light straight through takes its share, and the ray goes on.
		local function stops(hit: scene.Hit): Value
			local object = scene.object(hit.objectId)
			if hasLamps and light.density == 0 and light.distance < lights.ENDLESS and isBulb(hit) then
				return shader.bool(false)
			elseif not (mayBeClear and (isHooked or object.blended or object.transmissive)) then
				return shader.bool(true)
			end
			local surface = read.at(hit)
			local clear = scatter.straightThrough(surface, read.material(surface, -light.direction))
			left *= shader.mix(shader.vec3(1), clear, surface.coverage)
			return left == shader.vec3(0)
		end
		-- The ray ends at the light itself, though it starts a little to one side.
		local aim = light.direction + (position - origin) / light.distance
		local options: scene.RayOptions = { objects = "all", filter = stops }
		local isBlocked = scene.occluded(origin, aim, light.distance, options)
		return shader.select(isBlocked, 0, left)
	end

	return { next = next, passing = passing }
end
