--!strict
-- Divides the scene into the parts that are drawn in different ways: what is opaque, what is blended, and glass.
--
-- A part is a choice of objects, and a function that gives their surface and discards the pixels of other parts. One
-- object can be in several. Where a blended material's alpha is 1, as in the middle of a leaf, it is as opaque as any
-- other, and so gets the same depth, shadows, occlusion and reflections.

local gltf = require("@jess/gltf")
local render = require("@jess/render")
local shader = require("@jess/shader")

type Value = shader.Value
type SurfaceOf = (pixel: shader.Values) -> gltf.Surface
type Changes = { [string]: boolean }

export type Part = { draw: any, surface: SurfaceOf }

--- A part that the scene cannot have is nil.
export type Parts = {
	--- The objects with opaque materials.
	opaque: Part,
	--- The pixels of blended objects that hide what is behind them.
	solid: Part?,
	--- The other pixels of blended objects, except those too faint to see.
	translucent: Part?,
	glass: Part?,
	--- Gives the surface of any part, if a hook changes it.
	hooked: SurfaceOf?,
	changesNormal: boolean,
	--- Whether a hook may let light through a material that the file made opaque.
	mayAllPassLight: boolean,
}

-- An alpha within half a step of an 8-bit map's ends counts as that end.
local FAINTEST, SOLID = 0.5 / 255, 254.5 / 255

local function isSolid(surface: gltf.Surface): Value
	return surface.baseColor.a >= SOLID
end

local function isTranslucent(surface: gltf.Surface): Value
	return surface.baseColor.a >= FAINTEST and surface.baseColor.a < SOLID
end

-- The front of a thick body is shaded for all of the way through it, so its far wall must not be drawn too.
local function isVisibleGlass(surface: any): Value
	return surface.baseColor.a >= FAINTEST and (shader.frontFacing or (surface.thickness or 0) == 0)
end

-- Gives the function that applies a hook in a mesh pass, and the names of the fields that the hook changes.
local function applying(hooks: any): (SurfaceOf, Changes)
	local changes: Changes = {}
	local function surfaceOf(varyings: shader.Values): gltf.Surface
		local pixel, surface: any = table.clone(varyings), gltf.surface(varyings)
		pixel.objectId, surface.position = shader.objectId, pixel.position
		surface, changes = hooks.surface(surface, pixel)
		if changes.baseColor and not hooks.blend then
			local alpha = shader.mix(1, surface.baseColor.a, shader.material("blended"))
			surface.baseColor = shader.vec4(surface.baseColor.rgb, alpha)
		end
		return surface
	end
	-- The passes depend on what the hook changes, so it first runs in a program that is never drawn.
	shader.program({
		vertex = gltf.vertex,
		fragment = function(pixel)
			return surfaceOf(pixel).baseColor
		end,
	})
	return surfaceOf, changes
end

return function(hooks: any): Parts
	local isHooked = hooks ~= nil and hooks.changesSurface
	local surfaceOf: SurfaceOf, changes: Changes = gltf.surface, {}
	if isHooked then
		surfaceOf, changes = applying(hooks)
	end
	local blendsAll = hooks ~= nil and hooks.blend
	local hasBlend = blendsAll or render.sceneUses("blend")
	local hasGlass = changes.transmission or render.sceneUses("transmission")

	local function part(kind: string, isGlass: boolean, keeps: ((gltf.Surface) -> Value)?): Part
		-- The material says which objects are glass, unless a hook decides that for each pixel.
		local transmissive = if hasGlass and not changes.transmission then isGlass else nil
		return {
			draw = { kind = kind, transmissive = transmissive },
			surface = function(pixel)
				local surface: any = surfaceOf(pixel)
				if changes.transmission and (surface.transmission > 0) ~= isGlass then
					shader.discard()
				end
				if keeps and not keeps(surface) then
					shader.discard()
				end
				return surface
			end,
		}
	end
	return {
		opaque = part("opaque", false, if blendsAll then isSolid else nil),
		solid = if hasBlend then part("blend", false, isSolid) else nil,
		translucent = if hasBlend then part(if blendsAll then "all" else "blend", false, isTranslucent) else nil,
		glass = if hasGlass then part("all", true, isVisibleGlass) else nil,
		hooked = if isHooked then surfaceOf else nil,
		changesNormal = changes.normal == true,
		mayAllPassLight = blendsAll or changes.transmission == true,
	}
end
