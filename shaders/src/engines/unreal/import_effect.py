"""Imports the effect in this folder, and builds its material. Run it with Tools > Execute Python Script."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import unreal

FOLDER = Path(__file__).resolve().parent
FACTS = json.loads((FOLDER / "effect.json").read_text(encoding="utf-8"))
NAME = FACTS["name"]
DESTINATION = f"/Game/Kiln/{NAME}"
ASSETS = unreal.AssetToolsHelpers.get_asset_tools()
LIBRARY = unreal.EditorAssetLibrary
EDITING = unreal.MaterialEditingLibrary
MAPS = ("base_color_map", "emissive_map", "normal_map")

# An expression, and the name of one of its outputs.
Pin = tuple[Any, str]


def configured(thing: Any, **properties: Any) -> Any:
    for name, value in properties.items():
        thing.set_editor_property(name, value)
    return thing


def imported(file: str, kind: type) -> Any:
    task = configured(
        unreal.AssetImportTask(),
        filename=str(FOLDER / file),
        destination_path=DESTINATION,
        automated=True,
        replace_existing=True,
    )
    ASSETS.import_asset_tasks([task])
    for asset in task.get_objects():
        if isinstance(asset, kind):
            return asset
    raise RuntimeError(f"{file} did not import; see the Output Log")


def data_texture(file: str) -> Any:
    return configured(
        imported(file, unreal.Texture2D),
        srgb=False,
        compression_settings=unreal.TextureCompressionSettings.TC_VECTOR_DISPLACEMENTMAP,
        mip_gen_settings=unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
        filter=unreal.TextureFilter.TF_NEAREST,
        virtual_texture_streaming=False,
        never_stream=True,
    )


def map_texture(name: str, file: str) -> Any:
    texture = configured(imported(file, unreal.Texture2D), virtual_texture_streaming=False)
    if name == "normal_map":
        compression = unreal.TextureCompressionSettings.TC_NORMALMAP
        configured(texture, srgb=False, compression_settings=compression, flip_green_channel=True)
    return texture


def exact_mesh() -> Any:
    mesh = imported(FACTS["mesh"], unreal.StaticMesh)
    editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
    editor.set_nanite_settings(mesh, configured(editor.get_nanite_settings(mesh), enabled=False), True)
    build = configured(
        editor.get_lod_build_settings(mesh, 0),
        use_full_precision_u_vs=True,
        generate_lightmap_u_vs=False,
        recompute_normals=False,
    )
    editor.set_lod_build_settings(mesh, 0, build)
    # The shader moves vertices out of their bounds.
    margin = unreal.Vector(*[0.5 * FACTS["radius"]] * 3)
    return configured(mesh, positive_bounds_extension=margin, negative_bounds_extension=margin)


def asset(name: str, kind: type, factory: Any) -> Any:
    path = f"{DESTINATION}/{name}"
    if LIBRARY.does_asset_exist(path):
        return LIBRARY.load_asset(path)
    return ASSETS.create_asset(name, DESTINATION, kind, factory)


class Graph:
    """Adds expressions to a material."""

    def __init__(self, material: Any) -> None:
        self.material = material

    def add(self, kind: str, wires: dict[str, Pin] | None = None, **properties: Any) -> Pin:
        node = EDITING.create_material_expression(self.material, getattr(unreal, f"MaterialExpression{kind}"))
        configured(node, **properties)
        self.wire(node, wires or {})
        return node, ""

    def wire(self, node: Any, inputs: dict[str, Pin]) -> None:
        for name, (source, output) in inputs.items():
            if not EDITING.connect_material_expressions(source, output, node, name):
                raise RuntimeError(f"{source.get_name()} did not connect to '{name}' of {node.get_name()}")

    def number(self, name: str, value: float) -> Pin:
        return self.add("ScalarParameter", parameter_name=name, default_value=value)

    def vector(self, name: str, value: list[float]) -> Pin:
        return self.add("VectorParameter", parameter_name=name, default_value=unreal.LinearColor(*value, 1.0))

    def sample(self, name: str, default: str, uv: Pin, sampler: Any) -> Pin:
        texture = unreal.load_asset(default)
        return self.add("TextureSampleParameter2D", {"UVs": uv}, parameter_name=name, texture=texture, sampler_type=sampler)

    def custom(self, name: str, code: str, inputs: dict[str, Pin], outputs: dict[str, Any] | None = None) -> Pin:
        node, _ = self.add(
            "Custom",
            description=name,
            code=code,
            output_type=unreal.CustomMaterialOutputType.CMOT_FLOAT3,
            inputs=[configured(unreal.CustomInput(), input_name=own) for own in inputs],
            additional_outputs=[
                configured(unreal.CustomOutput(), output_name=own, output_type=kind)
                for own, kind in (outputs or {}).items()
            ],
        )
        self.wire(node, inputs)
        return node, ""

    def between_spaces(self, vector: Pin, source: str, target: str) -> Pin:
        return self.add(
            "Transform",
            {"": vector},
            transform_source_type=getattr(unreal.MaterialVectorCoordTransformSource, f"TRANSFORMSOURCE_{source}"),
            transform_type=getattr(unreal.MaterialVectorCoordTransform, f"TRANSFORM_{target}"),
        )


def effect_inputs(graph: Graph) -> dict[str, Pin]:
    """What both Custom nodes take."""
    inputs = {own["name"]: graph.number(own["name"], own["value"]) for own in FACTS["numbers"]}
    inputs |= {own["name"]: graph.vector(own["name"], own["value"]) for own in FACTS["vectors"]}
    for own in FACTS["textures"]:
        inputs[own["name"]] = graph.add(
            "TextureObjectParameter",
            parameter_name=own["name"],
            texture=data_texture(own["file"]),
            sampler_type=unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_COLOR,
        )
    for index in range(FACTS["uv_sets"]):
        inputs[f"coords{index}"] = graph.add("TextureCoordinate", coordinate_index=index)
    inputs["seconds"] = graph.add("Time")
    inputs["normal"] = graph.between_spaces(graph.add("VertexNormalWS"), "WORLD", "LOCAL")
    return inputs | {"kiln_melts": graph.number("kiln_melts", 1.0), "kiln_cutoff": graph.number("kiln_cutoff", 0.0)}


def build_material() -> Any:
    material = asset(f"M_{NAME}", unreal.Material, unreal.MaterialFactoryNew())
    # One call can leave some behind.
    for _ in range(20):
        EDITING.delete_all_material_expressions(material)
    configured(
        material,
        blend_mode=unreal.BlendMode.BLEND_MASKED,
        two_sided=True,
        tangent_space_normal=not FACTS["pixel_normals"],
    )
    graph, samplers, kinds = Graph(material), unreal.MaterialSamplerType, unreal.CustomMaterialOutputType
    inputs = effect_inputs(graph)

    rows = {"uv": inputs["coords0"], "x": graph.vector("uv_x", [1, 0, 0]), "y": graph.vector("uv_y", [0, 1, 0])}
    mapped = graph.custom("Map UV", "return float3(dot(x, float3(uv, 1)), dot(y, float3(uv, 1)), 0);", rows)
    uv = graph.add("ComponentMask", {"": mapped}, r=True, g=True, b=False, a=False)
    white = "/Engine/EngineResources/WhiteSquareTexture"
    base = graph.sample("base_color_map", white, uv, samplers.SAMPLERTYPE_COLOR)
    glow = graph.sample("emissive_map", white, uv, samplers.SAMPLERTYPE_COLOR)
    slope = graph.sample("normal_map", "/Engine/EngineMaterials/FlatNormal", uv, samplers.SAMPLERTYPE_NORMAL)
    tint = graph.add("Multiply", {"A": graph.vector("base_color", [1, 1, 1]), "B": graph.add("VertexColor")})
    look = {
        "base": graph.add("Multiply", {"A": base, "B": tint}),
        "alpha": (base[0], "A"),
        "emissive": graph.add("Multiply", {"A": glow, "B": graph.vector("emissive", [0, 0, 0])}),
    }

    code = {name: (FOLDER / f"{name}.hlsl").read_text(encoding="utf-8") for name in ("maths", "offset", "surface")}
    position = {"position": graph.add("PreSkinnedPosition")}
    offset = graph.custom("Kiln offset", code["maths"] + code["offset"], inputs | position)
    outputs = {"out_glow": kinds.CMOT_FLOAT3, "out_facing": kinds.CMOT_FLOAT3, "out_opacity": kinds.CMOT_FLOAT1}
    surface, _ = graph.custom("Kiln surface", code["maths"] + code["surface"], inputs | look, outputs)
    results = {
        "MP_BASE_COLOR": (surface, ""),
        "MP_EMISSIVE_COLOR": (surface, "out_glow"),
        "MP_OPACITY_MASK": (surface, "out_opacity"),
        "MP_ROUGHNESS": graph.number("roughness", 0.7),
        "MP_METALLIC": graph.number("metallic", 0.0),
        "MP_NORMAL": graph.between_spaces((surface, "out_facing"), "LOCAL", "WORLD") if FACTS["pixel_normals"] else slope,
        "MP_WORLD_POSITION_OFFSET": graph.between_spaces(offset, "LOCAL", "WORLD"),
    }
    for name, (node, output) in results.items():
        # Some versions hide World Position Offset from Python.
        target = getattr(unreal.MaterialProperty, name, None)
        if target is None or not EDITING.connect_material_property(node, output, target):
            unreal.log_warning(f"Kiln: open M_{NAME}, and connect its loose {node.get_name()} to {name[3:]}")
    EDITING.layout_material_expressions(material)
    EDITING.recompile_material(material)
    return material


def build_instance(material: Any, slot: int, look: dict[str, Any]) -> Any:
    factory = unreal.MaterialInstanceConstantFactoryNew()
    instance = asset(f"MI_{NAME}_{slot}", unreal.MaterialInstanceConstant, factory)
    EDITING.set_material_instance_parent(instance, material)
    numbers = {"kiln_melts": "melts", "kiln_cutoff": "cutoff", "roughness": "roughness", "metallic": "metallic"}
    for name, key in numbers.items():
        EDITING.set_material_instance_scalar_parameter_value(instance, name, float(look[key]))
    for name in ("base_color", "emissive", "uv_x", "uv_y"):
        EDITING.set_material_instance_vector_parameter_value(instance, name, unreal.LinearColor(*look[name], 1.0))
    for name in MAPS:
        if name in look:
            EDITING.set_material_instance_texture_parameter_value(instance, name, map_texture(name, look[name]))
    return instance


def main() -> None:
    mesh, material = exact_mesh(), build_material()
    for slot, look in enumerate(FACTS["materials"]):
        mesh.set_material(slot, build_instance(material, slot, look))
    LIBRARY.save_directory(DESTINATION)
    unreal.log(f"Kiln: drag {mesh.get_path_name()} into a level")


if __name__ == "__main__":
    main()
