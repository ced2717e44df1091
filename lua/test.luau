--!strict
-- The types of `@jess/test`, for editors and type checkers. `jess test` implements the module itself.

local input = require("./input")
local render = require("./render")
local shader = require("./shader")

--- A technique, a lone program, or the function that `render.technique` would take.
export type Subject = render.Technique | shader.Program | (graph: render.Graph) -> ()

--- Red, green, blue and alpha, as a shader would load them.
export type Color = { number }
--- `{ x, y, width, height }`, in pixels from the top left.
export type Region = { number }

--- What happens just before one frame. The cursor and the buttons stay as they are until a later step changes them.
export type InputStep = {
	--- Where the cursor moves to, in pixels.
	mouse: { number }?,
	press: (input.Button | { input.Button })?,
	release: (input.Button | { input.Button })?,
	--- How many notches the wheel turns. Up is positive.
	wheel: number?,
}

--- The flags of `jess render`. Paths start from the calling file's folder, and must lie in its project.
export type Options = {
	--- The viewport's width and height; 64 by 64 by default.
	size: { number }?,
	--- Parameters, options and texture slots, by any unambiguous tail of their names.
	set: { [string]: any }?,
	--- The paths of extensions to include.
	with: (string | { string })?,
	--- Given either way, the picture is drawn only that way. Otherwise it is drawn both ways, which must agree.
	plain: boolean?,
	--- Whether fullscreen passes run as compute where they can.
	compute: boolean?,
	--- How many frames to draw. Frame k is at `time + k / 60`.
	frames: number?,
	time: number?,
	--- Where the cursor starts, in pixels.
	mouse: { number }?,
	--- The buttons and keys that go down in the first frame.
	press: (input.Button | { input.Button })?,
	--- One step for each frame, from the first. `frames` is their number by default.
	input: { InputStep }?,
	--- The target to give instead of the output, with any views, as in `"bloom:mip(2)"`.
	target: string?,
	--- A glTF file, instead of the built-in scene.
	scene: string?,
	--- The names of the nodes to select.
	select: (string | { string })?,
	animation: string?,
	variant: string?,
	--- One of the scene's own cameras.
	camera: string?,
	eye: { number }?,
	lookAt: { number }?,
	--- The vertical field of view, in degrees.
	fov: number?,
}

export type Image = {
	width: number,
	height: number,
	format: render.Format,
	--- One pixel, counting from 0 at the top left.
	pixel: (self: any, x: number, y: number) -> Color,
	--- The mean of each channel. It is NaN if any pixel's is, and so are `min` and `max`.
	mean: (self: any, region: Region?) -> Color,
	min: (self: any, region: Region?) -> Color,
	max: (self: any, region: Region?) -> Color,
	--- The share of the pixels, from 0 to 1, that differ from another image's by more than rounding.
	difference: (self: any, other: Image) -> number,
}

export type Built = {
	--- The passes that survive culling, in order.
	passes: { string },
	culled: { string },
	--- The passes that really run, after fusion.
	running: { string },
	--- What `jess graph` prints.
	graph: string,
	--- What `jess wgsl` prints.
	wgsl: string,
}

export type Fault = {
	message: string,
	severity: "error" | "warning",
	line: number?,
	column: number?,
	help: string?,
	--- The other places involved.
	related: { { message: string, line: number, column: number } },
}

--- What one argument of a property may be. `test.float` and its kin make these.
export type Generator = { opaqueGenerator: unknown }
--- An end of a vector's range: a number for every component, a list with one for each, or a constant.
export type End = number | { number } | shader.OnlyValue

type Scalars = (least: number?, greatest: number?) -> Generator
type Vectors = (least: End?, greatest: End?) -> Generator

export type PropertyOptions = {
	--- How many inputs to try; 4,096 by default.
	count: number?,
	--- Each whole number gives other inputs; 0 by default.
	seed: number?,
	--- Compares the GPU's results with those of the same function on Luau's numbers, or with those of this one.
	compare: (boolean | (...any) -> ...any)?,
	--- How far apart `compare` lets two Floats be; 1e-4 by default. Above 1, it is a share of the expected value.
	tolerance: number?,
	--- Lets the property work on NaNs.
	allowNaN: boolean?,
	--- Parameters and texture slots, by any unambiguous tail of their names.
	set: { [string]: any }?,
	size: { number }?,
	time: number?,
	eye: { number }?,
	lookAt: { number }?,
	fov: number?,
}

