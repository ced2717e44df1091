--!strict
-- KHR_materials_iridescence: a film so thin that the light from its two faces interferes, as on a soap bubble.
--
-- It follows Belcour and Barla (2017). The light that bounces in the film is a sum of waves over the spectrum, and each
-- wave's colour comes from the Fourier transform of the eye's sensitivity, so no wavelength is sampled.

local microfacet = require("./microfacet")
local shader = require("@jess/shader")

type Value = shader.Value

-- The CIE's curves as four Gaussians over the wavenumber, in waves to the nanometre: X, Y, Z and the second hump of X.
local CENTERS = shader.vec4(1.681e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3)
local VARIANCES = shader.vec4(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9)
local HEIGHTS = shader.vec4(5.4856e-4, 4.4201e-4, 5.2481e-4, 9.747e-5) / 1.0685e-7
local AREAS = HEIGHTS * shader.sqrt(2 * math.pi * VARIANCES)

local XYZ_TO_RGB = shader.mat3(
	shader.vec3(3.2404542, -0.969266, 0.0556434),
	shader.vec3(-1.5371385, 1.8760108, -0.2040259),
	shader.vec3(-0.4985314, 0.041556, 1.0572252)
)

local iridescence = {}

-- The colour of a spectrum that is a cosine of the phase which light gains over `delay` nanometres.
local function fringe(delay: Value): Value
	local phase = 2 * math.pi * delay
	local seen = AREAS * shader.cos(CENTERS * phase) * shader.exp(-VARIANCES * phase ^ 2)
	return XYZ_TO_RGB * shader.vec3(seen.x + seen.w, seen.yz)
end

local function headOn(from: Value, into: Value): Value
	return ((into - from) / (into + from)) ^ 2
end

--- The Vec3f reflectance of a film in air, `thickness` nanometres thick, on a base whose own reflectance head on is `f0`.
function iridescence.fresnel(f0: Value, cosine: Value, ior: Value, thickness: Value): Value
	local filmIor = shader.max(ior, 1)
	local amplitude = shader.sqrt(shader.clamp(shader.vec3(f0), 0, 0.9999))
	local baseIor = (1 + amplitude) / (1 - amplitude)
	local cosInside = shader.sqrt(shader.saturate(1 - (1 - cosine ^ 2) / filmIor ^ 2))
	local top = microfacet.fresnel(headOn(1, filmIor), cosine)
	local bottom = microfacet.fresnel(headOn(filmIor, baseIor), cosInside)

	local roundTrip = shader.min(top * bottom, 0.9999)
	local fromBelow = (1 - top) ^ 2 * bottom / (1 - roundTrip)
	-- A wave turns over when it is reflected by something denser. That happens at the bottom, or not at all.
	local echo = shader.sqrt(roundTrip) * shader.select(baseIor:lt(filmIor), 1, -1)
	local delay = 2 * filmIor * thickness * cosInside
	local waves = echo * fringe(delay) + echo ^ 2 * fringe(2 * delay)
	return shader.saturate(top + fromBelow + 2 * (fromBelow - (1 - top)) * waves)
end

--- What `f0` and `f90` become under a surface's film. Where `isNeeded` is false they stay as they are.
---
--- The film is worked out once for all lights, at the microfacets that reflect the most to the viewer. Those lean from
--- the normal towards the viewer as the surface gets rougher.
function iridescence.cover(
	surface: { [string]: Value },
	view: Value,
	f0: Value,
	f90: Value,
	isNeeded: Value
): (Value, Value)
	local strength, thickness = surface.iridescence, surface.iridescenceThickness or 400
	if isNeeded and strength > 0 and thickness > 0 then
		local cosView = shader.saturate(shader.dot(surface.normal, view))
		local cosine = shader.mix(cosView, shader.sqrt(0.5 + 0.5 * cosView), surface.roughness ^ 2)
		local film = iridescence.fresnel(f0, cosine, surface.iridescenceIor or 1.3, thickness)
		return shader.mix(f0, film, strength), shader.mix(f90, film, strength)
	end
	return f0, f90
end

return table.freeze(iridescence)
