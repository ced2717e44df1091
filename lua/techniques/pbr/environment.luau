--!strict
-- The light from the surroundings: a sun, and a cube map of the rest that is blurred for each roughness.
--
-- It comes from the built-in sky, or from the panorama that `--set environment=FILE.hdr` names. Every pass here runs
-- once, and again only when that file or one of these parameters changes.

local brdf = require("@jess/brdf")
local color = require("@jess/color")
local render = require("@jess/render")
local shader = require("@jess/shader")
local sky = require("./sky")
local space = require("@jess/space")
local sun = require("./sun")

type Value = shader.Value

export type Environment = {
	--- The direction to the sun, and its illuminance.
	sun: () -> { direction: Value, color: Value },
	--- What a surface of this roughness mirrors from a direction, without the sun. At roughness 1 it is also the
	--- light that a matte surface facing that way receives.
	radiance: (direction: Value, roughness: Value) -> Value,
	--- What the camera sees in a direction, given what `sun` returns.
	background: (direction: Value, toSun: Value, sunColor: Value) -> Value,
}

type Shade = (direction: Value, mip: Value) -> Value

local SIZE = 256
local ROUGHEST_MIP = 5
local SUN_COLOR = shader.vec3(3.8, 3.5, 3.1)

local wrapped = shader.sampler({ wrap = { "repeat", "clamp" } })

-- The cube that a program reads, and the mip that it fills.
local source = shader.texture("source", { type = "cube" })
local faces = shader.texture("faces", { type = "cube" })

-- A program that fills one mip of a cube. The size is read at run time, so that it serves for any mip.
local function filler(shade: Shade): shader.Program
	return shader.compute({
		run = function(id)
			local size = shader.float(shader.threadCount.x)
			local direction = space.cubeDirection(id.z, (shader.vec2(id.xy) + 0.5) / size)
			faces:store(id.xy, shader.vec4(shade(direction, shader.log2(SIZE / size)), 1), { layer = id.z })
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

local function prefilter(graph: render.Graph, radiance: Shade): render.Target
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
	return blurred
end

return function(graph: render.Graph): Environment
	-- The empty slot is a single texel of zeros. Alpha alone does not tell, since an EXR may leave it at zero.
	local image = shader.texture("environment", { default = { 0, 0, 0, 0 } })
	local function hasImage(): Value
		local size, texel = image:size(), image:sample(shader.vec2(0.5), { level = 0 })
		return size.x * size.y > 1 or texel ~= shader.vec4(0)
	end

	return graph:scope("sky", function()
		local rotation = shader.parameter("rotation", 0, { min = -180, max = 180 })
		local sunDirection = shader.parameter("sunDirection", shader.vec3(-0.66, 0.62, 0.42), { min = -1, max = 1 })
		local sunIntensity = shader.parameter("sunIntensity", 1, { min = 0, max = 4 })
		local skyIntensity = shader.parameter("skyIntensity", 1, { min = 0, max = 4 })
		local sharp = graph:option("sharpBackground", false)
		local blur = if sharp then shader.float(0) else shader.parameter("backgroundBlur", 0.15, { min = 0, max = 1 })

		local function turn(direction: Value, degrees: Value): Value
			local level = space.rotation(shader.radians(degrees)) * direction.xz
			return shader.vec3(level.x, direction.y, level.y)
		end
		local function panorama(direction: Value, width: number): Value
			local level = shader.max(shader.log2(image:size().x / width), 0)
			local uv = space.toEquirectangular(turn(direction, rotation))
			return shader.max(image:sample(uv, { sampler = wrapped, level = level }).rgb, 0)
		end
		local skySun = shader.normalize(sunDirection + shader.vec3(0, 1e-6, 0))

		local found = graph:buffer("sun", { element = sun.element, count = 1 })
		graph:compute("findSun", {
			once = true,
			over = found,
			run = function()
				if hasImage() then
					found:store(0, sun.find(panorama))
				else
					found:store(0, { direction = turn(skySun, -rotation), color = SUN_COLOR, ceiling = 0 })
				end
			end,
		})
		local blurred = prefilter(graph, function(direction)
			local sunless = sun.remove(found:load(0), direction, panorama(direction, SIZE * 4))
			-- A lamp other than the sun may be brighter than the cube's half floats can hold.
			return if hasImage() then shader.min(sunless, color.LARGEST) else sky(turn(direction, rotation), skySun)
		end)

		local environment = {}
		function environment.sun()
			local light = found:load(0)
			return { direction = light.direction, color = light.color * sunIntensity }
		end
		function environment.radiance(direction: Value, roughness: Value): Value
			return blurred:sample(direction, { level = ROUGHEST_MIP * roughness * (2 - roughness) }).rgb * skyIntensity
		end
		function environment.background(direction: Value, toSun: Value, sunColor: Value): Value
			local cosHalf = shader.sqrt(shader.saturate(0.5 + 0.5 * shader.dot(direction, toSun)))
			local disc = sunColor * brdf.distribution(cosHalf, shader.max(blur, 0.05)) * cosHalf / 4
			local seen = environment.radiance(direction, blur) + disc
			return if sharp and hasImage() then panorama(direction, 2 ^ 16) * skyIntensity else seen
		end
		return environment
	end)
end
