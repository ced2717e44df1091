--!strict
-- A compute program that fills four mips at once.
--
-- Each workgroup takes a square tile of the first, and what lies under it in the other three. It keeps each mip's texels
-- in workgroup memory, and makes the next from those. Where a side is odd, the next mip also needs texels past the
-- tile's edge. The workgroup works those out for itself, and leaves it to its neighbour to store them.

local reduced = require("./reduced")
local shader = require("@jess/shader")

type Value = shader.Value

local tiled = {}

--- No device has to let a pass store to more textures.
tiled.MIPS = 4

--- The side of a tile in the first mip, and of a workgroup.
local SIDE = 16

--- It reads the slot `above`, and stores to the slots `mip1` to `mip4`. Run it over the first of those.
function tiled.program(isInteger: boolean, reducer: ((Value, Value) -> Value)?): shader.Program
	local kind: "2d" | "uint" = if isInteger then "uint" else "2d"
	local function run()
		local source: any = shader.texture("above", { type = kind })
		local thread = shader.int(shader.localId.y * SIDE + shader.localId.x)
		for mip = 1, tiled.MIPS do
			local written, size = shader.texture(`mip{mip}`, { type = kind }), shader.max(source:size() // 2, 1)
			local side = SIDE / 2 ^ (mip - 1)
			local corner = shader.ivec2(shader.workgroupId.xy) * side

			-- Each later mip needs one more texel if the mip above it is odd. These add up to the low bits of the size.
			local most = 2 ^ (tiled.MIPS - mip) - 1
			local needed = shader.clamp(shader.ivec2(size) - corner, 0, side + shader.bitAnd(shader.ivec2(size), most))
			local memory = shader.shared(if isInteger then shader.uvec4 else shader.vec4, (side + most) ^ 2)
			for index = thread, needed.x * needed.y - 1, SIDE ^ 2 do
				local at = shader.ivec2(shader.rem(shader.int(index), needed.x), shader.int(index) / needed.x)
				local value = reduced(source, corner + at, size, nil, reducer)
				memory:store(index, value)
				if at.x < side and at.y < side then
					written:store(corner + at, value)
				end
			end
			shader.workgroupBarrier()

			source = {
				size = function()
					return size
				end,
				load = function(_, at: Value)
					return memory:load((at.y - corner.y) * needed.x + at.x - corner.x)
				end,
			}
		end
	end
	return shader.compute({ workgroup = { SIDE, SIDE }, run = run })
end

return table.freeze(tiled)
