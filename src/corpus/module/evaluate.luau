--!nonstrict
-- The technique behind `test.evaluate`. It stores the bits of each scalar that `body` returns, and lists their types.

local body, refuse = ...
local shader = jess.shader
local scalars = {}

local function length(value)
	return #value
end

local function flatten(value, words)
	if type(value) == "number" then
		flatten(shader.float(value), words)
	elseif type(value) == "boolean" then
		flatten(shader.bool(value), words)
	elseif type(value) == "table" and #value > 0 then
		for _, item in ipairs(value) do
			flatten(item, words)
		end
	elseif typeof(value) ~= "shader value" then
		refuse(value)
	elseif value.type == "Half" then
		flatten(shader.float(value), words)
	elseif table.find({ "Float", "Int", "UInt", "Bool" }, value.type) then
		table.insert(scalars, value.type)
		local isFloat = value.type == "Float"
		table.insert(
			words,
			if isFloat or value.type == "Int" then shader.bitcast(shader.uint, value) else shader.uint(value)
		)
	elseif not pcall(length, value) then
		refuse(value, value.type)
	else
		for index = 0, length(value) - 1 do
			flatten(value[index], words)
		end
	end
end

local technique = jess.render.technique("evaluate", function(graph)
	graph:fullscreen("evaluate", {
		color = graph.output,
		fragment = function(pixel)
			local results, words = table.pack(body(pixel)), {}
			table.clear(scalars)
			for index = 1, results.n do
				flatten(results[index], words)
			end
			-- The last word shows that the stage got this far.
			table.insert(words, 1)
			local stored = graph:buffer("test.evaluate", { element = shader.uint, count = #words })
			shader.when(shader.all(shader.fragCoord.xy:lt(1)), function()
				for index, word in words do
					stored:store(index - 1, word)
				end
			end)
			return shader.vec4(0)
		end,
	})
end)

return technique, scalars
