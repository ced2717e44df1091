// The passes of `scripts/frame.jsl`.

const { mix, sin, texture, uniform, uv, vec2, vec4 } = TSL;
const PASSES = 24;
const time = uniform(0);
const halves = [target(THREE.HalfFloatType), target(THREE.HalfFloatType)];

const passes = [[quad(vec4(uv(), sin(time).mul(0.5).add(0.5), 1)), halves[0]]];
for (let step = 1; step < PASSES; step++) {
  const color = texture(halves[(step - 1) % 2].texture, uv().add(vec2(0.004, -0.002)));
  const tint = vec4(step / PASSES, 0.5, 0.25, 1);
  passes.push([quad(mix(color, tint, 0.02)), step === PASSES - 1 ? output : halves[step % 2]]);
}

function draw(frame) {
  const started = performance.now();
  time.value = frame / 60;
  for (const [mesh, into] of passes) {
    renderer.setRenderTarget(into);
    mesh.render(renderer);
  }
  return performance.now() - started;
}

const times = await collect(100, 300, draw);
draw(0);
await finish(times);
