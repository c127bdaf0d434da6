// Gives the imported models the materials that play the effect, and switches between their levels of detail.

import * as THREE from "three";

import { farShaders } from "./far_shaders.js";
import * as firstShader from "./shader.js";

const UV_NAMES = ["uv", "uv1", "uv2", "uv3", "texcoord_4", "texcoord_5", "texcoord_6", "texcoord_7"];
// A level stays until the camera is this share nearer than where it started, so that it does not flicker there.
const HYSTERESIS = 0.05;

function after(source, chunk, code) {
  return source.replace(`#include <${chunk}>`, (include) => `${include}\n${code}`);
}

function patch(material, uniforms, shader) {
  material.customProgramCacheKey = () => shader.functions + shader.vertexFunctions + shader.pixelFunctions + shader.cover;
  material.onBeforeCompile = (program) => {
    Object.assign(program.uniforms, uniforms);
    let vertex = after(program.vertexShader, "common", shader.functions + shader.vertexFunctions);
    vertex = after(vertex, "uv_vertex", shader.move);
    vertex = after(vertex, "beginnormal_vertex", shader.turn);
    program.vertexShader = after(vertex, "begin_vertex", shader.place);

    let fragment = after(program.fragmentShader, "common", shader.functions + shader.pixelFunctions);
    fragment = after(fragment, "map_fragment", shader.cover ?? "");
    const castsShadow = material.isMeshDepthMaterial || material.isMeshDistanceMaterial;
    program.fragmentShader = castsShadow ? after(fragment, "alphatest_fragment", shader.cut) : after(after(fragment, "emissivemap_fragment", shader.shade), "aomap_fragment", shader.light);
  };
  return material;
}

/** The layers need the standard material's shader, so that stands in for a basic one. */
function unlit(imported) {
  const material = THREE.Material.prototype.copy.call(new THREE.MeshStandardMaterial(), imported);
  return Object.assign(material, { color: imported.color, map: imported.map, defines: { ...material.defines, KILN_UNLIT: "" } });
}

/** The imported material, drawn as the effect's layers ask. */
function finished(imported, look) {
  const material = look.unlit ? unlit(imported) : imported.clone();
  if (look.two_sided) material.side = THREE.DoubleSide;
  if (look.blend !== "opaque") Object.assign(material, { transparent: true, depthWrite: false });
  if (look.blend === "add") material.blending = THREE.AdditiveBlending;
  material.defines = { ...material.defines, KILN_OWN_ALPHA: look.own_alpha ? "1.0" : "0.0" };
  return material;
}

/**
 * Gives one level's meshes their materials, and returns those meshes. `level` is its part of effect.json, and `first`
 * has the first level's meshes, whose materials a further level may borrow.
 */
export function dress(object, level, facts, uniforms, first) {
  const shader = farShaders[level.suffix] ?? firstShader;
  const meshes = object.getObjectsByProperty("isMesh", true);
  meshes.forEach((mesh, index) => {
    const { geometry } = mesh;
    const look = level.materials[index];
    const lender = first?.[level.borrowed[index]];
    UV_NAMES.slice(0, shader.uvSets).forEach((name, set) => geometry.setAttribute(`kilnUv${set}`, geometry.attributes[name]));
    mesh.material = lender?.material ?? patch(finished(mesh.material, look), uniforms, shader);
    mesh.customDepthMaterial = lender?.customDepthMaterial ?? patch(new THREE.MeshDepthMaterial(), uniforms, shader);
    mesh.customDistanceMaterial = lender?.customDistanceMaterial ?? patch(new THREE.MeshDistanceMaterial(), uniforms, shader);
    // The shader moves vertices out of their bounds. A forest needs culling even so, and a tree cannot bend far.
    Object.assign(mesh, { castShadow: look.blend === "opaque", receiveShadow: true, frustumCulled: facts.margin === 0 || Boolean(facts.tree) });
    if (facts.tree) {
      if (!geometry.boundingSphere) geometry.computeBoundingSphere();
      mesh.boundingSphere = new THREE.Sphere(geometry.boundingSphere.center, geometry.boundingSphere.radius + facts.margin);
    }
  });
  return meshes;
}

/** The renderer calls its `update` with each camera. */
export class Levels extends THREE.LOD {
  #effect;

  /** It stands in the middle of the first of `objects`, from where the distance is taken. */
  constructor(effect, objects = []) {
    super();
    this.#effect = effect;
    if (objects.length > 0) new THREE.Box3().setFromObject(objects[0]).getCenter(this.position);
    for (const [index, object] of objects.entries()) {
      object.position.sub(this.position);
      object.visible = index === 0;
      this.addLevel(object, effect.facts.levels[index - 1]?.distance ?? 0, HYSTERESIS);
    }
  }

  update(camera) {
    if (this.#effect) this.#setDistances(this.#effect);
    super.update(camera);
  }

  /** A ray meets the first level, whichever shows. Returning false keeps it from the others. */
  raycast(caster, contacts) {
    caster.intersectObject(this.levels[0].object, true, contacts);
    return false;
  }

  #setDistances({ facts, level, levelDistanceScale }) {
    const stretch = levelDistanceScale * Math.cbrt(Math.abs(this.matrixWorld.determinant()));
    for (const [index, { distance }] of facts.levels.entries()) {
      const forced = index + 2 <= level ? 0 : Number.MAX_VALUE;
      this.levels[index + 1].distance = level > 0 ? forced : distance * stretch;
    }
  }
}
