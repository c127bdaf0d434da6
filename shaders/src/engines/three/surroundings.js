// What a shader reads of the camera, the main light and the solid things behind it. All effects share it, whichever export they are of.

import * as THREE from "three";

// Its number changes when exports can no longer share one.
const KEY = Symbol.for("kiln.surroundings.1");
const OF_CAMERA = ["kiln_lens", "kiln_picture", "kiln_picture_start", "kiln_depths"];
const OF_LIGHT = ["kiln_to_light", "kiln_light"];

const viewport = new THREE.Vector4();
const lightTarget = new THREE.Vector3();

/** The GLSL or WGSL of the two functions by which a program reads the scene. A solid material is a part of that, and gets stand-ins. */
export function sceneFunctions({ readsScene }, look, isWgsl) {
  if (readsScene === "nothing") return "";
  const [depth, color] = isWgsl
    ? ["textureLoad(kiln_scene_depths, vec2u(min(uv, vec2f(0.99999)) * kiln_picture.xy), 0)", "textureSampleLevel(kiln_scene_colors, kiln_scene_colors_sampler, uv, 0.0).rgb"]
    : ["textureLod(kiln_scene_depths, vec2(uv.x, 1.0 - uv.y), 0.0).x", "textureLod(kiln_scene_colors, vec2(uv.x, 1.0 - uv.y), 0.0).rgb"];
  const [depthResult, colorResult] = [look.scene === "nothing" ? "0.5" : depth, look.scene === "color" ? color : `vec3${isWgsl ? "f" : ""}(0.0)`];
  if (isWgsl) return `fn kiln_scene_depth(uv: vec2f) -> f32 { return ${depthResult}; }\nfn kiln_scene_color(uv: vec2f) -> vec3f { return ${colorResult}; }\n`;
  return `float kiln_scene_depth(vec2 uv) { return ${depthResult}; }\nvec3 kiln_scene_color(vec2 uv) { return ${colorResult}; }\n`;
}

class Surroundings {
  /** @type {Record<string, THREE.IUniform>} */
  #uniforms = {};
  #target = new THREE.WebGLRenderTarget(1, 1, { type: THREE.HalfFloatType, depthTexture: new THREE.DepthTexture(1, 1, THREE.FloatType) });
  #isCapturing = false;
  /** WebGPURenderer keeps one list of objects for each camera, so a capture within a frame needs another. */
  #cameraProxies = new WeakMap();
  /** For the light and for the scene, the call of `render` that they were last found for. */
  #seen = {};

  constructor() {
    for (const name of [...OF_CAMERA, ...OF_LIGHT]) this.#uniforms[name] = { value: new THREE.Vector3() };
    this.#uniforms.kiln_scene_colors = { value: this.#target.texture };
    this.#uniforms.kiln_scene_depths = { value: this.#target.depthTexture };
  }

  /** Those that an export reads, by their names. */
  uniformsFor({ globals, reads_scene }) {
    const names = globals.filter((name) => name in this.#uniforms);
    if (globals.includes("kiln_screen")) names.push("kiln_picture", "kiln_picture_start");
    if (reads_scene !== "nothing") names.push("kiln_scene_colors", "kiln_scene_depths");
    return Object.fromEntries(names.map((name) => [name, this.#uniforms[name]]));
  }

  /** Call it before a mesh is drawn, with its export's manifest and its material's entry there. */
  prepare(renderer, scene, camera, { globals }, look) {
    if (globals.length === 0) return;
    if (look.scene !== "nothing" && !this.#isCapturing && this.#isStale("scene", renderer)) this.#capture(renderer, scene, camera);
    if (OF_LIGHT.some((name) => globals.includes(name)) && this.#isStale("light", renderer)) this.#findLight(scene);
    if (globals.some((name) => OF_CAMERA.includes(name) || name === "kiln_screen")) this.#measure(renderer, camera);
  }

  /** Whether that has not been found in this call of `render`. From then on it counts as found. */
  #isStale(what, renderer) {
    const call = renderer.isWebGPURenderer ? renderer.info.calls : renderer.info.render.frame;
    const seen = this.#seen[what];
    this.#seen[what] = { renderer, call };
    return seen?.renderer !== renderer || seen.call !== call;
  }

  #measure(renderer, camera) {
    const { kiln_lens, kiln_picture, kiln_picture_start, kiln_depths } = this.#uniforms;
    const { x, y, width, height } = viewportOf(renderer);
    kiln_picture.value.set(width, height, 0);
    kiln_picture_start.value.set(x, y, 0);
    const viewHeight = 2 / camera.projectionMatrix.elements[5];
    const isFlat = camera.projectionMatrix.elements[15] !== 0;
    kiln_lens.value.set(isFlat ? viewHeight : 0, isFlat ? 0 : viewHeight, 0);
    const toView = camera.projectionMatrixInverse.elements;
    const [slope, bias] = isFlat ? [-toView[10], -toView[14]] : [toView[11], toView[15]];
    // In WebGL, a stored depth from 0 to 1 stands for -1 to 1.
    if (camera.coordinateSystem === THREE.WebGLCoordinateSystem && !camera.reversedDepth) kiln_depths.value.set(2 * slope, bias - slope, 0);
    else kiln_depths.value.set(slope, bias, 0);
  }

  #findLight(scene) {
    let sun;
    scene.traverseVisible((object) => (sun ??= object.isDirectionalLight ? object : undefined));
    const { kiln_to_light, kiln_light } = this.#uniforms;
    kiln_to_light.value.set(0, 1, 0);
    kiln_light.value.set(0, 0, 0);
    if (!sun) return;
    kiln_to_light.value.setFromMatrixPosition(sun.matrixWorld).sub(lightTarget.setFromMatrixPosition(sun.target.matrixWorld)).normalize();
    kiln_light.value.setFromColor(sun.color).multiplyScalar(sun.intensity / Math.PI);
  }

  /** Draws what does not blend into the two textures. */
  #capture(renderer, scene, camera) {
    const hidden = [];
    scene.traverseVisible(({ material }) => {
      for (const own of [material ?? []].flat()) if (own.transparent && own.visible) hidden.push(own);
    });
    const { width, height } = viewportOf(renderer);
    const target = [renderer.getRenderTarget(), renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()];
    const before = { xr: renderer.xr.enabled, shadows: renderer.shadowMap.autoUpdate, clears: renderer.autoClear };
    for (const material of hidden) material.visible = false;
    this.#isCapturing = true;
    try {
      renderer.xr.enabled = renderer.shadowMap.autoUpdate = false;
      renderer.autoClear = true;
      this.#target.setSize(width, height);
      renderer.setRenderTarget(this.#target);
      if (!this.#cameraProxies.has(camera)) this.#cameraProxies.set(camera, Object.create(camera));
      renderer.render(scene, this.#cameraProxies.get(camera));
    } finally {
      this.#isCapturing = false;
      for (const material of hidden) material.visible = true;
      renderer.xr.enabled = before.xr;
      renderer.shadowMap.autoUpdate = before.shadows;
      renderer.autoClear = before.clears;
      renderer.setRenderTarget(...target);
    }
    // That was a call of `render` too.
    this.#isStale("scene", renderer);
  }
}

/** In pixels. */
function viewportOf(renderer) {
  if (renderer.isWebGLRenderer) return renderer.getCurrentViewport(viewport);
  const target = renderer.getRenderTarget();
  return target ? viewport.copy(target.viewport) : renderer.getViewport(viewport).multiplyScalar(renderer.getPixelRatio()).floor();
}

/** @type {Surroundings} */
export const surroundings = (globalThis[KEY] ??= new Surroundings());
