// Loads an effect that Kiln exported, and plays it in WebGLRenderer or WebGPURenderer.

import * as THREE from "three";
import { clone as cloneWithSkeleton } from "three/addons/utils/SkeletonUtils.js";

import { Assets } from "./assets.js";
import { propertiesOf, uniformsOf } from "./game_values.js";
import { OF_KILN } from "./host.js";
import { Levels } from "./levels.js";
import { Playback } from "./playback.js";
import { Rig } from "./rig.js";
import { Skin } from "./skin.js";
import { wardrobe } from "./wardrobe.js";

/** @typedef {number | THREE.Vector3 | THREE.Color | number[]} GameValue */

const UP = new THREE.Vector3(0, 1, 0);
// The shader holds the hits of Kiln's timeline. This stands for them all in `hits`.
const EXPORTED_HITS = Symbol("the hits of Kiln's timeline");

/**
 * Its event "partsfell" has the `parts` whose support the game has taken. "impact" tells that the playing timeline has
 * passed an impact of the baked collapse, with its `point` in the world, `strength` up to 1, dust `radius` and `part`.
 */
export class KilnEffect extends THREE.EventDispatcher {
  /** The level of detail to show. At 0 the camera's distance chooses. */
  level = 0;
  /** Multiplies the distances at which the levels start, as the object's scale does. */
  levelDistanceScale = 1;
  /** For a bone that the effect follows, the name that it has in the game's model. */
  boneNames = {};
  #assets;
  #models;
  #rig;
  #skin;
  /** Undoes what attaching has done to `object`. */
  #restore;
  #isHiddenByDetaching = false;
  #playback;
  #runtime;
  #gameValues;
  /** The children of `object` that are its own. */
  #ownChildren;

  /** @param {string | URL} [folder] Where the exported files are served from, ending in a slash. */
  static async load(folder = new URL(".", import.meta.url)) {
    return new KilnEffect(await Assets.load(new URL(folder, location.href)));
  }

  /** @param {Assets} assets */
  constructor(assets) {
    super();
    /** @type {THREE.Object3D} Add it to your scene. */
    this.object = this.#makeModel(assets);
    this.object[OF_KILN] = true;
    this.#start();
  }

