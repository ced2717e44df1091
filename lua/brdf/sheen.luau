--!strict
-- KHR_materials_sheen: the fibres that stand up from cloth, and catch the light at its edges.
--
-- It is the "Charlie" lobe of Conty and Kulla (2017), with their fit of how the fibres hide each other.

local microfacet = require("./microfacet")
local shader = require("@jess/shader")

type Value = shader.Value

export type Sheen = {
	normal: Value,
	roughness: Value,
	--- Vec3f: the share of even light that the fibres reflect.
	share: Value,
	--- Vec3f: the factor that makes the lobe add up to `share`.
	boost: Value,
}

-- The lobe has no limit as either of these goes to zero.
local MIN_ROUGHNESS, MIN_COSINE = 0.07, 0.02

-- The logarithm of the lobe's integral, as a polynomial. Each row is for a power of sqrt(roughness), and each column for
-- a power of sqrt(cosView / roughness). It is a least-squares fit that errs on the high side, so that a surface does not
-- gain light: it is at most 0.002 too low, and 0.012 too high.
local LOG_ALBEDO = {
	{ -0.6162, 17.6381, -29.305, 19.5637, -4.7907 },
	{ 16.6531, -116.4801, 182.0629, -127.0836, 30.6496 },
	{ -58.8056, 272.293, -429.8223, 301.4236, -70.7897 },
	{ 71.281, -269.3612, 422.8504, -287.9691, 61.6363 },
	{ -28.455, 95.1415, -147.6153, 95.96, -17.8653 },
}

local sheen = {}

local function polynomial(coefficients: { Value }, x: Value): Value
	local sum = coefficients[#coefficients]
	for power = #coefficients - 1, 1, -1 do
		sum = sum * x + coefficients[power]
	end
	return sum
end

local function albedo(cosView: Value, roughness: Value): Value
	local slant, rows = shader.sqrt(cosView / roughness), {}
	for index, row in LOG_ALBEDO do
		rows[index] = polynomial(row, slant)
	end
	return shader.exp(polynomial(rows, shader.sqrt(roughness)))
end

-- Smith's lambda: how many fibres are hidden from a direction for each one that is seen.
local function hidden(cosine: Value, alpha: Value): Value
	local smoothness = (1 - alpha) ^ 2
	local function between(rough: number, smooth: number): Value
		return shader.mix(rough, smooth, smoothness)
	end
	local function curve(x: Value): Value
		local knee = 1 + between(3.82987, 3.32435) * shader.pow(shader.max(x, 1e-6), between(0.19823, 0.16801))
		return between(21.5473, 25.3245) / knee + between(-1.9776, -1.27393) * x + between(-4.32054, -4.85967)
	end
	-- The curve's second half is its first, turned about the middle.
	local nearer = curve(shader.min(cosine, 1 - cosine))
	return shader.exp(if cosine < 0.5 then nearer else 2 * curve(0.5) - nearer)
end

local function viewCosine(normal: Value, view: Value): Value
	return shader.clamp(shader.dot(normal, view), MIN_COSINE, 1)
end

--- The sheen of a surface, when the share `arriving` of the light gets down to it.
function sheen.layer(surface: { [string]: Value }, view: Value, arriving: Value): Sheen
	local color = shader.saturate(shader.vec3(surface.sheenColor)) * arriving
	local roughness = shader.clamp(surface.sheenRoughness or 0, MIN_ROUGHNESS, 1)
	local total = shader.float(0)
	if color ~= shader.vec3(0) then
		total = albedo(viewCosine(surface.normal, view), roughness)
	end
	-- Seen from the side, a smooth sheen would give back more than it gets.
	local boost = color / shader.max(total, 1)
	return { normal = surface.normal, roughness = roughness, share = boost * total, boost = boost }
end

--- What the fibres reflect to the viewer from a distant light of unit illuminance in front of the surface.
function sheen.direct(layer: Sheen, view: Value, light: Value): Value
	local alpha, cosView = layer.roughness ^ 2, viewCosine(layer.normal, view)
	local sinSquared = shader.max(1 - shader.dot(layer.normal, microfacet.half(view, light)) ^ 2, 1e-6)
	local density = (2 + 1 / alpha) * shader.pow(sinSquared, 0.5 / alpha) / (2 * math.pi)
	local seen = 1 / (1 + hidden(cosView, alpha) + hidden(shader.dot(layer.normal, light), alpha))
	return layer.boost * (density * seen / (4 * cosView))
end

return table.freeze(sheen)
