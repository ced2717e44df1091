--!nonstrict
-- The technique behind `test.forAll`. Each thread calls `property` on one input, and stores the bits of its results.
-- Gives that technique, and a list that holds the results' types once it has been declared.

local property, layout, refuse = ...
local shader = jess.shader
local types = {}

local SCALARS = { f = shader.float, i = shader.int, u = shader.uint, b = shader.bool }

local function argument(inputs, first, typeName)
	local width, letter = string.match(typeName, "^Vec(%d)(%a)$")
	local scalar = SCALARS[letter or string.lower(string.sub(typeName, 1, 1))]
	local lanes = {}
	for lane = 1, tonumber(width) or 1 do
		local word = inputs:load(first + (lane - 1))
		lanes[lane] = if scalar == shader.bool then word:ne(0) else shader.bitcast(scalar, word)
	end
	return if width then shader[`{if letter == "f" then "" else letter}vec{width}`](unpack(lanes)) else lanes[1], #lanes
end

local function word(result)
	if type(result) == "number" then
		result = shader.float(result)
	elseif type(result) == "boolean" then
		result = shader.bool(result)
	elseif typeof(result) ~= "shader value" then
		refuse(result)
	elseif result.type == "Half" and layout.compares then
		result = shader.float(result)
	end
	if not layout.compares and string.match(result.type, "^Vec%db$") then
		result = shader.all(result)
	end
	local isNumeric = result.type == "Float" or result.type == "Int" or result.type == "UInt"
	if result.type ~= "Bool" and not (layout.compares and isNumeric) then
		refuse(result, result.type)
	end
	table.insert(types, result.type)
	return if isNumeric then shader.bitcast(shader.uint, result) else shader.uint(result)
end

local technique = jess.render.technique("forAll", function(graph)
	local inputs =
		graph:buffer(layout.inputs, { element = shader.uint, count = layout.threads * layout.width, data = { 0 } })
	graph:compute(layout.pass, {
		over = { layout.threads },
		keep = true,
		run = function(id)
			local arguments, offset = {}, 0
			for position, typeName in layout.types do
				local value, width = argument(inputs, id.x * layout.width + offset, typeName)
				arguments[if layout.names then layout.names[position] else position] = value
				offset += width
			end
			local results = table.pack(property(unpack(if layout.names then { arguments } else arguments)))
			if results.n > layout.mostResults then
				refuse(nil, `list of {results.n} values, past the limit of {layout.mostResults}`)
			end

			-- A thread's first word is for its first fault, which is noted by code that is added later.
			local stride = results.n + 1
			local count = layout.threads * stride + layout.spareWords
			local report = graph:buffer(layout.report, { element = shader.uint, count = count })
			table.clear(types)
			-- That code replaces this word. Storing an input keeps their buffer in use, even if the property ignores it.
			report:store(id.x * stride, inputs:load(0))
			for index = 1, results.n do
				report:store(id.x * stride + index, word(results[index]))
			end
		end,
	})
end)

return technique, types
