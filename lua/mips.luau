--!strict
-- Fills the mips of a target, each from the one above it.
--
--   local pyramid = graph:target("hiZ", { format = "R32Float", mips = "full" })
--   mips.fill(graph, pyramid, { from = depth, reduce = "max" })
--
-- Each texel stands for exactly the rectangle of uv that it covers. Where a side is odd, that takes in three texels of
-- the mip above and not two, so a mean loses no row, and a minimum or maximum is true at any uv.

local effect = require("@jess/effect")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Target = render.Target
type Value = shader.Value

--- Joins two texels. Neighbours share a texel where a side is odd, so it must not mind seeing one twice.
export type Reducer = (a: Value, b: Value) -> Value

export type Options = {
	--- How texels become one: `"mean"` by default.
	reduce: ("mean" | "min" | "max" | Reducer)?,
	--- A target or image of any size to fill mip 0 from. Without it, mip 0 is yours to write.
	from: Target?,
}

local mips = {}

local REDUCERS: { [string]: Reducer } = { min = shader.min, max = shader.max }

--- The kind of texture that a shader sees one mip of a flat target as.
local function textureType(target: Target): "2d" | "depth" | "uint"
	local format = target.format or ""
	return if string.find(format, "Depth") then "depth" elseif string.find(format, "Uint") then "uint" else "2d"
end

local function isVolume(target: any): boolean
	return target.size ~= nil and #target.size == 3
end

local function layerCount(target: Target): number?
	return if target.cube then 6 else target.layers
end

--- A Vec2 or Vec3 as a Vec3i, with `depth` where it has none.
local function inThreeAxes(value: Value, hasDepth: boolean, depth: number): Value
	return if hasDepth then shader.ivec3(value) else shader.ivec3(shader.ivec2(value), depth)
end

--- One texel of a grid of `size`, from all that it covers of `source`. `span` is the most texels that this can be
--- along a side. If it is nil, the GPU counts them.
local function reduced(source: shader.Texture, texel: Value, size: Value, span: number?, reducer: Reducer?): Value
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

--- The program that draws to a mip of `target` from the slot `name`, which is given something like `like`.
local function program(target: Target, name: string, like: Target, span: number?, reducer: Reducer?): shader.Program
	local source, written = shader.texture(name, { type = textureType(like) }), textureType(target)
	return shader.program({
		fragment = function(): ...Value
			local value = reduced(source, shader.fragCoord.xy, shader.targetSize, span, reducer)
			if written == "depth" then
				shader.writeDepth(shader.vec4(value).x)
				return
			end
			return if written == "uint" then shader.uvec4(value) else shader.vec4(value)
		end,
	})
end

local function fillLayers(graph: render.Graph, target: Target, from: Target?, reducer: Reducer?)
	local halve = program(target, "above", target, 3, reducer)
	local start = from and program(target, "from", from, if effect.isSameSize(from, target) then 1 else nil, reducer)
	local layers = layerCount(target)
	for layer = 0, (layers or 1) - 1 do
		local image = if layers then target:layer(layer) else target
		for mip = if from then 0 else 1, target.mips - 1 do
			local spec: render.FullscreenSpec = { program = halve, color = image:mip(mip) }
			if from and mip == 0 then
				spec.program, spec.bind = start, { from = if layerCount(from) then from:layer(layer) else from }
			else
				spec.bind = { above = image:mip(mip - 1) }
			end
			if textureType(target) == "depth" then
				spec.color, spec.depth, spec.depthCompare = {}, image:mip(mip), "always"
			end
			graph:fullscreen(if layers then `layer{layer}/mip{mip}` else `mip{mip}`, spec)
		end
	end
end

local function fillVolume(graph: render.Graph, target: Target, from: Target?, reducer: Reducer?)
	for mip = if from then 0 else 1, target.mips - 1 do
		local source, written = if from and mip == 0 then from else target:mip(mip - 1), target:mip(mip)
		graph:compute(`mip{mip}`, {
			over = written,
			run = function(id)
				local span = if mip == 0 then nil else 3
				written:store(id, reduced(source, id, shader.vec3(shader.threadCount), span, reducer))
			end,
		})
	end
end

local function is(value: any, kind: string): boolean
	return typeof(value) == kind
end

local function isTexture(value: any): boolean
	return is(value, "resource") and value.kind ~= "buffer"
end

local function fault(graph: any, target: any, from: any, reduce: any): string?
	if not is(graph, "graph") then
		return "argument 1 of mips.fill must be the graph"
	elseif not isTexture(target) or target.kind ~= "target" then
		return `argument 2 of mips.fill must be a target, not {target}`
	elseif reduce ~= "mean" and not REDUCERS[reduce] and type(reduce) ~= "function" then
		return `"reduce" of mips.fill must be "mean", "min", "max" or a function, not "{reduce}"`
	elseif from == nil and target.mips == 1 and target.width ~= 1 then
		return `{target} has no mips to fill: declare it with mips = "full"`
	elseif from ~= nil and not isTexture(from) then
		return `"from" of mips.fill must be a target or an image, not {from}`
	elseif from and (isVolume(from) ~= isVolume(target) or layerCount(from) ~= layerCount(target)) then
		return `"from" of mips.fill is {from}, which does not have the layers or depth of {target}`
	elseif reduce == "mean" and (textureType(target) == "uint" or textureType(from or target) == "uint") then
		return `integers have no mean: give mips.fill reduce = "min", "max" or a function`
	end
	return nil
end

--- Declares a pass for each mip after the first, and for each layer, in the scope `mips`. It returns `target`.
function mips.fill(graph: render.Graph, target: Target, options: Options?): Target
	local given = render.checkOptions("mips.fill", options, { "from", "reduce" })
	local reduce = given.reduce or "mean"
	local message = fault(graph, target, given.from, reduce)
	if message then
		error(message, 2)
	end
	local reducer = if type(reduce) == "function" then reduce else REDUCERS[reduce]
	graph:scope("mips", function()
		if isVolume(target) then
			fillVolume(graph, target, given.from, reducer)
		else
			fillLayers(graph, target, given.from, reducer)
		end
	end)
	return target
end

return table.freeze(mips)
