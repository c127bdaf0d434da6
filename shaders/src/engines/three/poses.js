// Tells particles of a model's skin: some of its triangles, and its last poses. `kiln_host_place` and `kiln_logged_pose` in
// the shader read the two textures.

import * as THREE from "three";

const ROWS = 64;
const COLUMNS = 1024;
// About so many points of a mesh are looked at to find the bone that a hit has struck.
const PROBES = 400;

// By a model's first geometry, the texels of its triangles for each way that it is put together.
const knownTriangles = new WeakMap();

export function floatTexture(width, height, numbers = new Float32Array(4 * width * height)) {
  return Object.assign(new THREE.DataTexture(numbers, width, height, THREE.RGBAFormat, THREE.FloatType), { needsUpdate: true });
}

function plain(name) {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function savedPoint({ mesh, rest }, vertex, point = new THREE.Vector3()) {
  return point.fromBufferAttribute(mesh.geometry.attributes.position, vertex).applyMatrix4(rest);
}

/** The four slots that move a vertex, and their weights. */
function influenceOf({ mesh, firstSlot }, vertex) {
  if (!mesh.isSkinnedMesh) return { slots: [firstSlot, 0, 0, 0], weights: [1, 0, 0, 0] };
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  const places = [0, 1, 2, 3];
  return { slots: places.map((at) => firstSlot + skinIndex.getComponent(vertex, at)), weights: places.map((at) => skinWeight.getComponent(vertex, at)) };
}

function cornersOf({ geometry }) {
  return geometry.index?.array ?? Uint32Array.from({ length: geometry.attributes.position.count }, (_, vertex) => vertex);
}

/** It starts with `total`, and adds twice the area of each triangle. */
function runningAreas(piece, corners, total) {
  const ends = new Float64Array(Math.floor(corners.length / 3) + 1).fill(total);
  const [apex, second, third] = [0, 1, 2].map(() => new THREE.Vector3());
  for (let triangle = 0; triangle + 1 < ends.length; triangle++) {
    savedPoint(piece, corners[3 * triangle], apex);
    savedPoint(piece, corners[3 * triangle + 1], second).sub(apex);
    ends[triangle + 1] = ends[triangle] + second.cross(savedPoint(piece, corners[3 * triangle + 2], third).sub(apex)).length();
  }
  return ends;
}

/** For each column, a piece and the three vertices of one of its triangles, picked evenly by area. */
function pickTriangles(pieces) {
  let total = 0;
  const measured = pieces.map((piece) => {
    const corners = cornersOf(piece.mesh);
    const ends = runningAreas(piece, corners, total);
    total = ends.at(-1);
    return { piece, corners, ends };
  });
  const picked = [];
  for (const { piece, corners, ends } of measured) {
    for (let triangle = 0; triangle + 1 < ends.length; triangle++) {
      while (((picked.length + 0.5) / COLUMNS) * total < ends[triangle + 1]) picked.push({ piece, vertices: corners.subarray(3 * triangle, 3 * triangle + 3) });
    }
  }
  return picked;
}

/** A column has four texels for each corner of a triangle. */
function triangleTexels(pieces) {
  const picked = pickTriangles(pieces);
  if (picked.length === 0) return undefined;
  const numbers = new Float32Array(4 * 12 * COLUMNS);
  const vector = new THREE.Vector3();
  for (const [column, { piece, vertices }] of picked.entries()) {
    const { normal, uv } = piece.mesh.geometry.attributes;
    for (let corner = 0; corner < 3; corner++) {
      const vertex = vertices[corner];
      const at = (row) => 4 * ((4 * corner + row) * COLUMNS + column);
      savedPoint(piece, vertex, vector).toArray(numbers, at(0));
      vector.fromBufferAttribute(normal, vertex).transformDirection(piece.rest).toArray(numbers, at(1));
      numbers[at(0) + 3] = uv?.getX(vertex) ?? 0;
      numbers[at(1) + 3] = uv?.getY(vertex) ?? 0;
      const { slots, weights } = influenceOf(piece, vertex);
      numbers.set(slots, at(2));
      numbers.set(weights, at(3));
    }
  }
  return numbers;
}

export class Poses {
  texture;
  #host;
  /** Each is an object of the model, and its inverse bind matrix. */
  #slots = [];
  #pieces = [];

  /** @param {import("./host.js").Host} host */
  constructor(host) {
    this.#host = host;
    const firstSlots = new Map();
    for (const { mesh, rest } of host.shownPieces) {
      const mover = mesh.skeleton?.boneInverses ?? mesh;
      if (!firstSlots.has(mover)) {
        firstSlots.set(mover, this.#slots.length);
        this.#addSlots(mesh, rest.clone().invert());
      }
      this.#pieces.push({ mesh, rest, firstSlot: firstSlots.get(mover) });
    }
  }

  /** Gives a slot that holds the frame of the bone with the shortest name that has this text in it, or else the model's middle. */
  addBone(wanted) {
    const bones = this.#host.pieces.flatMap(({ mesh }) => mesh.skeleton?.bones ?? []);
    const matching = bones.filter(({ name }) => plain(name).includes(plain(wanted)));
    const [bone] = matching.toSorted((first, second) => plain(first.name).length - plain(second.name).length);
    const inverseBind = new THREE.Matrix4();
    if (!bone) inverseBind.setPosition(this.#host.box.getCenter(new THREE.Vector3()));
    return this.#slots.push({ object: bone ?? this.#host.object, inverseBind }) - 1;
  }

  /** A new texture, or nothing for a model with no surface. */
  triangles() {
    const first = this.#pieces[0]?.mesh.geometry;
    if (!first) return undefined;
    if (!knownTriangles.has(first)) knownTriangles.set(first, new Map());
    const known = knownTriangles.get(first);
    const key = this.#pieces.map(({ mesh, rest, firstSlot }) => [mesh.geometry.id, firstSlot, rest.elements.map((own) => own.toPrecision(5))]).join();
    if (!known.has(key)) known.set(key, triangleTexels(this.#pieces));
    return known.get(key) && floatTexture(COLUMNS, 12, known.get(key));
  }

  /** Puts the present pose into a row of `texture`. */
  record(row) {
    this.texture ??= floatTexture(4 * Math.max(this.#slots.length, 1), ROWS);
    for (const [slot, matrix] of this.#skinMatrices().entries()) matrix.toArray(this.texture.image.data, 16 * (row * this.#slots.length + slot));
    this.texture.needsUpdate = true;
  }

  /** Where a point on the posed skin lies in the saved pose. */
  unposed(point) {
    const matrices = this.#skinMatrices();
    let nearest = { away: Infinity, matrix: new THREE.Matrix4() };
    for (const piece of this.#pieces) {
      const { count } = piece.mesh.geometry.attributes.position;
      for (let vertex = 0; vertex < count; vertex += Math.ceil(count / PROBES)) {
        const { slots, weights } = influenceOf(piece, vertex);
        const matrix = matrices[slots[weights.indexOf(Math.max(...weights))]];
        const away = savedPoint(piece, vertex).applyMatrix4(matrix).distanceTo(point);
        if (away < nearest.away && matrix.determinant() !== 0) nearest = { away, matrix };
      }
    }
    return point.clone().applyMatrix4(nearest.matrix.invert());
  }

  #addSlots(mesh, inverseRest) {
    if (!mesh.isSkinnedMesh) this.#slots.push({ object: mesh, inverseBind: inverseRest });
    for (const [index, object] of mesh.skeleton?.bones.entries() ?? []) {
      this.#slots.push({ object, inverseBind: mesh.skeleton.boneInverses[index].clone().multiply(mesh.bindMatrix).multiply(inverseRest) });
    }
  }

  /** For each slot, the matrix from the saved pose to the present one, in the model's space. */
  #skinMatrices() {
    const model = this.#host.object;
    model.updateWorldMatrix(true, true);
    const fromWorld = model.matrixWorld.clone().invert();
    return this.#slots.map(({ object, inverseBind }) => fromWorld.clone().multiply(object.matrixWorld).multiply(inverseBind));
  }
}
