--!strict
-- The types of `@jess/render`, for editors and type checkers. jess implements the module itself.

local shader = require("./shader")

type Value = shader.Value
type Program = shader.Program

--- A format as the dump spells it, in any case, or one of `rgba8`, `rgba16f`, `r8` and `r16f`.
export type Format = string
--- A number for every channel, a list of channels, or a constant vector.
export type Clear = number | { number } | shader.OnlyValue
export type BlendFactor =
	"zero"
	| "one"
	| "source"
	| "oneMinusSource"
	| "sourceAlpha"
	| "oneMinusSourceAlpha"
	| "destination"
	| "oneMinusDestination"
	| "destinationAlpha"
	| "oneMinusDestinationAlpha"
	| "sourceAlphaSaturated"
export type BlendOperation = "add" | "subtract" | "reverseSubtract" | "min" | "max"
--- Joins the fragment times `source` with what the target holds times `destination`. The factors are `"one"` by default.
export type BlendEquation = {
	source: BlendFactor?,
	destination: BlendFactor?,
	operation: BlendOperation?,
	--- Another equation for the alpha channel.
	alpha: { source: BlendFactor?, destination: BlendFactor?, operation: BlendOperation? }?,
}
export type Blend = "alpha" | "premultiplied" | "add" | "multiply" | "min" | "max" | BlendEquation
export type Cull = "material" | "back" | "front" | "none"
export type DepthMode = "testWrite" | "test"
export type DrawSet = "opaque" | "blend" | "selected" | "all"
--- The objects under some nodes, with those that have some materials.
export type ObjectNames = { nodes: (string | { string })?, materials: (string | { string })? }
export type ObjectFilter = {
	--- With either of these, only the objects that they name are drawn.
	nodes: (string | { string })?,
	materials: (string | { string })?,
	--- The objects to leave out.
	except: ObjectNames?,
	--- What to choose among: `"all"` if there are `nodes` or `materials`, and otherwise `"opaque"`.
	kind: DrawSet?,
	--- If true, only the objects whose materials let light through, as glass does. If false, only the others.
	transmissive: boolean?,
}
--- A glTF file that a mesh pass can draw in place of the scene.
export type Model = { name: string }
export type Topology = "triangles" | "triangleStrip" | "lines" | "lineStrip" | "points"
export type StencilOperation =
	"keep"
	| "zero"
	| "replace"
	| "invert"
	| "increment"
	| "decrement"
	| "incrementWrap"
	| "decrementWrap"

--- A target or an image, or a view of one. By itself it means the final contents of this frame.
export type Target = {
	--- Its full name, with its scopes.
	name: string,
	kind: "target" | "image" | "buffer",
	format: Format,
	--- Its share of the viewport; nil if its size is fixed.
	scale: number?,
	--- The side of the square of pixels that each texel stands for; nil if that is 1, or if its size is fixed.
	tile: number?,
	--- Its width in pixels; nil if it follows the viewport.
	width: number?,
	--- Its height in pixels; nil if it follows the viewport.
	height: number?,
	mips: number,
	layers: number?,
	cube: boolean,
	samples: number,
	clear: Clear,
	persistent: boolean,

	--- The version that a pass wrote.
	after: (self: any, pass: string | Pass) -> Target,
	--- Last frame's contents, which are zero at first.
	previous: (self: any) -> Target,
	--- One mip, from 0.
	mip: (self: any, mip: number) -> Target,
	--- One layer, cube face or slice, from 0.
	layer: (self: any, layer: number) -> Target,

	--- The filtered value at a coordinate from 0 to 1, or in a direction.
	sample: (self: any, uv: shader.OnlyValue, options: shader.SampleOptions?) -> Value,
	--- One texel, by its whole coordinates.
	load: (self: any, xy: shader.OnlyValue, options: shader.LoadOptions?) -> Value,
	--- One channel of the four texels that `sample` would filter.
	gather: (self: any, uv: shader.OnlyValue, options: shader.GatherOptions?) -> Value,
	--- A mip's width and height, as a Vec2f.
	size: (self: any, level: shader.Operand?) -> Value,
	--- Its number of layers.
	layerCount: (self: any) -> Value,
	--- Its number of mips.
	levelCount: (self: any) -> Value,
	--- Writes one texel.
	store: (self: any, xy: shader.OnlyValue, value: shader.Operand, options: shader.StoreOptions?) -> (),
}

