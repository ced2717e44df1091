// The operations of `scripts/lowering.jsl`, from TSL calls to WGSL text.

const { abs, Fn, uv, vec3, vec4 } = TSL;
const OPERATIONS = 1000;

function build() {
  const color = Fn(() => {
    const start = vec3(uv(), 0.5).toVar();
    let value = start;
    for (let step = 1; step <= OPERATIONS / 4; step++) {
      // Without a variable, TSL writes one nested expression, which WGSL compilers refuse.
      value = abs(value.mul(0.5).add(step / OPERATIONS).sub(start)).toVar();
    }
    return vec4(value, 1);
  });
  return quad(color());
}

function lower() {
  const started = performance.now();
  const mesh = build();
  const builder = renderer.backend.createNodeBuilder(mesh, renderer);
  Object.assign(builder, { scene: new THREE.Scene(), camera: mesh.camera, material: mesh.material });
  builder.context.material = mesh.material;
  builder.build();
  const time = performance.now() - started;
  if (builder.fragmentShader.split("abs(").length <= OPERATIONS / 4) {
    throw new Error("TSL did not write every operation");
  }
  return time;
}

renderer.setRenderTarget(output);
const times = await collect(10, 40, lower);
build().render(renderer);
await finish(times);
