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
-- Matte light is summed over this many patches of the panorama, for a block of this many texels across at a time.
local COLUMNS, ROWS, BLOCK = 64, 32, 16
-- A patch is bright if it could add this share to a block's light. A block lists at most this many bright patches.
local BRIGHT, MOST_BRIGHT = 0.01, 200
-- The sine of the angle from a block's middle to its corner, plus the same for a patch.
local NEAR_HORIZON = math.sqrt(2) * (BLOCK / SIZE + math.pi / COLUMNS)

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
	local sum = shader.var(shader.vec4(0))
	shader.loop(count, function(index)
		local half = brdf.microfacet(index, count, roughness)
		local light = shader.reflect(shader.vec3(0, 0, -1), half)
		local solidAngle = 4 / (shader.float(count) * brdf.distribution(half.z, roughness))
		local level = 0.5 * shader.log2(solidAngle * 6 * SIZE ^ 2 / (4 * math.pi)) + 0.5
		sum:set(sum + source:sample(basis * light, { level = level }) * shader.saturate(light.z))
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
-- unless the surface's horizon cuts the patch. `flow` is the three vectors' sum. `spread` is how far the dot product can be
-- from 0 while the horizon still cuts the light. It follows from how much shorter the sum is than its parts.
local function gather(graph: render.Graph, panorama: panoramas.Panorama, cone: render.Buffer, painted: render.Target)
	local element =
		{ rest = shader.mat3, flow = shader.vec3, spread = shader.vec3, sun = shader.vec3, toSun = shader.vec3 }
	local patches = graph:buffer("patches", { element = element, count = COLUMNS * ROWS })
	graph:compute("gather", {
		once = true,
		over = { COLUMNS, ROWS },
		run = function(id)
			local corner, grid = shader.vec2(id.xy), shader.vec2(COLUMNS, ROWS)
			local found, hasImage = cone:load(0), panorama.exists()
			-- A loop that changes only a `var` is traced once, where a local would take two passes.
			local rest, parts = shader.var(shader.mat3()), shader.var(shader.vec3(0))
			local sunlight, toSun = shader.var(shader.vec3(0)), shader.var(shader.vec3(0))
			panorama.each(2048, corner / grid, (corner + 1) / grid, function(direction, radiance, area)
				local kept, flow = sun.remove(found, direction, radiance), direction * area
				sunlight:set(sunlight + (radiance - kept) * area)
				toSun:set(toSun + flow * color.luminance(radiance - kept))
				kept = shader.select(hasImage, kept, painted:sample(direction, { level = 2 }).rgb)
				rest:set(rest + shader.mat3(flow * kept.r, flow * kept.g, flow * kept.b))
				parts:set(parts + kept * area)
			end)
			local whole = shader.vec3(shader.length(rest[0]), shader.length(rest[1]), shader.length(rest[2]))
			patches:store(id.y * COLUMNS + id.x, {
				rest = rest,
				flow = rest * shader.vec3(1),
				spread = shader.sqrt(3 * shader.max(parts - whole, 0) * whole),
				sun = sunlight,
				toSun = toSun,
			})
		end,
	})
	return patches
end

-- Each thread fills a block of texels. Nearly every patch is above the horizon for all of them or for none, so one sum
-- serves the whole block. Only the bright patches near the horizon are added for each texel.
local function integrate(graph: render.Graph, patches: render.Buffer): render.Target
	local matte = graph:target("matte", { size = { SIZE, SIZE }, cube = true })
	local across = SIZE / BLOCK
	local bright = graph:buffer("bright", { element = shader.int, count = 6 * across ^ 2 * MOST_BRIGHT })
	graph:compute("integrate", {
		once = true,
		over = { across, across, 6 },
		run = function(id)
			local middle, total = texelDirection(id, across), shader.var(0)
			shader.loop(COLUMNS * ROWS, function(index)
				total:set(total + shader.max(shader.dot(middle, patches:load(index).flow), 0))
			end)

			local list = shader.int((id.z * across + id.y) * across + id.x) * MOST_BRIGHT
			local above, count = shader.var(shader.mat3()), shader.var(shader.int(0))
			shader.loop(COLUMNS * ROWS, function(index)
				local flow = patches:load(index).flow
				local height, light = shader.dot(middle, flow), shader.length(flow)
				if light > BRIGHT * total and shader.abs(height) < NEAR_HORIZON * light and count < MOST_BRIGHT then
					bright:store(list + count, index)
					count:set(count + 1)
				elseif height > 0 then
					above:set(above + patches:load(index).rest)
				end
			end)

			shader.loop(BLOCK * BLOCK, function(step)
				local texel = id.xy * BLOCK + shader.uvec2(shader.uint(step) % BLOCK, shader.uint(step) // BLOCK)
				local normal = texelDirection(shader.uvec3(texel, id.z), SIZE)
				-- The division makes up for the dim patches that rise and set within the block, exactly so in even light.
				local sum = shader.var(normal * above / shader.dot(normal, middle))
				shader.loop(count, function(place)
					local patch = patches:load(bright:load(list + place))
					local height = normal * patch.rest
					local cut = shader.max(patch.spread - shader.abs(height), 0)
					sum:set(sum + shader.max(height, 0) + cut ^ 2 / (4 * patch.spread + 1e-20))
				end)
				matte:store(texel, shader.vec4(shader.clamp(sum / math.pi, 0, color.LARGEST), 1), { layer = id.z })
			end)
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
