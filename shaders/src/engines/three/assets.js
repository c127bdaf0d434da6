// What all copies of the effect share: its manifest, tables, textures, meshes and materials.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { farShaders } from "./far_shaders.js";
import { Materials } from "./materials.js";
import { Parts } from "./parts.js";
import { floatTexture } from "./poses.js";
import { Runtime, TABLES } from "./runtime.js";
import * as firstShader from "./shader.js";
import { surroundings } from "./surroundings.js";
import { watch } from "./watcher.js";

/** The tables that the player reads, and the run-time does not. */
const PLAYER_TABLES = {
  first_hulls: "integer",
  first_hull_points: "integer",
  hull_points: "vector",
  landing_places: "vector",
  landing_sizes: "number",
};

/** A table is gzipped and in base64. One that the file lacks is empty. */
async function unpack(text, kind) {
  let buffer = new ArrayBuffer(0);
  if (text) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
    buffer = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  }
  if (kind === "number") return new Float64Array(buffer);
  if (kind === "integer") return new Int32Array(buffer);
  const numbers = new Float32Array(buffer);
  return Array.from({ length: numbers.length / 3 }, (_, index) => new THREE.Vector3().fromArray(numbers, 3 * index));
}

function loadJson(url) {
  return new THREE.FileLoader().setResponseType("json").loadAsync(url);
}

async function loadTables(url) {
  const packed = await loadJson(url);
  const kinds = Object.entries({ ...TABLES, ...PLAYER_TABLES });
  const entries = kinds.map(async ([name, kind]) => [name, await unpack(packed[name], kind)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Loads a data texture, with no flip and no colour conversion. */
async function loadTexture(url, { smooth, repeats }) {
  const texture = await new THREE.TextureLoader().loadAsync(url);
  texture.flipY = false;
  texture.wrapS = texture.wrapT = repeats ? THREE.RepeatWrapping : THREE.ClampToEdgeWrapping;
  if (!smooth) {
    texture.minFilter = texture.magFilter = THREE.NearestFilter;
    texture.generateMipmaps = false;
  }
  return texture;
}

/** Fills one of the manifest's `written_textures` from a run-time's texels, and makes it if none is given. */
export function writeTexture({ width, height, first_texel }, texels, texture) {
  texture ??= new THREE.DataTexture(new Uint8Array(4 * width * height), width, height);
  new Int32Array(texture.image.data.buffer).set(texels.slice(first_texel, first_texel + width * height));
  texture.needsUpdate = true;
  return texture;
}

export class Assets {
  /** @type {Map<string, number | THREE.Vector3 | THREE.Color | THREE.Texture | Float32Array>} What each uniform holds in a new copy. */
  firstValues = new Map();
  /** @type {Set<WeakRef<import("./playback.js").Playback>>} Those of the copies that have not been disposed of. */
  playbacks = new Set();
  /** @type {{ count: string, places: string, pushes: string }[]} The names of each event list's uniforms. */
  eventUniforms = [];

  /** The Game Values that have been set for every copy, by name. */
  gameValues = new Map();

  /** Its copies then follow each new export. @param {URL} folder */
  static async load(folder) {
    let assets = await Assets.#read((file) => new URL(file, folder).href, { ...farShaders, "": firstShader });
    const isWanted = () => [...assets.playbacks].some((playback) => playback.deref());
    watch(folder, isWanted, async (checksums, before) => {
      const url = (file) => new URL(`${file}?${checksums[file]}`, folder).href;
      const shaders = { ...assets.shaders };
      for (const file of Object.keys(checksums).filter((own) => checksums[own] !== before[own])) {
        const [, suffix] = /^shader(.*)\.js$/.exec(file) ?? [];
        if (suffix !== undefined) shaders[suffix] = await import(/* @vite-ignore */ /* webpackIgnore: true */ url(file));
      }
      const next = await Assets.#read(url, shaders);
      if (assets.materials.hasNodes) await next.materials.addNodes();
      next.gameValues = assets.gameValues;
      for (const playback of Array.from(assets.playbacks)) playback.deref()?.renew(next);
      assets = next;
    });
    return assets;
  }

  static async #read(url, shaders) {
    const facts = await loadJson(url("effect.json"));
    const loadModel = async ({ mesh }) => {
      const { scene, animations } = await new GLTFLoader().loadAsync(url(mesh));
      scene.updateMatrixWorld();
      return Object.assign(scene, { animations });
    };
    const [models, tables, textures] = await Promise.all([
      Promise.all([facts, ...(facts.levels ?? [])].map(loadModel)),
      loadTables(url(facts.tables)),
      Promise.all(facts.textures.map((texture) => loadTexture(url(texture.file), texture))),
    ]);
    return new Assets(facts, models, tables, textures, shaders);
  }

  /** @param {THREE.Object3D[]} models One for each level of detail. */
  constructor(facts, models, tables, textures, shaders) {
    /** The modules, by their suffixes. */
    this.shaders = shaders;
    this.facts = facts;
    this.models = models;
    this.tables = tables;
    /** The uniforms that all copies of all effects have in common. */
    this.shared = surroundings.uniformsFor(facts);
    this.#findFirstValues(textures);
    /** Each level's meshes as they were imported, with their own materials. */
    this.surfaces = models.map((model) => model.getObjectsByProperty("isMesh", true).map((mesh) => mesh.clone(false)));
    this.materials = new Materials(facts, models, this.firstValues, shaders);
    this.parts = facts.parts && new Parts(facts.parts, tables, this.surfaces[0].filter((_, slot) => !facts.materials[slot].companion));
    this.middle = new THREE.Box3().setFromObject(models[0]).getCenter(new THREE.Vector3());
    /** It holds every level at rest. */
    this.box = models.reduce((box, model) => box.expandByObject(model), new THREE.Box3());
  }

  /** Frees what the GPU holds of them. */
  dispose() {
    this.materials.dispose();
    for (const { geometry, material } of this.surfaces.flat()) {
      geometry.dispose();
      material.dispose();
      for (const value of Object.values(material)) if (value?.isTexture) value.dispose();
    }
    for (const [name, value] of this.firstValues) if (value.isTexture && !this.shared[name]) value.dispose();
  }

  #findFirstValues(textures) {
    const { facts, firstValues } = this;
    for (const { name, value } of facts.numbers) firstValues.set(name, value);
    for (const { name, value } of facts.vectors) firstValues.set(name, new THREE.Vector3(...value));
    for (const { uniform, is_color } of facts.game_values) {
      if (is_color) firstValues.set(uniform, new THREE.Color(...firstValues.get(uniform)));
    }
    for (const [index, { name }] of facts.textures.entries()) firstValues.set(name, textures[index]);
    // WebGPURenderer lays out a shader's textures by the kind of the first that it sees.
    for (const name of ["kiln_poses", "kiln_host_triangles"]) if (firstValues.has(name)) firstValues.set(name, floatTexture(1, 1));
    for (const [name, { value }] of Object.entries(this.shared)) firstValues.set(name, value);
    const { texels } = new Runtime(this.tables);
    for (const written of facts.written_textures) firstValues.set(written.name, writeTexture(written, texels));
    for (const { name, capacity } of facts.event_lists) {
      const names = { count: `kiln_${name}_count`, places: `kiln_${name}_places`, pushes: `kiln_${name}_pushes` };
      this.eventUniforms.push(names);
      firstValues.set(names.count, 0);
      firstValues.set(names.places, new Float32Array(4 * capacity));
      firstValues.set(names.pushes, new Float32Array(4 * capacity));
    }
  }
}
