"""Opens every GLB that the presets export in Blender, and checks that each UV set, colour and id is as the file has it.

Usage, with Blender's module from PyPI (`pip install bpy`): python blender.py PATH/TO/kiln
"""

import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

PROJECTS = Path(__file__).resolve().parents[2] / "projects"
COMPONENTS = {5121: np.uint8, 5123: np.uint16, 5125: np.uint32, 5126: np.float32}
# Blender keeps imported colours as sRGB bytes. This is half of their widest step.
SRGB_ROUNDING = 0.0045


def corners_in_file(path: Path) -> dict[str, Any]:
    """Each UV set, the colours and the part ids, with a row for each corner of each triangle."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    scene, binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    def read(index: int) -> Any:
        accessor = scene["accessors"][index]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        start = scene["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        values = np.frombuffer(binary, COMPONENTS[accessor["componentType"]], accessor["count"] * width, start)
        return (values / np.iinfo(values.dtype).max if accessor.get("normalized") else values).reshape(-1, width)

    primitives = scene["meshes"][0]["primitives"]
    names = [name for name in primitives[0]["attributes"] if name.startswith(("TEXCOORD", "COLOR", "_PART"))]
    return {
        name: np.concatenate([read(own["attributes"][name])[read(own["indices"]).ravel()] for own in primitives])
        for name in names
    }


def corners_in_blender(path: Path) -> dict[str, Any]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=50)
    (mesh,) = bpy.data.meshes
    found = {}
    for number, layer in enumerate(mesh.uv_layers):
        uvs = np.array([corner.vector[:] for corner in layer.uv])
        found[f"TEXCOORD_{number}"] = np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])
    for layer in mesh.color_attributes[:1]:
        colors = np.array([item.color[:] for item in layer.data])
        found["COLOR_0"] = colors if layer.domain == "CORNER" else colors[[loop.vertex_index for loop in mesh.loops]]
    if parts := mesh.attributes.get("_PART"):
        found["_PART"] = np.array([[parts.data[loop.vertex_index].value] for loop in mesh.loops])
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        for project in sorted(PROJECTS.glob("*.kiln")):
            for engine in ["unreal", "unity", "godot", "three"]:
                bake = [sys.argv[1], "bake", str(project), "--out", f"{out}/{project.stem}", f"--set=engine={engine}"]
                subprocess.run(bake, check=True, stdout=subprocess.DEVNULL)
        files, failed = sorted(Path(out).rglob("*.glb")), False
        for path in files:
            imported, written = corners_in_blender(path), corners_in_file(path)
            bounds = {"COLOR_0": 0.5 / 255}
            if path.name == "merged_colors.glb":
                bounds["COLOR_0"] = SRGB_ROUNDING
                written["_PART"] = np.rint(255 * written["COLOR_0"][:, :3]) @ [[65536], [256], [1]] - 1
            for name, wanted in written.items():
                error = np.abs(imported[name][:, : wanted.shape[1]] - wanted).max()
                if error >= bounds.get(name, 1e-5):
                    print(f"{path.relative_to(out)}: {name} is off by {error}")
                    failed = True
        print(f"{len(files)} files opened in Blender {bpy.app.version_string}")
        sys.exit(failed)


if __name__ == "__main__":
    main()
