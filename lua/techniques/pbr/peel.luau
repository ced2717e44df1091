--!strict
-- Sorts see-through surfaces at every pixel, by depth peeling (Everitt, 2001).
--
--   local peel = preparePeeling(graph, part)
--   local depths = peel({ far = opaqueDepth, layers = 4 })
--
-- No order of objects is right for a mesh that overlaps itself, or for two that cross. So a cheap pass finds the depth
-- of the nearest such surface at each pixel, another finds the nearest behind that, and so on. A pass that tests for
-- one of those depths exactly then shades just that layer.

local gltf = require("@jess/gltf")
local parts = require("./parts")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Target = render.Target

--- The surfaces to sort lie behind the depths in `near`, if that is given, and no farther than those in `far`.
export type Slab = { near: Target?, far: Target, layers: number }

--- Gives the depth of each layer, from the nearest. A pixel that has no such layer is 1.
export type Peel = (slab: Slab) -> { Target }

local near = shader.texture("slabNear", { type = "depth" })
local far = shader.texture("slabFar", { type = "depth" })

return function(graph: render.Graph, part: parts.Part): Peel
	local function program(hasNear: boolean): shader.Program
		return shader.program({
			vertex = gltf.vertex,
			fragment = function(pixel)
				-- This discards the pixels that belong to other parts.
				part.surface(pixel)
				local texel, depth = shader.ivec2(shader.fragCoord.xy), shader.fragCoord.z
				if depth > far:load(texel) or hasNear and depth <= near:load(texel) then
					shader.discard()
				end
			end,
		})
	end
	local first, later = program(false), program(true)

	return function(slab)
		local depths: { Target } = {}
		for layer = 1, slab.layers do
			local inFront = depths[layer - 1] or slab.near
			depths[layer] = graph:depthTarget(`depth{layer}`)
			graph:mesh(`peel{layer}`, {
				draw = part.draw,
				depth = depths[layer],
				program = if inFront then later else first,
				bind = { slabNear = inFront, slabFar = slab.far },
			})
		end
		return depths
	end
end
