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

-- An object is the surface that the depth holds if their distances differ by less than this share.
local TOLERANCE = 0.002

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

--- Draws the target `velocity`, and gives it with the depth of the surfaces that it is for. Those are the surfaces in
--- `depth`, except where a blended one in front is at least half opaque.
function motion.draw(
	graph: render.Graph,
	depth: Target,
	surfaceOf: ((shader.Values) -> gltf.Surface)?
): (Target, Target)
	local velocity = effect.scaled(graph, "velocity", depth, 1, "Rg16Float")
	local nearest = graph:depthTarget("nearest", { like = velocity })
	graph:fullscreen("camera", {
		color = velocity,
		depth = nearest,
		fragment = function(pixel)
			local z = depth:load(shader.ivec2(shader.fragCoord.xy))
			shader.writeDepth(z)
			return motion.ofCamera(pixel.uv, z)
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
			local alpha = (surfaceOf or gltf.surface)(pixel).baseColor.a
			local drawn = space.viewDepth(depth:load(shader.ivec2(shader.fragCoord.xy)))
			-- The technique may have left this object out, or moved its vertices.
			local isInDepth = shader.abs(space.viewDepth(pixel.now.z / pixel.now.w) - drawn) <= drawn * TOLERANCE
			local isBlended = shader.material("blended") > 0 or alpha < 1
			if alpha < 0.5 or not (isInDepth or isBlended) then
				shader.discard()
			end
			-- What was behind the camera comes from off screen.
			return if pixel.before.w > 0 then space.toUv(pixel.now).xy - space.toUv(pixel.before).xy else shader.vec2(2)
		end,
	})
	return velocity, nearest
end

return table.freeze(motion)
