--!strict
-- How a lamp's shadow map sees the scene: which ray belongs to each place in it. A place is a Vec2f, and the unit disc
-- holds all that the lamp lights.
--
-- Point and spot lights have a fisheye lens. A place's distance from the middle is in proportion to its angle from the
-- axis, so one map holds a whole cone or sphere, with no seams. A directional light's rays are parallel, and span the scene.

local scene = require("@jess/scene")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value
type Light = shader.Values

local lens = {}

-- A Mat3f that takes +Z to the lens's axis. A point light looks down, so that turning it leaves its shadows still.
local function axes(light: Light): Value
	return space.basis(if light.kind == scene.POINT then shader.vec3(0, -1, 0) else light.direction)
end

-- The angle from the axis to the edge of the disc.
local function halfAngle(light: Light): Value
	return shader.max(shader.acos(shader.clamp(light.outerCos, -1, 1)), 1e-3)
end

-- An animated model can stray a little outside its bounds.
local function sceneRadius(): Value
	return shader.sceneRadius * 1.05
end

--- The origin and unit direction of a place's ray.
function lens.ray(light: Light, place: Value): (Value, Value)
	if light.kind == scene.DIRECTIONAL then
		return shader.sceneCenter + axes(light) * shader.vec3(place, -1) * sceneRadius(), light.direction
	end
	local length = shader.max(shader.length(place), 1e-20)
	local angle = length * halfAngle(light)
	return light.position, axes(light) * shader.vec3(place / length * shader.sin(angle), shader.cos(angle))
end

--- The place whose ray passes through a point, and how far along the ray that is.
function lens.locate(light: Light, position: Value): (Value, Value)
	if light.kind == scene.DIRECTIONAL then
		local point = (position - shader.sceneCenter) * axes(light)
		return point.xy / sceneRadius(), point.z + sceneRadius()
	end
	local point = (position - light.position) * axes(light)
	local length = shader.max(shader.length(point.xy), 1e-12)
	return point.xy / length * shader.atan2(length, point.z) / halfAngle(light), shader.length(point)
end

--- At most how far apart the rays of two places are as they pass a point, if the places are 1 apart.
function lens.spread(light: Light, position: Value): Value
	return if light.kind == scene.DIRECTIONAL
		then sceneRadius()
		else shader.distance(position, light.position) * halfAngle(light)
end

return table.freeze(lens)
