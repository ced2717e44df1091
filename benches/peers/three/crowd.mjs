// The foxes of `rows/crowd.rs`, which puts `GIVEN` ahead of this. They have one light with one shadow map, and no
// effects, so this is less work than a frame of `pbr`.

const { readFile } = await import("node:fs/promises");
const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");

// Node has no image decoder. What a texture holds does not change the CPU's work.
const texel = new THREE.DataTexture(new Uint8Array([200, 120, 40, 255]), 1, 1);
texel.needsUpdate = true;
const loader = new GLTFLoader().register(() => ({ name: "texel", loadTexture: async () => texel }));
const model = await loader.parseAsync(new Uint8Array(await readFile(GIVEN.path)).buffer, "");

const scene = new THREE.Scene().add(model.scene);
model.scene.traverse((node) => {
  node.castShadow = node.receiveShadow = node.isMesh === true;
});
const mixer = new THREE.AnimationMixer(model.scene);
mixer.clipAction(model.animations[0]).play();

const { center, radius } = GIVEN;
const sun = new THREE.DirectionalLight();
sun.target.position.fromArray(center);
sun.position.set(0.6 * radius, 1.8 * radius, 0.6 * radius).add(sun.target.position);
Object.assign(sun.shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, far: 4 * radius });
sun.castShadow = renderer.shadowMap.enabled = true;
scene.add(sun, sun.target);

function camera([view, projection]) {
  const camera = new THREE.PerspectiveCamera();
  camera.coordinateSystem = THREE.WebGPUCoordinateSystem;
  camera.applyMatrix4(new THREE.Matrix4().fromArray(view).invert());
  camera.projectionMatrix.fromArray(projection);
  return camera;
}

function draw(frame, through, into) {
  const started = performance.now();
  // Skeletons and shadows are updated once for each frame that the animation loop counts, and none runs here.
  renderer._nodes.nodeFrame.update();
  renderer.info.frame = renderer._nodes.nodeFrame.frameId;
  mixer.setTime(frame / 60);
  renderer.setRenderTarget(into);
  renderer.render(scene, through);
  return performance.now() - started;
}

const whole = camera(GIVEN.whole);
const picture = new THREE.RenderTarget(...GIVEN.size);
const times = await collect(20, 30, (frame) => draw(frame, whole, picture));

scene.overrideMaterial = new THREE.MeshBasicNodeMaterial({ color: 0xffffff });
renderer.setClearColor(0, 1);
draw(GIVEN.checkedFrame, camera(GIVEN.near), output);
await finish(times);
