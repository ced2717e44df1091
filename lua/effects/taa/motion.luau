--!strict
-- Motion vectors: how far each pixel's surface has moved on screen since the last frame.
--
-- The camera's motion is found from the depth, for every pixel. The scene's objects are then drawn over that, each
-- with the place that it had in the last frame, which follows its node, its skin and its morph targets.

local effect = require("@jess/effect")
local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Target = render.Target
type Value = shader.Value
type SurfaceOf = (pixel: shader.Values) -> gltf.Surface

-- An object is the surface that the depth holds if their distances differ by less than this share.
local TOLERANCE = 0.002
-- A surface with less alpha than the first is too faint to follow, and one with less than the second is seen through.
local FAINTEST, SOLID = 0.02, 0.98

local motion = {}

--- The change in uv of a surface that stands still, at this uv and depth.
function motion.ofCamera(uv: Value, depth: Value): Value
	-- Projecting both ways cancels the rounding, so a still camera gives no motion at all.
	local position = space.worldPosition(uv, depth)
	return space.project(position).xy - space.toUv(shader.previousViewProjection * shader.vec4(position, 1)).xy
end

local function movingVertex(vertex: shader.Values): (Value, shader.Values)
	local clip, varyings = gltf.vertex(vertex)
	varyings.now = clip
	varyings.before = shader.previousViewProjection * (shader.previousModel * shader.vec4(vertex.previousPosition, 1))
	return clip, varyings
end

-- The change in uv of an object's surface, from the varyings of `movingVertex`.
local function ofObject(pixel: shader.Values): Value
	-- What was behind the camera comes from off screen.
	return if pixel.before.w > 0 then space.toUv(pixel.now).xy - space.toUv(pixel.before).xy else shader.vec2(2)
end

--- Draws the target `velocity`, and gives it with the depth of the nearest surface that it is for. Its xy is the motion
--- of the surfaces in `depth`. With `blends`, its zw is that of the nearest blended surface in front of them, or else
--- the same again.
function motion.draw(graph: render.Graph, depth: Target, blends: boolean, surfaceOf: SurfaceOf): (Target, Target)
	local velocity = effect.scaled(graph, "velocity", depth, 1, if blends then "Rgba16Float" else "Rg16Float")
	local nearest = graph:depthTarget("nearest", { like = velocity })
	local function depthHere(): Value
		return depth:load(shader.ivec2(shader.fragCoord.xy))
	end

	graph:fullscreen("camera", {
		color = velocity,
		depth = nearest,
		fragment = function(pixel)
			shader.writeDepth(depthHere())
			return motion.ofCamera(pixel.uv, depthHere()).xyxy
		end,
	})
	graph:mesh("objects", {
		draw = "all",
		color = velocity,
		depth = nearest,
		-- The technique's vertex stage may round differently from this one.
		depthBias = { constant = -8, slope = -0.05 },
		vertex = movingVertex,
		fragment = function(pixel)
			local alpha = surfaceOf(pixel).baseColor.a
			-- The technique may have left this object out, or moved its vertices.
			local own, drawn = space.viewDepth(pixel.now.z / pixel.now.w), space.viewDepth(depthHere())
			if shader.abs(own - drawn) > drawn * TOLERANCE or alpha < SOLID then
				shader.discard()
			end
			return ofObject(pixel).xyxy
		end,
	})
	if blends then
		graph:mesh("blended", {
			-- A technique's own surfaces may be blended whatever their material says.
			draw = if surfaceOf == gltf.surface then "blend" else "all",
			color = { target = velocity, writeMask = "ba" },
			depth = nearest,
			vertex = movingVertex,
			fragment = function(pixel)
				local alpha = surfaceOf(pixel).baseColor.a
				if alpha < FAINTEST or alpha == 1 and shader.material("blended") == 0 then
					shader.discard()
				end
				return ofObject(pixel).xyxy
			end,
		})
	end
	return velocity, nearest
end

return table.freeze(motion)