export type Module = {
	--- Declares a unit test. It runs once the file's top level has ended.
	case: (name: string, body: () -> ()) -> (),
	--- Ends the test, as neither passed nor failed.
	skip: (reason: string) -> never,
	--- Fails unless the values are equal. Tables are compared by what they hold, and images by their pixels.
	equal: (actual: any, expected: any, what: string?) -> (),
	--- Fails unless numbers, lists or images agree within the tolerance, which is 1e-5 by default.
	--- One expected number stands for every item.
	near: (actual: any, expected: any, tolerance: number?, what: string?) -> (),
	--- Fails unless `body` raises an error or a warning whose message holds `text`.
	fails: (body: () -> ...any, text: string) -> Fault,
	--- Compiles a technique, with no GPU.
	build: (subject: Subject, options: Options?) -> Built,
	--- Runs `body` in a fragment stage, and gives every component of every value that it returns.
	evaluate: (body: (pixel: shader.Values) -> ...any, options: Options?) -> { number },
	--- Draws a technique, and gives its last frame. It fails if a NaN or an infinity reaches the output.
	render: (subject: Subject, options: Options?) -> Image,
	--- Draws a technique, and gives every component of every element of one of its buffers.
	read: (subject: Subject, buffer: string, options: Options?) -> { number },
	--- Fails unless the image matches `NAME.LABEL.png`, or `NAME.LABEL.exr` if it has values outside 0 to 1.
	--- `tolerance` is in steps of 1/255, and 2 by default.
	golden: (image: Image, label: string, options: { tolerance: number? }?) -> (),
	--- Runs `property` on the GPU for thousands of inputs, and fails with a small one for which it returns false,
	--- fails an `assert` or uses a NaN. Named generators reach it as one table.
	forAll: (
		inputs: Generator | { Generator } | { [string]: Generator },
		property: (...any) -> ...any,
		options: PropertyOptions?
	) -> (),

	-- Generators

	--- Floats in a range that includes its ends; -1000 to 1000 by default.
	float: Scalars,
	--- Ints in a range that includes its ends; any Int by default.
	int: Scalars,
	--- UInts in a range that includes its ends; any UInt by default.
	uint: Scalars,
	--- True and false.
	bool: () -> Generator,
	--- Two of what `test.float` gives.
	vec2: Vectors,
	--- Three of what `test.float` gives.
	vec3: Vectors,
	--- Four of what `test.float` gives.
	vec4: Vectors,
	--- Two of what `test.int` gives.
	ivec2: Vectors,
	--- Three of what `test.int` gives.
	ivec3: Vectors,
	--- Four of what `test.int` gives.
	ivec4: Vectors,
	--- Two of what `test.uint` gives.
	uvec2: Vectors,
	--- Three of what `test.uint` gives.
	uvec3: Vectors,
	--- Four of what `test.uint` gives.
	uvec4: Vectors,
	--- Two of what `test.bool` gives.
	bvec2: () -> Generator,
	--- Three of what `test.bool` gives.
	bvec3: () -> Generator,
	--- Four of what `test.bool` gives.
	bvec4: () -> Generator,
	--- Float vectors of length 1, with 2, 3 (the default) or 4 components.
	unitVector: (components: number?) -> Generator,
}

-- Any other command gets this stand-in, so that `jess check` can run the top level of a file of tests.
local function refuse(_: any, name: string)
	error(`test.{name} runs only under jess test`, 2)
end

-- Generators are often shared between tests, so a top level may make them.
local function ignore() end
local standIn: { [string]: any } = { case = ignore, unitVector = ignore }
for prefix, scalar in { [""] = "float", i = "int", u = "uint", b = "bool" } :: { [string]: string } do
	standIn[scalar] = ignore
	for width = 2, 4 do
		standIn[`{prefix}vec{width}`] = ignore
	end
end

return (setmetatable(standIn, { __index = refuse }) :: any) :: Module
