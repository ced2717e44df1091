--!strict
-- The lights of a glTF file (KHR_lights_punctual), with their shadows.
--
--   local lights = prepareLights(graph, quality)
--   local shadows = castShadows(graph, { suns = { environment.sun, lights.sun }, ... }, quality)
--   lights.each(position, normal, shadows, function(toLight, illuminance) ... end) -- inside a stage
--
-- The brightest directional light is the file's sun, and gets cascades as the sky's sun does. Every other light is a
-- lamp. `clusters` finds the lamps that reach a point, and `atlas` holds their shadows.

local castShadows = require("./shadows")
local punctual = require("./punctual")
local render = require("@jess/render")
local scene = require("@jess/scene")
local shader = require("@jess/shader")

type Value = shader.Value

export type Visit = (toLight: Value, illuminance: Value) -> ()

export type Lights = {
	--- Reads the file's sun, which must be the second that `castShadows` gets. It is nil if the scene has none.
	sun: (() -> { direction: Value, color: Value })?,
	--- Calls `visit`, in a GPU loop, with each light that reaches a point. If `front` is given, it leaves out those that
	--- lie behind that direction, and saves finding their shadows.
	each: (position: Value, normal: Value, shadows: castShadows.Shadows?, visit: Visit, front: Value?) -> (),
}

-- No light has this row.
local NO_ROW = 0xffffffff

-- Gives a function that reads the row of the file's sun.
local function findSun(graph: render.Graph): () -> Value
	local sunRow = graph:buffer("sunRow", { element = shader.uint, count = 1 })
	graph:compute("findSun", {
		once = true,
		over = sunRow,
		run = function()
			local isFound, row = punctual.findSun()
			sunRow:store(0, if isFound then row else NO_ROW)
		end,
	})
	return function()
		return sunRow:load(0)
	end
end

-- Without a `quality`, the lights cast no shadows.
local function prepareLights(graph: render.Graph, quality: castShadows.Quality?): Lights
	local hasLamps = render.sceneUses("lamps")
	local sunRow = if quality and render.sceneUses("directionalLight") then findSun(graph) else nil
	local eachRow = if hasLamps then require("@self/clusters")(graph) else nil
	local lampShadow = if hasLamps and quality then require("@self/atlas")(graph, quality.atlasSize, sunRow) else nil

	local function sun()
		local light = scene.lights:load(assert(sunRow)())
		return { direction = -light.direction, color = light.color * light.intensity }
	end

	local function each(position: Value, normal: Value, shadows: castShadows.Shadows?, visit: Visit, front: Value?)
		local function shine(row: Value)
			local arrival = punctual.arrival(scene.lights:load(row), position)
			local illuminance = arrival.illuminance
			if illuminance == shader.vec3(0) or (front and shader.dot(front, arrival.direction) <= 0) then
				return
			elseif shadows and sunRow and row == sunRow() then
				illuminance *= shadows.at(position, normal, 2)
			elseif lampShadow then
				illuminance *= lampShadow(row, position, normal, arrival.direction)
			end
			if illuminance ~= shader.vec3(0) then
				visit(arrival.direction, illuminance)
			end
		end
		if eachRow then
			eachRow(position, shine)
		else
			shine(shader.uint(0))
		end
	end

	return { sun = if sunRow then sun else nil, each = each }
end

return function(graph: render.Graph, quality: castShadows.Quality?): Lights
	return graph:scope("lights", function()
		return prepareLights(graph, quality)
	end)
end