--- A storage buffer, or a view of one.
export type Buffer = {
	--- Its full name, with its scopes.
	name: string,
	kind: "target" | "image" | "buffer",
	--- The name of its element's type, such as `"Vec4f"`, or for a struct a table of those.
	element: any,
	--- Its number of elements; nil if that follows a target.
	count: number?,
	persistent: boolean,

	--- The version that a pass wrote.
	after: (self: any, pass: string | Pass) -> Buffer,
	--- Last frame's contents, which are zero at first.
	previous: (self: any) -> Buffer,
	--- Its Floats, Ints or UInts as vectors of four, which a GPU loads and stores faster. Its count must be a number.
	vectors: (self: any) -> Buffer,

	--- An element: a value, or a table of its fields. Out of range, it is zero.
	--- With a field's name and an index after `index`, it gives one item of an array field.
	load: (self: any, index: shader.Operand, ...any) -> any,
	--- Writes an element, or some of its fields. Out of range, it does nothing.
	store: (self: any, index: shader.Operand, value: any, ...any) -> (),
	--- Its number of elements, as a UInt.
	size: (self: any) -> Value,
	atomicAdd: shader.Atomic,
	atomicSub: shader.Atomic,
	atomicMin: shader.Atomic,
	atomicMax: shader.Atomic,
	atomicAnd: shader.Atomic,
	atomicOr: shader.Atomic,
	atomicXor: shader.Atomic,
	atomicExchange: shader.Atomic,
	--- Stores `value` if the element is `expected`, and returns the old value.
	atomicCompareExchange: (
		self: any,
		index: shader.Operand,
		expected: shader.Operand,
		value: shader.Operand,
		...any
	) -> Value,
}

export type TargetSpec = {
	--- `Rgba16Float` by default, or `Depth32Float` for a depth target.
	format: Format?,
	--- Its share of the viewport; 1 by default.
	scale: number?,
	--- `{ width, height }` in pixels, or `{ width, height, depth }` for a 3D target.
	size: { number }?,
	--- Divides the width and height, rounding up, so that it has a texel for each square of this many pixels.
	tile: number?,
	--- A target whose description the other keys start from.
	like: Target?,
	--- A number, or `"full"` for mips down to one texel. `@jess/mips` fills them.
	mips: (number | "full")?,
	layers: number?,
	cube: boolean?,
	samples: number?,
	--- What its first writer clears it to: zero by default, or 1 for depth. If false, a pass that stores to it skips that.
	clear: (Clear | false)?,
	--- What it starts with: a list of texels, a flat list of their channels, or bytes in its format. It needs a `size`.
	data: any?,
	--- Whether it is cleared only once, and keeps its contents from frame to frame.
	persistent: boolean?,
	--- It shares memory only with resources of the same class.
	aliasClass: string?,
}

export type ImportSpec = {
	format: Format?,
	scale: number?,
	size: { number }?,
	tile: number?,
	like: Target?,
	mips: (number | "full")?,
	layers: number?,
	cube: boolean?,
	samples: number?,
	clear: Clear?,
	--- The state in which the embedding program hands it over, such as `"sampled"`.
	initialUsage: string?,
	--- The state in which the embedding program expects it back.
	finalUsage: string?,
}

export type BufferSpec = {
	--- A type such as `shader.vec4`, or a table of named types.
	element: shader.Element?,
	--- A buffer whose element and count are the defaults.
	like: Buffer?,
	--- A number, or so many for each texel of a target or each of `scene.objects`. It defaults to the length of `data`.
	count: (number | { read per: Target | shader.Storage, read times: number? } | { per: shader.Storage })?,
	--- What it starts with: a list of elements, a flat list of their numbers, or laid-out bytes.
	data: any?,
	--- If false, it does not start each frame as zeros, and what no pass has stored may be anything.
	clear: boolean?,
	--- Whether it starts so only once, and keeps its contents from frame to frame.
	persistent: boolean?,
	--- It shares memory only with resources of the same class.
	aliasClass: string?,
}

export type BufferImportSpec = {
	element: shader.Element,
	count: number | { per: Target, times: number? },
}

--- `State` is a target, a buffer, or a table of them.
export type IterateSpec<State> = {
	--- How many steps to declare.
	count: number,
	--- What the first step reads.
	from: State,
	--- What the last step writes, in place of some or all of its own resources.
	into: any?,
	--- Declares the passes that read `from` and write `to`. `number` counts from 1. It may return a result of its own.
	step: (from: State, to: State, number: number) -> ...any,
}

--- A target, with what a pass does to it besides drawing.
export type Attachment = {
	target: Target,
	clear: Clear?,
	load: ("load" | "dontCare")?,
	store: ("store" | "discard")?,
	blend: Blend?,
	--- The channels to write, such as `"rgb"`.
	writeMask: string?,
}

