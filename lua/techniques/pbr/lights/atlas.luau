--!strict
-- The shadows of the lamps. Each has a square tile of one atlas as its shadow map.
--
-- The maps are traced, with one ray for each texel. Drawing them would take six passes over the scene for each point
-- light. Tracing costs the same however many lamps there are, so all of them cast shadows, which get softer as the tiles
-- get smaller. The maps do not depend on the camera, and are traced again only when the scene changes.

local gltf = require("@jess/gltf")
local lens = require("./lens")
local render = require("@jess/render")
local scene = require("@jess/scene")
local shader = require("@jess/shader")

type Value = shader.Value

--- The share of a lamp's light that reaches a point: a Float, or a Vec3f in a scene whose shadows can have colour.
export type LampShadow = (row: Value, position: Value, normal: Value, toLight: Value) -> Value

-- The filter reads this many texels past the edge of a lens's disc.
local BORDER = 2
local SMALLEST_TILE = 8
-- A ray passes this many blended or glass surfaces at most. The next one counts as solid.
local MOST_LAYERS = 32
local FAR = 1e30

-- Files often put a light inside a glowing bulb, which must let it out.
local function blocks(hit: scene.Hit): Value
	local material = scene.materials:load(scene.object(hit.objectId).material)
	return hit.frontFacing or (material.emissiveFactor == shader.vec3(0) and material.unlit == 0)
end

-- The bits of the distance to the first solid surface.
local function traceSolid(origin: Value, direction: Value, reach: Value): Value
	local hit = scene.trace(origin, direction, { maxDistance = reach, filter = blocks })
	return shader.uvec4(shader.bitcast(shader.uint, if hit.found then hit.distance else shader.float(FAR)))
end

-- The same, then the bits of the distance to the first surface that tints the light, and then the colour that is left.
local function traceTinted(origin: Value, direction: Value, reach: Value): Value
	local passing = require("../shadows/passing")
	local start, toSolid, toTint, tint = 0, FAR, FAR, shader.vec3(1)
	for layer = 0, MOST_LAYERS do
		local hit = scene.trace(
			origin,
			direction,
			{ objects = "all", minDistance = start, maxDistance = reach, filter = blocks }
		)
		if not hit.found then
			break
		end
		local passed = passing(gltf.surfaceAt(hit), hit.frontFacing)
		if layer == MOST_LAYERS or shader.all(passed:lt(0.002)) then
			toSolid = hit.distance
			break
		elseif passed ~= shader.vec3(1) then
			toTint, tint = shader.min(toTint, hit.distance), tint * passed
		end
		start = hit.distance * (1 + 1e-5)
	end
	return shader.uvec4(
		shader.bitcast(shader.uvec2, shader.vec2(toSolid, toTint)),
		shader.pack4x8unorm(shader.vec4(tint, 0)),
		0
	)
end

-- `sunRow` reads the row of a light that needs no map here.
return function(graph: render.Graph, size: number, sunRow: (() -> Value)?): LampShadow
	local hasTints = render.sceneUses("blend") or render.sceneUses("transmission")
	local atlas =
		graph:target("atlas", { size = { size, size }, format = if hasTints then "Rgba32Uint" else "R32Uint" })

	-- How many tiles fit across the atlas, the texels across a tile, and the radius in texels of its disc.
	local function layout(): (Value, Value, Value)
		local wanted = shader.ceil(shader.sqrt(shader.float(scene.lights:size()) - 0.5))
		local columns = shader.uint(shader.clamp(wanted, 2, size // SMALLEST_TILE))
		return columns, size // columns, shader.float(size // columns) / 2 - BORDER
	end

	graph:compute("trace", {
		once = true,
		over = atlas,
		run = function(id)
			local columns, side, radius = layout()
			local tile = id.xy // side
			local row = tile.y * columns + tile.x
			local light = scene.lights:load(row)
			local place = (shader.vec2(id.xy % side) + 0.5 - shader.float(side) / 2) / radius
			local isRead = tile.x < columns and shader.length(place) < 1 + 2 * BORDER / radius
			if not isRead or light.intensity == 0 or (sunRow and row == sunRow()) then
				return
			end
			local origin, direction = lens.ray(light, place)
			local reach = if light.kind ~= scene.DIRECTIONAL and light.range > 0 then light.range else FAR
			atlas:store(id.xy, (if hasTints then traceTinted else traceSolid)(origin, direction, reach))
		end,
	})

	-- What one texel lets through to a point at this distance.
	local function test(texel: Value, distance: Value): Value
		local found = atlas:load(texel)
		local isBefore = shader.bitcast(shader.vec2, found.xy):ge(distance)
		local lit = shader.select(isBefore.x, 1, 0)
		return if hasTints then lit * shader.select(isBefore.y, 1, shader.unpack4x8unorm(found.z).rgb) else lit
	end

	return shader.func("lampShadow", function(row: Value, position: Value, normal: Value, toLight: Value): Value
		local light, columns, side, radius = scene.lights:load(row), layout()

		-- The more a surface slopes, the further it must be lifted to stay clear of its own texels.
		local cosine = shader.dot(normal, toLight)
		local texels = 0.5 + 1.6 * shader.sqrt(shader.saturate(1 - cosine ^ 2))
		local lift = texels * lens.spread(light, position) / radius + shader.sceneRadius * 2e-6
		local place, distance = lens.locate(light, position + normal * (if cosine < 0 then -lift else lift))

		-- A quadratic B-spline weighs the nine nearest texels, which hides their squares.
		local point = place / shader.max(shader.length(place), 1) * radius + shader.float(side) / 2
		local middle = shader.ivec2(shader.uvec2(row % columns, row // columns) * side) + shader.ivec2(point)
		local offset = shader.fract(point)
		local weights = { (1 - offset) ^ 2 / 2, 0.5 + offset * (1 - offset), offset ^ 2 / 2 }
		local passed = 0
		for y, down in weights do
			for x, across in weights do
				passed += test(middle + shader.ivec2(x - 2, y - 2), distance) * across.x * down.y
			end
		end
		return if row < columns * columns then passed else 1
	end)
end
