// What all attached effects share, whichever export they are of: which of a game's meshes wears what, and the materials for that.

import * as THREE from "three";

import { OF_KILN } from "./host.js";
import { hullOf } from "./hull.js";
import { finish } from "./materials.js";
import { keyOf, patchProgram, renamed } from "./patches.js";
import { surroundings } from "./surroundings.js";

/**
 * @typedef {object} Coat One copy's layers on one of a game's meshes.
 * @property {typeof import("./shader.js")} shader
 * @property {object} facts The manifest of its export.
 * @property {object} look Its entry there.
 * @property {Record<string, THREE.IUniform>} uniforms
 * @property {() => void} beforeDraw
 */

// Its number changes when exports can no longer share one wardrobe.
const KEY = Symbol.for("kiln.wardrobe.1");
const PATCHED_KINDS = ["Standard", "Lambert", "Phong", "Toon", "Basic"].flatMap((kind) => [`isMesh${kind}Material`, `isMesh${kind}NodeMaterial`]);
// What an outfit sets on a mesh, and puts back.
const REPLACED = ["material", "customDepthMaterial", "customDistanceMaterial", "onBeforeRender", "onBeforeShadow", "frustumCulled", "renderOrder"];

function canPatch(material) {
  return PATCHED_KINDS.some((kind) => material[kind]) && !material.fragmentNode;
}

/** A material that reads all that it does not set from the game's, and so follows what the game does to that. */
function derivedFrom(source) {
  const { id, uuid } = new THREE.Material();
  const derived = Object.create(source, { id: { value: id } });
  return Object.assign(derived, { uuid, _listeners: {} });
}

/** The looks laid over one another. */
function joined(looks) {
  const any = (name) => looks.some((look) => look[name]);
  const blending = looks.findLast(({ blend }) => blend !== "opaque");
  const lighting = looks.findLast(({ unlit, toon }) => unlit || toon.length > 0);
  return {
    own_alpha: true,
    blend: blending?.blend ?? "opaque",
    writes_depth: blending?.writes_depth ?? true,
    priority: blending?.priority ?? 0,
    two_sided: any("two_sided") && !any("is_hull"),
    unlit: lighting?.unlit ?? false,
    toon: lighting?.toon ?? [],
    translucency: Math.max(...looks.map((look) => look.translucency)),
    through_walls: any("through_walls"),
    scene: ["color", "depth"].find((use) => looks.some(({ scene }) => scene === use)) ?? "nothing",
    is_hull: any("is_hull"),
    shows_inside: any("shows_inside"),
  };
}

/** A second mesh with the same points and pose, drawn over one that has a shader of the game's own, or as its hull. */
function overlayOn(mesh, material) {
  const overlay = Object.assign(mesh.clone(false), { material, castShadow: false, visible: true, raycast() {}, [OF_KILN]: true });
  for (const shared of ["morphTargetInfluences", "instanceMatrix", "count"]) {
    if (shared in mesh) Object.defineProperty(overlay, shared, { get: () => mesh[shared] });
  }
  overlay.matrixAutoUpdate = false;
  overlay.matrix.identity();
  mesh.add(overlay);
  return overlay;
}

class Wardrobe {
  /** For each mesh: its coats, its `own` properties, and the `patched` materials that it uses. */
  #outfits = new WeakMap();
  /** By their sources and shaders. Meshes share them, and each brings its own values as it is drawn. */
  #patched = new Map();
  #drawn;
  #nodes;

  /** @param {Coat} coat */
  putOn(mesh, coat) {
    if (!this.#outfits.has(mesh)) this.#outfits.set(mesh, { coats: [], patched: [] });
    this.#outfits.get(mesh).coats.push(coat);
    this.#dress(mesh);
  }

  takeOff(mesh, coat) {
    const outfit = this.#outfits.get(mesh);
    outfit.coats = outfit.coats.filter((other) => other !== coat);
    this.#dress(mesh);
  }

  /** Only a game that draws with WebGPURenderer has to load its modules. */
  async addNodes() {
    this.#nodes ??= await import("./node_materials.js");
    for (const patched of this.#patched.values()) this.#giveNodes(patched);
  }

  #dress(mesh) {
    const outfit = this.#outfits.get(mesh);
    const unneeded = outfit.patched;
    for (const added of outfit.added ?? []) added.removeFromParent();
    // What the game has set in the meantime stays.
    for (const name of REPLACED) if (outfit.given && mesh[name] === outfit.given[name]) mesh[name] = outfit.own[name];
    Object.assign(outfit, { patched: [], added: [], given: undefined });
    if (outfit.coats.length > 0) this.#dressAnew(mesh, outfit);
    else this.#outfits.delete(mesh);
    for (const patched of unneeded) patched.users -= 1;
  }

  #dressAnew(mesh, outfit) {
    const read = () => Object.fromEntries(REPLACED.map((name) => [name, mesh[name]]));
    const own = (outfit.own = read());
    const { coats } = outfit;
    const isInstanced = mesh.isInstancedMesh === true;
    const look = { ...joined(coats.map((coat) => coat.look)), isInstanced };
    const canRedraw = [own.material].flat().every(canPatch);
    const hulled = coats.findLast((coat) => coat.look.hull);
    // An overlay moves nothing, so there the hull follows no other coat.
    if (hulled) this.#addHull(mesh, outfit, [...coats.filter((coat) => canRedraw && coat !== hulled), hulled], canRedraw);
    if (canRedraw) {
      const patch = (source) => this.#material(outfit, coats, source, look, () => finish(derivedFrom(source), look));
      mesh.material = Array.isArray(own.material) ? own.material.map(patch) : patch(own.material);
      mesh.renderOrder += look.priority;
      this.#followInShadows(mesh, outfit, look);
      this.#hook(mesh, outfit, look);
    } else {
      const overlayLook = { ...joined([{ ...look, blend: "both", writes_depth: false, unlit: false, toon: [], translucency: 0 }]), own_alpha: false, airy: true, isOverlay: true };
      const make = () => finish(new THREE.MeshStandardMaterial({ polygonOffset: true, polygonOffsetUnits: -2 }), overlayLook);
      this.#add(outfit, overlayOn(mesh, this.#material(outfit, coats, undefined, overlayLook, make)), coats, overlayLook);
    }
    outfit.given = read();
  }

