--!strict
-- Reads the equirectangular image in the texture slot `environment`, by direction or texel by texel.

local shader = require("@jess/shader")
local space = require("@jess/space")

type Value = shader.Value

--- `area` is the texel's solid angle.
export type Visit = (direction: Value, radiance: Value, area: Value) -> ()

export type Panorama = {
	--- Bool: whether the user has given an image.
	exists: () -> Value,
	--- The radiance from a direction, averaged as if the image were `width` texels wide.
	sample: (direction: Value, width: number) -> Value,
	--- Visits the texels between two uvs in a GPU loop. They come from the first mip that is at most `width` wide. Each
	--- counts exactly once, so a sun of one texel keeps its energy.
	each: (width: number, from: Value, to: Value, visit: Visit) -> (),
}

-- A smaller image is visited between its texels too.
local FEWEST_TEXELS = shader.vec2(128, 64)

local wrapped = shader.sampler({ wrap = { "repeat", "clamp" } })

--- `image` holds one texel of zeros if it is empty. `turn` is a Mat3f that takes the world's directions to the image's.
return function(image: shader.Texture, turn: Value): Panorama
	local function read(uv: Value, level: Value): Value
		return shader.max(image:sample(uv, { sampler = wrapped, level = level }).rgb, 0)
	end
	local grid = shader.func("panoramaGrid", function(width: Value): (Value, Value)
		local whole = image:size()
		local level = shader.max(shader.ceil(shader.log2(shader.max(whole.x, 2 * whole.y) / width) - 1e-4), 0)
		local size = image:size(shader.int(level))
		return level, size * shader.ceil(FEWEST_TEXELS / size - 1e-4)
	end)
	local texel = shader.func("panoramaTexel", function(uv: Value, level: Value): (Value, Value, Value)
		return space.fromEquirectangular(uv) * turn, read(uv, level), shader.sin(uv.y * math.pi)
	end)

	local panorama = {}

	-- Alpha alone does not tell, since an EXR may leave it at zero.
	panorama.exists = shader.func("hasPanorama", function(): Value
		return shader.any(image:size():gt(1), image:load(shader.ivec2(0)):ne(0))
	end)

	panorama.sample = shader.func("panorama", function(direction: Value, width: Value): Value
		return read(space.toEquirectangular(turn * direction), shader.max(shader.log2(image:size().x / width), 0))
	end)

	function panorama.each(width: number, from: Value, to: Value, visit: Visit)
		local level, size = grid(width)
		local first = shader.round(from * size)
		local count = shader.ivec2(shader.round(to * size) - first)
		shader.loop(count.x * count.y, function(index)
			local step = shader.vec2(shader.ivec2(shader.rem(index, count.x), index / count.x))
			local direction, radiance, ring = texel((first + step + 0.5) / size, level)
			visit(direction, radiance, ring * (2 * math.pi ^ 2) / (size.x * size.y))
		end)
	end

	return panorama
end
