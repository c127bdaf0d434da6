// A model as an effect sees it: its meshes, and where they lie within it at rest.

import { Box3, Matrix3, Matrix4, Vector3 } from "three";

/** Marks the objects that effects have added to a game's model. */
export const OF_KILN = Symbol.for("kiln.object");

// For each geometry, its box under each transform.
const boxes = new WeakMap();

function boxOf(geometry, transform) {
  if (!boxes.has(geometry)) boxes.set(geometry, new Map());
  const known = boxes.get(geometry);
  const key = transform.elements.map((number) => number.toPrecision(6)).join();
  if (!known.has(key)) {
    const { position } = geometry.attributes;
    const box = new Box3();
    const point = new Vector3();
    for (let vertex = 0; vertex < position.count; vertex++) box.expandByPoint(point.fromBufferAttribute(position, vertex).applyMatrix4(transform));
    known.set(key, box);
  }
  return known.get(key);
}

function linearDistance(first, second) {
  const [one, other] = [first, second].map((matrix) => new Matrix3().setFromMatrix4(matrix).elements);
  return Math.hypot(...one.map((number, index) => number - other[index]));
}

export class Host {
  /** @type {{ mesh: import("three").Mesh, rest: Matrix4, isShown: boolean }[]} `rest` leads from its geometry to the model at rest. */
  pieces = [];
  /** The box of the pieces that show, at rest. */
  box = new Box3();
  /** For each bone, its frame in the model at rest. */
  #boneRests = new Map();

  /** @param {import("three").Object3D} object */
  constructor(object) {
    this.object = object;
    this.#addPieces(object, true);
    for (const piece of this.pieces.filter(({ mesh }) => mesh.isSkinnedMesh)) piece.rest = this.#restOfSkin(piece.mesh);
    for (const piece of this.pieces) {
      // Each copy of an InstancedMesh is a model of its own.
      piece.rest ??= piece.mesh.isInstancedMesh ? new Matrix4() : this.#restOf(piece.mesh);
    }
    for (const { mesh, rest } of this.shownPieces) this.box.union(boxOf(mesh.geometry, rest));
  }

  /** The pieces that show, or all if none does. */
  get shownPieces() {
    const shown = this.pieces.filter(({ isShown }) => isShown);
    return shown.length > 0 ? shown : this.pieces;
  }

  /** From an object's space to the model's, as it stands now. */
  transformOf(inner, transform = new Matrix4()) {
    transform.identity();
    for (let link = inner; link && link !== this.object; link = link.parent) {
      if (link.matrixAutoUpdate) link.updateMatrix();
      transform.premultiply(link.matrix);
    }
    return transform;
  }

  #addPieces(inner, isShown) {
    if (inner.isMesh && !inner.isBatchedMesh && inner.geometry.attributes.position) this.pieces.push({ mesh: inner, isShown });
    for (const child of inner.children) if (!child[OF_KILN]) this.#addPieces(child, isShown && child.visible);
  }

  /**
   * three.js keeps the bind pose, but not which of the mesh's ancestors that was given in. It is taken to be the one that
   * lies most nearly as the first bone holds the skin now.
   */
  #restOfSkin(mesh) {
    const { bones, boneInverses } = mesh.skeleton;
    const held = this.transformOf(bones[0]).multiply(boneInverses[0]).multiply(mesh.bindMatrix);
    let rest = this.transformOf(mesh);
    for (let link = mesh; link !== this.object; link = link.parent) {
      const candidate = this.transformOf(link.parent);
      if (linearDistance(candidate, held) < 0.99 * linearDistance(rest, held)) rest = candidate;
    }
    for (const [index, bone] of bones.entries()) {
      this.#boneRests.set(bone, boneInverses[index].clone().multiply(mesh.bindMatrix).invert().premultiply(rest));
    }
    return rest;
  }

  #restOf(inner) {
    if (inner === this.object) return new Matrix4();
    if (inner.matrixAutoUpdate) inner.updateMatrix();
    return this.#boneRests.get(inner)?.clone() ?? this.#restOf(inner.parent).multiply(inner.matrix);
  }
}