  /** Adds the hull for the last coat's outline or shell. */
  #addHull(mesh, outfit, coats, keepsCutOuts) {
    const look = { ...joined([...coats.map((coat) => coat.look), coats.at(-1).look.hull]), isInstanced: mesh.isInstancedMesh === true };
    const plain = ({ map, alphaTest }) => new THREE.MeshStandardMaterial({ side: look.shows_inside ? THREE.BackSide : THREE.FrontSide, ...(keepsCutOuts && alphaTest > 0 && { map, alphaTest }) });
    const patch = (source) => this.#material(outfit, coats, source, look, () => finish(plain(source), look));
    const hull = overlayOn(mesh, Array.isArray(mesh.material) ? mesh.material.map(patch) : patch(mesh.material));
    this.#add(outfit, Object.assign(hull, { geometry: hullOf(mesh.geometry), frustumCulled: false, receiveShadow: true, renderOrder: look.priority }), coats, look);
  }

  #add(outfit, mesh, coats, look) {
    outfit.added.push(mesh);
    this.#outfits.set(mesh, { coats });
    this.#hook(mesh, this.#outfits.get(mesh), look);
  }

  #hook(mesh, outfit, look) {
    const { onBeforeRender, onBeforeShadow } = mesh;
    mesh.onBeforeRender = (renderer, scene, camera, ...others) => {
      onBeforeRender.call(mesh, renderer, scene, camera, ...others);
      for (const { facts } of outfit.coats) surroundings.prepare(renderer, scene, camera, facts, look);
      this.#beforeDraw(renderer, outfit);
    };
    mesh.onBeforeShadow = (renderer, ...others) => {
      onBeforeShadow.call(mesh, renderer, ...others);
      this.#beforeDraw(renderer, outfit);
    };
  }

  #followInShadows(mesh, outfit, look) {
    if (!outfit.coats.some(({ shader }) => shader.moves || shader.cuts)) return;
    for (const [name, Kind] of [["customDepthMaterial", THREE.MeshDepthMaterial], ["customDistanceMaterial", THREE.MeshDistanceMaterial]]) {
      const source = mesh[name];
      mesh[name] = this.#material(outfit, outfit.coats, source, { ...look, shadow: name }, () => (source ? derivedFrom(source) : new Kind()));
    }
    // The mesh's own bounds know nothing of where a layer takes it.
    if (outfit.coats.some(({ shader }) => shader.moves)) mesh.frustumCulled = false;
  }

  #material(outfit, coats, source, look, make) {
    const key = JSON.stringify([source?.uuid, look, coats.map(({ shader }) => keyOf(shader))]);
    if (!this.#patched.has(key)) {
      const layers = coats.map(({ shader }, place) => ({ shader, number: String(place) }));
      const firstValues = coats.map(({ uniforms }) => new Map(Object.entries(uniforms).map(([name, { value }]) => [name, value])));
      const material = patchProgram(make(), layers, look, this.#uniformsOf(coats));
      this.#patched.set(key, { key, material, layers, firstValues, look, users: 0 });
      source?.addEventListener("dispose", () => this.#forget(key));
    }
    const patched = this.#patched.get(key);
    patched.users += 1;
    outfit.patched.push(patched);
    this.#giveNodes(patched);
    return patched.material;
  }

  /** Frees the materials that no mesh uses. They are kept until then, so that attaching again compiles nothing. */
  tidy() {
    for (const { key, users } of this.#patched.values()) if (users === 0) this.#forget(key);
  }

  #forget(key) {
    this.#patched.get(key)?.material.dispose();
    this.#patched.delete(key);
  }

  /** For WebGLRenderer. They give the values of the mesh that is being drawn. */
  #uniformsOf(coats) {
    const uniforms = {};
    for (const [place, coat] of coats.entries()) {
      for (const [name, { value }] of Object.entries(coat.uniforms)) {
        const get = () => this.#drawn?.coats[place]?.uniforms[name]?.value ?? value;
        uniforms[renamed(name, place)] = Object.defineProperty({}, "value", { get });
      }
    }
    return uniforms;
  }

  #giveNodes(patched) {
    const { key, material, layers, firstValues, look, hasNodes } = patched;
    if (!this.#nodes || hasNodes || look.shadow) return;
    patched.hasNodes = true;
    const nodesOf = (place) => this.#nodes.uniformNodes(firstValues[place], (object) => (this.#outfits.get(object) ?? this.#drawn).coats[place].uniforms);
    this.#nodes.addNodes(material, layers.map((layer, place) => ({ ...layer, uniforms: nodesOf(place) })), look);
    // That renderer tells materials apart by the properties that they hold themselves.
    material.customProgramCacheKey = () => key;
  }

  #beforeDraw(renderer, outfit) {
    for (const coat of outfit.coats) coat.beforeDraw();
    if (renderer.isWebGPURenderer) {
      if (!this.#nodes) this.addNodes();
    } else if (outfit !== this.#drawn) {
      // WebGLRenderer sends a material's uniforms again only after it has changed the material or the program.
      renderer.state.useProgram(null);
    }
    this.#drawn = outfit;
  }
}

/** @type {Wardrobe} */
export const wardrobe = (globalThis[KEY] ??= new Wardrobe());
