--!strict
-- The scene as data, for any stage: its objects, triangles, materials and lights, and rays through them.
--
--   graph:fullscreen("traced", {
--       color = graph.output,
--       fragment = function(pixel)
--           local direction, origin = space.viewRay(pixel.uv)
--           local hit = scene.trace(origin, direction)
--           return if hit.found then gltf.surfaceAt(hit).baseColor else shader.vec4(0)
--       end,
--   })
--
-- The renderer fills only the tables that some pass reads, and fills them again when the scene changes.

local color = require("@jess/color")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value
type Values = shader.Values

--- A row of `scene.objects`, with its flags as Bools.
export type Object = {
	--- Mat4f. Model space to world space.
	model: Value,
	--- Mat4f. Last frame's `model`.
	previousModel: Value,
	--- Mat3f. Takes a normal from model space to world space.
	normalMatrix: Value,
	--- Vec3f. With `radius`, a sphere around it in world space.
	center: Value,
	radius: Value,
	--- UInt. Its row of `scene.materials`.
	material: Value,
	--- UInt. Objects that have the same number share their triangles.
	mesh: Value,
	--- UInt. It is 0 for lines and points.
	triangleCount: Value,
	hidden: Value,
	selected: Value,
	doubleSided: Value,
	masked: Value,
	blended: Value,
	--- Whether its material lets light through, as glass does.
	transmissive: Value,
}

--- A vertex in model space, as a mesh pass gets it.
export type Vertex = { position: Value, normal: Value, tangent: Value, uv: Value, uv1: Value, color: Value }

--- What has some name in whichever scene is being drawn.
export type Found = {
	--- Bool. Whether anything has the name.
	found: Value,
	--- UInt. How many do.
	count: Value,
	--- UInt. The first one's `objectId`, or for a material or light its row. It is 0 if there is none.
	first: Value,
	--- Bool. Whether this `objectId` or row is among them.
	has: (self: any, id: Value) -> Value,
}

--- Where a ray ends.
export type Hit = {
	--- Bool. If it is false, `distance` is the ray's length and the rest is zero.
	found: Value,
	--- Float, in lengths of the ray's direction.
	distance: Value,
	--- UInt, as `shader.objectId` numbers objects.
	objectId: Value,
	--- UInt. The triangle within its mesh, from 0.
	triangle: Value,
	--- Vec3f. The weights of the triangle's three corners.
	barycentric: Value,
	--- Bool. Whether the ray meets the triangle's front.
	frontFacing: Value,
}

export type RayOptions = {
	--- Nothing nearer than this is hit. It is 0 by default.
	minDistance: Value?,
	--- Only for `trace`: nothing further than this is hit.
	maxDistance: Value?,
	--- Which objects, as for a mesh pass's `draw`. It is `"opaque"` by default, which includes masked materials.
	objects: ("opaque" | "blend" | "selected" | "all")?,
	--- If true, only the objects whose materials let light through. If false, only the others.
	transmissive: boolean?,
	--- Which faces the ray passes through. It is `"material"` for `trace`, and `"none"` for `occluded`.
	cull: ("material" | "back" | "front" | "none")?,
	--- If false, masked materials are solid, and the ray needs no buffer but the tree.
	alphaMasks: boolean?,
	--- Gives a Bool: whether to accept a hit. It sees hits in no particular order.
	filter: ((hit: Hit) -> Value)?,
}

local uint, vec3, dot, cross = shader.uint, shader.vec3, shader.dot, shader.cross

local scene = {}

--- A row for each object, at its `objectId` less one.
scene.objects = shader.scene("objects") :: shader.Storage
--- A row for each material, whose fields are the factors of `shader.material`.
scene.materials = shader.scene("materials") :: shader.Storage
--- A row for each light. A scene with no lights has one row, which is all zero.
scene.lights = shader.scene("lights") :: shader.Storage

--- The values of a light's `kind`.
scene.DIRECTIONAL = 1
scene.POINT = 2
scene.SPOT = 3

local geometry, tree = shader.scene("geometry"), shader.scene("tree")

