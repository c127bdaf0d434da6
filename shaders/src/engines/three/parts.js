// An effect's parts in the scene: their names and places in the world, and the two tables that the shader reads.

import * as THREE from "three";

import { PartShapes } from "./part_shapes.js";
import { PartStates } from "./part_states.js";

const FLOATS = new Set(["poses", "boxes", "points", "hull_points", "cues", "impacts"]);
const LATEST = 0xffffff;
// Each file's arrays, which all copies of its effect share.
const arrays = new WeakMap();

function decoded([name, text]) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return [name, FLOATS.has(name) ? new Float32Array(bytes.buffer) : new Int32Array(bytes.buffer)];
}

function table(bytes, { width, height }, format) {
  return Object.assign(new THREE.DataTexture(bytes, width, height, format), { needsUpdate: true });
}

/** Writes bytes into a table, which is sent again only if they are new. */
function write(texture, first, bytes) {
  const { data } = texture.image;
  if (bytes.every((byte, at) => data[first + at] === byte)) return;
  data.set(bytes, first);
  texture.needsUpdate = true;
}

export class Parts {
  #facts;
  #object;
  #impacts;
  // Each imported mesh with its own material, and the corners of each part in it once they are asked for.
  #surfaces;

  constructor(facts, file, object) {
    if (!arrays.has(file)) arrays.set(file, Object.fromEntries(Object.entries(file).map(decoded)));
    const data = arrays.get(file);
    this.#facts = facts;
    this.#object = object;
    this.#impacts = data.impacts;
    this.#surfaces = object.getObjectsByProperty("isMesh", true).map(({ geometry, material }) => ({ geometry, material }));
    this.shapes = new PartShapes(data);
    this.states = new PartStates(data, facts.health);
    this.healthTable = table(Uint8Array.from(facts.health), facts, THREE.RedFormat);
    this.fallTable = table(new Uint8Array(4 * facts.health.length), facts, THREE.RGBAFormat);
  }

  at(point) {
    return this.#facts.names[this.shapes.partAt(this.#object.worldToLocal(point.clone()), this.states)] ?? null;
  }

  along(ray) {
    const local = ray.clone().applyMatrix4(this.#toWorld().clone().invert());
    const first = this.shapes.along(local, this.states);
    return first && { part: this.#facts.names[first.part], point: this.#object.localToWorld(local.at(first.distance, new THREE.Vector3())) };
  }

  damage(point, radius, amount) {
    const losses = this.shapes.shares(this.#object.worldToLocal(point.clone()), radius / this.#worldScale(), this.states);
    for (const [part, share] of losses) losses.set(part, share * amount);
    this.states.hurt(losses);
    return this.#namesOf([...losses.keys()].filter((part) => this.states.health(part) === 0));
  }

  transformOf(part) {
    return this.shapes.pose(this.states.lastSpot(part)).premultiply(this.#toWorld());
  }

  objectOf(part) {
    const group = new THREE.Group();
    for (const surface of this.#surfaces) {
      surface.corners ??= this.#cornersByPart(surface.geometry);
      if (!surface.corners.has(part)) continue;
      const shared = new THREE.BufferGeometry().setIndex(surface.corners.get(part));
      shared.attributes = surface.geometry.attributes;
      group.add(new THREE.Mesh(shared.toNonIndexed().applyMatrix4(this.shapes.pose(part).invert()), surface.material));
    }
    return group;
  }

  /** Brings the tables up to date, and gives the events that the game has not heard of. */
  show(showFalls) {
    const { states } = this;
    for (const part of states.changed) {
      const start = states.fallStart(part);
      const word = start >= 0 ? Math.min(Math.floor(100 * start) + 1, LATEST) : 0;
      write(this.healthTable, part, [word > 0 && !showFalls ? 0 : states.level(part)]);
      write(this.fallTable, 4 * part, [word >> 16, (word >> 8) & 255, word & 255]);
    }
    states.changed.clear();

    const events = states.fallen.length > 0 ? [{ type: "partsfell", parts: this.#namesOf(states.fallen.splice(0)) }] : [];
    for (const [number, part] of states.impacts.splice(0)) {
      const [x, y, z, strength, radius] = this.#impacts.subarray(5 * number, 5 * number + 5);
      const point = this.#object.localToWorld(new THREE.Vector3(x, y, z));
      events.push({ type: "impact", point, strength, radius: radius * this.#worldScale(), part: this.#facts.names[part] });
    }
    return events;
  }

  #namesOf(parts) {
    return parts.map((part) => this.#facts.names[part]);
  }

  #toWorld() {
    this.#object.updateWorldMatrix(true, false);
    return this.#object.matrixWorld;
  }

  #worldScale() {
    return Math.cbrt(Math.abs(this.#toWorld().determinant()));
  }

  #cornersByPart(geometry) {
    const { uv_set, width, height } = this.#facts;
    const uvs = geometry.attributes[`kilnUv${uv_set}`];
    const found = new Map();
    for (const vertex of geometry.index.array) {
      const part = Math.floor(uvs.getY(vertex) * height) * width + Math.floor(uvs.getX(vertex) * width);
      if (!found.has(part)) found.set(part, []);
      found.get(part).push(vertex);
    }
    return found;
  }
}
