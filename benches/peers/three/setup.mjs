// A three.js renderer on Dawn, with a stand-in canvas. Everything is drawn to render targets.

import { create, globals } from "webgpu";

Object.assign(globalThis, globals);
// Dawn would otherwise round timestamps to a tenth of a millisecond.
const gpu = create(["disable-dawn-features=timestamp_quantization"]);
Object.defineProperty(globalThis, "navigator", { value: { gpu }, configurable: true });
globalThis.self = { requestAnimationFrame: () => 0, cancelAnimationFrame: () => {} };

const THREE = await import("three/webgpu");
const TSL = await import("three/tsl");

const canvas = { width: 1, height: 1, style: {}, addEventListener() {}, getContext: () => ({ configure() {} }) };
const renderer = new THREE.WebGPURenderer({ canvas });
await renderer.init();

const SIZE = 64;
const target = (type) => new THREE.RenderTarget(SIZE, SIZE, { type, depthBuffer: false });
const output = target(THREE.UnsignedByteType);

function quad(color) {
  const material = new THREE.NodeMaterial();
  material.fragmentNode = color;
  return new THREE.QuadMesh(material);
}

// Takes `sample()`'s times, leaving out those from before the JIT compiler has warmed up.
async function collect(warmUp, count, sample) {
  const times = [];
  for (let round = 0; round < warmUp + count; round++) {
    times.push(sample(round));
    await renderer.backend.device.queue.onSubmittedWorkDone();
  }
  return times.slice(warmUp);
}

// Ends the process, and hands `result` to `three.rs`.
function answer(result) {
  process.stdout.write(JSON.stringify([THREE.REVISION, result]), () => process.exit(0));
}

async function finish(times) {
  const pixels = await renderer.readRenderTargetPixelsAsync(output, 0, 0, SIZE, SIZE);
  answer([times, [...pixels]]);
}
