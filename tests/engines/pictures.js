// Carries out the steps of pictures.rs. The last model and the chosen effect take the calls.

import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { THREE, picture } from "./probes.js";

const PIXELS = 96;
const SIDE = 1.6;

const { renderer } = globalThis.kiln;
const sun = new THREE.DirectionalLight(0xffffff, 3);
sun.position.set(1, 2, 1.5);
const scene = new THREE.Scene().add(sun);
let camera = new THREE.OrthographicCamera(-SIDE / 2, SIDE / 2, SIDE, 0, 1, 20).translateZ(10);
const effects = [];
const pictures = [];
let model, mixer, clips, chosen;

const toSrgb = (linear) => (linear < 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);
const matrixOf = (columns) => new THREE.Matrix4().fromArray(columns.flatMap((column, at) => [...column, at === 3 ? 1 : 0]));

function place(object, columns) {
  matrixOf(columns).decompose(object.position, object.quaternion, object.scale);
}

const STEPS = {
  async look() {
    const linear = await picture(scene, camera, PIXELS);
    const bytes = linear.map((value) => Math.round(255 * toSrgb(Math.min(Math.max(value, 0), 1))));
    pictures.push(Array.from({ length: PIXELS * PIXELS }, (_, at) => bytes.slice(4 * at, 4 * at + 4)));
  },
  perspective(distance) {
    camera = new THREE.PerspectiveCamera(THREE.MathUtils.radToDeg(2 * Math.atan(SIDE / 2 / distance)), 1, 0.5, 20);
    camera.position.set(0, SIDE / 2, distance);
  },
  sun(toSun, color) {
    sun.position.fromArray(toSun).setLength(10);
    sun.color.fromArray(color);
    sun.intensity = Math.PI;
  },
  shadows() {
    renderer.shadowMap.enabled = sun.castShadow = true;
    sun.shadow.normalBias = 0.03;
  },
  block(middle, size, color) {
    STEPS.box(size);
    model.position.fromArray(middle);
    model.material = new THREE.MeshBasicMaterial({ color: new THREE.Color(...color) });
  },
  box(size) {
    model = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshStandardMaterial());
    scene.add(Object.assign(model, { castShadow: true, receiveShadow: true }));
  },
  place: (columns) => place(chosen.object, columns),
  place_model: (columns) => place(model, columns),
  place_instance: (index, columns) => model.setMatrixAt(index, matrixOf(columns)),
  async export(folder) {
    // Each load watches by itself, so they take it up at different moments.
    const renewals = effects.map(({ object }) => new Promise((resolve) => object.addEventListener("childadded", resolve)));
    await Promise.all([globalThis.serveFrom(folder), ...renewals]);
  },
  async model() {
    ({ scene: model, animations: clips } = await new GLTFLoader().loadAsync("cinder.glb"));
    mixer = new THREE.AnimationMixer(model);
    scene.add(model);
  },
  async own_shader() {
    await STEPS.model();
    model.traverse((mesh) => mesh.isMesh && (mesh.material = new THREE.MeshNormalMaterial()));
  },
  instances() {
    model = new THREE.InstancedMesh(new THREE.BoxGeometry(0.3, 0.3, 0.3), new THREE.MeshLambertMaterial(), 3);
    for (const copy of [0, 1, 2]) model.setMatrixAt(copy, new THREE.Matrix4().setPosition(0, 0.3 + 0.4 * copy, 0));
    scene.add(model);
  },
  stand: (x) => model.position.setX(x),
  pose(seconds) {
    mixer.clipAction(THREE.AnimationClip.findByName(clips, "wave")).play();
    mixer.setTime(seconds);
  },
  hide_meshes: () => model.traverse((mesh) => mesh.isSkinnedMesh && mesh.layers.disableAll()),
  free_model: () => model.removeFromParent(),
  async effect(folder) {
    chosen = await (await import(`/${folder}kiln.js`)).KilnEffect.load();
    await chosen.prepare(renderer);
    effects.push(chosen);
    scene.add(chosen.object);
  },
  async child_effect() {
    await STEPS.effect("");
    model.add(chosen.object);
  },
  choose: (index) => (chosen = effects[index]),
  attach: () => chosen.attach(model),
  detach: () => chosen.detach(),
  free: () => chosen.dispose(),
  seek: (seconds) => chosen.seek(seconds),
  advance: (seconds) => chosen.advance(seconds),
  value: (name, value) => chosen.setGameValue(name, value),
  value_for_all: (name, value) => chosen.setGameValueForAll(name, value),
  impact: (point, way) => chosen.emit("impact", new THREE.Vector3(...point), new THREE.Vector3(...way)),
  own_clip(name) {
    chosen.mixer.clipAction(THREE.AnimationClip.findByName(chosen.animations, name)).play();
    chosen.advance(0.1);
  },
};

export async function carryOut(steps) {
  renderer.setClearAlpha(0);
  for (const [name, ...values] of steps) await STEPS[name](...values);
  return pictures;
}