  /** Another copy as `load` gives it, with a state of its own. It shares the geometry, textures, materials and tables. */
  clone() {
    return new KilnEffect(this.#assets);
  }

  /** Loads what that renderer needs, so that every copy plays from its first frame. */
  async prepare(renderer) {
    if (renderer.isWebGPURenderer) await Promise.all([this.#assets.materials.addNodes(), wardrobe.addNodes()]);
  }

  /** Takes this copy out of its scene, and frees what the GPU holds of it. The last copy frees what they all shared. */
  dispose() {
    this.#useSkin(undefined);
    wardrobe.tidy();
    this.object.removeFromParent();
    this.object.traverse((object) => (object.skeleton ?? object).dispose?.());
    this.#playback.dispose();
  }

  /** Plays the effect on every mesh under one of the game's objects, in place of its own. Call it again once that has other meshes. */
  attach(object) {
    if (this.facts.attach.refusal) throw new Error(`This effect cannot be attached, since ${this.facts.attach.refusal}.`);
    if (!object?.isObject3D || this.object.getObjectById(object.id)) throw new Error("An effect is attached to an Object3D that is not a part of it.");
    this.#useSkin(undefined);
    this.#useSkin(new Skin(object, true, this.#playback, this.facts));
    this.#restore = this.#leaveOnlyParticles(object);
    this.object.visible ||= this.#isHiddenByDetaching;
    this.#isHiddenByDetaching = false;
    this.#playback.space = object;
    this.#playback.follow();
    this.#show();
  }

  /** Gives the game's model its own look back. `object` returns to where it was. If that is under the model, it is hidden until it is attached or shown. */
  detach() {
    if (!this.#skin?.isAttached) return;
    const model = this.#playback.space;
    this.#useSkin(undefined);
    if (this.#rig?.isTakenOver) this.#useSkin(this.#ownSkin());
    this.#isHiddenByDetaching = this.object.visible && model.getObjectById(this.object.id) !== undefined;
    if (this.#isHiddenByDetaching) this.object.visible = false;
    this.#show();
  }

  /** The AnimationMixer of its own rig, which `update` advances. Asking for it stops the timeline's clip. */
  get mixer() {
    if (this.#rig && !this.#skin) this.#useSkin(this.#ownSkin());
    return this.#rig?.takeOver();
  }

  /** The second that the timeline shows. */
  get time() {
    return this.#runtime.seconds;
  }

  /** How fast the lava advances. It may change at any time. */
  get lavaRate() {
    return this.#runtime.adjustable_rate;
  }

  set lavaRate(rate) {
    this.#runtime.adjustable_rate = rate;
  }

  /** The steps that the lava has taken. It is all that a late joiner needs. */
  get lavaSteps() {
    return this.#runtime.adjustable_seconds / this.#runtime.lava_step_seconds();
  }

  set lavaSteps(steps) {
    this.#runtime.adjustable_seconds = steps * this.#runtime.lava_step_seconds();
    this.#show();
  }

  /** Whether what loses its support falls in the shader. Otherwise it is hidden at once, for your own physics. */
  get showFalls() {
    return this.#runtime.shows_falls;
  }

  set showFalls(shows) {
    this.#runtime.shows_falls = shows;
  }

  /** Whether the wind's phase follows from where this copy stands in its first frame. */
  get outOfStep() {
    return this.#playback.isOutOfStep;
  }

  set outOfStep(isOut) {
    this.#playback.isOutOfStep = isOut;
  }

  /** Whether the hits on Kiln's timeline are played. */
  get playExportedHits() {
    return this.uniforms.kiln_timed_hits?.value === 1;
  }

  set playExportedHits(plays) {
    this.#playback.setRole("kiln_timed_hits", Number(plays));
  }

  /** Set it to [] to drop every hit, and to what it was to have the timeline's again. */
  get hits() {
    return this.playExportedHits ? [EXPORTED_HITS] : [];
  }

  set hits(hits) {
    this.#runtime.clear_events();
    this.playExportedHits = hits.includes(EXPORTED_HITS);
  }

  /** @returns {Record<string, GameValue>} A property for each Game Value, which a GUI or an AnimationMixer can set. */
  get gameValues() {
    return (this.#gameValues ??= propertiesOf(this));
  }

  /** Call it in each frame, with the seconds since the last. */
  update(seconds) {
    if (this.#runtime.is_paused) this.#show();
    else this.advance(seconds);
  }

  /** Does what a frame of that length does, paused or not. It is for a game with its own clock. */
  advance(seconds) {
    this.#rig?.advance(seconds);
    this.#playback.advance(seconds);
    this.#show();
  }

  /** Shows what Kiln's timeline shows at that second. The game's own hits and impacts go, and its damage shows if it was done by then. */
  seek(seconds) {
    this.#runtime.seek(seconds);
    this.#playback.follow();
    this.#show();
  }

  /** Runs the timeline, with its timed damage. */
  play() {
    this.#runtime.play();
  }

  /** Stops the timeline, the lava and every swing. */
  pause() {
    this.#runtime.is_paused = true;
  }

  /** @param {string} name @param {GameValue} value */
  setGameValue(name, value) {
    this.#playback.setValues(uniformsOf(this.facts, name, value), value);
    this.#playback.given.set(name, value);
  }

  /** Sets a Game Value for every copy of this one, and for those to come. */
  setGameValueForAll(name, value) {
    const { firstValues, playbacks } = this.#assets;
    const names = uniformsOf(this.facts, name, value);
    this.#assets.gameValues.set(name, value);
    for (const uniform of names) firstValues.set(uniform, typeof value === "number" ? value : firstValues.get(uniform).clone().fromArray([...value]));
    for (const playback of playbacks) {
      playback.deref()?.setValues(names, value);
      playback.deref()?.given.delete(name);
    }
  }

  /** Sets which way the wind blows in the object's space, times its strength: 0.5 is a breeze and 3 a storm. */
  setWind(push) {
    this.#playback.setRole("kiln_wind", push);
  }

  /** Sets the displacement, from 0 (flat) to 1 (smooth). */
  setBlend(blend) {
    this.#playback.setRole("kiln_blend", blend);
  }

  /** Adds an event to the list of that name, now, at a point of the world. */
  emit(name, point, direction = UP, strength = 1) {
    if (name === "hit") {
      this.hit(point, direction, strength);
    } else if (this.#eventList(name) >= 0) {
      this.#playback.follow();
      const [list, place, way] = [this.#eventList(name), this.#localPoint(point), this.#localDirection(direction)];
      // Impacts mark the skin, and particles start where the skin is now.
      const skin = name === "impact" && (this.#skin ?? (this.#rig && this.#ownSkin()));
      this.#runtime.store_event(list, skin ? skin.unposed(place) : place, way, strength);
      this.#runtime.announce_effects(list, place, way, strength, 0, -1, 0);
      this.#show();
    }
  }

  /** Adds an impact at a point of the world, for the graph's Impacts nodes. */
  addImpact(point, strength = 1) {
    this.emit("impact", point, UP, strength);
  }

  /** Hits the branch whose surface is nearest to a point of the world, and gives that branch's number, or -1. */
  hit(point, direction, strength = 1) {
    this.#playback.follow();
    const branch = this.#runtime.hit_branch(this.#eventList("hit"), this.#localPoint(point), this.#localDirection(direction), strength);
    this.#show();
    return branch;
  }

  /** How solid the ground is under a point of the world, from 0 to 255. Inert ground and the outside give 0. */
  groundValue(point) {
    return this.#runtime.ground_value(this.#localPoint(point));
  }

  /** The height in the world of a level mesh that the effect moves, such as a sea, at a point of the world. */
  surfaceHeight(point) {
    if (!this.#runtime.has_surface_height()) throw new Error("The effect has no surface height. Its mesh must be level, and move by arithmetic alone.");
    const [x, y, z, origin] = [0, 1, 2, 3].map((column) => new THREE.Vector3().setFromMatrixColumn(this.#toWorld(), column));
    return this.#runtime.surface_height(point, origin, x, y, z);
  }

  /** Sets a part's health, from 0 (destroyed) to 1. Timed damage is taken from that, and a seek does not undo it. */
  setHealth(name, health) {
    this.#runtime.set_part_health(this.#parts().entryOf(name), health);
    this.#show();
  }

  /** The health that the game and the timeline have left to a part. */
  getHealth(name) {
    return this.#runtime.part_health(this.#parts().entryOf(name));
  }

  /** The name of the part that stands or lies at a point of the world, or null. */
  partAt(point) {
    return this.#parts().namesOf([this.#runtime.part_at(this.#localPoint(point))])[0] ?? null;
  }

  /** The first `part` that a ray meets where it stands or lies, with the `point` in the world; or null. */
  raycast(ray) {
    const local = ray.clone().applyMatrix4(this.#toWorld().clone().invert());
    const [part] = this.#parts().namesOf([this.#runtime.part_along(local.origin, local.direction)]);
    if (part === undefined) return null;
    return { part, point: this.object.localToWorld(local.at(this.#runtime.found_distance, new THREE.Vector3())) };
  }

  /**
   * Hurts the parts around a point of the world, and gives the names of those that it destroys. The part at the point and
   * all within half the radius lose the full amount, and those beyond the radius nothing.
   */
  damage(point, radius, amount) {
    const parts = this.#parts();
    this.#playback.follow();
    this.#runtime.damage_parts(this.#localPoint(point), radius / this.#worldScale(), amount);
    const destroyed = parts.namesOf(this.#runtime.destroyed_parts);
    this.#show();
    return destroyed;
  }

  /** Forgets the game's damage, and each health that it has set. */
  repair() {
    this.#parts();
    this.#runtime.repair_parts();
    this.#show();
  }

  /** Where in the world a part's middle stands, or lies after the baked collapse, as a Matrix4. */
  partTransform(name) {
    const spot = this.#runtime.last_spot(this.#parts().entryOf(name));
    return this.#parts().pose(spot).premultiply(this.#toWorld());
  }

  /** A part's convex hulls around its middle, each as a Float32Array of x, y and z for a physics library. */
  partShapes(name) {
    return this.#parts().hulls(this.#parts().entryOf(name));
  }

  /** A new object with a part's faces around its middle, and the imported materials. */
  partMesh(name) {
    return this.#parts().objectOf(this.#parts().entryOf(name));
  }

  #makeModel(assets) {
    this.#assets = assets;
    /** The content of effect.json. */
    this.facts = assets.facts;
    const models = (this.#models = assets.models.map((model) => (this.facts.rig ? cloneWithSkeleton(model) : model.clone())));
    return models.length === 1 ? models[0] : new THREE.Group().add(new Levels(this, models, assets.middle));
  }

  #start() {
    const assets = this.#assets;
    this.#ownChildren ??= [...this.object.children];
    this.#playback = new Playback(assets, this.object);
    this.#playback.renew = (next) => this.#renew(next);
    this.#runtime = this.#playback.runtime;
    /** The shader's values, by name. */
    this.uniforms = this.#playback.uniforms;
    for (const [level, model] of this.#models.entries()) assets.materials.dressCopy(model, level, this.#playback);
    /** @type {THREE.AnimationClip[]} Those of its own rig. */
    this.animations = assets.models[0].animations;
    this.#rig = this.facts.rig && new Rig(this.#models, this.animations, this.facts.rig);
    this.#rig?.show(0);
  }

  /** Takes up a new export. It keeps its object, its time, its Game Values and the model that it is attached to. */
  #renew(assets) {
    const { seconds, cued_seconds, adjustable_seconds, adjustable_rate, is_cued, is_paused, shows_falls } = this.#runtime;
    const { outOfStep, playExportedHits } = this;
    const host = this.#skin?.isAttached && this.#playback.space;
    const before = this.#playback;
    this.#useSkin(undefined);
    this.object.remove(...this.#ownChildren);
    this.#ownChildren = [this.#makeModel(assets)];
    this.object.add(...this.#ownChildren);
    this.#gameValues = undefined;
    this.#start();
    // Freeing the old materials at once would free the compiled shaders that the new ones can use.
    setTimeout(() => before.dispose(), 1000);
    Object.assign(this.#runtime, { seconds, cued_seconds, adjustable_seconds, adjustable_rate, is_cued, is_paused, shows_falls });
    Object.assign(this, { outOfStep, playExportedHits });
    const fits = ([name, value]) => this.facts.game_values.some((known) => known.name === name && (known.width === 1) === (typeof value === "number"));
    for (const own of [...assets.gameValues].filter(fits)) this.#playback.setValues(uniformsOf(this.facts, ...own), own[1]);
    for (const own of [...before.given].filter(fits)) this.setGameValue(...own);
    if (host && !this.facts.attach.refusal) this.attach(host);
    this.#show();
  }

  #ownSkin() {
    return new Skin(this.object, false, this.#playback, this.facts);
  }

  #useSkin(skin) {
    if (this.#skin) this.#runtime.forget_skin();
    this.#skin?.takeOff();
    this.#restore?.();
    this.#restore = undefined;
    this.#skin = skin;
    this.#playback.space = this.object;
    this.#playback.recordPose = skin && (() => skin.record(this.boneNames));
  }

  /** Its particles are drawn as children of the game's model. Gives a function that undoes that. */
  #leaveOnlyParticles(model) {
    const { object, facts } = this;
    const { parent } = object;
    const place = { position: object.position.clone(), quaternion: object.quaternion.clone(), scale: object.scale.clone() };
    const solids = [];
    for (const [level, { materials }] of [facts, ...(facts.levels ?? [])].entries()) {
      const meshes = this.#models[level].getObjectsByProperty("isMesh", true);
      solids.push(...meshes.filter((mesh, slot) => facts.attach.hides_mesh && mesh.visible && !materials[slot]?.companion));
    }
    for (const mesh of solids) mesh.visible = false;
    object.removeFromParent();
    new THREE.Matrix4().decompose(object.position, object.quaternion, object.scale);
    if (facts.particles) model.add(object);
    return () => {
      for (const mesh of solids) mesh.visible = true;
      for (const part of ["position", "quaternion", "scale"]) object[part].copy(place[part]);
      object.removeFromParent();
      parent?.add(object);
    };
  }

  #show() {
    if (!this.#skin?.isAttached) this.#rig?.show(this.time);
    this.#playback.show();
    if (this.facts.parts) this.#flushPartEvents();
  }

  /** The run-time's lists are emptied before any event is sent, as a listener may make more calls. */
  #flushPartEvents() {
    const { moved_parts, fallen_parts, landings } = this.#runtime;
    const { landing_places, landing_sizes } = this.#assets.tables;
    const events = fallen_parts.length > 0 ? [{ type: "partsfell", parts: this.#parts().namesOf(fallen_parts) }] : [];
    for (let at = 0; at < landings.length; at += 2) {
      const landing = landings[at];
      events.push({
        type: "impact",
        point: this.object.localToWorld(landing_places[landing].clone()),
        strength: landing_sizes[2 * landing],
        radius: landing_sizes[2 * landing + 1] * this.#worldScale(),
        part: this.facts.parts.names[landings[at + 1]],
      });
    }
    for (const list of [moved_parts, fallen_parts, landings]) list.length = 0;
    for (const event of events) this.dispatchEvent(event);
  }

  #parts() {
    if (!this.#assets.parts) throw new Error("The effect has no parts. Give it a Visibility Mask in Kiln.");
    return this.#assets.parts;
  }

  #eventList(name) {
    return this.facts.events.indexOf(name);
  }

  #toWorld() {
    this.#playback.space.updateWorldMatrix(true, false);
    return this.#playback.space.matrixWorld;
  }

  #localPoint(point) {
    return this.#playback.space.worldToLocal(point.clone());
  }

  #localDirection(direction) {
    return direction.clone().transformDirection(this.#toWorld().clone().invert());
  }

  #worldScale() {
    return Math.cbrt(Math.abs(this.#toWorld().determinant()));
  }
}
