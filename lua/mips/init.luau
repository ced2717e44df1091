--!strict
-- Fills the mips of a target, each from the one above it.
--
--   local pyramid = graph:target("hiZ", { format = "R32Float", mips = "full" })
--   mips.fill(graph, pyramid, { from = depth, reduce = "max" })
--
-- Each texel stands for exactly the rectangle of uv that it covers. Where a side is odd, that takes in three texels of
-- the mip above and not two, so a mean loses no row, and a minimum or maximum is true at any uv.

local effect = require("@jess/effect")
local reduced = require("@self/reduced")
local render = require("@jess/render")
local shader = require("@jess/shader")
local tiled = require("@self/tiled")

type Target = render.Target
type Value = shader.Value

--- Joins two texels. Neighbours share a texel where a side is odd, so it must not mind seeing one twice.
export type Reducer = (a: Value, b: Value) -> Value

export type Options = {
	--- How texels become one: `"mean"` by default.
	reduce: ("mean" | "min" | "max" | Reducer)?,
	--- A target or image of any size to fill mip 0 from. Without it, mip 0 is yours to write.
	from: Target?,
	--- Fills the small mips four at a time, in compute passes. The target needs a format that can be stored to, and should
	--- have `clear = false`.
	tiled: boolean?,
}

local mips = {}

local REDUCERS: { [string]: Reducer } = { min = shader.min, max = shader.max }

-- So many mips after the first are never tiled. Their time goes on their texels, and not on starting a pass.
local LARGE_MIPS = 2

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

type Halving = { drawn: shader.Program, tiled: shader.Program? }

-- The programs for each graph's chains of colour means, since a technique may have several such chains.
local means: { [render.Graph]: Halving } = setmetatable({}, { __mode = "k" }) :: any

local function fillLayers(graph: render.Graph, target: Target, from: Target?, reducer: Reducer?, isTiled: boolean?)
	local passes = if isTiled then math.max(target.mips - 1 - LARGE_MIPS, 0) // tiled.MIPS else 0
	local lastDrawn = target.mips - 1 - passes * tiled.MIPS
	local isMean = not reducer and textureType(target) == "2d"
	local halve: Halving = isMean and means[graph] or { drawn = program(target, "above", target, 3, reducer) }
	if passes > 0 and not halve.tiled then
		halve.tiled = tiled.program(textureType(target) == "uint", reducer)
	end
	if isMean then
		means[graph] = halve
	end
	local start = from and program(target, "from", from, if effect.isSameSize(from, target) then 1 else nil, reducer)
	local layers = layerCount(target)
	for layer = 0, (layers or 1) - 1 do
		local image = if layers then target:layer(layer) else target
		local prefix = if layers then `layer{layer}/` else ""
		for mip = if from then 0 else 1, lastDrawn do
			local spec: render.FullscreenSpec = { program = halve.drawn, color = image:mip(mip) }
			if from and mip == 0 then
				spec.program, spec.bind = start, { from = if layerCount(from) then from:layer(layer) else from }
			else
				spec.bind = { above = image:mip(mip - 1) }
			end
			if textureType(target) == "depth" then
				spec.color, spec.depth, spec.depthCompare = {}, image:mip(mip), "always"
			end
			graph:fullscreen(`{prefix}mip{mip}`, spec)
		end
		for above = lastDrawn, target.mips - 2, tiled.MIPS do
			local bind: { [string]: any } = { above = image:mip(above) }
			for mip = 1, tiled.MIPS do
				bind[`mip{mip}`] = image:mip(above + mip)
			end
			graph:compute(`{prefix}mip{above + 1}`, { program = halve.tiled, bind = bind, over = image:mip(above + 1) })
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

local function fault(graph: any, target: any, from: any, reduce: any, isTiled: any): string?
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
	elseif isTiled ~= nil and type(isTiled) ~= "boolean" then
		return `"tiled" of mips.fill must be true or false, not {isTiled}`
	elseif isTiled and (isVolume(target) or textureType(target) == "depth") then
		return `"tiled" of mips.fill is only for flat colour targets, which {target} is not`
	end
	return nil
end

--- Declares the passes that fill each mip after the first, of each layer, in the scope `mips`. It returns `target`.
function mips.fill(graph: render.Graph, target: Target, options: Options?): Target
	local given = render.checkOptions("mips.fill", options, { "from", "reduce", "tiled" })
	local reduce = given.reduce or "mean"
	local message = fault(graph, target, given.from, reduce, given.tiled)
	if message then
		error(message, 2)
	end
	local reducer = if type(reduce) == "function" then reduce else REDUCERS[reduce]
	graph:scope("mips", function()
		if isVolume(target) then
			fillVolume(graph, target, given.from, reducer)
		else
			fillLayers(graph, target, given.from, reducer, given.tiled)
		end
	end)
	return target
end

return table.freeze(mips)
