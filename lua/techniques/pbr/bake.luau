--!strict
-- Turns a panorama, or the built-in sky, into what shading can read quickly: a sun, and cube maps of the rest.
--
-- Every pass here runs once, and again only when the panorama or a parameter that it reads changes.

local brdf = require("@jess/brdf")
local color = require("@jess/color")
local panoramas = require("./panorama")
local render = require("@jess/render")
local shader = require("@jess/shader")
local space = require("@jess/space")
local sun = require("./sun")

type Value = shader.Value
type Shade = (direction: Value, mip: Value) -> Value

--- What stands in for the panorama if the user has given none.
export type Sky = { radiance: (direction: Value) -> Value, sun: { direction: Value, color: Value } }

export type Baked = {
	--- Each of these has one element: a `sun.Cone`, and the sun's `direction` and `color`.
	cone: render.Buffer,
	sun: render.Buffer,
	--- The light without the sun, as a surface of some roughness mirrors it.
	radiance: (direction: Value, roughness: Value) -> Value,
	--- A cube of the illuminance over pi, without the sun.
	matte: render.Target?,
}

local SIZE = 256
local ROUGHEST_MIP = 5
-- Matte light is summed over this many patches of the panorama, into a cube of this size.
local COLUMNS, ROWS, MATTE_SIZE = 64, 32, 32

-- The cube that a program reads, and the mip that it fills.
local source = shader.texture("source", { type = "cube" })
local faces = shader.texture("faces", { type = "cube" })

local texelDirection = shader.func("texelDirection", function(id: Value, size: Value): Value
	return space.cubeDirection(id.z, (shader.vec2(id.xy) + 0.5) / size)
end)

-- A program that fills one mip of a cube. The size is read at run time, so that it serves for any mip.
local function filler(shade: Shade): shader.Program
	return shader.compute({
		run = function(id)
			local size = shader.float(shader.threadCount.x)
			local light = shade(texelDirection(id, size), shader.log2(SIZE / size))
			faces:store(id.xy, shader.vec4(light, 1), { layer = id.z })
		end,
	})
end

-- The mean over a GGX lobe, seen head on. Each sample reads the mip whose texels span its share of the lobe, so that
-- few are enough (Křivánek and Colbert, 2008).
local function convolve(normal: Value, mip: Value): Value
	local roughness = 1 - shader.sqrt(shader.saturate(1 - mip / ROUGHEST_MIP))
	local count = shader.int(shader.round(12 * 2 ^ mip))
	local basis = space.basis(normal)
	local sum = shader.vec4(0)
	shader.loop(count, function(index)
		local half = brdf.microfacet(index, count, roughness)
		local light = shader.reflect(shader.vec3(0, 0, -1), half)
		local solidAngle = 4 / (shader.float(count) * brdf.distribution(half.z, roughness))
		local level = 0.5 * shader.log2(solidAngle * 6 * SIZE ^ 2 / (4 * math.pi)) + 0.5
		sum += source:sample(basis * light, { level = level }) * shader.saturate(light.z)
	end)
	return sum.rgb / sum.a
end

-- Gives a cube with plain mips, and one whose mips are blurred for each roughness.
local function prefilter(graph: render.Graph, radiance: Shade): (render.Target, render.Target)
	local sharp = graph:target("sharp", { size = { SIZE, SIZE }, cube = true, mips = ROUGHEST_MIP + 2 })
	local blurred = graph:target("blurred", { size = { SIZE, SIZE }, cube = true, mips = ROUGHEST_MIP + 1 })
	local function fill(name: string, program: shader.Program, cube: render.Target, mip: number, from: render.Target?)
		graph:compute(`{name}{mip}`, {
			once = true,
			over = { SIZE / 2 ^ mip, SIZE / 2 ^ mip, 6 },
			program = program,
			bind = { faces = cube:mip(mip), source = from },
		})
	end
	local resample = filler(function(direction)
		return source:sample(direction, { level = 0 }).rgb
	end)
	local blur = filler(convolve)

	fill("shrink", filler(radiance), sharp, 0)
	for mip = 1, ROUGHEST_MIP + 1 do
		fill("shrink", resample, sharp, mip, sharp:mip(mip - 1))
	end
	fill("blur", resample, blurred, 0, sharp)
	for mip = 1, ROUGHEST_MIP do
		fill("blur", blur, blurred, mip, sharp)
	end
	return sharp, blurred
end