--- A target or an attachment, or for `color` a list of them. Luau cannot tell these tables apart; jess checks them.
export type Attachments = Target | Attachment | {}
export type DepthBias = { constant: number?, slope: number? }
export type Camera = { view: shader.OnlyValue, projection: shader.OnlyValue }
--- Resources for a program's slots, and values for its parameters.
export type Bindings = { [string]: any }

export type Stencil = {
	compare: shader.Compare?,
	reference: number?,
	pass: StencilOperation?,
	fail: StencilOperation?,
	depthFail: StencilOperation?,
	readMask: number?,
	writeMask: number?,
}

export type MeshSpec = {
	--- Which of the scene's objects to draw; `"opaque"` by default.
	draw: (DrawSet | ObjectFilter)?,
	--- What to draw in place of the scene.
	model: Model?,
	--- How many times to draw each object. `shader.instanceIndex` counts them from 0.
	instances: number?,
	--- A UInt for each object, at `objectId - 1`. The pass leaves out those that have 0.
	visible: Buffer?,
	--- Replaces the `view` and `projection` semantics.
	camera: Camera?,
	--- With no attachment, these give the size that it is rasterised at.
	scale: number?,
	size: { number }?,
	tile: number?,
	like: Target?,
	program: Program?,
	vertex: shader.VertexStage?,
	fragment: shader.FragmentStage?,
	bind: Bindings?,
	before: (string | Pass)?,
	keep: boolean?,
	once: boolean?,
	color: Attachments?,
	depth: Attachments?,
	depthMode: DepthMode?,
	depthCompare: shader.Compare?,
	depthBias: DepthBias?,
	stencil: Stencil?,
	cull: Cull?,
	blend: Blend?,
	alphaToCoverage: boolean?,
	wireframe: boolean?,
}

export type FullscreenSpec = {
	--- With no `color`, these describe a target that is named after the pass.
	format: Format?,
	scale: number?,
	size: { number }?,
	tile: number?,
	like: Target?,
	program: Program?,
	fragment: shader.FragmentStage?,
	bind: Bindings?,
	before: (string | Pass)?,
	keep: boolean?,
	once: boolean?,
	color: Attachments?,
	depth: Attachments?,
	depthMode: DepthMode?,
	depthCompare: shader.Compare?,
	depthBias: DepthBias?,
	stencil: Stencil?,
	cull: Cull?,
	blend: Blend?,
	alphaToCoverage: boolean?,
	wireframe: boolean?,
}

export type DrawSpec = {
	vertices: number?,
	instances: number?,
	--- UInts that `shader.vertexIndex` takes in turn. `vertices` is then all of them by default.
	indices: (Buffer | { number })?,
	--- Four uints that replace `vertices` and `instances`: those two, the first vertex and the first instance. With
	--- `indices` there are five: indices, instances, first index, a number to add to each index, and first instance.
	indirect: Buffer?,
	topology: Topology?,
	camera: Camera?,
	--- With no attachment, these give the size that it is rasterised at.
	scale: number?,
	size: { number }?,
	tile: number?,
	like: Target?,
	program: Program?,
	vertex: shader.VertexStage?,
	fragment: shader.FragmentStage?,
	bind: Bindings?,
	before: (string | Pass)?,
	keep: boolean?,
	once: boolean?,
	color: Attachments?,
	depth: Attachments?,
	depthMode: DepthMode?,
	depthCompare: shader.Compare?,
	depthBias: DepthBias?,
	stencil: Stencil?,
	cull: Cull?,
	blend: Blend?,
	alphaToCoverage: boolean?,
	wireframe: boolean?,
}

export type ComputeSpec = {
	--- One thread for each texel or element, or `{ x, y, z }` threads.
	over: (Target | Buffer | shader.Storage | { number })?,
	--- Three uints that count workgroups, in place of `over`.
	indirect: Buffer?,
	program: Program?,
	workgroup: (number | { number })?,
	run: shader.ComputeStage?,
	bind: Bindings?,
	before: (string | Pass)?,
	keep: boolean?,
	once: boolean?,
}

--- A pass that has been declared. It is frozen.
export type Pass = {
	--- Its full name, with its scopes.
	name: string,
	kind: "mesh" | "fullscreen" | "draw" | "compute",
	program: Program,
	--- The first of `colors`.
	color: Target?,
	colors: { Target },
	depth: Target?,
	depthMode: DepthMode?,
	--- How it blends into `color`.
	blend: Blend?,
	--- Which objects a mesh pass draws.
	draw: (DrawSet | ObjectFilter)?,
	--- Whether it has a camera of its own.
	hasCamera: boolean,
}

