// The frame of `rows/whole.rs`, which puts `GIVEN` ahead of this. It has `pbr`'s passes, from three.js's own parts: depth
// and normals, cascaded shadows, half-size SSAO on the ambient light, a sky, bloom, tone mapping and FXAA.

const { readFile, writeFile } = await import("node:fs/promises");
const { dirname, join } = await import("node:path");
const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
const { CSMShadowNode } = await import("three/addons/csm/CSMShadowNode.js");
const { bloom } = await import("three/addons/tsl/display/BloomNode.js");
const { fxaa } = await import("three/addons/tsl/display/FXAANode.js");
const { ssao } = await import("three/addons/tsl/display/SSAONode.js");

// These are `pbr`'s, at its default quality.
const CASCADES = 3;
const MAP_SIZE = 1536;
const SHADOW_TAPS = 12;
const OCCLUSION_SAMPLES = 8;
const TO_SUN = new THREE.Vector3(-0.66, 0.62, 0.42);
const SUN_COLOR = new THREE.Color(3.8, 3.5, 3.1);

const { device } = renderer.backend;
const { radius } = GIVEN;
const center = new THREE.Vector3().fromArray(GIVEN.center);
const bytes = async (...path) => new Uint8Array(await readFile(join(...path))).buffer;

// Node has no image decoder and cannot fetch files, so the images come decoded, and the buffers are read here.
function localFiles(parser) {
  const loadBuffer = parser.loadBuffer.bind(parser);
  parser.loadBuffer = (index) => {
    const { uri } = parser.json.buffers[index];
    return uri ? bytes(dirname(GIVEN.path), decodeURIComponent(uri)) : loadBuffer(index);
  };
  parser.loadImageSource = async (index) => {
    const texels = new Uint8Array(await bytes(GIVEN.folder, `${index}.rgba`));
    const texture = new THREE.DataTexture(texels, ...GIVEN.images[index]);
    return Object.assign(texture, { anisotropy: GIVEN.anisotropy, needsUpdate: true });
  };
  return { name: "localFiles" };
}

async function loadModel() {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(localFiles);
  const model = (await loader.parseAsync(await bytes(GIVEN.path), "")).scene;
  model.updateMatrixWorld();
  model.traverse((node) => {
    node.castShadow = node.receiveShadow = node.isMesh === true;
    node.matrixAutoUpdate = false;
    node.static = true;
  });
  // Nothing in the model changes, so its draws are recorded once and replayed.
  return new THREE.BundleGroup().add(model);
}