-- Splits the light of each patch of the sphere into the sun's and the rest. The rest is summed as a vector for each
-- channel. Its dot product with a normal is exactly the patch's illuminance, however small and bright a lamp in it is,
-- unless the surface's horizon cuts the patch.
local function gather(graph: render.Graph, panorama: panoramas.Panorama, cone: render.Buffer, painted: render.Target)
	local element = { rest = shader.mat3, sun = shader.vec3, toSun = shader.vec3 }
	local patches = graph:buffer("patches", { element = element, count = COLUMNS * ROWS })
	graph:compute("gather", {
		once = true,
		over = { COLUMNS, ROWS },
		run = function(id)
			local corner, grid = shader.vec2(id.xy), shader.vec2(COLUMNS, ROWS)
			local found, hasImage = cone:load(0), panorama.exists()
			local rest, sunlight, toSun = shader.mat3(), shader.vec3(0), shader.vec3(0)
			panorama.each(2048, corner / grid, (corner + 1) / grid, function(direction, radiance, area)
				local kept, flow = sun.remove(found, direction, radiance), direction * area
				sunlight += (radiance - kept) * area
				toSun += flow * color.luminance(radiance - kept)
				kept = shader.select(hasImage, kept, painted:sample(direction, { level = 2 }).rgb)
				rest += shader.mat3(flow * kept.r, flow * kept.g, flow * kept.b)
			end)
			patches:store(id.y * COLUMNS + id.x, { rest = rest, sun = sunlight, toSun = toSun })
		end,
	})
	return patches
end

-- Reading the patches takes most of the time, so each thread fills a texel of all six faces.
local function integrate(graph: render.Graph, patches: render.Buffer): render.Target
	local matte = graph:target("matte", { size = { MATTE_SIZE, MATTE_SIZE }, cube = true })
	graph:compute("integrate", {
		once = true,
		over = { MATTE_SIZE, MATTE_SIZE },
		run = function(id)
			local normals, sums = {}, table.create(6, shader.vec3(0))
			for face = 1, 6 do
				normals[face] = texelDirection(shader.uvec3(id.xy, face - 1), MATTE_SIZE)
			end
			shader.loop(COLUMNS * ROWS, function(index)
				local rest = patches:load(index).rest
				for face, normal in normals do
					sums[face] += shader.max(normal * rest, 0)
				end
			end)
			for face, sum in sums do
				matte:store(id.xy, shader.vec4(shader.min(sum / math.pi, color.LARGEST), 1), { layer = face - 1 })
			end
		end,
	})
	return matte
end

local function sumSun(
	graph: render.Graph,
	patches: render.Buffer,
	cone: render.Buffer,
	hasImage: () -> Value,
	sky: Sky
): render.Buffer
	local found = graph:buffer("sun", { element = { direction = shader.vec3, color = shader.vec3 }, count = 1 })
	graph:compute("sumSun", {
		once = true,
		over = found,
		run = function()
			local light, toSun = shader.vec3(0), cone:load(0).axis * 1e-12
			shader.loop(COLUMNS * ROWS, function(index)
				local patch = patches:load(index)
				light, toSun = light + patch.sun, toSun + patch.toSun
			end)
			local own = { direction = shader.normalize(toSun), color = light }
			found:store(0, shader.select(hasImage(), own, sky.sun))
		end,
	})
	return found
end

return function(graph: render.Graph, panorama: panoramas.Panorama, sky: Sky, wantsMatte: boolean): Baked
	local cone = graph:buffer("sunCone", { element = sun.cone, count = 1 })
	graph:compute("findSun", {
		once = true,
		over = cone,
		run = function()
			cone:store(0, sun.find(panorama))
		end,
	})
	local sharp, blurred = prefilter(graph, function(direction)
		local sunless = sun.remove(cone:load(0), direction, panorama.sample(direction, SIZE * 4))
		-- A lamp other than the sun may be brighter than the cube's half floats can hold.
		return if panorama.exists() then shader.min(sunless, color.LARGEST) else sky.radiance(direction)
	end)
	local patches = gather(graph, panorama, cone, sharp)
	local matte = if wantsMatte then integrate(graph, patches) else nil
	return {
		cone = cone,
		sun = sumSun(graph, patches, cone, panorama.exists, sky),
		radiance = function(direction, roughness)
			return blurred:sample(direction, { level = ROUGHEST_MIP * roughness * (2 - roughness) }).rgb
		end,
		matte = matte,
	}
end