-- The bits of an object's flags.
local HIDDEN, SELECTED, DOUBLE_SIDED, MASKED, BLENDED, TRANSMISSIVE = 1, 2, 4, 8, 16, 32

local function has(flags: Value, bit: number): Value
	return shader.bitAnd(flags, bit) ~= 0
end

--- The object that has this `objectId`.
function scene.object(objectId: Value): Object
	local object = scene.objects:load(uint(objectId) - 1)
	object.hidden, object.selected = has(object.flags, HIDDEN), has(object.flags, SELECTED)
	object.doubleSided = has(object.flags, DOUBLE_SIDED)
	object.masked, object.blended = has(object.flags, MASKED), has(object.flags, BLENDED)
	object.transmissive = has(object.flags, TRANSMISSIVE)
	return object
end

--- UInt. How many lights the scene has.
function scene.lightCount(): Value
	return shader.select(scene.lights:load(0).kind == 0, uint(0), scene.lights:size())
end

-- Names

local function find(rows: string, name: string, firstId: number): Found
	if type(name) ~= "string" then
		error(`the name to find must be a string, not a {typeof(name)}`, 3)
	end
	local answer = shader.scene(rows, name)
	local function word(index: Value): Value
		return answer:load(shader.uvec2(index % 256, index // 256)).x
	end
	local count = word(uint(1))
	return {
		found = count > 0,
		count = count,
		first = shader.select(count > 0, word(uint(0)) + firstId, uint(0)),
		has = function(_, id: Value)
			local row = uint(id) - firstId
			local index, length = 2 + row // 32, 256 * uint(answer:size().y)
			return index < length and has(shader.shiftRight(word(shader.min(index, length - 1)), row % 32), 1)
		end,
	}
end

--- The objects of every node of this name, and of their descendants. The renderer answers for each scene anew.
function scene.find(name: string): Found
	return find("objects", name, 1)
end

--- The materials of this name.
function scene.findMaterial(name: string): Found
	return find("materials", name, 0)
end

--- The lights that have this name, or lie at or below a node that has it.
function scene.findLight(name: string): Found
	return find("lights", name, 0)
end

-- Triangles

local function vertexAt(address: Value): Vertex
	local first, second = geometry:load(address), geometry:load(address + 1)
	local uvs = shader.bitcast(shader.vec4, geometry:load(address + 3))
	return {
		position = shader.bitcast(vec3, first.xyz),
		normal = shader.bitcast(vec3, second.xyz),
		tangent = shader.bitcast(shader.vec4, geometry:load(address + 2)),
		uv = uvs.xy,
		uv1 = uvs.zw,
		color = shader.vec4(shader.unpack2x16float(first.w), shader.unpack2x16float(second.w)),
	}
end

local function triangleAt(address: Value): (Vertex, Vertex, Vertex)
	local corners = geometry:load(address)
	return vertexAt(corners.x), vertexAt(corners.y), vertexAt(corners.z)
end

--- The three vertices of one of an object's triangles, counted from 0. They are already morphed and skinned.
function scene.triangle(objectId: Value, triangle: Value): (Vertex, Vertex, Vertex)
	return triangleAt(scene.objects:load(uint(objectId) - 1).firstTriangle + uint(triangle))
end

--- The weighted sum of three tables of values, field by field.
function scene.interpolate(weights: Value, a: any, b: any, c: any): Values
	local names, mixed = {}, {}
	for name in a do
		table.insert(names, name)
	end
	-- In a fixed order, so that the same script always gives the same WGSL.
	table.sort(names)
	for _, name in names do
		mixed[name] = a[name] * weights.x + b[name] * weights.y + c[name] * weights.z
	end
	return mixed
end

-- Materials

local REPEATING = shader.sampler({ wrap = "repeat" })
local REPEAT, MIRROR = 0, 2
local ARRAYS: { [string]: string } = {
	baseColor = "colorMaps",
	emissive = "colorMaps",
	metallicRoughness = "dataMaps",
	normal = "dataMaps",
	occlusion = "dataMaps",
}

-- All layers share one sampler, so each map's own wrapping and filter are applied to its coordinates.
local function sampleLayer(
	array: string,
	place: Value,
	material: Values,
	map: string,
	point: Values,
	level: Value
): Value
	local wrap, size = material[`{map}Place`].zw, material[`{map}Size`]
	local given = if material[`{map}UvSet`] > 0 then point.uv1 else point.uv
	local uv = (material[`{map}Transform`] * vec3(given, 1)).xy
	local folded = shader.select(wrap:eq(MIRROR), 1 - shader.abs(1 - uv % 2), uv)
	local edge = shader.min(0.5 * shader.exp2(level) / size.xy, 0.5)
	uv = shader.select(wrap:eq(REPEAT), uv, shader.clamp(folded, edge, 1 - edge))
	uv = shader.select(size.z > 0, (shader.floor(uv * size.xy) + 0.5) / size.xy, uv)
	local options = { sampler = REPEATING, layer = shader.int(shader.max(place.x, 0)), level = place.y + level }
	return shader.select(place.x < 0, shader.vec4(1), shader.scene(array):sample(uv, options))
end

--- Samples one map of a row of `scene.materials`, as `gltf.sample` does in a mesh pass. `point` has `uv` and `uv1`.
--- `level` is the image's mip, and 0 by default. A missing map is white.
function scene.sample(material: Values, map: string, point: Values, level: Value?): Value
	local array = ARRAYS[map] or require("@jess/materials").ARRAYS[map]
	if not array then
		local expected = "baseColor, metallicRoughness, normal, occlusion, emissive, or an extension's map"
		error(`a material has no map "{map}": expected {expected}`, 2)
	end
	local mip = shader.max(shader.float(level or 0), 0)
	return sampleLayer(array, material[`{map}Place`], material, map, point, mip)
end

local function isCutOut(materialRow: Value, triangleAddress: Value, weights: Value): Value
	local material = scene.materials:load(materialRow)
	local point = scene.interpolate(weights, triangleAt(triangleAddress))
	local mask = sampleLayer("masks", material.maskPlace, material, "baseColor", point, shader.float(0)).r
	return mask * material.baseColorFactor.a * point.color.a < material.alphaCutoff
end

-- Rays

-- A link is four times the position of one of the tree's records, plus its kind.
local NOTHING, NODE, TRIANGLE, OBJECT = 0, 1, 2, 3
-- No path through the tree passes more nodes than this.
local DEPTH = 64
local FAR = 1e30

-- The mask to apply to an object's flags, and what that must leave.
local OBJECT_SETS: { [string]: { number } } = {
	opaque = { BLENDED, 0 },
	blend = { BLENDED, BLENDED },
	selected = { SELECTED, SELECTED },
	all = { 0, 0 },
}

local CULLS: { [string]: (isFront: Value, flags: Value) -> Value } = {
	material = function(isFront, flags)
		return shader.any(isFront, has(flags, DOUBLE_SIDED))
	end,
	back = function(isFront)
		return isFront
	end,
	front = function(isFront)
		return not isFront
	end,
	none = function()
		return true
	end,
}

local function kindOf(link: Value): Value
	return shader.bitAnd(link, 3)
end

-- Each of a record's four parts is a vector and a word.
local function recordAt(link: Value): Values
	local parts, record = tree:load(shader.shiftRight(link, 2)), {}
	for _, name in { "a", "b", "c", "d" } do
		record[name], record[`{name}Word`] = shader.bitcast(vec3, parts[name].xyz), parts[name].w
	end
	return record
end

type Ray = { origin: Value, direction: Value, inverse: Value }

local function newRay(origin: Value, direction: Value): Ray
	-- The GPU's division by zero need not give infinity.
	local nonzero = shader.select(shader.abs(direction):lt(1e-20), vec3(1e-20), direction)
	return { origin = origin, direction = direction, inverse = 1 / nonzero }
end

-- Whether a ray meets a box between two distances, and where it enters.
local function meetBox(ray: Ray, low: Value, high: Value, from: Value, to: Value): (Value, Value)
	local toLow, toHigh = (low - ray.origin) * ray.inverse, (high - ray.origin) * ray.inverse
	local near, far = shader.min(toLow, toHigh), shader.max(toLow, toHigh)
	local entry = shader.max(near.x, near.y, near.z, from)
	-- The factor makes up for rounding, so that no ray slips between two boxes that touch.
	return entry <= shader.min(far.x, far.y, far.z, to) * 1.000001, entry
end

-- On which side of each edge a ray passes, as the unscaled weights of the corners. Two triangles get exactly opposite
-- numbers for the edge that they share, so no ray slips between them.
local function edgeSides(ray: Ray, a: Value, b: Value, c: Value): Value
	local function side(from: Value, to: Value): Value
		return dot(to - from, cross(from - ray.origin, ray.direction) + cross(to - ray.origin, ray.direction))
	end
	return vec3(side(b, c), side(c, a), side(a, b))
end

-- A triangle with next to no area, as at a sphere's pole, has a normal that is all rounding. Its plane could be anywhere.
local function hasArea(first: Value, second: Value, normal: Value): Value
	local size = 1e-6 * (dot(first, first) + dot(second, second))
	return dot(normal, normal) > size * size
end

-- Each turn of the loop visits up to one object, two nodes and one triangle. An inner loop for each kind is slower, since
-- every thread then waits for the one with the longest run.
local function descend(origin: Value, direction: Value, options: RayOptions, stopsAtFirst: boolean): Hit
	local wanted, shows = OBJECT_SETS[options.objects or "opaque"], CULLS[options.cull or "material"]
	if type(options.objects) == "table" then
		error("objects takes a word: to choose by name, give a filter that uses scene.find", 3)
	elseif type(options.maxDistance) == "table" then
		error("a ray's distance is a number or a Float: the options of occluded come after it, or after nil", 3)
	elseif not wanted then
		error(`objects must be "opaque", "blend", "selected" or "all", not "{options.objects}"`, 3)
	elseif not shows then
		error(`cull must be "material", "back", "front" or "none", not "{options.cull}"`, 3)
	elseif type(options.transmissive) == "boolean" then
		wanted = { wanted[1] + TRANSMISSIVE, wanted[2] + (if options.transmissive then TRANSMISSIVE else 0) }
	elseif type(options.transmissive) ~= "nil" then
		error(`transmissive must be true or false, not a {typeof(options.transmissive)}`, 3)
	end
	local from = shader.max(shader.float(options.minDistance or 0), 0)
	local worldRay = newRay(origin, direction)
	local ray = worldRay
	local distance = shader.min(options.maxDistance or FAR, shader.float(FAR))
	local hitObject, hitTriangle, hitWeights, hitFront = uint(0), uint(0), vec3(0), shader.bool(false)
	-- The object that the ray is in, and how many links were waiting when it entered.
	local objectId, firstTriangle, flags, waitingOutside = uint(0), uint(0), uint(0), uint(0)
	local stack, waiting = shader.var(shader.array(uint, DEPTH)), uint(0)

	-- A NaN would pass the test of every box, and visit the whole tree.
	local link =
		shader.select(shader.all(color.isFinite(origin), color.isFinite(direction)), recordAt(uint(0)).aWord, NOTHING)
	while true do
		if kindOf(link) == OBJECT then
			local record = recordAt(link)
			link = uint(NOTHING)
			if shader.bitAnd(record.dWord, wanted[1]) == wanted[2] then
				local toModel = shader.mat3(record.a, record.b, record.c)
				ray = newRay(toModel * origin + record.d, toModel * direction)
				link, objectId, firstTriangle, flags = record.aWord, record.bWord, record.cWord, record.dWord
				waitingOutside = waiting
			end
		end
		for _ = 1, 2 do
			if kindOf(link) == NODE then
				local record = recordAt(link)
				link = uint(NOTHING)
				local meetsLeft, leftEntry = meetBox(ray, record.a, record.b, from, distance)
				local meetsRight, rightEntry = meetBox(ray, record.c, record.d, from, distance)
				local goesLeft = meetsLeft and (not meetsRight or leftEntry <= rightEntry)
				if meetsLeft or meetsRight then
					link = if goesLeft then record.aWord else record.bWord
				end
				if meetsLeft and meetsRight then
					stack[waiting] = if goesLeft then record.bWord else record.aWord
					waiting += 1
				end
			end
		end
		if kindOf(link) == TRIANGLE then
			local record = recordAt(link)
			link = record.aWord
			local sides = edgeSides(ray, record.a, record.b, record.c)
			local sum = sides.x + sides.y + sides.z
			local isFront = sum > 0
			-- The margin closes the corners, where rounding could put a ray outside every triangle.
			local margin = 1e-5 * shader.abs(sum)
			local lowest, highest = shader.min(sides.x, sides.y, sides.z), shader.max(sides.x, sides.y, sides.z)
			local isInside = shader.min(-lowest, highest) <= margin
			if isInside and sum ~= 0 and shows(isFront, flags) then
				local first, second = record.b - record.a, record.c - record.a
				local normal = cross(first, second)
				local hit = {
					found = shader.bool(true),
					distance = dot(record.a - ray.origin, normal) / dot(ray.direction, normal),
					objectId = objectId,
					triangle = record.bWord,
					barycentric = sides / sum,
					frontFacing = isFront,
				}
				local counts = hit.distance >= from and hit.distance < distance and hasArea(first, second, normal)
				if options.alphaMasks ~= false and counts and has(flags, MASKED) then
					counts = not isCutOut(shader.shiftRight(flags, 8), firstTriangle + hit.triangle, hit.barycentric)
				end
				if options.filter and counts then
					local accepts = options.filter(hit)
					if type(accepts) == "nil" then
						error("a ray's filter must return whether it accepts the hit", 3)
					end
					counts = accepts
				end
				if counts then
					distance, hitObject, hitTriangle = hit.distance, objectId, hit.triangle
					hitWeights, hitFront = hit.barycentric, isFront
					if stopsAtFirst then
						break
					end
				end
			end
		end

		if link == NOTHING then
			if waiting == 0 then
				break
			elseif waiting == waitingOutside then
				ray, waitingOutside = worldRay, uint(0)
			end
			waiting -= 1
			link = stack[waiting]
		end
	end
	return {
		found = hitObject ~= 0,
		distance = distance,
		objectId = hitObject,
		triangle = hitTriangle,
		barycentric = hitWeights,
		frontFacing = hitFront,
	}
end

local function checkVector(what: string, value: Value)
	local given = if type(value) == "userdata" then value.type else typeof(value)
	if given ~= "Vec3f" then
		error(`a ray's {what} must be a Vec3f, not {given}`, 3)
	end
end

--- The nearest triangle along a ray in world space. By default it sees what a mesh pass draws.
function scene.trace(origin: Value, direction: Value, options: RayOptions?): Hit
	checkVector("origin", origin)
	checkVector("direction", direction)
	local keys = { "minDistance", "maxDistance", "objects", "transmissive", "cull", "alphaMasks", "filter" }
	return descend(origin, direction, render.checkOptions("trace", options, keys), false)
end

--- Bool. Whether anything lies along a ray within a distance, or at any distance if none is given. It is quicker than
--- `trace`. Both faces of a triangle count.
function scene.occluded(origin: Value, direction: Value, distance: Value?, options: RayOptions?): Value
	checkVector("origin", origin)
	checkVector("direction", direction)
	local keys = { "minDistance", "objects", "transmissive", "cull", "alphaMasks", "filter" }
	local all: RayOptions = table.clone(render.checkOptions("occluded", options, keys))
	all.maxDistance, all.cull = distance, all.cull or "none"
	return descend(origin, direction, all, true).found
end

--- A point just off a surface, on the side that a unit normal faces. A ray from there does not hit that surface by
--- rounding.
function scene.offset(position: Value, normal: Value): Value
	-- A position is rounded in proportion to itself, and to its triangle, which may span the scene.
	local size = shader.abs(position)
	return position + normal * (2e-6 * shader.sceneRadius + 1e-6 * shader.max(size.x, size.y, size.z))
end

return table.freeze(scene)
