--!strict
-- Works out one texel of a mip.

local shader = require("@jess/shader")

type Value = shader.Value
type Reducer = (a: Value, b: Value) -> Value

--- A Vec2 or Vec3 as a Vec3i, with `depth` where it has none.
local function inThreeAxes(value: Value, hasDepth: boolean, depth: number): Value
	return if hasDepth then shader.ivec3(value) else shader.ivec3(shader.ivec2(value), depth)
end

--- One texel of a grid of `size`, from all that it covers of `source`. `span` is the most texels that this can be
--- along a side. If it is nil, the GPU counts them. Of a texture's methods, `source` needs only `load` and `size`.
return function(source: any, texel: Value, size: Value, span: number?, reducer: Reducer?): Value
	local hasDepth = size.type == "Vec3f"
	local function load(at: Value): Value
		return source:load(if hasDepth then at else at.xy)
	end
	if span == 1 then
		return load(inThreeAxes(texel, hasDepth, 0))
	end

	-- Lengths are in a unit that makes the texels of both grids whole: ours are `ours` long, and the source's `theirs`.
	local ours, theirs = inThreeAxes(source:size(), hasDepth, 1), inThreeAxes(size, hasDepth, 1)
	local low = inThreeAxes(texel, hasDepth, 0) * ours
	local high = low + ours
	local first = low // theirs
	local last: any = if span then { x = span - 1, y = span - 1, z = span - 1 } else (high - 1) // theirs - first

	local result = if reducer then load(first) else nil
	local sum = shader.vec4(0)
	for z = 0, if hasDepth then last.z else 0 do
		for y = 0, last.y do
			for x = 0, last.x do
				local at = first + shader.ivec3(x, y, z)
				local overlap = shader.min(high, (at + 1) * theirs) - shader.max(low, at * theirs)
				if shader.min(overlap.x, overlap.y, overlap.z) > 0 then
					if reducer and result then
						if x + y + z > 0 then
							result = reducer(result, load(at))
						end
					else
						local share = shader.vec3(overlap) / shader.vec3(ours)
						sum += load(at) * (share.x * share.y * share.z)
					end
				end
			end
		end
	end
	return result or sum
end
