local shader = require("@jess/shader")
local test = require("@jess/test")

local support = {}
local parameters = 0

-- The same value, from a parameter, so that the GPU computes with it and folding cannot.
function support.hidden(value)
	parameters += 1
	local width = type(value) ~= "number" and (value.type == "Bool" and "" or value.type:match("^Vec(%d)b$"))
	if width then
		local integers = if width == "" then shader.uint else shader["uvec" .. width]
		return shader.parameter("p" .. parameters, integers(value)):ne(0)
	end
	return shader.parameter("p" .. parameters, value)
end

local function constant(value)
	return if type(value) == "number" then shader.float(value) else value
end

-- Checks what `compute(value)` returns, where `value` makes constants and then where it makes parameters.
function support.bothWays(compute, expected, tolerance)
	for way, value in { constants = constant, parameters = support.hidden } do
		local actual = test.evaluate(function()
			return compute(value)
		end)
		test.near(actual, expected, tolerance or 1e-6, `from {way}`)
	end
end

return support
