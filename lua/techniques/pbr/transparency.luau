--!strict
-- Draws what can be seen through over the opaque picture: glass, and half-transparent blended surfaces.
--
-- Glass bends and tints the picture behind it. So the blended surfaces behind the glass are drawn first, then the glass,
-- and then the blended surfaces in front of it.

local gltf = require("@jess/gltf")
local parts = require("./parts")
local preparePeeling = require("./peel")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Target = render.Target
type Value = shader.Value

export type Scene = {
	--- The opaque picture, which is drawn over, and its depth, which is only read.
	color: Target,
	depth: Target,
	parts: parts.Parts,
	layers: { blended: number, glass: number },
	--- Gives a surface's colour and alpha. For glass, `behind` is the picture that it shows.
	shade: (pixel: shader.Values, surface: gltf.Surface, behind: any) -> Value,
	--- Gives the share of that picture that glass lets through, as a Vec3f.
	transmitted: (surface: gltf.Surface) -> Value,
}

export type SeenThrough = {
	apparentDepth: () -> Target,
	overlay: { color: Target, depth: Target, under: Target }?,
}

local function here(target: shader.Texture): Value
	return target:load(shader.ivec2(shader.fragCoord.xy))
end

-- Declares a depth target that holds what `depthHere` gives at each pixel.
local function fillDepth(graph: render.Graph, name: string, depthHere: () -> Value): Target
	local target = graph:depthTarget(name)
	graph:fullscreen(name, {
		color = {},
		depth = target,
		fragment = function()
			shader.writeDepth(depthHere())
		end,
	})
	return target
end

-- The eye follows and focuses on what lies behind a clear pane. With any other glass, it stays on the surface.
local function isClearPane(surface: any): Value
	local tint = surface.baseColor
	local passed = surface.transmission * (1 - surface.metallic) * shader.min(tint.r, tint.g, tint.b)
	return tint.a < 0.5 or passed > 0.5 and surface.roughness < 0.25 and (surface.thickness or 0) == 0
end

local function drawApparentDepth(graph: render.Graph, depth: Target, glass: parts.Part): Target
	local apparent = fillDepth(graph, "apparentDepth", function()
		return here(depth)
	end)
	graph:mesh("apparentGlass", {
		draw = glass.draw,
		depth = apparent,
		vertex = gltf.vertex,
		fragment = function(pixel)
			if isClearPane(glass.surface(pixel)) then
				shader.discard()
			end
		end,
	})
	return apparent
end

-- What a target holds now, before the passes that are declared later.
local function soFar(graph: render.Graph, target: Target): Target
	local last: any
	for _, pass in graph:passes() do
		if pass.color == target then
			last = pass
		end
	end
	return target:after(last)
end

