--!strict
-- Conversions between the screen, the camera and the world, and between directions and maps of them.
--
--   local position = space.worldPosition(pixel.uv, depth:sample(pixel.uv))
--   local sky = environment:sample(space.toEquirectangular(space.viewRay(pixel.uv)), { level = 0 })
--
-- `uv` runs from 0 to 1 from the top left, and `depth` is what a depth target holds. The camera looks down -Z in view
-- space, and may be perspective or orthographic.

local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

local space = {}

--- Clip space's x and y, from -1 to 1 with y up.
function space.toNdc(uv: Value): Value
	return uv * shader.vec2(2, -2) + shader.vec2(-1, 1)
end

--- The Vec3f of uv and depth at which a clip position lands.
function space.toUv(clip: Value): Value
	return clip.xyz / clip.w * shader.vec3(0.5, -0.5, 1) + shader.vec3(0.5, 0.5, 0)
end

--- Coordinates in which circles are round: 0 in the middle, y from -1 at the bottom to 1 at the top.
function space.centered(uv: Value): Value
	return space.toNdc(uv) * shader.vec2(shader.targetSize.x / shader.targetSize.y, 1)
end

--- The Vec3f of uv and depth at which the camera sees a point in the world.
function space.project(position: Value): Value
	return space.toUv(shader.viewProjection * shader.vec4(position, 1))
end

--- The point in view space that is seen at this uv and depth.
function space.viewPosition(uv: Value, depth: Value): Value
	local point = shader.inverseProjection * shader.vec4(space.toNdc(uv), depth, 1)
	return point.xyz / point.w
end

--- The point in the world that is seen at this uv and depth.
function space.worldPosition(uv: Value, depth: Value): Value
	return (shader.inverseView * shader.vec4(space.viewPosition(uv, depth), 1)).xyz
end

--- How far in front of the camera a depth is, along its axis, in the scene's units.
function space.viewDepth(depth: Value): Value
	local point = shader.inverseProjection[2].zw * depth + shader.inverseProjection[3].zw
	return -point.x / point.y
end

--- The ray through a uv, in the world: its unit direction, and then where it crosses the near plane.
function space.viewRay(uv: Value): (Value, Value)
	local along = space.viewPosition(uv, 0.5) - space.viewPosition(uv, 0)
	return shader.normalize((shader.inverseView * shader.vec4(along, 0)).xyz), space.worldPosition(uv, 0)
end

--- The texel of a target that holds a uv, as an ivec2 for `load`. Past an edge, it is the edge's.
function space.texel(target: render.Target, uv: Value): Value
	-- A half-size pass asks at the corners of texels, where rounding would pick any of the four.
	local size = target:size()
	return shader.ivec2(shader.clamp(uv * size - 0.01, 0, size - 1))
end

--- The point in view space that a depth target holds at a uv. It is exactly on the surface that was drawn there.
function space.viewSurface(depth: render.Target, uv: Value): Value
	local texel = space.texel(depth, uv)
	return space.viewPosition((shader.vec2(texel) + 0.5) / depth:size(), depth:load(texel))
end

--- The normal in view space of the face that a depth target holds at a uv.
function space.viewNormal(depth: render.Target, uv: Value): Value
	local center = space.viewSurface(depth, uv)
	-- Past an edge there is none. Only the texels can tell: a GPU may round the same arithmetic two ways.
	local function neighbour(place: Value): (Value, Value)
		return space.viewSurface(depth, place) - center, space.texel(depth, place) ~= space.texel(depth, uv)
	end
	-- Of two neighbours, the nearer in depth is the likelier to lie on the same surface.
	local function tangent(step: Value, fallback: Value): Value
		local ahead, hasAhead = neighbour(uv + step / depth:size())
		local back, hasBehind = neighbour(uv - step / depth:size())
		local behind = -back
		local isAheadNearer = not hasBehind or shader.abs(ahead.z) < shader.abs(behind.z)
		return shader.normalize(if hasAhead and isAheadNearer then ahead elseif hasBehind then behind else fallback)
	end
	local right = tangent(shader.vec2(1, 0), shader.vec3(1, 0, 0))
	return shader.normalize(shader.cross(right, tangent(shader.vec2(0, -1), shader.vec3(0, 1, 0))))
end

--- Where a unit direction lies in a panorama that has -Z in the middle, +X to its right and +Y along the top.
function space.toEquirectangular(direction: Value): Value
	-- At a pole both arguments would be zero, for which atan2 has no value.
	local ahead = if direction.xz == shader.vec2(0) then 1 else -direction.z
	local latitude = shader.acos(shader.clamp(direction.y, -1, 1))
	return shader.vec2(shader.atan2(direction.x, ahead) / (2 * math.pi) + 0.5, latitude / math.pi)
end

--- The inverse of `toEquirectangular`.
function space.fromEquirectangular(uv: Value): Value
	local longitude, latitude = (uv.x - 0.5) * 2 * math.pi, uv.y * math.pi
	local ring = shader.sin(latitude)
	return shader.vec3(shader.sin(longitude) * ring, shader.cos(latitude), -shader.cos(longitude) * ring)
end

--- The unit direction that samples a cube at this uv of this layer, from 0 to 5: +X, -X, +Y, -Y, +Z, -Z.
function space.cubeDirection(face: Value, uv: Value): Value
	local u, v = uv.x * 2 - 1, uv.y * 2 - 1
	local faces = shader.array({
		shader.vec3(1, -v, -u),
		shader.vec3(-1, -v, u),
		shader.vec3(u, 1, v),
		shader.vec3(u, -1, -v),
		shader.vec3(u, -v, 1),
		shader.vec3(-u, -v, -1),
	})
	return shader.normalize(faces[face])
end

-- Unlike `sign`, it is never 0.
local function side(value: Value): Value
	return shader.select(value:ge(0), 1, -1)
end

local function unfold(point: Value, isLower: Value): Value
	return if isLower then (1 - shader.abs(point.yx)) * side(point) else point
end

--- Packs a direction into a Vec2f from -1 to 1, by the octahedral mapping.
function space.toOctahedral(direction: Value): Value
	return unfold(direction.xy / shader.dot(shader.abs(direction), shader.vec3(1)), direction.z < 0)
end

--- The inverse of `toOctahedral`.
function space.fromOctahedral(packed: Value): Value
	local height = 1 - shader.abs(packed.x) - shader.abs(packed.y)
	return shader.normalize(shader.vec3(unfold(packed, height < 0), height))
end

--- A direction with a length of 1. It leaves zero as zero, which `shader.normalize` would turn into NaN.
function space.unit(direction: Value): Value
	return direction * shader.inverseSqrt(shader.max(shader.dot(direction, direction), 1e-30))
end

--- A Mat3f rotation that takes +Z to a unit normal (Duff et al., 2017).
function space.basis(normal: Value): Value
	local sign = side(normal.z)
	local shrink = -normal.xy / (sign + normal.z)
	local tangent = shader.vec3(shader.vec2(1, 0) + sign * normal.x * shrink, -sign * normal.x)
	return shader.mat3(tangent, shader.cross(normal, tangent), normal)
end

--- A Mat2f that turns +X towards +Y by an angle in radians.
function space.rotation(angle: Value): Value
	return shader.mat2(shader.cos(angle), shader.sin(angle), -shader.sin(angle), shader.cos(angle))
end

return table.freeze(space)
