--!strict
-- The types of `@jess/shader`, for editors and type checkers. jess implements the module itself.
--
-- The checker sees the names, the arguments and the options of these functions. What is done with a shader value, such
-- as whether a Vec3f fits where it is used, jess checks as the script runs.

type ValueFields = {
	--- The name of its type, such as `"Vec3f"`.
	type: string,
	--- `<`, lane by lane.
	lt: Comparison,
	--- `<=`, lane by lane.
	le: Comparison,
	--- `>`, lane by lane.
	gt: Comparison,
	--- `>=`, lane by lane.
	ge: Comparison,
	--- `==`, lane by lane.
	eq: Comparison,
	--- `~=`, lane by lane.
	ne: Comparison,
	--- Changes a `shader.var`.
	set: (self: any, value: Operand) -> (),
	--- What a `shader.var` holds now, whatever happens to it later.
	get: (self: any) -> Value,
	--- A swizzle such as `.xyz` or `.rgb`, or an index from 0.
	[any]: Value,
}

--- A scalar, vector, matrix or array that the GPU computes, or a number or boolean that stands for one.
--- Only `any` lets the checker accept `value < 1`, `sum += value`, `for i = 1, value` and `math.sin(value)`.
export type Value = any
--- For an argument or option: a value, where a string, a table or a Luau number would be a mistake.
export type OnlyValue = ValueFields
--- For an argument or option: a value, or a Luau number or boolean, which takes the type of what it is used with.
export type Operand = OnlyValue | number | boolean
--- A stage's inputs or varyings, by name.
export type Values = { [string]: Value }

type Comparison = (self: any, other: Operand) -> Value
type Unary = (x: Operand) -> Value
type Binary = (a: Operand, b: Operand) -> Value

--- Splats, concatenates or converts its arguments, as WGSL's constructors do.
export type Constructor = (...Operand) -> Value
--- A constructor such as `shader.vec3`, or a name such as `"Vec3f"`.
export type Type = Constructor | string
--- What a buffer holds at each index: a type, or a table of named types. `shader.array(type, count)` is one too.
export type Element = Type | {} | OnlyValue
export type Compare = "never" | "less" | "equal" | "lessEqual" | "greater" | "notEqual" | "greaterEqual" | "always"
export type Wrap = "clamp" | "repeat" | "mirror"

--- What `shader.sampler` gives.
export type Sampler = { opaqueSampler: never }
--- What `shader.program` and `shader.compute` give.
export type Program = { opaqueProgram: never }

export type SamplerOptions = {
	--- `"linear"` by default.
	filter: ("linear" | "nearest")?,
	--- `"clamp"` by default. A list gives one for each axis.
	wrap: (Wrap | { string })?,
	--- Makes it compare depths, for shadows.
	compare: Compare?,
	--- From 1 to 16.
	anisotropy: number?,
}

export type SampleOptions = {
	sampler: Sampler?,
	--- The mip. Outside the fragment stage it is required.
	level: Operand?,
	--- Added to the mip that the GPU chooses.
	bias: Operand?,
	--- With `dy`, the gradients from which the mip is chosen.
	dx: Operand?,
	dy: Operand?,
	layer: Operand?,
	--- A depth to compare with; the result is the share of texels that pass.
	compare: Operand?,
}

export type GatherOptions = { channel: number?, sampler: Sampler?, layer: Operand?, compare: Operand? }
export type LoadOptions = { level: Operand?, layer: Operand?, sample: Operand? }
export type StoreOptions = { layer: Operand? }

--- Anything that can be sampled: a slot, an image or a target.
export type Texture = {
	--- The filtered value at a coordinate from 0 to 1, or in a direction.
	sample: (self: any, uv: OnlyValue, options: SampleOptions?) -> Value,
	--- One texel, by its whole coordinates.
	load: (self: any, xy: OnlyValue, options: LoadOptions?) -> Value,
	--- One channel of the four texels that `sample` would filter.
	gather: (self: any, uv: OnlyValue, options: GatherOptions?) -> Value,
	--- A mip's width and height, as a Vec2f.
	size: (self: any, level: Operand?) -> Value,
	--- Its number of layers.
	layerCount: (self: any) -> Value,
	--- Its number of mips.
	levelCount: (self: any) -> Value,
	--- Writes one texel.
	store: (self: any, xy: OnlyValue, value: Operand, options: StoreOptions?) -> (),
}