export type Graph = {
	--- What the viewer shows and `jess render` saves. It encodes sRGB when it is written.
	output: Target,

	--- Declares a colour target.
	target: (self: any, name: string, spec: TargetSpec?) -> Target,
	--- Declares a depth target.
	depthTarget: (self: any, name: string, spec: TargetSpec?) -> Target,
	--- Declares a target that the embedding program supplies.
	import: (self: any, name: string, spec: ImportSpec?) -> Target,
	--- Declares a PNG, JPEG, WebP, TGA, HDR or EXR image. The path starts from the folder of the file that calls this.
	image: (self: any, name: string, path: string, spec: { colorSpace: ("srgb" | "linear")? }?) -> Target,
	--- Declares a glTF or GLB file for mesh passes to draw. The path starts as an image's does.
	model: (self: any, name: string, path: string) -> Model,
	--- Declares a storage buffer.
	buffer: (self: any, name: string, spec: BufferSpec) -> Buffer,
	--- Declares a buffer that the embedding program supplies.
	importBuffer: (self: any, name: string, spec: BufferImportSpec) -> Buffer,

	--- Draws the scene, and returns the first colour target.
	mesh: (self: any, name: string, spec: MeshSpec) -> Target,
	--- Shades every pixel, and returns the first colour target.
	fullscreen: (self: any, name: string, spec: FullscreenSpec) -> Target,
	--- Draws vertices that the program makes up, and returns the first colour target.
	draw: (self: any, name: string, spec: DrawSpec) -> Target,
	--- Runs a compute program.
	compute: (self: any, name: string, spec: ComputeSpec) -> (),

	--- Declares a step `count` times, each on what the one before it wrote, and returns what the last one wrote.
	iterate: <State>(self: any, name: string, spec: IterateSpec<State>) -> State,
	--- Declares another technique here.
	include: (self: any, technique: Technique) -> (),
	--- Puts `name/` before all that `body` declares, and returns what it returns.
	scope: <Results...>(self: any, name: string, body: () -> Results...) -> Results...,
	--- Looks up a target, image or buffer, from the innermost scope outward.
	find: (self: any, name: string) -> Target?,
	--- Looks up a pass, from the innermost scope outward.
	findPass: (self: any, name: string) -> Pass?,
	--- The targets so far, in registration order.
	targets: (self: any) -> { Target },
	--- The passes so far, in registration order.
	passes: (self: any) -> { Pass },
	--- Gives what `splice` returns to the passes that read the target.
	intercept: (self: any, target: string | Target, splice: (current: Target) -> Target) -> Target,
	--- Swaps a pass's program, and keeps its attachments and `bind`.
	setProgram: (self: any, pass: string | Pass, program: Program) -> (),
	--- Offsets the main camera's mesh passes by a Vec2f of pixels.
	jitter: (self: any, pixels: shader.OnlyValue) -> (),
	--- Says that the picture improves while nothing changes, for at most this many frames. `jess render` waits for that.
	converges: (self: any, frames: number) -> (),

	--- A boolean, number or string that `--set` and the viewer change. The technique is built for each value.
	option: <Option>(self: any, name: string, default: Option, choices: { Option }?) -> Option,
	--- Whether the device has an optional feature. With no GPU, it has none.
	supports: (self: any, feature: string) -> boolean,
	--- Whether the viewport is at least this many pixels tall.
	viewportAtLeast: (self: any, height: number) -> boolean,
}

export type Technique = {
	name: string,
}

export type Module = {
	--- Makes a technique. `declare` runs once for each distinct set of answers to what it asks.
	--- `members` become fields of the technique, as `with` is of `pbr`.
	technique: (name: string, declare: (graph: Graph) -> (), members: { [string]: any }?) -> Technique,
	--- Wraps a function, so that the parameters that it declares are named as they would be here, whoever calls it.
	keepScope: <Body>(body: Body) -> Body,
	--- The bytes of a file of the project. The path starts from the folder of the file that calls this.
	read: (path: string) -> buffer,
	--- Whether the scene has a material, or anything else, of some kind. The script runs again when that changes. What
	--- it declares for true has to be right for every scene.
	sceneUses: (feature: string) -> boolean,
	--- For an effect's own options: refuses a key that is not in `keys`, and gives the table, or an empty one for nil.
	checkOptions: (subject: string, options: any, keys: { string }) -> any,
}

return {} :: Module
