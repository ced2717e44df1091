--!strict
-- The option `values`: what `sort` and `compact` move along with each element.

local render = require("@jess/render")
local shader = require("@jess/shader")

--- A buffer with a value for each element, or `"indices"` for the index that each element had.
export type Values = render.Buffer | "indices"

local payload = {}

function payload.element(values: Values): shader.Element
	return if type(values) == "string" then "UInt" else values.element
end

function payload.load(values: Values, index: shader.Value): shader.Value
	return if type(values) == "string" then index else values:load(index)
end

return table.freeze(payload)
