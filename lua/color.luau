--!strict
-- Colour spaces and tone curves.
--
--   local tinted = color.saturation(base.rgb, 0.5) * color.hex("#ffd9b0")
--   return shader.vec4(color.agx(tinted), 1)
--
-- A colour is a Vec3f in linear Rec. 709, unless a function's name says otherwise.

local shader = require("@jess/shader")

type Value = shader.Value

local color = {}

--- The largest number that a half-float target holds.
color.LARGEST = 65504

local INFINITY_BITS = 0x7f800000
local BITS: { [string]: any } =
	{ Float = shader.uint, Vec2f = shader.uvec2, Vec3f = shader.uvec3, Vec4f = shader.uvec4 }

-- A matrix written as papers print it.
local function rows(...: number): Value
	return shader.transpose(shader.mat3(...))
end

-- A compiler may assume that no float is NaN, so the tests for one are on the bits.
local function magnitudeBits(value: Value): Value
	return shader.bitAnd(shader.bitcast(BITS[value.type], value), 0x7fffffff)
end

--- How bright a colour looks. White is 1.
function color.luminance(rgb: Value): Value
	return shader.dot(rgb, shader.vec3(0.2126, 0.7152, 0.0722))
end

--- A colour's largest channel.
function color.peak(rgb: Value): Value
	return shader.max(rgb.r, rgb.g, rgb.b)
end

--- Moves a colour from its grey (0), through itself (1), and beyond.
function color.saturation(rgb: Value, amount: Value): Value
	return shader.max(shader.mix(color.luminance(rgb), rgb, amount), 0)
end

--- One Bool: whether a Float or vector is free of NaN and infinity.
function color.isFinite(value: Value): Value
	return shader.all(magnitudeBits(value):lt(INFINITY_BITS))
end

--- Makes a Float or vector safe to filter and to store: NaN becomes 0, and the rest is held to the half-float range.
function color.finite(value: Value): Value
	return shader.select(magnitudeBits(value):gt(INFINITY_BITS), 0, shader.clamp(value, -color.LARGEST, color.LARGEST))
end

--- Encodes with the sRGB curve. `graph.output` does this by itself.
function color.toSrgb(rgb: Value): Value
	return shader.select(rgb:le(0.0031308), rgb * 12.92, 1.055 * shader.max(rgb, 0.0031308) ^ (1 / 2.4) - 0.055)
end

--- Decodes the sRGB curve.
function color.fromSrgb(srgb: Value): Value
	return shader.select(srgb:le(0.04045), srgb / 12.92, ((shader.max(srgb, 0.04045) + 0.055) / 1.055) ^ 2.4)
end