-- Returns a function that draws the blended surfaces within a slab, in a scope of the name that it is given. That gives
-- their premultiplied colour, and the depth of the nearest.
local function prepareBlending(
	graph: render.Graph,
	scene: Scene,
	part: parts.Part
): (string, preparePeeling.Slab) -> (Target, Target)
	local peel = preparePeeling(graph, part)
	local far = shader.texture("slabFar", { type = "depth" })
	local shading = shader.program({
		vertex = gltf.vertex,
		fragment = function(pixel)
			if shader.fragCoord.z > here(far) then
				shader.discard()
			end
			return scene.shade(pixel, part.surface(pixel))
		end,
	})

	return function(name, slab)
		return graph:scope(name, function()
			local depths, color = peel(slab), graph:target("color", { clear = { 0, 0, 0, 0 } })
			local function draw(pass: string, depth: Target, compare: shader.Compare)
				graph:mesh(pass, {
					draw = part.draw,
					color = color,
					blend = "alpha",
					depth = depth,
					depthMode = "test",
					depthCompare = compare,
					program = shading,
					bind = { slabFar = slab.far },
				})
			end
			-- What lies behind the last layer is only in the order of its objects. Little of it shows through so many.
			draw("rest", depths[#depths], "greater")
			for layer = #depths, 1, -1 do
				draw(`layer{layer}`, depths[layer], "equal")
			end
			return color, depths[1]
		end)
	end
end

local function layOver(graph: render.Graph, name: string, picture: Target, premultiplied: Target)
	graph:fullscreen(name, {
		color = picture,
		blend = "premultiplied",
		fragment = function()
			return here(premultiplied)
		end,
	})
end

-- Draws the glass behind the last sorted layer, in no order. It tints and reflects, but neither bends nor blurs.
-- A blend has one alpha for three channels. So one pass gives the picture the glass's hue, and the next dims it.
local function drawDeepGlass(graph: render.Graph, scene: Scene, part: parts.Part, lastLayer: Target)
	local function draw(
		name: string,
		blend: any,
		paint: (pixel: shader.Values, surface: any, passed: Value, most: Value) -> Value
	)
		graph:mesh(name, {
			draw = part.draw,
			color = scene.color,
			blend = blend,
			depth = lastLayer,
			depthMode = "test",
			depthCompare = "greater",
			vertex = gltf.vertex,
			fragment = function(pixel)
				if shader.fragCoord.z > here(scene.depth) then
					shader.discard()
				end
				local surface = part.surface(pixel)
				local passed = shader.mix(1, scene.transmitted(surface), surface.baseColor.a)
				return paint(pixel, surface, passed, shader.max(passed.r, passed.g, passed.b, 1e-6))
			end,
		})
	end
	draw("deepGlassTint", "multiply", function(_, _, passed, most)
		return shader.vec4(passed / most, 1)
	end)
	draw("deepGlass", "premultiplied", function(pixel, surface, _, most)
		local own = scene.shade(pixel, surface, function()
			return shader.vec3(0)
		end)
		return shader.vec4(own.rgb * own.a, 1 - most)
	end)
end

-- Shades the layers of glass from the back. Each shows the picture as the layers behind it have left it.
local function drawGlass(graph: render.Graph, scene: Scene, part: parts.Part, depths: { Target })
	for layer = #depths, 1, -1 do
		local behind = require("./transmission")(graph, soFar(graph, scene.color), scene.depth)
		graph:mesh(`glass{layer}`, {
			draw = part.draw,
			color = scene.color,
			blend = "alpha",
			depth = depths[layer],
			depthMode = "test",
			depthCompare = "equal",
			vertex = gltf.vertex,
			fragment = function(pixel)
				return scene.shade(pixel, part.surface(pixel), behind)
			end,
		})
	end
end

return function(graph: render.Graph, scene: Scene): SeenThrough
	local glass, translucent = scene.parts.glass, scene.parts.translucent
	local drawBlended = translucent and prepareBlending(graph, scene, translucent)

	local frontDepth = scene.depth
	if glass then
		local slab: preparePeeling.Slab = { far = scene.depth, layers = scene.layers.glass }
		local depths = graph:scope("glass", function()
			return preparePeeling(graph, glass)(slab)
		end)
		if drawBlended then
			local behindGlass: preparePeeling.Slab =
				{ near = depths[1], far = scene.depth, layers = scene.layers.blended // 2 }
			layOver(graph, "overlayBehind", scene.color, (drawBlended("blendBehind", behindGlass)))
			frontDepth = fillDepth(graph, "frontDepth", function()
				return shader.min(here(scene.depth), here(depths[1]))
			end)
		end
		drawDeepGlass(graph, scene, glass, depths[#depths])
		drawGlass(graph, scene, glass, depths)
	end

	local overlay = nil
	if drawBlended then
		local color, nearest = drawBlended("blend", { far = frontDepth, layers = scene.layers.blended })
		overlay = { color = color, depth = nearest, under = soFar(graph, scene.color) }
		layOver(graph, "overlay", scene.color, color)
	end

	return {
		apparentDepth = function()
			return if glass then drawApparentDepth(graph, scene.depth, glass) else scene.depth
		end,
		overlay = overlay,
	}
end
