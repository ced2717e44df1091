--!strict
-- Random numbers that spread a pixel's paths evenly, so that noise fades faster than with independent ones.
--
--   local random = sampler(pixelSeed, pathNumber)
--   local point = random(bounce, "direction")
--
-- Each pair comes from the first two dimensions of Sobol's sequence. It is shuffled and scrambled anew for each pixel
-- and each use, which keeps it even and makes the uses independent (Burley, 2020).

local noise = require("@jess/noise")
local shader = require("@jess/shader")

type Value = shader.Value

export type Use = "pixel" | "wavelength" | "lobe" | "direction" | "survival" | "light" | "place"

--- Gives a Vec2f from 0 up to but not including 1. It differs for each `step`, which is an Int, and each use.
export type Random = (step: Value, use: Use) -> Value

local USES = { pixel = 1, wavelength = 2, lobe = 3, direction = 4, survival = 5, light = 6, place = 7 }

local xor, reverse = shader.bitXor, shader.reverseBits

-- A permutation in which each bit changes only the bits above it (Laine and Karras, 2011).
local function scramble(bits: Value, seed: Value): Value
	bits += seed
	for _, factor in { 0x6c50b47c, 0xb82f1e52, 0xc7afe638, 0x8d22f6e6 } do
		bits = xor(bits, bits * factor)
	end
	return bits
end

-- Multiplies the bits by Pascal's triangle, modulo 2, which takes Sobol's first dimension to his second.
local function pascal(bits: Value): Value
	for power, mask in { 0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff } do
		bits = xor(bits, shader.bitAnd(shader.shiftRight(bits, 2 ^ (power - 1)), mask))
	end
	return bits
end

local pair = shader.func("sobolPair", function(index: Value, key: Value): Value
	local seed = noise.hash(key)
	local shuffled = reverse(scramble(reverse(index), seed))
	local seeds = shader.uvec2(noise.hash(seed), noise.hash(seed + 1))
	local bits = reverse(scramble(shader.uvec2(shuffled, pascal(shuffled)), seeds))
	-- A Float holds only 24 bits, and more could round up to 1.
	return shader.vec2(shader.shiftRight(bits, 8)) / 2 ^ 24
end)

--- `seed` is a UInt that differs for each pixel, and `index` is the UInt that counts its paths.
return function(seed: Value, index: Value): Random
	return function(step, use)
		return pair(index, shader.uvec2(seed, shader.uint(step) * 8 + USES[use]))
	end
end
