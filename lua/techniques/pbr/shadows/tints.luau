--!strict
-- The shadows of blended surfaces and glass.
--
-- Their parts that let no light through are drawn into the shadow maps, like any opaque object. The rest go into a tint
-- map for each cascade. A texel of that has the product of the colours that they let through, and in alpha the place of
-- the one that is nearest to the sun. Only points beyond that place are tinted.

local drawMaps = require("./maps")
local filter = require("./filter")
local fit = require("./fit")
local gltf = require("@jess/gltf")
local passing = require("./passing")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Passes = {
	--- Draws a rough depth of these surfaces from the camera, so that the maps can be fitted to them too.
	drawDepth: () -> render.Target,
	draw: (maps: drawMaps.Maps) -> filter.Tint,
}

-- A surface that passes less than this is solid, and one that stops less is not there.
local FAINT = 0.002
-- A half float holds this, and no place is as far.
local NOTHING = 60000
local MULTIPLY_AND_KEEP_NEAREST: render.Blend =
	{ source = "zero", destination = "source", alpha = { operation = "min" } }

-- How far a point in the sun's space lies beyond a cascade's centre, in radii. Its depth would be too coarse as a half
-- float.
local function placeOf(cascade: fit.Cascade, point: Value): Value
	return shader.clamp((cascade.center.z - point.z) / cascade.radius, -NOTHING / 2, NOTHING / 2)
end

-- The `draw` of each mesh pass that it takes to reach all such surfaces.
local function casters(blendsAll: boolean?): { { name: string, draw: any } }
	if blendsAll then
		return { { name = "all", draw = "all" } }
	end
	local found: { { name: string, draw: any } } = {}
	if render.sceneUses("blend") then
		table.insert(found, { name = "blended", draw = "blend" })
	end
	if render.sceneUses("transmission") then
		table.insert(found, { name = "glass", draw = { kind = "opaque", transmissive = true } })
	end
	return found
end

return function(graph: render.Graph, readSurface: drawMaps.ReadSurface?, blendsAll: boolean?): Passes
	local function passed(pixel: shader.Values): Value
		return passing((readSurface or gltf.surface)(pixel), shader.frontFacing)
	end

	local function drawDepth(): render.Target
		local depth = graph:depthTarget("seen", { size = { 16, 16 } })
		for _, caster in casters(blendsAll) do
			graph:mesh(`{caster.name}Seen`, { draw = caster.draw, depth = depth, vertex = gltf.vertex })
		end
		return depth
	end

	local function draw(maps: drawMaps.Maps): filter.Tint
		local side = maps.size // 2
		local tints =
			graph:target("tints", { size = { side, side }, layers = maps.depth.layers, clear = { 1, 1, 1, NOTHING } })

		local function keepSolid(pixel: shader.Values)
			if shader.any(passed(pixel):gt(FAINT)) then
				shader.discard()
			end
		end
		local function keepClear(pixel: shader.Values): Value
			local color = passed(pixel)
			local solid = maps.depth:gather(shader.fragCoord.xy / side, { layer = maps.layer })
			local isHidden = shader.all(solid:lt(shader.fragCoord.z))
			if isHidden or shader.all(color:le(FAINT)) or shader.all(color:ge(1 - FAINT)) then
				shader.discard()
			end
			local cascade = maps.cascades:load(maps.layer)
			return shader.vec4(color, placeOf(cascade, pixel.position * cascade.axes))
		end
		for _, caster in casters(blendsAll) do
			maps.drawEach(`{caster.name}Solid`, keepSolid, function(layer)
				return { draw = caster.draw, depth = maps.depth:layer(layer), depthBias = { slope = 2 } }
			end)
			maps.drawEach(`{caster.name}Tint`, keepClear, function(layer)
				return { draw = caster.draw, color = tints:layer(layer), blend = MULTIPLY_AND_KEEP_NEAREST }
			end)
		end

		-- These texels are wider than the shadow map's, so a surface must be lifted further not to tint itself.
		local function locate(cascade: fit.Cascade, point: Value, normal: Value): Value
			return placeOf(cascade, point) - 4 / side / shader.max(normal.z, 0.05)
		end
		local function sample(layer: Value, uv: Value, place: Value): Value
			local isBeyond = shader.any(tints:gather(uv, { layer = layer, channel = 3 }):lt(place))
			return shader.select(isBeyond, tints:sample(uv, { layer = layer }).rgb, 1)
		end
		return { locate = locate, sample = sample }
	end

	return { drawDepth = drawDepth, draw = draw }
end
