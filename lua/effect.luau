--!strict
-- What the effects in `@jess/effects` are written with. Yours can be too:
--
--   return effect.define("fade", { amount = effect.tunable(0.5, 0, 1) }, function(graph, input, settings)
--       return effect.apply(graph, input, settings.into, function(rgb)
--           return rgb * (1 - settings.amount)
--       end)
--   end)

local color = require("@jess/color")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Graph = render.Graph
type Target = render.Target
type Value = shader.Value

--- Declares its passes in a scope of its own, and returns the target that holds the result.
export type Effect<Options> = (graph: Graph, input: Target, options: Options?) -> Target

--- What a caller may give in place of a parameter.
export type Tunable = shader.OnlyValue | number

--- Turns what the caller gave for an option, or nil, into what the effect uses. If it cannot, its second result says
--- what it expected, or else its third is a whole message.
export type Setting = (given: any, name: string, graph: Graph) -> (any, ...string?)

--- What each setting gave, by name.
export type Settings = { [string]: any }

local effect = {}

--- For reading a texel as it is. Even a weight of zero would turn an infinite neighbour into NaN.
effect.nearest = shader.sampler({ filter = "nearest" })

local function is(value: any, kind: string): boolean
	return typeof(value) == kind
end

local function isValue(value: any, typeName: string): boolean
	return is(value, "shader value") and value.type == typeName
end

local function isDepth(value: any): boolean
	return is(value, "resource") and value.kind == "target" and string.sub(value.format, 1, 5) == "Depth"
end

local function isColor(value: any): boolean
	return is(value, "resource") and value.kind ~= "buffer" and not isDepth(value)
end

local function describe(value: any): string
	if type(value) == "string" then
		return `"{value}"`
	end
	return if type(value) == "table" or type(value) == "function" then `a {type(value)}` else tostring(value)
end

--- A Float parameter with a range, which the caller may replace with a number or a shader value.
function effect.tunable(default: number, min: number, max: number): Setting
	return function(given, name)
		if given == nil then
			return shader.parameter(name, default, { min = min, max = max })
		elseif type(given) == "number" or isValue(given, "Float") then
			return shader.float(given)
		end
		return nil, "a number or a Float"
	end
end

--- A colour parameter, which the caller may replace with `{ r, g, b }` or a shader value.
function effect.color(default: Value): Setting
	return function(given, name)
		if given == nil then
			return shader.parameter(name, default, { color = true })
		elseif type(given) == "table" and #given == 3 then
			return shader.vec3(table.unpack(given))
		elseif isValue(given, "Vec3f") then
			return given
		end
		return nil, "{ r, g, b } or a Vec3f"
	end
end

--- A whole Luau number in a range.
function effect.count(default: number, min: number, max: number): Setting
	return function(given)
		if given == nil or type(given) == "number" and given % 1 == 0 and given >= min and given <= max then
			return given or default
		end
		return nil, `a whole number from {min} to {max}`
	end
end

--- One of some Luau values. Unless the caller chooses, it is the first, or with `isOption` an option of the graph.
function effect.choice(choices: { any }, isOption: boolean?): Setting
	return function(given, name, graph)
		if given == nil then
			return if isOption then graph:option(name, choices[1], choices) else choices[1]
		elseif table.find(choices, given) then
			return given
		end
		local words: { string } = {}
		for index, choice in choices do
			words[index] = describe(choice)
		end
		local last = table.remove(words)
		return nil, if #words == 0 then last else `{table.concat(words, ", ")} or {last}`
	end
end

--- A colour target or an image that the effect can do without.
function effect.optionalTarget(given: any): (any, string?)
	return given, if given == nil or isColor(given) then nil else "a colour target"
end

local function required(isRight: (any) -> boolean, kind: string): Setting
	return function(given, name, graph)
		local target = if given == nil then graph:find(name) else given
		if isRight(target) then
			return target
		end
		return nil, if given == nil then `given, or {kind} named "{name}" declared first` else kind
	end
end

--- A colour target or an image that the effect needs. Unless the caller gives one, it is the one with the option's name.
effect.target = required(isColor, "a colour target")

--- The same for a depth target.
effect.depthTarget = required(isDepth, "a depth target")

--- A shader value of a type, such as `"Vec2f"`, that the effect can do without.
function effect.optionalValue(typeName: string): Setting
	return function(given)
		return given, if given == nil or isValue(given, typeName) then nil else `a {typeName}`
	end
end

--- A Luau function that the effect can do without.
function effect.optionalFunction(given: any): (any, string?)
	return given, if given == nil or type(given) == "function" then nil else "a function"
end

--- Makes an effect from its settings, and the function that declares its passes. Every effect also has `into`.
--- Its input is colour, unless its settings have `input = effect.depthTarget`.
function effect.define(
	name: string,
	settings: { [string]: Setting },
	declare: (graph: Graph, input: Target, settings: Settings) -> Target
): Effect<any>
	local readers, keys = table.clone(settings), {}
	readers.input, readers.into = nil, effect.optionalTarget
	for key in readers do
		table.insert(keys, key)
	end
	table.sort(keys)

	return function(graph, input, options)
		if not is(graph, "graph") then
			error(`argument 1 of {name} must be the graph, not {describe(graph)}`, 2)
		end
		local _, wanted = (settings.input or effect.target)(input or false, "input", graph)
		if wanted then
			error(`the input of {name} must be {wanted}, not {describe(input)}`, 2)
		end
		local given = render.checkOptions(name, options, keys)
		local result, fault = graph:scope(name, function(): (Target?, string?)
			local values = {}
			for _, key in keys do
				local value, expected, message = readers[key](given[key], key, graph)
				if message then
					return nil, message
				elseif expected then
					local instead = if given[key] == nil then "" else `, not {describe(given[key])}`
					return nil, `"{key}" of {name} must be {expected}{instead}`
				end
				values[key] = value
			end
			return declare(graph, input, values), nil
		end)
		return result or error(fault, 2)
	end
end

--- Declares a target that is `factor` times as wide and high as another. An image counts as large as the viewport.
function effect.scaled(graph: Graph, name: string, like: Target, factor: number, format: string?): Target
	local width, height = like.width, like.height
	if width and height then
		return graph:target(name, { size = { math.ceil(width * factor), math.ceil(height * factor) }, format = format })
	end
	return graph:target(name, { scale = (like.scale or 1) * factor, tile = like.tile, format = format })
end

--- Whether two targets are as wide and high as each other in every viewport.
function effect.isSameSize(a: Target, b: Target): boolean
	return a.scale == b.scale and a.tile == b.tile and a.width == b.width and a.height == b.height
end

--- Declares the pass `apply`, which draws what `shade` makes of each pixel's colour to `into`, or else to a target as
--- large as the input. The colour is finite on the way in and capped on the way out, and its alpha is kept.
function effect.apply(graph: Graph, input: Target, into: Target?, shade: (rgb: Value, uv: Value) -> Value): Target
	local result = into or effect.scaled(graph, "apply", input, 1)
	local isSameSize = effect.isSameSize(input, result)
	return graph:fullscreen("apply", {
		color = result,
		fragment = function(pixel)
			local own = color.finite(input:sample(pixel.uv, { sampler = if isSameSize then effect.nearest else nil }))
			return shader.vec4(shader.min(shade(own.rgb, pixel.uv), color.LARGEST), own.a)
		end,
	})
end

return table.freeze(effect)
