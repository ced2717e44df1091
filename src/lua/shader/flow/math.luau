--!strict
-- `math` and `bit32` on shader values, with the meanings that they have on numbers.

local flow: any, globals: any = ...
local native, shader = flow.native, flow.shader
local type, select = type, select

local function extend(library: any, onValues: { [string]: any })
	for name, onValue in onValues do
		local onNumbers = library[name]
		library[name] = function(...: any): ...any
			for position = 1, select("#", ...) do
				if type((select(position, ...))) == "userdata" then
					return onValue(...)
				end
			end
			return onNumbers(...)
		end
	end
end

-- An integer, or a vector of them, as Floats. Halves stay as they are.
local function float(value: any): any
	return native.convert(value, "FloatOrHalf")
end

local function ofFloat(operation: any): any
	return function(value: any): any
		return operation(float(value))
	end
end

-- An integer is its own result, and a Float gives a whole number, which may serve as an integer.
local function rounding(operation: any): any
	return function(value: any): any
		return if native.isWhole(value) then value else native.whole(operation(value))
	end
end

local function ofSeveral(limit: any): any
	return function(first: any, ...: any): any
		return if select("#", ...) == 0 then first else limit(first, ...)
	end
end

local onValues: { [string]: any } = {
	abs = shader.abs,
	clamp = shader.clamp,
	min = ofSeveral(shader.min),
	max = ofSeveral(shader.max),
	sign = shader.sign,
	fmod = shader.rem,
	floor = rounding(shader.floor),
	ceil = rounding(shader.ceil),
	deg = ofFloat(shader.degrees),
	rad = ofFloat(shader.radians),
}
for _, name in { "sqrt", "exp", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh" } do
	onValues[name] = ofFloat(shader[name])
end

-- WGSL rounds a half to the even side, and Luau away from zero.
onValues.round = rounding(function(value: any): any
	local whole = shader.trunc(value)
	return whole + shader.trunc((value - whole) * 2)
end)

function onValues.modf(value: any): (any, any)
	local fraction, whole = shader.modf(float(value))
	return native.whole(whole), fraction
end

function onValues.frexp(value: any): (any, any)
	local fraction, exponent = shader.frexp(float(value))
	return fraction, native.whole(exponent)
end

function onValues.log(value: any, base: any): any
	if base == 2 then
		return shader.log2(float(value))
	end
	local natural = shader.log(float(value))
	return if base == nil then natural else natural / globals.math.log(base)
end

function onValues.log10(value: any): any
	return onValues.log(value, 10)
end

function onValues.atan2(y: any, x: any): any
	return shader.atan2(float(y), float(x))
end

function onValues.pow(base: any, exponent: any): any
	return float(base) ^ float(exponent)
end

function onValues.ldexp(value: any, exponent: any): any
	return shader.ldexp(float(value), native.convert(exponent, "Int"))
end

function onValues.lerp(from: any, to: any, amount: any): any
	return shader.mix(float(from), float(to), float(amount))
end

function onValues.map(value: any, low: any, high: any, newLow: any, newHigh: any): any
	return float(newLow) + (float(value) - float(low)) * (float(newHigh) - float(newLow)) / (float(high) - float(low))
end

-- A GPU may assume that no Float is infinite or NaN, so these look at the bits.
for name, test in { isnan = "gt", isinf = "eq", isfinite = "lt" } do
	onValues[name] = function(value: any): any
		local size = shader.bitAnd(shader.bitcast(shader.uint, native.convert(value, "Float")), 0x7fffffff)
		return size[test](size, 0x7f800000)
	end
end
extend(globals.math, onValues)

local bor = bit32.bor

-- A value as a UInt, wrapped as `bit32` wraps a number.
local function bits(value: any): any
	if type(value) ~= "userdata" then
		return bor(value)
	elseif native.isWhole(value) then
		return native.convert(value, "UInt")
	end
	-- A GPU clamps a Float that is out of range, so it is wrapped first, and negated as an integer.
	local size = shader.abs(native.convert(value, "Float"))
	local wrapped = native.convert(size - shader.floor(size / 2 ^ 32) * 2 ^ 32, "UInt")
	return shader.select(value:lt(0), 0 - wrapped, wrapped)
end

local function chained(operation: any): any
	return function(first: any, ...: any): any
		local result = bits(first)
		for position = 1, select("#", ...) do
			result = operation(result, bits((select(position, ...))))
		end
		return result
	end
end

local function unsigned(value: any): any
	return if type(value) == "number" then shader.uint(bor(value)) else bits(value)
end

-- WGSL shifts by the count modulo 32. Luau shifts every bit out, and takes a negative count for the other way.
local function shifted(value: any, count: any, forward: any, backward: any): any
	if type(count) == "number" then
		local size = math.floor(math.abs(count))
		return (if count < 0 then backward else forward)(value, size)
	end
	count = native.convert(count, "Int")
	local size = native.convert(shader.abs(count), "UInt")
	return shader.select(count:lt(0), backward(value, size), forward(value, size))
end

local function emptying(shift: any): any
	return function(value: any, size: any): any
		if type(size) == "number" then
			return if size < 32 then shift(value, size) else value * 0
		end
		return shader.select(size:lt(32), shift(value, size), 0)
	end
end
local left, right = emptying(shader.shiftLeft), emptying(shader.shiftRight)

local function rightWithSign(value: any, size: any): any
	return native.convert(shader.shiftRight(native.convert(value, "Int"), globals.math.min(size, 31)), "UInt")
end

local function rotated(value: any, count: any): any
	local by, back = globals.bit32.band(count, 31), globals.bit32.band(0 - bits(count), 31)
	return shader.bitOr(shader.shiftLeft(value, by), shader.shiftRight(value, back))
end

local onBits: { [string]: any } =
	{ band = chained(shader.bitAnd), bor = chained(shader.bitOr), bxor = chained(shader.bitXor) }
for name, operation in { bnot = shader.bitNot, countlz = shader.countLeadingZeros, countrz = shader.countTrailingZeros } do
	onBits[name] = function(value: any): any
		return operation(bits(value))
	end
end
for name, ways in { lshift = { left, right }, rshift = { right, left }, arshift = { rightWithSign, left } } do
	onBits[name] = function(value: any, count: any): any
		return shifted(unsigned(value), count, ways[1], ways[2])
	end
end

function onBits.btest(...: any): any
	return onBits.band(...):ne(0)
end

function onBits.lrotate(value: any, count: any): any
	return rotated(unsigned(value), count)
end

function onBits.rrotate(value: any, count: any): any
	return rotated(unsigned(value), 0 - bits(count))
end

function onBits.extract(value: any, field: any, width: any): any
	return shader.extractBits(unsigned(value), bits(field), bits(width or 1))
end

function onBits.replace(value: any, part: any, field: any, width: any): any
	return shader.insertBits(unsigned(value), unsigned(part), bits(field), bits(width or 1))
end

function onBits.byteswap(value: any): any
	value = bits(value)
	return shader.bitOr(shader.bitAnd(rotated(value, 8), 0x00ff00ff), shader.bitAnd(rotated(value, 24), 0xff00ff00))
end
extend(globals.bit32, onBits)
