// Where the parts are and what shapes they have, in the effect's space.
// Part n stands in spot n. After a baked collapse it lies in spot n + count.

import * as THREE from "three";

// A point is at a part if it is inside, or within this share of the part's size from its surface.
const NEAR = 0.1;
// Where two parts touch, the one that a point is inside is nearer by this factor.
const INSIDE = 0.99;

const box = new THREE.Box3();
const triangle = new THREE.Triangle();
const [closest, normal] = [new THREE.Vector3(), new THREE.Vector3()];

export class PartShapes {
  #data;

  /**
   * A spot has seven `poses` numbers: a place and a rotation. The `roots` are of trees of boxes: one over each part's
   * triangles around its middle, and last one over the spots. A node has two corners in `boxes`, and three `links`: the
   * node after its branch, and the range of its items.
   */
  constructor(data) {
    this.#data = data;
    this.count = data.roots.length - 1;
  }

  pose(spot) {
    const { poses } = this.#data;
    return new THREE.Matrix4()
      .makeRotationFromQuaternion(new THREE.Quaternion().fromArray(poses, 7 * spot + 3))
      .setPosition(new THREE.Vector3().fromArray(poses, 7 * spot));
  }

  hulls(part) {
    const { first_hulls, first_hull_points, hull_points } = this.#data;
    const hulls = [];
    for (let hull = first_hulls[part]; hull < first_hulls[part + 1]; hull++) {
      hulls.push(hull_points.slice(3 * first_hull_points[hull], 3 * first_hull_points[hull + 1]));
    }
    return hulls;
  }

  /** The part at a point, or -1. `states` knows the spot that a part is in now. */
  partAt(point, states) {
    let [found, nearest] = [-1, Infinity];
    for (const [part, local] of this.#partsNear(point, 0, states)) {
      const away = this.#distance(part, local, Infinity, 0);
      const { min, max } = this.#box(this.#data.roots[part]);
      const score = Math.max(away, -INSIDE * away);
      if (away <= NEAR * min.distanceTo(max) && score < nearest) [found, nearest] = [part, score];
    }
    return found;
  }

  /** For each part that damage reaches, its share of the amount. */
  shares(point, radius, states) {
    const found = new Map();
    for (const [part, local] of this.#partsNear(point, radius, states)) {
      const away = Math.abs(this.#distance(part, local, radius, radius / 2));
      if (away < radius) found.set(part, Math.min(2 - (2 * away) / radius, 1));
    }
    const struck = this.partAt(point, states);
    return struck >= 0 ? found.set(struck, 1) : found;
  }

  /** The first part along a ray, with the distance to it; or null. */
  along(ray, states) {
    let first = null;
    for (const spot of this.#spots(states, (bounds) => ray.intersectsBox(bounds))) {
      const part = spot % this.count;
      const local = ray.clone().applyMatrix4(this.pose(spot).invert());
      for (const item of this.#items(this.#data.roots[part], (bounds) => local.intersectsBox(bounds))) {
        const { a, b, c } = this.#triangle(item);
        const distance = local.intersectTriangle(a, b, c, false, closest)?.distanceTo(local.origin);
        if (distance < (first?.distance ?? Infinity)) first = { part, distance };
      }
    }
    return first;
  }

  #box(node) {
    box.min.fromArray(this.#data.boxes, 6 * node);
    box.max.fromArray(this.#data.boxes, 6 * node + 3);
    return box;
  }

  #triangle(item) {
    const { triangles, points } = this.#data;
    triangle.a.fromArray(points, 3 * triangles[3 * item]);
    triangle.b.fromArray(points, 3 * triangles[3 * item + 1]);
    triangle.c.fromArray(points, 3 * triangles[3 * item + 2]);
    return triangle;
  }

  /** The items of a tree's leaves, under the boxes that are wanted. */
  *#items(root, isWanted) {
    const { links } = this.#data;
    let node = root;
    while (node < links[3 * root]) {
      if (!isWanted(this.#box(node))) {
        node = links[3 * node];
        continue;
      }
      for (let item = links[3 * node + 1]; item < links[3 * node + 2]; item++) yield item;
      node++;
    }
  }

  *#spots(states, isWanted) {
    for (const item of this.#items(this.#data.roots[this.count], isWanted)) {
      const spot = this.#data.spots[item];
      if (states.spot(spot % this.count) === spot) yield spot;
    }
  }

  /** Each with the point in its own space. */
  *#partsNear(point, reach, states) {
    for (const spot of this.#spots(states, (bounds) => bounds.distanceToPoint(point) <= reach)) {
      const part = spot % this.count;
      const local = point.clone().applyMatrix4(this.pose(spot).invert());
      if (this.#box(this.#data.roots[part]).distanceToPoint(local) <= reach) yield [part, local];
    }
  }

  /** To a part's surface, and below 0 inside. It looks no further than `reach`, and stops at a triangle that is near `enough`. */
  #distance(part, point, reach, enough) {
    let [nearest, side] = [reach, 1];
    for (const item of this.#items(this.#data.roots[part], (bounds) => bounds.distanceToPoint(point) < nearest)) {
      const away = this.#triangle(item).closestPointToPoint(point, closest).distanceTo(point);
      if (away < nearest) {
        nearest = away;
        // Beside a sharp edge, a point can be behind a triangle and still outside.
        side = closest.sub(point).dot(triangle.getNormal(normal)) > 0.99 * away ? -1 : 1;
      }
      if (nearest <= enough) break;
    }
    return side * nearest;
  }
}
