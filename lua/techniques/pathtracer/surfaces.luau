--!strict
-- What a path finds where it hits: the surface as the hooks leave it, and its material.

local brdf = require("@jess/brdf")
local gltf = require("@jess/gltf")
local render = require("@jess/render")
local scene = require("@jess/scene")
local shader = require("@jess/shader")

type Value = shader.Value

--- The fields of `gltf.surfaceAt`, and these:
--- - `coverage`: the share of rays that it stops, which is 1 unless it blends.
--- - `isCut`: whether a hook discards it.
--- - `isFront`: whether the ray met its front.
--- - `shows`: whether a rasteriser would draw this side.
--- - `isSolid`: whether it bounds a volume. It is nil if nothing in the scene does.
export type Surface = { [string]: Value }

export type Reader = {
	at: (hit: scene.Hit) -> Surface,
	--- What `brdf.layered` gives for a view.
	material: (surface: Surface, view: Value) -> any,
}

-- A normal is tipped until its cosine with the view is at least this.
local LEAST_COSINE = 0.01

local surfaces = {}

-- What a surface hook gets as its `pixel`: the varyings of `gltf.vertex`, and the object.
local function varyingsAt(hit: scene.Hit, surface: Surface): shader.Values
	local model = scene.object(hit.objectId).model
	local pixel = scene.interpolate(hit.barycentric, scene.triangle(hit.objectId, hit.triangle))
	local tangent = shader.mat3(model) * pixel.tangent.xyz
	local handedness = pixel.tangent.w * shader.sign(shader.determinant(model))
	pixel.tangent = shader.vec4(tangent / shader.max(shader.length(tangent), 1e-15), handedness)
	pixel.position, pixel.objectId = surface.position, hit.objectId
	pixel.normal = if hit.frontFacing then surface.vertexNormal else -surface.vertexNormal
	return pixel
end

-- A smoothed or mapped normal may face away from a ray that hits the triangle's front. No material reflects there, so
-- it would be black.
local function facing(normal: Value, view: Value): Value
	return shader.normalize(normal + view * shader.max(LEAST_COSINE - shader.dot(normal, view), 0))
end

--- `hooks` is what `pbr/hooks` joins, or nil.
function surfaces.reader(graph: render.Graph, hooks: any): Reader
	local lookUp = brdf.tabulate(graph)

	local function at(hit: scene.Hit): Surface
		local object = scene.object(hit.objectId)
		local surface: any = gltf.surfaceAt(hit)
		-- A map may make a solid thin in places, but only the factor says whether it is one.
		local hasVolume = surface.thickness and scene.materials:load(object.material).thicknessFactor > 0
		local isCut = shader.bool(false)
		if hooks and hooks.changesSurface then
			local changed, changes = shader.withoutPixel(function()
				return hooks.surface(surface, varyingsAt(hit, surface))
			end, function()
				isCut = shader.bool(true)
			end)
			surface = changed
			if changes.thickness or surface.thickness and not render.sceneUses("volume") then
				hasVolume = surface.thickness > 0
			end
		end
		local blends = hooks and hooks.blend or object.blended
		surface.coverage = if isCut then shader.float(0) elseif blends then shader.saturate(surface.baseColor.a) else 1
		surface.isCut = isCut
		surface.isFront, surface.shows, surface.isSolid =
			hit.frontFacing, hit.frontFacing or object.doubleSided, hasVolume
		return surface
	end

	local function material(surface: Surface, view: Value): any
		local seen = table.clone(surface)
		seen.normal = facing(surface.normal, view)
		if surface.clearcoatNormal then
			seen.clearcoatNormal = facing(surface.clearcoatNormal, view)
		end
		return brdf.layered(seen :: any, view, lookUp)
	end

	return { at = at, material = material }
end

--- The light that a surface gives off. An unlit one gives off its colour. With a material, a clear coat dims it.
function surfaces.glow(surface: Surface, material: any): Value
	local emitted = surface.emissive * (material and material.emission or 1)
	return shader.select(surface.shows, shader.select(surface.unlit, surface.baseColor.rgb, emitted), 0)
end

return table.freeze(surfaces)
