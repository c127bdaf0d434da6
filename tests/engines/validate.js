// Fails if the Khronos validator finds an error in one of the GLB files that are named.

import { readFileSync } from "node:fs";

import validator from "gltf-validator";

for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)));
  if (issues.numErrors > 0) throw new Error(`${file}: ${JSON.stringify(issues.messages)}`);
}
