--!strict
-- Grades the picture with a look-up table from a `.cube` file.
--
--   picture = lut(graph, picture, { file = "./film.cube" })
--
-- Most tables are made for what a display shows, so put it after tone mapping. It encodes each colour as sRGB for the
-- table, and decodes the result. For a table that takes and gives linear light, pass `colorSpace = "linear"`.

local color = require("@jess/color")
local effect = require("@jess/effect")
local parse = require("@self/cube")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value

export type Options = {
	--- The path of a `.cube` file, from the folder of the calling script, or the bytes of one.
	file: string | buffer,
	--- How the colours are encoded that the table takes and gives.
	colorSpace: ("srgb" | "linear")?,
	--- How much of the graded colour replaces the original.
	strength: effect.Tunable?,
	into: render.Target?,
}

local VIDEO_BLACK, VIDEO_SPAN = 64 / 1023, (940 - 64) / 1023

local function cubeFile(given: any): (any, string?, string?)
	if type(given) ~= "string" and type(given) ~= "buffer" then
		return nil, "the path of a .cube file, or a buffer of its bytes", nil
	end
	local isPath = type(given) == "string"
	local cube, fault = parse(if isPath then render.read(given) else given, if isPath then given else "the .cube data")
	return cube, nil, fault
end

local SETTINGS = {
	file = cubeFile,
	colorSpace = effect.choice({ "srgb", "linear" }),
	strength = effect.tunable(1, 0, 1),
}

-- The entry at or below a colour on each axis, and how far the colour is on to the next.
local function locate(lookup: parse.Table, rgb: Value): (Value, Value)
	local low, high = shader.vec3(table.unpack(lookup.low)), shader.vec3(table.unpack(lookup.high))
	local place = shader.saturate((rgb - low) / (high - low)) * (lookup.size - 1)
	local cell = shader.min(shader.floor(place), lookup.size - 2)
	return cell, place - cell
end

local function throughCurves(lookup: parse.Table, entries: render.Buffer, rgb: Value): Value
	local cell, along = locate(lookup, rgb)
	local function at(index: Value): Value
		return shader.vec3(entries:load(index.r).r, entries:load(index.g).g, entries:load(index.b).b)
	end
	local below = shader.ivec3(cell)
	return shader.mix(at(below), at(below + 1), along)
end

-- Tetrahedral interpolation, as grading tools use. Unlike a texture's own filter, it mixes a grey only from greys.
local function throughGrid(lookup: parse.Table, entries: render.Target, rgb: Value): Value
	local cell, along = locate(lookup, rgb)
	local function at(corner: Value): Value
		return entries:load(shader.ivec3(cell + corner)).rgb
	end
	-- The way from the cell's black corner to its white one takes the axes in the order of how far along each is.
	local leads = shader.step(along.gbr, along)
	local second, third = shader.min(leads, 1 - leads.brg), shader.max(leads, 1 - leads.brg)
	local most = shader.max(along.r, shader.max(along.g, along.b))
	local least = shader.min(along.r, shader.min(along.g, along.b))
	local middle = along.r + along.g + along.b - most - least
	return at(0) * (1 - most) + at(second) * (most - middle) + at(third) * (middle - least) + at(1) * least
end

return effect.define("lut", SETTINGS, function(graph, input, settings)
	local cube: parse.Cube = settings.file
	local curves, grid, isSrgb = cube.curves, cube.grid, settings.colorSpace == "srgb"
	-- A 1D table may be longer than any texture is wide.
	local curveEntries = curves and graph:buffer("curves", { element = shader.vec4, data = curves.entries })
	local gridEntries = grid
		and graph:target("grid", { format = "Rgba32Float", size = table.create(3, grid.size), data = grid.entries })

	return effect.apply(graph, input, settings.into, function(original)
		local rgb = if isSrgb then color.toSrgb(original) else original
		if cube.takesVideoRange then
			rgb = VIDEO_BLACK + VIDEO_SPAN * rgb
		end
		if curves and curveEntries then
			rgb = throughCurves(curves, curveEntries, rgb)
		end
		if grid and gridEntries then
			rgb = throughGrid(grid, gridEntries, rgb)
		end
		if cube.givesVideoRange then
			rgb = (rgb - VIDEO_BLACK) / VIDEO_SPAN
		end
		rgb = shader.clamp(if isSrgb then color.fromSrgb(rgb) else rgb, -color.LARGEST, color.LARGEST)
		return shader.mix(original, rgb, settings.strength)
	end)
end) :: effect.Effect<Options>