--- Updates an Int or UInt as one step, and returns the old value. After `value` come the name of the field, in a struct
--- element, and then the index of the item, in an array.
export type Atomic = (self: any, index: Operand, value: Operand, ...any) -> Value

--- A buffer or workgroup memory, as a shader uses it.
export type Storage = {
	--- An element: a value, or a table of its fields. Out of range, it is zero.
	--- With a field's name and an index after `index`, it gives one item of an array field.
	load: (self: any, index: Operand, ...any) -> any,
	--- Writes an element, or some of its fields. Out of range, it does nothing.
	store: (self: any, index: Operand, value: any, ...any) -> (),
	--- Its number of elements, as a UInt.
	size: (self: any) -> Value,
	atomicAdd: Atomic,
	atomicSub: Atomic,
	atomicMin: Atomic,
	atomicMax: Atomic,
	atomicAnd: Atomic,
	atomicOr: Atomic,
	atomicXor: Atomic,
	atomicExchange: Atomic,
	--- Stores `value` if the element is `expected`, and returns the old value.
	atomicCompareExchange: (self: any, index: Operand, expected: Operand, value: Operand, ...any) -> Value,
}

--- Returns the clip position and a table of varyings.
export type VertexStage = (vertex: Values) -> ...any
--- Returns one value for each colour target.
export type FragmentStage = (pixel: Values) -> ...any
--- Gets the thread's position in the whole pass, as a uvec3.
export type ComputeStage = (id: Value) -> ...any

export type ParameterOptions = {
	--- The ends of its slider.
	min: number?,
	max: number?,
	--- Whether the viewer shows a colour picker.
	color: boolean?,
}

export type TextureOptions = {
	--- `"2d"` by default.
	type: ("2d" | "2dArray" | "cube" | "3d" | "depth" | "depthArray" | "depthCube" | "uint")?,
	--- The colour that it has when nothing is bound.
	default: (Operand | { number })?,
	--- How an 8- or 16-bit file that `--set` or the host gives it is read. `"srgb"` by default. Use `"linear"` for data,
	--- such as heights or normals.
	colorSpace: ("srgb" | "linear")?,
}

