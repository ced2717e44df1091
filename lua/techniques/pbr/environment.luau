--!strict
-- The light from the surroundings, as shading reads it, and the parameters that change it.
--
-- It comes from the built-in sky, or from the panorama that `--set environment=FILE.hdr` names. `bake` has the passes
-- that prepare it.

local bake = require("./bake")
local brdf = require("@jess/brdf")
local openPanorama = require("./panorama")
local render = require("@jess/render")
local shader = require("@jess/shader")
local sky = require("./sky")
local sun = require("./sun")

type Value = shader.Value

export type Environment = {
	--- The direction to the sun, and its illuminance.
	sun: () -> { direction: Value, color: Value },
	--- What a surface of this roughness mirrors from a direction, without the sun.
	radiance: (direction: Value, roughness: Value) -> Value,
	--- What a white matte surface that faces this way gives back, without the sun: its illuminance over pi.
	irradiance: (normal: Value) -> Value,
	--- All the light from a direction, with the sun in it, as a ray finds it. With a `width`, the light is
	--- spread over at least the texels of a panorama that wide.
	incoming: (direction: Value, width: number?) -> Value,
	--- What the camera sees in a direction, given what `sun` returns.
	background: (direction: Value, toSun: Value, sunColor: Value) -> Value,
}

export type Options = {
	--- If false, `irradiance` may not be called, and its pass is left out.
	matte: boolean?,
}

-- No image is wider than this.
local FULL_WIDTH = 2 ^ 16
local SUN_COLOR = shader.vec3(3.8, 3.5, 3.1)
-- To a ray, the built-in sun is a disc of this radius.
local SUN_RADIUS = math.rad(1.5)

return function(graph: render.Graph, options: Options?): Environment
	local image = shader.texture("environment", { default = { 0, 0, 0, 0 } })

	return graph:scope("sky", function()
		local rotation = shader.parameter("rotation", 0, { min = -180, max = 180 })
		local sunDirection = shader.parameter("sunDirection", shader.vec3(-0.66, 0.62, 0.42), { min = -1, max = 1 })
		local sunIntensity = shader.parameter("sunIntensity", 1, { min = 0, max = 4 })
		local skyIntensity = shader.parameter("skyIntensity", 1, { min = 0, max = 4 })
		local isSharp = graph:option("sharpBackground", false)
		local blur = if isSharp then shader.float(0) else shader.parameter("backgroundBlur", 0.15, { min = 0, max = 1 })

		local cos, sin = shader.cos(shader.radians(rotation)), shader.sin(shader.radians(rotation))
		local turn = shader.mat3(shader.vec3(cos, 0, sin), shader.vec3(0, 1, 0), shader.vec3(-sin, 0, cos))
		local panorama = openPanorama(image, turn)
		local skySun = shader.normalize(sunDirection + shader.vec3(0, 1e-6, 0))

		local baked = bake(graph, panorama, {
			radiance = function(direction)
				return sky(turn * direction, skySun)
			end,
			sun = { direction = skySun * turn, color = SUN_COLOR },
		}, not (options and options.matte == false))

		local keepsSun = graph:option("keepSun", false)
		local shining = if render.sceneUses("directionalLight") and not keepsSun
			then require("./fileSun")(graph, baked.sun, panorama.exists)
			else baked.sun

		local environment = {}
		function environment.sun()
			local light = shining:load(0)
			return { direction = light.direction, color = light.color * sunIntensity }
		end
		function environment.radiance(direction: Value, roughness: Value): Value
			return baked.radiance(direction, roughness) * skyIntensity
		end
		function environment.irradiance(normal: Value): Value
			local matte = assert(baked.matte, "an environment with matte = false has no irradiance")
			return matte:sample(normal, { level = 0 }).rgb * skyIntensity
		end
		function environment.incoming(direction: Value, width: number?): Value
			if panorama.exists() then
				local radiance = panorama.sample(direction, width or FULL_WIDTH)
				local sunless = sun.remove(baked.cone:load(0), direction, radiance)
				return sunless * skyIntensity + (radiance - sunless) * sunIntensity
			end
			local light, radius = environment.sun(), SUN_RADIUS + (if width then math.pi / width else 0)
			local isInDisc = shader.distance(direction, light.direction) < radius
			local disc = shader.select(isInDisc, light.color / (math.pi * radius ^ 2), 0)
			return environment.radiance(direction, shader.float(0)) + disc
		end
		function environment.background(direction: Value, toSun: Value, sunColor: Value): Value
			local cosHalf = shader.sqrt(shader.saturate(0.5 + 0.5 * shader.dot(direction, toSun)))
			local disc = sunColor * brdf.distribution(cosHalf, shader.max(blur, 0.05)) * cosHalf / 4
			local seen = environment.radiance(direction, blur) + disc
			return if isSharp and panorama.exists() then panorama.sample(direction, FULL_WIDTH) * skyIntensity else seen
		end
		return environment
	end)
end
