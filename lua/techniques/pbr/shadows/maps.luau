--!strict
-- Draws the opaque objects into the shadow maps, which are the layers of one depth target.

local fit = require("./fit")
local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type ReadSurface = (pixel: shader.Values) -> gltf.Surface

export type Maps = {
	--- Where each map lies.
	cascades: render.Buffer,
	depth: render.Target,
	size: number,
	--- Takes a point from the sun's space to a map's clip space.
	toClip: (cascade: fit.Cascade, point: Value) -> Value,
	--- Inside the stages of `drawEach`, the layer that is being drawn.
	layer: Value,
	--- Declares a mesh pass for each map. `attach` gives its attachments, and which objects it draws.
	drawEach: (name: string, fragment: shader.FragmentStage?, attach: (layer: number) -> render.MeshSpec) -> (),
}

-- The sun's direction may come from an image, which only the GPU reads, so the vertex stage applies the real view.
-- This camera only keeps the main one from deciding which faces are culled, as a mirrored one would.
local CAMERA = {
	view = shader.lookAt(shader.vec3(0), shader.vec3(0, 0, -1), shader.vec3(0, 1, 0)),
	projection = shader.orthographic(-1, 1, -1, 1, 0, 1),
}

-- The depth spans the whole scene, since a shadow may come from anywhere in it.
local function toClip(cascade: fit.Cascade, point: Value): Value
	local depth = (shader.dot(shader.sceneCenter, cascade.axes[2]) - point.z) / (shader.sceneRadius * 2.5) + 0.5
	return shader.vec3((point.xy - cascade.center.xy) / cascade.radius, depth)
end

return function(
	graph: render.Graph,
	cascades: render.Buffer,
	size: number,
	surface: ReadSurface?,
	blendsAll: boolean?
): Maps
	local layers = cascades.count :: number
	-- The sun's depth is linear, so it gains nothing from floats. Some GPUs clear and write this format faster.
	local depth = graph:depthTarget("maps", { format = "Depth24Plus", size = { size, size }, layers = layers })
	local layer = shader.parameter("layer", shader.int(0))

	local function drawEach(name: string, fragment: shader.FragmentStage?, attach: (layer: number) -> render.MeshSpec)
		local program = shader.program({
			vertex = function(vertex)
				local cascade, position = cascades:load(layer), shader.model * shader.vec4(vertex.position, 1)
				local clip = shader.vec4(toClip(cascade, position.xyz * cascade.axes), 1)
				return clip, if fragment then select(2, gltf.vertex(vertex)) else {}
			end,
			fragment = fragment,
		})
		for index = 0, layers - 1 do
			local pass = attach(index)
			pass.program, pass.bind, pass.camera = program, { layer = index }, CAMERA
			graph:mesh(`{name}{index + 1}`, pass)
		end
	end

	-- A user's surface may discard pixels, and those must not cast a shadow.
	local cutHoles: any = surface and function(pixel: shader.Values)
		surface(pixel)
	end
	if not blendsAll then
		local opaque: any = if render.sceneUses("transmission") then { transmissive = false } else nil
		drawEach("opaque", cutHoles, function(index)
			return { draw = opaque, depth = depth:layer(index), depthBias = { slope = 2 } }
		end)
	end
	return { cascades = cascades, depth = depth, size = size, toClip = toClip, layer = layer, drawEach = drawEach }
end
