-- Inputs whose right answers are known, and a way to see what an effect makes of them.

local shader = require("@jess/shader")
local space = require("@jess/space")
local test = require("@jess/test")

local stage = {}

--- A target painted by a function of the pixel's whole coordinates, which gives a Float, a Vec3f or a Vec4f.
function stage.paint(graph, name: string, paint: (xy: any) -> any)
	return graph:fullscreen(name, {
		fragment = function()
			local value = paint(shader.floor(shader.fragCoord.xy))
			return if value.type == "Vec4f" then value else shader.vec4(shader.vec3(value), 1)
		end,
	})
end

--- A painter of one pixel on a plain ground.
function stage.spot(x: number, y: number, brightness: any, ground: number?)
	return function(xy)
		return shader.select(shader.all(xy:eq(shader.vec2(x, y))), brightness, ground or 0)
	end
end

--- A painter of one colour.
function stage.flat(...: number)
	local value = if select("#", ...) == 4 then shader.vec4(...) else shader.vec3(...)
	return function()
		return value
	end
end

--- Renders the target that `declare` returns, without clamping or encoding it.
function stage.render(declare: (graph: any) -> any, options: any?)
	local all = table.clone(options or {})
	all.target = "result"
	return test.render(function(graph)
		local target = declare(graph)
		graph:fullscreen("copy", {
			color = { graph:target("result", { format = "Rgba32Float" }), graph.output },
			fragment = function()
				local texel = target:load(shader.ivec2(shader.fragCoord.xy))
				return texel, texel
			end,
		})
	end, all)
end

--- Renders an effect over a painted input.
function stage.apply(effect, paint: (xy: any) -> any, settings: any?, options: any?)
	return stage.render(function(graph)
		return effect(graph, stage.paint(graph, "input", paint), settings)
	end, options)
end

--- A plane of points at `offset` along `normal`. It exists only where `where` says so, if that is given.
export type Plane = { normal: { number }, offset: number, color: any, roughness: number?, where: any? }

--- Ray-traces planes into the targets `sceneColor`, `normals` and `depth`, and returns those.
--- A plane's `color` is a list, or like its `where` a function of the point.
function stage.planes(graph, planes: { Plane })
	local color, normals, depth = graph:target("sceneColor"), graph:target("normals"), graph:depthTarget("depth")
	for index, plane in planes do
		graph:fullscreen(`plane{index}`, {
			color = { color, normals },
			depth = depth,
			keep = true,
			fragment = function(pixel)
				local normal, ray, origin = shader.vec3(table.unpack(plane.normal)), space.viewRay(pixel.uv)
				local distance = (plane.offset - shader.dot(origin, normal)) / shader.dot(ray, normal)
				local point = origin + ray * distance
				local z = space.project(point).z
				shader.when(
					shader.none(shader.all(distance:gt(0), z:lt(1), if plane.where then plane.where(point) else true)),
					shader.discard
				)
				shader.writeDepth(z)
				local paint = if type(plane.color) == "table"
					then shader.vec3(table.unpack(plane.color))
					else plane.color(point)
				return shader.vec4(shader.vec3(paint), 1), shader.vec4(normal, plane.roughness or 1)
			end,
		})
	end
	return color, normals, depth
end

--- The pixel of a 64 by 64 picture at which a point is seen.
function stage.pixelOf(point: { number }, camera: any): (number, number)
	local uv = test.evaluate(function()
		return space.project(shader.vec3(table.unpack(point))).xy
	end, camera)
	return math.floor(uv[1] * 64), math.floor(uv[2] * 64)
end

--- The mean difference in red between two pictures of one size.
function stage.error(a, b): number
	local sum = 0
	for y = 0, a.height - 1 do
		for x = 0, a.width - 1 do
			sum += math.abs(a:pixel(x, y)[1] - b:pixel(x, y)[1])
		end
	end
	return sum / (a.width * a.height)
end

--- Checks that every pixel has one value.
function stage.expectFlat(image, expected: any, tolerance: number, region: { number }?)
	test.near(image:min(region), expected, tolerance, "the least")
	test.near(image:max(region), expected, tolerance, "the greatest")
end

return stage
