// One copy's run-time, with the uniforms and the bounds that show it.

import * as THREE from "three";

import { writeTexture } from "./assets.js";
import { Runtime } from "./runtime.js";

const scratch = new THREE.Vector3();
const grownBox = new THREE.Box3();

/** A vector or a colour can be changed in place, so each copy has its own. */
function isTriple(value) {
  return value.isVector3 === true || value.isColor === true;
}

function assign(uniform, value) {
  if (isTriple(uniform.value)) uniform.value.fromArray([...value]);
  else uniform.value = value;
}

export class Playback {
  /** @type {Record<string, THREE.IUniform>} */
  uniforms = {};
  /** What the renderer culls the copy's meshes by. */
  bounds = new THREE.Sphere();
  /** The object whose space the effect is in: its own, or the one that it is attached to. */
  space;
  /** It is called whenever the run-time should know the pose of a skin. */
  recordPose;
  /** It is called with the assets of each new export. */
  renew;
  /** The Game Values that have been set for this copy alone, which a new export keeps. */
  given = new Map();
  #assets;
  #reference = new WeakRef(this);
  #uniformList;
  #margin;
  #writtenTextures = [];
  #isOutOfStep = true;
  /** Where it stood in its first frame. Once it has moved, the wind keeps that phase or it would race. */
  #home;
  #hasMoved = false;

  /** @param {import("./assets.js").Assets} assets */
  constructor(assets, object) {
    this.#assets = assets;
    this.space = object;
    this.shaders = assets.shaders;
    this.runtime = new Runtime(assets.tables);
    // The shared textures hold the first texels.
    this.runtime.has_new_texels = false;
    for (const [name, value] of assets.firstValues) this.uniforms[name] = { value: isTriple(value) ? value.clone() : value };
    this.#uniformList = Object.values(this.uniforms);
    Object.assign(this.uniforms, assets.shared);
    assets.playbacks.add(this.#reference);
    this.show();
  }

  get isOutOfStep() {
    return this.#isOutOfStep;
  }

  set isOutOfStep(isOut) {
    this.#isOutOfStep = isOut;
    this.setRole("kiln_out_of_step", Number(isOut && !this.#hasMoved));
    this.setRole("kiln_home", isOut && this.#hasMoved ? this.#home : [0, 0, 0]);
  }

  /** Sets the uniform of each layer that has one for this job. */
  setRole(wanted, value) {
    const { numbers, vectors } = this.#assets.facts;
    for (const { name, role } of [...numbers, ...vectors]) if (role === wanted) assign(this.uniforms[name], value);
    this.show();
  }

  /** Takes the names of a Game Value's uniforms. */
  setValues(names, value) {
    for (const name of names) assign(this.uniforms[name], value);
    this.show();
  }

  advance(seconds) {
    if (!this.#home && seconds > 0 && this.space.parent && this.uniforms.kiln_home) {
      this.#home = this.space.getWorldPosition(new THREE.Vector3());
    }
    this.runtime.advance(seconds);
    this.follow();
  }

  /** Tells the run-time where the copy stands now, so that particles can stay where they were born. */
  follow() {
    this.recordPose?.();
    if (!this.#assets.facts.particles?.trails) return;
    this.space.updateWorldMatrix(true, false);
    // The run-time keeps these, so they must be new.
    const [x, y, z, origin] = [0, 1, 2, 3].map((column) => new THREE.Vector3().setFromMatrixColumn(this.space.matrixWorld, column));
    this.runtime.follow(origin, x, y, z);
  }

  /** Brings the clocks, the events and the bounds up to date. */
  show() {
    const { clocks, event_lists, watched } = this.#assets.facts;
    for (let clock = 0; clock < clocks.length; clock++) this.uniforms[clocks[clock].name].value = this.runtime.read_clock(clock);
    for (let list = 0; list < event_lists.length; list++) this.#sendEvents(list);
    for (let index = 0; index < watched.length; index++) this.#watch(index, this.uniforms[watched[index]].value);
    if (this.runtime.margin() !== this.#margin) {
      this.#margin = this.runtime.margin();
      grownBox.copy(this.#assets.box).expandByScalar(this.#margin).getBoundingSphere(this.bounds);
    }
  }

  /** What can wait until the copy is drawn. A game may set thousands of healths in a frame, and move it after `update`. */
  beforeDraw() {
    if (this.recordPose) this.follow();
    if (this.runtime.has_new_texels) {
      this.runtime.has_new_texels = false;
      for (const [index, written] of this.#assets.facts.written_textures.entries()) {
        this.#writtenTextures[index] = writeTexture(written, this.runtime.texels, this.#writtenTextures[index]);
        this.uniforms[written.name].value = this.#writtenTextures[index];
      }
    }
    if (this.#home && !this.#hasMoved && !this.#home.equals(scratch.setFromMatrixPosition(this.space.matrixWorld))) {
      this.#hasMoved = true;
      this.isOutOfStep = this.#isOutOfStep;
    }
  }

  /** Whether the shader would get the same values from both. */
  looksLike(other) {
    for (let index = 0; index < this.#uniformList.length; index++) {
      const value = this.#uniformList[index].value;
      const otherValue = other.#uniformList[index].value;
      if (value !== otherValue && !value.equals?.(otherValue)) return false;
    }
    return true;
  }

  /** The last copy frees what they all shared. */
  dispose() {
    for (const texture of this.#writtenTextures) texture.dispose();
    const { playbacks } = this.#assets;
    if (playbacks.delete(this.#reference) && playbacks.size === 0) this.#assets.dispose();
  }

  #sendEvents(list) {
    const { runtime, uniforms } = this;
    const { firstValues, eventUniforms } = this.#assets;
    const { count, places, pushes } = eventUniforms[list];
    if (runtime.events.length === 0 && uniforms[count].value === 0) return;
    uniforms[count].value = runtime.pack_events(list);
    // Copies with no events share their arrays, and so look alike.
    const isEmpty = uniforms[count].value === 0;
    uniforms[places].value = isEmpty ? firstValues.get(places) : new Float32Array(runtime.packed_places);
    uniforms[pushes].value = isEmpty ? firstValues.get(pushes) : new Float32Array(runtime.packed_pushes);
  }

  /** A game or an animation track can change a uniform with no call, so each frame looks. */
  #watch(index, value) {
    if (typeof value === "number") scratch.set(value, 0, 0);
    else if (value.isColor) scratch.setFromColor(value);
    else scratch.copy(value);
    const known = this.runtime.watched_values;
    if (scratch.x !== known[3 * index] || scratch.y !== known[3 * index + 1] || scratch.z !== known[3 * index + 2]) {
      this.runtime.watch(index, scratch);
    }
  }
}
