--!strict
-- Hashes, smooth noise, and patterns of samples.
--
--   local clouds = noise.fractal(noise.gradient, shader.vec3(pixel.uv * 4, shader.time), 5)
--   local speckle = noise.random(shader.vec3(shader.fragCoord.xy, shader.float(shader.frameIndex)))
--
-- All randomness comes from integer arithmetic, so it is the same on every GPU.

local shader = require("@jess/shader")

type Value = shader.Value

local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

local noise = {}

-- One step of O'Neill's PCG generator, used as a hash as Jarzynski and Olano (2020) suggest.
local permute = shader.func("pcg", function(seed: Value): Value
	local state = seed * 747796405 + 2891336453
	local word = shader.bitXor(shader.shiftRight(state, shader.shiftRight(state, 28) + 4), state) * 277803737
	return shader.bitXor(shader.shiftRight(word, 22), word)
end)

--- A well-mixed UInt from the bits of any numeric scalar or vector.
function noise.hash(seed: Value): Value
	if string.sub(seed.type, 1, 3) ~= "Vec" then
		return permute(shader.bitcast(shader.uint, seed))
	end
	local hash = noise.hash(seed.x)
	for lane = 1, #seed - 1 do
		hash = permute(hash + shader.bitcast(shader.uint, seed[lane]))
	end
	return hash
end

-- A Float holds only 24 bits, and more could round up to 1.
local function fraction(hash: Value): Value
	return shader.float(shader.shiftRight(hash, 8)) / 2 ^ 24
end

--- A Float from 0 up to but not including 1, from any numeric scalar or vector.
function noise.random(seed: Value): Value
	return fraction(noise.hash(seed))
end

-- Another hash from one. Without the salt, it would also be the hash of the same seed with a 0 after it.
local function redraw(hash: Value): Value
	return permute(shader.bitXor(hash, 0x9e3779b9))
end

--- Two independent such Floats.
function noise.random2(seed: Value): Value
	local hash = noise.hash(seed)
	return shader.vec2(fraction(hash), fraction(redraw(hash)))
end

--- Three independent such Floats.
function noise.random3(seed: Value): Value
	return shader.vec3(noise.random2(seed), fraction(redraw(redraw(noise.hash(seed)))))
end

-- What differs between the plane and space: the type of a cell, and a random point inside one.
local function lattice(point: Value): ((...any) -> Value, (Value) -> Value)
	if point.type == "Vec2f" then
		return shader.ivec2, noise.random2
	elseif point.type == "Vec3f" then
		return shader.ivec3, noise.random3
	end
	error(`noise needs a Vec2f or Vec3f, not {point.type}`, 0)
end

-- Blends what `corner` gives for each corner of the point's cell, with Perlin's quintic fade.
local function blendCorners(point: Value, corner: (cell: Value, offset: Value) -> Value): Value
	local toCell = lattice(point)
	local cell, within = toCell(shader.floor(point)), shader.fract(point)
	local fade = within ^ 3 * (within * (within * 6 - 15) + 10)
	local function along(axis: number, ...: number): Value
		if axis < 0 then
			return corner(cell + toCell(...), within - (if #point == 2 then shader.vec2(...) else shader.vec3(...)))
		end
		return shader.mix(along(axis - 1, 0, ...), along(axis - 1, 1, ...), fade[axis])
	end
	return along(#point - 1)
end

--- Smooth noise from 0 to 1 over a Vec2f or Vec3f, with features one unit wide. It is the cheapest, and a little blocky.
noise.value = shader.func("valueNoise", function(point: Value): Value
	return blendCorners(point, noise.random)
end)

--- Perlin's gradient noise over a Vec2f or Vec3f. It lies between -1 and 1, and is 0 at whole coordinates.
noise.gradient = shader.func("gradientNoise", function(point: Value): Value
	local _, random = lattice(point)
	local height = blendCorners(point, function(cell, offset)
		return shader.dot(shader.normalize(random(cell) - 0.5 + 2 ^ -25), offset)
	end)
	return height * 2 / math.sqrt(#point)
end)

--- Worley's cellular noise over a Vec2f or Vec3f: the distance to the nearest of some points, one in each unit cell.
--- It stops at 1, since a farther point might lie outside the cells that are searched.
noise.cellular = shader.func("cellularNoise", function(point: Value): Value
	local toCell, random = lattice(point)
	local strides = if #point == 2 then shader.ivec2(1, 3) else shader.ivec3(1, 3, 9)
	local nearest = 1
	shader.loop(3 ^ #point, function(index)
		local step = shader.rem(index / strides, 3) - 1
		local corner = if #point == 2 then shader.vec2(step) else shader.vec3(step)
		local feature = corner + random(toCell(shader.floor(point)) + step)
		nearest = shader.min(nearest, shader.distance(feature, shader.fract(point)))
	end)
	return nearest
end)

--- Sums `octaves` layers of a noise, each twice as fine and `gain` (0.5) times as strong. It keeps the noise's range.
function noise.fractal(source: (Value) -> Value, point: Value, octaves: number, gain: Value?): Value
	local sum, total, weight = shader.float(0), shader.float(0), shader.float(1)
	for octave = 0, octaves - 1 do
		-- The shift keeps the layers' lattices from lining up.
		sum += source(point * 2 ^ octave + octave * 17.31) * weight
		total += weight
		weight *= gain or 0.5
	end
	return sum / total
end

--- Jimenez's interleaved gradient noise, from 0 to 1, at a Vec2f in pixels. Neighbours differ as much as they can, so
--- it suits dithering and turning a pattern of samples.
function noise.interleaved(pixel: Value): Value
	return shader.fract(52.9829189 * shader.fract(shader.dot(pixel, shader.vec2(0.06711056, 0.00583715))))
end

--- Term `index`, from 1, of Halton's sequence in a prime base, as a Luau number. Any run of terms covers 0 to 1 evenly.
function noise.halton(index: number, base: number): number
	assert(base >= 2, "the base of halton must be at least 2")
	return if index < 1 then 0 else (index % base + noise.halton(index // base, base)) / base
end

--- Point `index`, from 0, of `count` that cover the unit disc evenly (Vogel's spiral), turned by `turns`.
function noise.spiral(index: Value, count: Value, turns: Value?): Value
	local angle = shader.float(index) * GOLDEN_ANGLE + shader.float(turns or 0) * 2 * math.pi
	local radius = shader.sqrt((shader.float(index) + 0.5) / shader.float(count))
	return shader.vec2(shader.cos(angle), shader.sin(angle)) * radius
end

return table.freeze(noise)