async function loadSky() {
  const texels = new Uint16Array(await bytes(GIVEN.folder, "sky.rgba16f"));
  const sky = new THREE.DataTexture(texels, ...GIVEN.skySize, THREE.RGBAFormat, THREE.HalfFloatType);
  sky.minFilter = sky.magFilter = THREE.LinearFilter;
  return Object.assign(sky, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
}

function makeSun() {
  const sun = new THREE.DirectionalLight(SUN_COLOR);
  sun.position.copy(TO_SUN);
  sun.castShadow = renderer.shadowMap.enabled = true;
  sun.shadow.mapSize.set(MAP_SIZE, MAP_SIZE);
  sun.shadow.normalBias = radius / 100;
  Object.assign(sun.shadow.camera, { near: 0, far: 10 * radius });
  // three.js's own filter has five taps. The offsets are constants, so this one is no slower for each tap.
  sun.shadow.filterNode = TSL.Fn(({ depthTexture, shadowCoord }) => {
    const taps = Array.from({ length: SHADOW_TAPS }, (_, tap) => {
      const angle = tap * Math.PI * (3 - Math.sqrt(5));
      const reach = Math.sqrt((tap + 0.5) / SHADOW_TAPS) / 640;
      const uv = shadowCoord.xy.add(TSL.vec2(Math.cos(angle) * reach, Math.sin(angle) * reach));
      return TSL.texture(depthTexture, uv).compare(shadowCoord.z);
    });
    return TSL.add(...taps).div(SHADOW_TAPS);
  });
  sun.shadow.shadowNode = new CSMShadowNode(sun, { cascades: CASCADES, lightMargin: 2 * radius });
  return sun;
}

function makePipeline(scene, model, camera) {
  // The first pass is given the model alone, so that it draws no sky. Bytes are enough for its normals.
  const bytesOnly = { type: THREE.UnsignedByteType };
  const first = TSL.pass(model, camera, bytesOnly).setMRT(TSL.mrt({ output: TSL.packNormalToRGB(TSL.normalView) }));
  first.transparent = false;
  const normals = TSL.sample((uv) => TSL.unpackRGBToNormal(first.getTextureNode().sample(uv)));
  const occlusion = ssao(first.getTextureNode("depth"), normals, camera);
  occlusion.samples.value = OCCLUSION_SAMPLES;
  occlusion.radius.value = radius / 4;
  occlusion.intensity.value = 3;

  const shaded = TSL.pass(scene, camera);
  shaded.contextNode = TSL.builtinAOContext(occlusion.getTextureNode().sample(TSL.screenUV).r);
  const color = shaded.getTextureNode();
  const glowing = color.mul(0.94).add(bloom(color, 0.02));
  const shown = TSL.renderOutput(glowing, THREE.NeutralToneMapping, THREE.SRGBColorSpace);
  const smooth = fxaa(TSL.rtt(shown, null, null, { ...bytesOnly, depthBuffer: false }));
  const pipeline = new THREE.RenderPipeline(renderer, smooth);
  pipeline.outputColorTransform = false;
  // The sky and the last pass cover every pixel, and on some GPUs a clear takes as long as they do.
  shaded.autoClearColor = renderer.autoClear = false;
  return pipeline;
}

const [width, height] = GIVEN.size;
renderer.setSize(width, height, false);
const sun = makeSun();
const model = await loadModel();
const scene = new THREE.Scene().add(model, sun, sun.target);
scene.environment = scene.background = await loadSky();
scene.backgroundBlurriness = 0.15;

// The cascades divide what lies between the planes, so those hug the model.
const distance = center.distanceTo(new THREE.Vector3().fromArray(GIVEN.eyes[0]));
const near = Math.max(distance - radius, distance / 10);
const camera = new THREE.PerspectiveCamera(GIVEN.fov, width / height, near, distance + radius);
const pipeline = makePipeline(scene, model, camera);
const picture = new THREE.RenderTarget(width, height, { depthBuffer: false });

function draw(frame) {
  const started = performance.now();
  // Passes and shadows are updated once for each frame that the animation loop counts, and none runs here.
  renderer._nodes.nodeFrame.update();
  renderer.info.frame = renderer._nodes.nodeFrame.frameId;
  camera.position.fromArray(GIVEN.eyes[frame % GIVEN.eyes.length]);
  camera.lookAt(center);
  renderer.setRenderTarget(picture);
  pipeline.render();
  return performance.now() - started;
}

// Adds up the GPU's time in each pass of a frame. The gaps in which it waits for three.js do not count.
async function gpuTime(frame) {
  const querySet = device.createQuerySet({ type: "timestamp", count: 256 });
  const { beginRenderPass } = GPUCommandEncoder.prototype;
  let count = 0;
  GPUCommandEncoder.prototype.beginRenderPass = function (descriptor) {
    const timestampWrites = { querySet, beginningOfPassWriteIndex: count++, endOfPassWriteIndex: count++ };
    return beginRenderPass.call(this, { ...descriptor, timestampWrites });
  };
  draw(frame);
  GPUCommandEncoder.prototype.beginRenderPass = beginRenderPass;

  const size = count * 8;
  const resolved = device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
  const readable = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
  encoder.copyBufferToBuffer(resolved, 0, readable, 0, size);
  device.queue.submit([encoder.finish()]);
  await readable.mapAsync(GPUMapMode.READ);
  const stamps = new BigUint64Array(readable.getMappedRange());
  return Number(stamps.reduce((sum, stamp, index) => (index % 2 ? sum + stamp : sum - stamp), 0n)) / 1e6;
}

const cpu = await collect(GIVEN.frames, GIVEN.frames, draw);
const gpuTimes = [];
for (let frame = 0; frame < Math.min(GIVEN.frames, GIVEN.eyes.length); frame++) {
  gpuTimes.push(await gpuTime(frame));
}
draw(0);
const pixels = await renderer.readRenderTargetPixelsAsync(picture, 0, 0, width, height);
await writeFile(join(GIVEN.folder, "picture.rgba"), pixels);
answer([cpu, gpuTimes]);
