--!strict
-- The sun's shadows, from cascades of shadow maps.
--
--   local shadows = castShadows(graph, { sun = environment.sun, depth = depth, normals = normals }, quality)
--   shadows.mask:sample(uv).r    -- the sunlight on the opaque surface at a pixel
--   shadows.at(position, normal) -- the sunlight anywhere, from the coarsest map
--
-- Each map is added to the mask before the next is drawn, so all of them share one allocation. The last covers the
-- whole scene. The others cover what is near the camera, and draw nothing until it is close enough for them to help.

local curtain = require("./curtain")
local noise = require("@jess/noise")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

export type Scene = {
	--- Reads the direction to the sun, inside a stage.
	sun: () -> { direction: Value, color: Value },
	--- The scene's depth, and its normals in world space.
	depth: render.Target,
	normals: render.Target,
}

--- How many maps there are, how many texels each has on a side, and how many of those a pixel tests.
export type Quality = { cascades: number, size: number, taps: number }

export type Shadows = { mask: render.Target, at: (position: Value, normal: Value) -> Value }

-- The sphere that a map covers, and the view depth up to which it is used.
type Cascade = { center: Value, radius: Value, reach: Value }

-- How many times farther each cascade reaches than the one before.
local GROWTH = 3

local comparison = shader.sampler({ compare = "lessEqual" })

-- 1 well within a reach, fading to 0 over its last tenth, where the next cascade takes over.
local function within(reach: Value, viewDepth: Value): Value
	return shader.saturate((reach - viewDepth) / shader.max(reach * 0.1, 1e-20))
end

-- The cascade that comes `steps` before the last.
local function fit(steps: number): Cascade
	-- An animated model can stray a little outside its bounds, and filters read past an edge.
	local sceneRadius = shader.sceneRadius * 1.05
	if steps == 0 then
		return { center = shader.sceneCenter, radius = sceneRadius, reach = shader.far * 2 }
	end
	-- It grows in steps, since shadows shimmer while a map's scale changes.
	local distance = shader.distance(shader.cameraPosition, shader.sceneCenter)
	local reach = 2 ^ (shader.ceil(shader.log2(distance + sceneRadius) * 3) / 3) / GROWTH ^ steps
	local w = (shader.projection * shader.vec4(0, 0, -reach, 1)).w
	local radius = shader.length(shader.vec3(w / shader.projection[0].x, w / shader.projection[1].y, reach / 2))
	local helps = reach > distance - sceneRadius and radius < sceneRadius * 0.7
	local center = (shader.inverseView * shader.vec4(0, 0, -reach / 2, 1)).xyz
	return { center = center, radius = radius, reach = if helps then reach else 0 }
end

-- World space to a map's clip space. The map moves by whole texels, so that its shadows keep still.
local function sunMatrix(cascade: Cascade, direction: Value, size: number): Value
	local up = if shader.abs(direction.y) < 0.99 then shader.vec3(0, 1, 0) else shader.vec3(0, 0, 1)
	local right = shader.normalize(shader.cross(up, direction))
	local function across(axis: Value): Value
		local texels = shader.round(shader.dot(axis, cascade.center) / cascade.radius * size / 2)
		return shader.vec4(axis / cascade.radius, -texels * 2 / size)
	end
	local range = shader.sceneRadius * 2.5
	local along = shader.vec4(-direction / range, shader.dot(direction, shader.sceneCenter) / range + 0.5)
	return shader.transpose(
		shader.mat4(across(right), across(shader.cross(direction, right)), along, shader.vec4(0, 0, 0, 1))
	)
end

-- The sun's direction may come from an image, which only the GPU reads, so the pass's own camera just culls: it
-- holds the whole scene, or nothing while the cascade is idle.
local function cullingCamera(cascade: Cascade): { view: Value, projection: Value }
	local side = shader.sceneRadius * 2
	local eye = shader.sceneCenter + shader.vec3(0, 0, if cascade.reach > 0 then side else -side)
	return {
		view = shader.lookAt(eye, eye - shader.vec3(0, 0, side), shader.vec3(0, 1, 0)),
		projection = shader.orthographic(-side, side, -side, side, 0, side * 2),
	}
end

-- Points that cover the unit disc evenly.
local function spiral(count: number): Value
	local points: { any } = {}
	for index = 1, count do
		points[index] = noise.spiral(index - 1, count)
	end
	return shader.array(points)
end

-- Draws one map, and returns the function that reads it.
local function drawMap(
	graph: render.Graph,
	name: string,
	cascade: Cascade,
	softness: Value,
	scene: Scene,
	quality: Quality
)
	local matrix = graph:buffer(`{name}Matrix`, { element = shader.mat4, count = 1 })
	graph:compute(`{name}Fit`, {
		over = matrix,
		run = function()
			matrix:store(0, sunMatrix(cascade, scene.sun().direction, quality.size))
		end,
	})
	local map = graph:depthTarget(name, { size = { quality.size, quality.size } })
	graph:mesh(name, {
		depth = map,
		depthBias = { slope = 2 },
		camera = cullingCamera(cascade),
		vertex = function(vertex)
			return matrix:load(0) * (shader.model * shader.vec4(vertex.position, 1))
		end,
	})

	local disc = spiral(quality.taps)
	return function(position: Value, normal: Value): Value
		-- Lifted by the filter's radius, a surface stays clear of its own texels at any slope.
		local lifted = position + normal * (softness + 1) * cascade.radius * 2 / quality.size
		local clip = matrix:load(0) * shader.vec4(lifted, 1)
		local uv = clip.xy * shader.vec2(0.5, -0.5) + 0.5
		local lit = 0
		shader.loop(quality.taps, function(tap)
			local offset = disc[tap] * softness / quality.size
			lit += map:sample(uv + offset, { sampler = comparison, compare = clip.z })
		end)
		return lit / quality.taps
	end
end

return function(graph: render.Graph, scene: Scene, quality: Quality): Shadows
	return graph:scope("shadows", function()
		local softness = shader.parameter("softness", quality.size / 640, { min = 0, max = 8 })
		local mask = graph:target("mask", { format = "R8Unorm" })
		local finerReach, maps = 0, {}

		for index = 1, quality.cascades do
			local cascade = fit(quality.cascades - index)
			local reach = shader.max(finerReach, cascade.reach)
			maps[index] = drawMap(graph, `cascade{index}`, cascade, softness, scene, quality)
			graph:draw(`cascade{index}Test`, {
				vertices = 3,
				color = mask,
				blend = "add",
				depth = scene.depth,
				depthMode = "test",
				depthCompare = "greater",
				vertex = function()
					local edge = shader.projection * shader.vec4(0, 0, -shader.max(cascade.reach, shader.near), 1)
					return curtain(if cascade.reach > 0 then shader.min(edge.z / edge.w, 1) else -1)
				end,
				fragment = function()
					local texel = shader.ivec2(shader.fragCoord.xy)
					local uv, depth = shader.fragCoord.xy / shader.targetSize, scene.depth:load(texel)
					local share = within(reach, space.viewDepth(depth)) - within(finerReach, space.viewDepth(depth))
					return shader.vec4(
						maps[index](space.worldPosition(uv, depth), scene.normals:load(texel).xyz) * share
					)
				end,
			})
			finerReach = reach
		end
		return { mask = mask, at = maps[#maps] }
	end)
end
