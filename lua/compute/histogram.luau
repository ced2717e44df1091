--!strict
-- `histogram`. Each workgroup counts its span in workgroup memory, where atomics are quick, and then adds that to the
-- result. More bins than fit there are counted in the result itself.

local render = require("@jess/render")
local shader = require("@jess/shader")
local tiles = require("./tiles")

type Value = shader.Value

local ITEMS = 8

--- `bin` gives an element's bin. An element whose bin does not exist is not counted, since such an atomic does nothing.
return function(input: tiles.Input, bins: number, bin: (element: Value, index: Value) -> Value): render.Buffer
	local spans = tiles.split(input, ITEMS)
	local result = input.graph:buffer("result", { element = shader.uint, count = bins })
	tiles.pass(input, "count", spans.groups, function()
		local fits = bins <= tiles.MEMORY
		local counts: any = if fits then shader.shared(shader.uint, bins) else result
		tiles.eachElement(spans, function(element, index)
			counts:atomicAdd(bin(element, index), 1)
		end)
		if fits then
			shader.workgroupBarrier()
			for _, place in tiles.stripes(0, math.ceil(bins / tiles.THREADS)) do
				local count = counts:load(place)
				if count > 0 then
					result:atomicAdd(place, count)
				end
			end
		end
	end)
	return result
end