--- The linear colour that CSS writes as `"#ff8800"` or `"#f80"`. It is a constant, so a parameter can default to it.
function color.hex(text: string): Value
	local digits = string.match(text, "^#?(%x+)$") or ""
	if #digits == 3 then
		digits = string.gsub(digits, ".", "%0%0")
	elseif #digits ~= 6 then
		error(`"{text}" is not a colour: expected three or six hex digits, as in "#ff8800"`, 2)
	end
	local packed = tonumber(digits, 16) :: number
	return color.fromSrgb(shader.vec3(packed // 0x10000, packed // 0x100 % 0x100, packed % 0x100) / 255)
end

--- Hue (in turns, from red), saturation and value.
function color.toHsv(rgb: Value): Value
	local value = color.peak(rgb)
	local chroma = value - shader.min(rgb.r, rgb.g, rgb.b)
	local sixths = (rgb.gbr - rgb.brg) / shader.max(chroma, 1e-20) + shader.vec3(0, 2, 4)
	local hue = if rgb.r == value then sixths.x elseif rgb.g == value then sixths.y else sixths.z
	return shader.vec3(shader.fract(hue / 6), chroma / shader.max(value, 1e-20), value)
end

--- The inverse of `toHsv`. Any hue is allowed.
function color.fromHsv(hsv: Value): Value
	local fromOpposite = shader.abs(shader.fract(hsv.x - shader.vec3(0, 1, 2) / 3) - 0.5)
	return hsv.z * shader.mix(1, shader.saturate(fromOpposite * 6 - 1), hsv.y)
end

-- stylua: ignore start
local OKLAB_CONES = rows(
	0.4122214708, 0.5363325363, 0.0514459929,
	0.2119034982, 0.6806995451, 0.1073969566,
	0.0883024619, 0.2817188376, 0.6299787005
)
local OKLAB_AXES = rows(
	0.2104542553,  0.7936177850, -0.0040720468,
	1.9779984951, -2.4285922050,  0.4505937099,
	0.0259040371,  0.7827717662, -0.8086757660
)
local ACES_INPUT = rows(
	0.59719, 0.35458, 0.04823,
	0.07600, 0.90834, 0.01566,
	0.02840, 0.13383, 0.83777
)
local ACES_OUTPUT = rows(
	 1.60475, -0.53108, -0.07367,
	-0.10208,  1.10813, -0.00605,
	-0.00327, -0.07276,  1.07602
)
local AGX_INSET = rows(
	0.842479062, 0.078433600, 0.079223745,
	0.042328242, 0.878468636, 0.079166127,
	0.042375655, 0.078433600, 0.879142974
)
-- stylua: ignore end

--- Björn Ottosson's Oklab, in which equal steps look equal: lightness, green to red, and blue to yellow.
function color.toOklab(rgb: Value): Value
	local cones = OKLAB_CONES * rgb
	return OKLAB_AXES * (shader.sign(cones) * shader.max(shader.abs(cones), 1e-30) ^ (1 / 3))
end

--- The inverse of `toOklab`.
function color.fromOklab(lab: Value): Value
	return shader.inverse(OKLAB_CONES) * (shader.inverse(OKLAB_AXES) * lab) ^ 3
end

local HEAT = { "#000004", "#57106e", "#bc3754", "#f98e09", "#fcffa4" }

--- A scale for data, from black at 0 through purple and orange to pale yellow at 1. It gets steadily lighter.
function color.heat(amount: Value): Value
	local result = color.hex(HEAT[1])
	for stop = 2, #HEAT do
		result = shader.mix(result, color.hex(HEAT[stop]), shader.saturate(amount * (#HEAT - 1) - (stop - 2)))
	end
	return result
end

--- The Khronos PBR Neutral tone curve. It leaves base colours as they are, and compresses only highlights.
function color.neutral(rgb: Value): Value
	local fresnel, knee, desaturation = 0.04, 0.76, 0.15
	local light = shader.max(rgb, 0)
	local darkest = shader.min(light.r, light.g, light.b, 2 * fresnel)
	local lowered = light - (darkest - darkest ^ 2 / (4 * fresnel))
	-- At the knee the rest is the identity, so nothing below it needs a branch.
	local before = shader.max(color.peak(lowered), knee)
	local after = 1 - (1 - knee) ^ 2 / (before + 1 - 2 * knee)
	return shader.mix(after, lowered * after / before, 1 / (desaturation * (before - after) + 1))
end

--- The ACES 1 film look for an sRGB display, in Stephen Hill's fit. It has strong contrast, and shifts bright hues.
function color.aces(rgb: Value): Value
	local x = ACES_INPUT * shader.max(rgb, 0)
	local curved = (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081)
	return shader.saturate(ACES_OUTPUT * curved)
end

local AGX_STOPS_BELOW, AGX_STOPS_ABOVE = 10, 6.5
local AGX_SLOPE = 2 / (AGX_STOPS_BELOW + AGX_STOPS_ABOVE)

-- One half of Jed Smith's sigmoid. It leaves middle grey at the slope, and has covered 0.5 after `range` stops.
local function agxHalf(stops: Value, range: number, power: number): Value
	local bend = 0.5 ^ -power - (AGX_SLOPE * range) ^ -power
	local straight = AGX_SLOPE * shader.clamp(stops, 1e-6, range)
	return straight * (1 + bend * straight ^ power) ^ (-1 / power)
end

--- Troy Sobotka's AgX tone curve. It is soft, and takes bright colours to white as film does.
function color.agx(rgb: Value): Value
	local stops = shader.log2(AGX_INSET * shader.max(rgb, 1e-10) / 0.18)
	local encoded = 0.5 + agxHalf(stops, AGX_STOPS_ABOVE, 3.25) - agxHalf(-stops, AGX_STOPS_BELOW, 3)
	return shader.clamp(shader.inverse(AGX_INSET) * encoded, 1e-10, 1) ^ 2.2
end

return table.freeze(color)
