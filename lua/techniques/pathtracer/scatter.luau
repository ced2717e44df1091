--!strict
-- Picks the direction in which a path goes on from a surface, and says what any direction would carry.
--
-- The reflectance is `brdf.direct`'s, as in `pbr`. A lobe is chosen by its share of the light, and then picks the
-- direction. The sample is weighed by all the rough lobes together, since any of them might have picked it.

local brdf = require("@jess/brdf")
local lobes = require("./lobes")
local shader = require("@jess/shader")

type Value = shader.Value
type Surface = { [string]: Value }

export type Bounce = {
	direction: Value,
	--- Vec3f: what the light from there is multiplied by.
	weight: Value,
	--- The density of picking it, for each steradian. It is 0 if a smooth lobe picked it.
	density: Value,
	--- Bool: whether it went straight through, as a ray to a light would.
	isStraight: Value,
}

export type Scatterer = {
	--- The Vec3f reflectance times the cosine for a direction, and the density with which `pick` gives it. A smooth lobe
	--- counts only if the light `hasNoSize`: no ray can find that light, so it makes the same highlight as in `pbr`.
	evaluate: (light: Value, hasNoSize: Value) -> (Value, Value),
	--- Takes two random Vec2fs.
	pick: (choice: Value, random: Value) -> Bounce,
}

local scatter = {}

local function isThin(surface: Surface): Value
	return if surface.isSolid ~= nil then not surface.isSolid else shader.bool(true)
end

--- The Vec3f share of light that a surface lets through with no change of direction, as a clear window does.
function scatter.straightThrough(surface: Surface, material: any): Value
	local layer = material.transmission
	if layer and isThin(surface) and layer.roughness < brdf.MIN_ROUGHNESS and not surface.unlit then
		return layer.share
	end
	return shader.vec3(0)
end

-- The material's lobes, by name and in a list. Those of the layers that it lacks are missing.
local function lobesOf(surface: Surface, material: any, view: Value, ior: Value): ({ [string]: any }, { lobes.Lobe })
	local named, list, normal = {}, {}, material.normal
	local function add(name: string, lobe: any)
		named[name] = lobe
		table.insert(list, lobe)
	end
	local function glossy(share: Value, layer: any): lobes.Lobe
		return lobes.glossy(share, lobes.facets(layer.normal, layer.roughness, view, layer.anisotropy), view)
	end

	add("diffuse", lobes.matte(material.diffuse, normal))
	add("specular", glossy(material.specular, material))
	if material.clearcoat then
		add("clearcoat", glossy(material.clearcoat.specular, material.clearcoat))
	end
	if material.sheen then
		add("sheen", lobes.even(material.sheen.share, normal))
	end
	if material.diffuseTransmission then
		add("diffuseTransmission", lobes.matte(material.diffuseTransmission, -normal))
	end
	if material.transmission then
		local share, thinShare =
			material.transmission.share, shader.select(isThin(surface), material.transmission.share, 0)
		add("thin", lobes.flipped(glossy(thinShare, material.transmission), normal))
		if surface.isSolid ~= nil then
			add("solid", require("./refraction")(surface, normal, view, share - thinShare, ior))
		end
	end
	return named, list
end

-- A copy of a layer whose highlight is off unless it `counts`.
local function only(layer: any, counts: Value): any
	local copy = table.clone(layer)
	copy.boost = shader.select(counts, layer.boost, 0)
	return copy
end

--- `ior` is the index of a solid at the path's wavelength.
function scatter.at(surface: Surface, material: any, view: Value, ior: Value): Scatterer
	local named, list = lobesOf(surface, material, view, ior)
	local chances, total = {}, shader.float(1e-20)
	for _, lobe in list do
		total += shader.dot(lobe.share, shader.vec3(1))
	end
	for _, lobe in list do
		chances[lobe] = shader.dot(lobe.share, shader.vec3(1)) / total
	end

	local function evaluate(light: Value, hasNoSize: Value): (Value, Value)
		local counted = only(material, hasNoSize or not named.specular.isSmooth)
		if named.clearcoat then
			counted.clearcoat = only(material.clearcoat, hasNoSize or not named.clearcoat.isSmooth)
		end
		if named.thin then
			counted.transmission = only(material.transmission, isThin(surface) and not named.thin.isSmooth)
		end
		local value, density = brdf.direct(counted, view, light), 0
		for _, lobe in list do
			if chances[lobe] > 0 and (hasNoSize or not lobe.isSmooth) then
				local own = lobe.density(light)
				density += chances[lobe] * own
				if lobe.tint then
					value += lobe.tint(light) * own
				end
			end
		end
		return value, density
	end

	local function pick(choice: Value, random: Value): Bounce
		local direction, weight, isSmooth, isStraight = view, shader.vec3(0), true, false
		local before = shader.float(0)
		for _, lobe in list do
			if choice.x >= before and choice.x < before + chances[lobe] then
				direction, isSmooth = lobe.pick(random, choice.y), lobe.isSmooth
				weight = (if lobe.tint then lobe.tint(direction) else lobe.share) / chances[lobe]
				isStraight = lobe == named.thin and lobe.isSmooth
			end
			before += chances[lobe]
		end
		local density = 0
		if not isSmooth then
			weight, density = evaluate(direction, shader.bool(false))
			weight = if density > 0 then weight / density else shader.vec3(0)
		end
		return { direction = direction, weight = weight, density = density, isStraight = isStraight }
	end

	return { evaluate = evaluate, pick = pick }
end

return table.freeze(scatter)
