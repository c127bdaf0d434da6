// Loads an effect that Kiln exported, and plays it on three.js's standard material.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import * as shader from "./shader.js";

const NEVER = 0xffffff;
const MOST_HITS = 32;
// A swing is over once its age times its damping passes this.
const DIED_DOWN = 1.25;
// Each neighbour's offset, and the heat that it gives as lava.
const NEIGHBOURS = [[1, 0, 4], [1, 1, 3], [2, 0, 2]].flatMap(([x, y, heat]) => [[x, y, heat], [-y, x, heat], [-x, -y, heat], [y, -x, heat]]);
const UV_NAMES = ["uv", "uv1", "uv2", "uv3", "texcoord_4", "texcoord_5", "texcoord_6", "texcoord_7"];

/** The settings that keep a texture's bytes as they are. */
function asData(texture) {
  const filters = { minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter, generateMipmaps: false };
  return Object.assign(texture, filters, { flipY: false, colorSpace: THREE.NoColorSpace, needsUpdate: true });
}

function bytesOf({ image }) {
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

function after(source, chunk, code) {
  return source.replace(`#include <${chunk}>`, (include) => `${include}\n${code}`);
}

function patch(material, uniforms) {
  const sets = [...Array(shader.uvSets).keys()];
  const shading = (albedo, glow) => `
    vec3 albedo = ${albedo}, glow = ${glow}, facing = kilnFacing;
    vec2 pixel = gl_FragCoord.xy;
    bool shown = true;
    ${shader.shade}
    if (!shown) discard;`;
  material.customProgramCacheKey = () => shader.functions + shader.move + shader.shade;
  material.onBeforeCompile = (program) => {
    Object.assign(program.uniforms, uniforms);
    const common = `${shader.functions}\nvarying vec3 kilnFacing;\n`;
    let vertex = after(program.vertexShader, "common", common + sets.map((set) => `attribute vec2 kilnUv${set};`).join("\n"));
    vertex = after(vertex, "uv_vertex", `
      ${sets.map((set) => `coords${set} = kilnUv${set};`).join("\n")}
      vec3 place = position, facing = normal;
      ${shader.move}
      kilnFacing = facing;`);
    program.vertexShader = after(after(vertex, "beginnormal_vertex", "objectNormal = facing;"), "begin_vertex", "transformed = place;");

    const fragment = after(program.fragmentShader, "common", `${common}uniform mat3 normalMatrix;`);
    program.fragmentShader = material.isMeshDepthMaterial
      ? after(fragment, "alphatest_fragment", shading("vec3(0.0)", "vec3(0.0)"))
      : after(fragment, "emissivemap_fragment", `
        ${shading("diffuseColor.rgb", "totalEmissiveRadiance")}
        diffuseColor.rgb = albedo;
        totalEmissiveRadiance = glow;
        ${shader.hasPixelNormals ? "normal = normalize(normalMatrix * facing) * faceDirection;" : ""}`);
  };
  return material;
}

export class KilnEffect {
  /** @param {string | URL} [folder] Where the exported files are served from, ending in a slash. */
  static async load(folder = new URL(".", import.meta.url)) {
    const url = (file) => new URL(file, new URL(folder, location.href)).href;
    const facts = await new THREE.FileLoader().setResponseType("json").loadAsync(url("effect.json"));
    const loadTexture = async ({ name, file }) => [name, asData(await new THREE.TextureLoader().loadAsync(url(file)))];
    const [gltf, ...textures] = await Promise.all([new GLTFLoader().loadAsync(url(facts.mesh)), ...facts.textures.map(loadTexture)]);
    return new KilnEffect(facts, gltf.scene, textures);
  }

  constructor(facts, object, textures) {
    const entries = [
      ...textures,
      ...facts.numbers.map(({ name, value }) => [name, value]),
      ...facts.vectors.map(({ name, value }) => [name, new THREE.Vector3(...value)]),
      ["kiln_hits", new Float32Array(4 * MOST_HITS)],
      ["kiln_hit_branches", new Float32Array(MOST_HITS)],
      ["kiln_hit_count", 0],
    ];
    if (facts.parts) {
      const { health, width, height } = facts.parts;
      entries.push(["kiln_health", asData(new THREE.DataTexture(Uint8Array.from(health), width, height, THREE.RedFormat))]);
    }
    /** Add it to your scene. */
    this.object = object;
    /** The shader's values, by name. */
    this.uniforms = Object.fromEntries(entries.map(([name, value]) => [name, { value }]));
    /** How fast the lava advances. It may change at any time. */
    this.lavaRate = 1;
    /** The steps that the lava has taken. It is all that a late joiner needs. */
    this.lavaSteps = 0;
    /** The hits that are swinging or still to come. It starts with those on Kiln's timeline. */
    this.hits = [...(facts.tree?.hits ?? [])];
    this.time = 0;
    this.facts = facts;
    this.partEntries = new Map(facts.parts?.names.map((name, entry) => [name, entry]));

    const meshes = object.getObjectsByProperty("isMesh", true);
    meshes.forEach((mesh, index) => {
      UV_NAMES.slice(0, shader.uvSets).forEach((name, set) => mesh.geometry.setAttribute(`kilnUv${set}`, mesh.geometry.attributes[name]));
      const uniforms = { ...this.uniforms, kiln_melts: { value: Number(facts.materials[index].melts) } };
      mesh.material = patch(mesh.material.clone(), uniforms);
      mesh.customDepthMaterial = patch(new THREE.MeshDepthMaterial(), uniforms);
      // The shader moves vertices out of their bounds.
      Object.assign(mesh, { castShadow: true, receiveShadow: true, frustumCulled: false });
    });
    this.update(0);
  }

  /** Call it in each frame, with the seconds since the last. */
  update(seconds) {
    const { uniforms, facts } = this;
    this.time += seconds;
    if (facts.lava) {
      this.lavaSteps += (seconds * this.lavaRate) / facts.lava.step_seconds;
      uniforms.kiln_steps.value = this.wholeSteps();
      uniforms.kiln_drift.value = (this.time * facts.lava.flow) % 10000;
    }
    if (facts.tree) {
      const age = (hit) => (this.time - hit.time) * hit.speed;
      this.hits = this.hits.filter((hit) => age(hit) * uniforms.kiln_damping.value < DIED_DOWN);
      const swinging = this.hits.filter((hit) => age(hit) > 0).slice(-MOST_HITS);
      uniforms.kiln_hits.value.set(swinging.flatMap((hit) => [...hit.push, age(hit)]));
      uniforms.kiln_hit_branches.value.set(swinging.map((hit) => hit.branch));
      uniforms.kiln_hit_count.value = swinging.length;
      uniforms.kiln_wind_time.value = (this.time * facts.tree.wind_speed) % 3600;
    }
  }

  wholeSteps() {
    return THREE.MathUtils.clamp(Math.floor(this.lavaSteps + 1e-9), 0, NEVER - 1);
  }

  /** How solid the ground is under a point of the world, from 0 to 255. Inert ground and the outside give 0. */
  groundValue(point) {
    const local = this.object.worldToLocal(point.clone());
    const [u, v] = [this.facts.lava.u, this.facts.lava.v].map(([x, y, z, w]) => x * local.x + y * local.y + z * local.z + w);
    return this.groundValueAtUv(u, v);
  }

  groundValueAtUv(u, v) {
    const { kiln_start, kiln_arrival, kiln_rate, kiln_threshold } = this.uniforms;
    this.arena ??= [bytesOf(kiln_start.value), bytesOf(kiln_arrival.value)];
    const [{ width, height, data: start }, { data: words }] = this.arena;
    const index = (x, y) => (x >= 0 && y >= 0 && x < width && y < height ? 4 * (y * width + x) : -1);
    const arrival = (at) => (at < 0 ? NEVER : (words[at] << 16) | (words[at + 1] << 8) | words[at + 2]);
    const [x, y] = [Math.floor(u * width), Math.floor(v * height)];
    const own = index(x, y);
    if (own < 0 || start[own + 1] < 200) return 0;
    const [red, , blue] = start.subarray(own);
    // Red stops at blue, or in its last step falls below it. Either way the value is blue.
    const steps = this.wholeSteps();
    const heat = NEIGHBOURS.reduce((sum, [dx, dy, weight]) => sum + weight * Math.max(steps - arrival(index(x + dx, y + dy)), 0), 0);
    const most = arrival(own) <= steps ? kiln_threshold.value - 1 : 255;
    return Math.max(Math.min(Math.floor(red - (heat * kiln_rate.value) / 256), most), blue);
  }

  /** Sets a part's health, from 0 (destroyed) to 1. */
  setHealth(name, health) {
    if (!this.partEntries.has(name)) throw new Error(`There is no part "${name}".`);
    const table = this.uniforms.kiln_health.value;
    table.image.data[this.partEntries.get(name)] = health > 0 ? THREE.MathUtils.clamp(Math.floor(255 * health), 1, 255) : 0;
    table.needsUpdate = true;
  }

  /** Hits the branch whose surface is nearest to a point of the world, and gives that branch's number. */
  hit(point, direction, strength = 1) {
    const { beads, flexibility, speed } = this.facts.tree;
    const local = this.object.worldToLocal(point.clone());
    const [segment, onAxis] = [new THREE.Line3(), new THREE.Vector3()];
    let nearest = { away: Infinity };
    // A bead is x, y, z, radius, curve_u and branch.
    for (let at = 0; at + 6 < beads.length; at += 6) {
      if (beads[at + 5] !== beads[at + 11]) continue;
      segment.start.fromArray(beads, at);
      segment.end.fromArray(beads, at + 6);
      const share = segment.closestPointToPointParameter(local, true) || 0;
      const [radius, u] = [3, 4].map((field) => THREE.MathUtils.lerp(beads[at + field], beads[at + 6 + field], share));
      const away = Math.abs(segment.at(share, onAxis).distanceTo(local) - radius);
      if (away < nearest.away) nearest = { away, u, branch: beads[at + 5] };
    }
    const push = this.object.worldToLocal(point.clone().add(direction)).sub(local).setLength(strength * flexibility * (0.12 + 0.88 * nearest.u));
    this.hits.push({ time: this.time, branch: nearest.branch, push: push.toArray(), speed });
    return nearest.branch;
  }

  /** Sets which way the wind blows in the object's space, times its strength: 0.5 is a breeze and 3 a storm. */
  setWind(push) {
    this.uniforms.kiln_wind.value.copy(push);
  }

  /** Sets the displacement, from 0 (flat) to 1 (smooth). */
  setBlend(blend) {
    this.uniforms.kiln_blend.value = blend;
  }
}