export type Module = {
	-- Types

	--- A 32-bit float.
	float: Constructor,
	--- A signed 32-bit integer. Converting drops the fraction.
	int: Constructor,
	--- An unsigned 32-bit integer.
	uint: Constructor,
	--- A Bool, which can be a condition.
	bool: Constructor,
	--- Two Floats.
	vec2: Constructor,
	--- Three Floats.
	vec3: Constructor,
	--- Four Floats.
	vec4: Constructor,
	--- Two Ints.
	ivec2: Constructor,
	--- Three Ints.
	ivec3: Constructor,
	--- Four Ints.
	ivec4: Constructor,
	--- Two UInts.
	uvec2: Constructor,
	--- Three UInts.
	uvec3: Constructor,
	--- Four UInts.
	uvec4: Constructor,
	--- Two Bools.
	bvec2: Constructor,
	--- Three Bools.
	bvec3: Constructor,
	--- Four Bools.
	bvec4: Constructor,
	--- A 16-bit float. It and its vectors need the feature `shader-f16`.
	half: Constructor,
	--- Two Halves.
	hvec2: Constructor,
	--- Three Halves.
	hvec3: Constructor,
	--- Four Halves.
	hvec4: Constructor,
	--- A 2x2 matrix, from its columns or their numbers.
	mat2: Constructor,
	--- A 3x3 matrix, from its columns or their numbers.
	mat3: Constructor,
	--- A 4x4 matrix, from its columns or their numbers.
	mat4: Constructor,
	--- A table that a shader can index at run time: of the items, or of `count` zeros of a type.
	array: (itemsOrType: {} | Type, count: number?) -> Value,
	--- The same bits as another type.
	bitcast: (type: Type, x: Operand) -> Value,

	-- Declarations

	--- A uniform that the viewer, `--set` and the host change. It has its default's type.
	parameter: (name: string, default: Operand | { number }, options: ParameterOptions?) -> Value,
	--- A texture slot, which a pass's `bind` fills.
	texture: (name: string, options: TextureOptions?) -> Texture,
	--- A way to filter and wrap a texture.
	sampler: (options: SamplerOptions?) -> Sampler,
	--- The same as `texture:sample(uv, { sampler = sampler })`.
	sample: (texture: Texture, sampler: Sampler, uv: OnlyValue) -> Value,
	--- A glTF attribute beyond the standard ones. It is zero where a mesh lacks it.
	input: (name: string, type: Type) -> Value,
	--- A factor or map of the material being drawn. `@jess/gltf` puts them together.
	material: (name: string) -> any,
	--- One of the scene's tables, or with a name, the rows that have it. `@jess/scene` puts them together.
	scene: (table: string, name: string?) -> any,
	--- Zeroed memory that the threads of a workgroup share.
	shared: (element: Element, count: number) -> Storage,

	-- Programs and control flow

	--- A raster program. With no `vertex` it is fullscreen, and with no `fragment` it writes only depth.
	program: (stages: { vertex: VertexStage?, fragment: FragmentStage? }) -> Program,
	--- A compute program.
	compute: (stages: { workgroup: (number | { number })?, run: ComputeStage }) -> Program,
	--- Makes `body` a real WGSL function, instead of inlining it at each call.
	func: <Body>(name: string, body: Body) -> Body,
	--- A variable that is shared by reference, and changed with `:set`.
	var: (value: Operand | {}) -> Value,
	--- An `if` whose arms are functions.
	when: (condition: Operand, body: () -> ...any, otherwise: (() -> ...any)?) -> (),
	--- A GPU loop, whatever its count. `index` is an Int from 0.
	loop: (count: Operand, body: (index: Value) -> ...any) -> (),
	--- Leaves the innermost `loop`.
	breakLoop: () -> (),
	--- Goes on to the next round of the innermost `loop`.
	continueLoop: () -> (),
	--- Drops the fragment.
	discard: () -> (),
	--- Runs code that was written for a fragment where there is none, as at a ray's hit, and gives its results. In `body`,
	--- derivatives are zero, a sample with no `level` reads mip 0, and `discard` calls `onDiscard` and goes on.
	withoutPixel: <Results...>(body: () -> Results..., onDiscard: () -> ()) -> Results...,
	--- Replaces the fragment's depth.
	writeDepth: (depth: Operand) -> (),
	--- Waits for every thread of the workgroup, and for what they stored.
	barrier: () -> (),
	--- A quicker `barrier`, which waits only for what the threads stored to workgroup memory.
	workgroupBarrier: () -> (),
	--- One of two values or tables, lane by lane for a Bool vector. Both are computed.
	select: (condition: Operand, whenTrue: Operand | {}, whenFalse: Operand | {}) -> Value,
	--- Whether every lane of every argument is true.
	all: (...Operand) -> Value,
	--- Whether some lane of some argument is true.
	any: (...Operand) -> Value,
	--- Whether no lane of any argument is true.
	none: (...Operand) -> Value,

	-- Numbers

	--- The magnitude.
	abs: Unary,
	--- -1, 0 or 1.
	sign: Unary,
	--- The least.
	min: (first: Operand, ...Operand) -> Value,
	--- The greatest.
	max: (first: Operand, ...Operand) -> Value,
	--- `x`, kept between two bounds.
	clamp: (x: Operand, low: Operand, high: Operand) -> Value,
	--- `x`, kept between 0 and 1.
	saturate: Unary,
	--- Rounds down.
	floor: Unary,
	--- Rounds up.
	ceil: Unary,
	--- Rounds to the nearest, and a half to the even.
	round: Unary,
	--- Rounds toward zero.
	trunc: Unary,
	--- `x - floor(x)`.
	fract: Unary,
	--- The remainder with the sign of `b`, as in GLSL. It is the same as `a % b`.
	mod: Binary,
	--- The remainder with the sign of the left side. `%` and `mod` give that of the right.
	rem: Binary,
	--- The fraction and the whole part, both with the sign of `x`.
	modf: (x: Operand) -> (Value, Value),
	--- A fraction and an Int exponent, such that `x` is `fraction * 2 ^ exponent`.
	frexp: (x: Operand) -> (Value, Value),
	--- `fraction * 2 ^ exponent`.
	ldexp: (fraction: Operand, exponent: Operand) -> Value,
	--- `a` at 0, `b` at 1, and linear between.
	mix: (a: Operand, b: Operand, t: Operand) -> Value,
	--- 0 below the edge, and otherwise 1.
	step: (edge: Operand, x: Operand) -> Value,
	--- An S-curve from 0 at `low` to 1 at `high`.
	smoothstep: (low: Operand, high: Operand, x: Operand) -> Value,
	--- `a * b + c`.
	fma: (a: Operand, b: Operand, c: Operand) -> Value,
	--- The nearest half float.
	quantizeToF16: Unary,
	--- The square root.
	sqrt: Unary,
	--- `1 / sqrt(x)`.
	inverseSqrt: Unary,
	--- A power. It has no value for a negative base.
	pow: (base: Operand, exponent: Operand) -> Value,
	--- e to the power of `x`.
	exp: Unary,
	--- 2 to the power of `x`.
	exp2: Unary,
	--- The natural logarithm.
	log: Unary,
	--- The logarithm to base 2.
	log2: Unary,

	-- Angles

	--- Degrees to radians.
	radians: Unary,
	--- Radians to degrees.
	degrees: Unary,
	--- The sine of an angle in radians.
	sin: Unary,
	--- The angle that has this sine.
	asin: Unary,
	--- The hyperbolic sine.
	sinh: Unary,
	--- The inverse of `sinh`.
	asinh: Unary,
	--- The cosine of an angle in radians.
	cos: Unary,
	--- The angle that has this cosine.
	acos: Unary,
	--- The hyperbolic cosine.
	cosh: Unary,
	--- The inverse of `cosh`.
	acosh: Unary,
	--- The tangent of an angle in radians.
	tan: Unary,
	--- The angle that has this tangent.
	atan: Unary,
	--- The hyperbolic tangent.
	tanh: Unary,
	--- The inverse of `tanh`.
	atanh: Unary,
	--- The angle of a point, from -pi to pi.
	atan2: (y: Operand, x: Operand) -> Value,

	-- Vectors and matrices

	--- The dot product.
	dot: Binary,
	--- The cross product of two vectors of three floats.
	cross: Binary,
	--- A vector's length.
	length: Unary,
	--- `length(a - b)`.
	distance: Binary,
	--- The same direction, with length 1.
	normalize: Unary,
	--- The direction after a mirror bounce.
	reflect: (incident: Operand, normal: Operand) -> Value,
	--- The direction after bending by a ratio of indices; zero for total reflection.
	refract: (incident: Operand, normal: Operand, ratio: Operand) -> Value,
	--- `normal` if `incident` points against `reference`, and otherwise its opposite.
	faceForward: (normal: Operand, incident: Operand, reference: Operand) -> Value,
	--- A matrix with its rows as columns.
	transpose: Unary,
	--- A matrix's determinant.
	determinant: Unary,
	--- A matrix's inverse.
	inverse: Unary,
	--- A view matrix.
	lookAt: (eye: Operand, target: Operand, up: Operand) -> Value,
	--- A projection matrix without perspective.
	orthographic: (left: Operand, right: Operand, bottom: Operand, top: Operand, near: Operand, far: Operand) -> Value,
	--- A projection matrix. The field of view is vertical, in radians.
	perspective: (fieldOfView: Operand, aspect: Operand, near: Operand, far: Operand) -> Value,

	-- Derivatives

	--- The change from one pixel to the next on its right.
	dpdx: Unary,
	--- `dpdx`, possibly shared by a block of four pixels.
	dpdxCoarse: Unary,
	--- `dpdx`, from the pixel's own row or column.
	dpdxFine: Unary,
	--- The change from one pixel to the next below it.
	dpdy: Unary,
	--- `dpdy`, possibly shared by a block of four pixels.
	dpdyCoarse: Unary,
	--- `dpdy`, from the pixel's own row or column.
	dpdyFine: Unary,
	--- `abs(dpdx(x)) + abs(dpdy(x))`.
	fwidth: Unary,
	--- `fwidth`, possibly shared by a block of four pixels.
	fwidthCoarse: Unary,
	--- `fwidth`, from the pixel's own row or column.
	fwidthFine: Unary,

	-- Bits

	--- The bits set in all.
	bitAnd: (first: Operand, ...Operand) -> Value,
	--- The bits set in any.
	bitOr: (first: Operand, ...Operand) -> Value,
	--- The bits set in an odd number.
	bitXor: (first: Operand, ...Operand) -> Value,
	--- Every bit flipped.
	bitNot: Unary,
	--- `x << count`.
	shiftLeft: (x: Operand, count: Operand) -> Value,
	--- `x >> count`. An Int keeps its sign.
	shiftRight: (x: Operand, count: Operand) -> Value,
	--- How many bits are set.
	countOneBits: Unary,
	--- How many zeros lie above the highest set bit.
	countLeadingZeros: Unary,
	--- How many zeros lie below the lowest set bit.
	countTrailingZeros: Unary,
	--- The position of the highest set bit; for an Int, of the highest that differs from its sign.
	firstLeadingBit: Unary,
	--- The position of the lowest set bit.
	firstTrailingBit: Unary,
	--- The bits in the opposite order.
	reverseBits: Unary,
	--- A range of bits, moved to the bottom.
	extractBits: (x: Operand, offset: Operand, count: Operand) -> Value,
	--- `x`, with a range of its bits replaced.
	insertBits: (x: Operand, bits: Operand, offset: Operand, count: Operand) -> Value,
	--- A UInt that holds four Floats from -1 to 1.
	pack4x8snorm: Unary,
	--- The four Floats from -1 to 1 in a UInt.
	unpack4x8snorm: Unary,
	--- A UInt that holds four Floats from 0 to 1.
	pack4x8unorm: Unary,
	--- The four Floats from 0 to 1 in a UInt.
	unpack4x8unorm: Unary,
	--- A UInt that holds two Floats from -1 to 1.
	pack2x16snorm: Unary,
	--- The two Floats from -1 to 1 in a UInt.
	unpack2x16snorm: Unary,
	--- A UInt that holds two Floats from 0 to 1.
	pack2x16unorm: Unary,
	--- The two Floats from 0 to 1 in a UInt.
	unpack2x16unorm: Unary,
	--- A UInt that holds two half floats.
	pack2x16float: Unary,
	--- The two half floats in a UInt.
	unpack2x16float: Unary,
	--- A UInt that holds four Ints of 8 bits.
	pack4xI8: Unary,
	--- The four Ints of 8 bits in a UInt.
	unpack4xI8: Unary,
	--- A UInt that holds four UInts of 8 bits.
	pack4xU8: Unary,
	--- The four UInts of 8 bits in a UInt.
	unpack4xU8: Unary,
	--- `pack4xI8`, clamping instead of wrapping.
	pack4xI8Clamp: Unary,
	--- `pack4xU8`, clamping instead of wrapping.
	pack4xU8Clamp: Unary,
	--- The dot product of two results of `pack4xI8`.
	dot4I8Packed: Binary,
	--- The dot product of two results of `pack4xU8`.
	dot4U8Packed: Binary,

	-- Subgroups, which need the feature `subgroups`

	--- The sum over the subgroup.
	subgroupAdd: Unary,
	--- The product over the subgroup.
	subgroupMul: Unary,
	--- The least in the subgroup.
	subgroupMin: Unary,
	--- The greatest in the subgroup.
	subgroupMax: Unary,
	--- The bits set in every thread of the subgroup.
	subgroupAnd: Unary,
	--- The bits set in any thread of the subgroup.
	subgroupOr: Unary,
	--- The bits set in an odd number of the subgroup's threads.
	subgroupXor: Unary,
	--- The sum over this thread and those before it.
	subgroupInclusiveAdd: Unary,
	--- The product over this thread and those before it.
	subgroupInclusiveMul: Unary,
	--- The sum over the threads before this one.
	subgroupExclusiveAdd: Unary,
	--- The product over the threads before this one.
	subgroupExclusiveMul: Unary,
	--- Whether a Bool is true in every thread of the subgroup.
	subgroupAll: Unary,
	--- Whether a Bool is true in any thread of the subgroup.
	subgroupAny: Unary,
	--- A Vec4u with a bit set for each thread in which a Bool is true, from the lowest bit of `x`.
	subgroupBallot: Unary,
	--- True in the subgroup's first thread alone.
	subgroupElect: () -> Value,
	--- The value in one thread, whose `subgroupInvocationId` is a constant.
	subgroupBroadcast: (x: Operand, lane: Operand) -> Value,
	--- The value in the subgroup's first thread.
	subgroupBroadcastFirst: Unary,
	--- The value in the thread with this `subgroupInvocationId`, which each thread may choose for itself.
	subgroupShuffle: (x: Operand, lane: Operand) -> Value,
	--- The value in the thread that is `distance` before this one.
	subgroupShuffleUp: (x: Operand, distance: Operand) -> Value,
	--- The value in the thread that is `distance` after this one.
	subgroupShuffleDown: (x: Operand, distance: Operand) -> Value,
	--- The value in the thread whose `subgroupInvocationId` differs from this one's in the bits of `mask`.
	subgroupShuffleXor: (x: Operand, mask: Operand) -> Value,
	--- The value in one thread of this quad. `lane` is a constant from 0 to 3.
	quadBroadcast: (x: Operand, lane: Operand) -> Value,
	--- The value in the other thread of this quad's row.
	quadSwapX: Unary,
	--- The value in the other thread of this quad's column.
	quadSwapY: Unary,
	--- The value in the opposite corner of this quad.
	quadSwapDiagonal: Unary,

	-- Semantics

	--- Mat4f. Model space to world space. Outside mesh passes it is the identity.
	model: Value,
	--- Mat4f. World space to view space.
	view: Value,
	--- Mat4f. View space to clip space.
	projection: Value,
	--- Mat4f. World space to clip space.
	viewProjection: Value,
	--- Mat4f. View space to world space.
	inverseView: Value,
	--- Mat4f. Clip space to view space.
	inverseProjection: Value,
	--- Mat4f. Last frame's `model`; on the first frame, this frame's.
	previousModel: Value,
	--- Mat4f. Last frame's `viewProjection`; on the first frame, this frame's.
	previousViewProjection: Value,
	--- Mat3f. Takes a normal from model space to world space.
	normalMatrix: Value,
	--- Vec3f. The eye, in world space.
	cameraPosition: Value,
	--- Vec3f. The centre of the scene's bounding sphere.
	sceneCenter: Value,
	--- Vec3f. Where the world's origin lies in the coordinates of the scene's file. It is zero unless the scene is far out.
	sceneOrigin: Value,
	--- Vec2f. The output's size in pixels.
	viewportSize: Value,
	--- Vec2f. The size in pixels of what the pass draws to or runs over.
	targetSize: Value,
	--- Vec2f. The cursor, in pixels from the top left.
	mouse: Value,
	--- Vec2f. The offset in pixels that `graph:jitter` gives this frame, or zero.
	jitter: Value,
	--- Float. Seconds on the clock.
	time: Value,
	--- Float. Seconds since the last frame.
	deltaTime: Value,
	--- Float. The distance to the camera's near plane.
	near: Value,
	--- Float. The distance to the camera's far plane.
	far: Value,
	--- Float. The radius of the scene's bounding sphere.
	sceneRadius: Value,
	--- UInt. Counts frames from 0.
	frameIndex: Value,
	--- UInt. Counts frames since the camera, scene, size, plan, a parameter or an input that is read changed.
	stillFrames: Value,
	--- UInt. Numbers the scene's objects from 1, so that a cleared target reads as none.
	objectId: Value,
	--- uvec3. The number of threads that a compute pass was asked for, on each axis.
	threadCount: Value,
	--- UInt. The vertex being drawn, in the vertex stage.
	vertexIndex: Value,
	--- UInt. The instance being drawn, in the vertex stage.
	instanceIndex: Value,
	--- Vec4f. The pixel's centre, depth and `1 / w`, in the fragment stage.
	fragCoord: Value,
	--- Bool. Whether the triangle faces the camera, in the fragment stage.
	frontFacing: Value,
	--- UInt. The triangle, line or point being drawn, in the fragment stage. It needs the feature `primitive-index`.
	primitiveIndex: Value,
	--- uvec3. The thread within the whole pass, in the compute stage.
	globalId: Value,
	--- uvec3. The thread within its workgroup, in the compute stage.
	localId: Value,
	--- uvec3. The workgroup, in the compute stage.
	workgroupId: Value,
	--- Bool. Whether the thread lies within `threadCount`, in the compute stage.
	inBounds: Value,
	--- UInt. How many threads a subgroup has, from 4 to 128. It and the next three need the feature `subgroups`.
	subgroupSize: Value,
	--- UInt. The thread within its subgroup, in the compute and fragment stages.
	subgroupInvocationId: Value,
	--- UInt. The subgroup within its workgroup, in the compute stage.
	subgroupId: Value,
	--- UInt. How many subgroups the workgroup has, in the compute stage.
	numSubgroups: Value,
	--- The target named `sceneColor`.
	sceneColor: Texture,
	--- The target named `depth`.
	sceneDepth: Texture,
	--- The first colour target of the pass declared before this one.
	previousPass: Texture,
}

return {} :: Module
