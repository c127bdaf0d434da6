"""Runs the import_effect.py of the working directory against a stand-in for Unreal, and prints what it built as JSON.

The material becomes HLSL, with a function for each of its outputs. Every space is local, every map is blank, and each
pixel lies on a vertex. The mesh stands where origin.json says, if there is one. Of several materials, the last is given.
"""

from __future__ import annotations

import json
import runpy
import sys
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

# An expression's width and HLSL, for those that have no inputs or settings.
SOURCES = {
    "Time": (1, "game_seconds"),
    "TwoSidedSign": (1, "1.0"),
    "PreSkinnedPosition": (3, "corner.position"),
    "WorldPosition": (3, "corner.position"),
    "VertexNormalWS": (3, "corner.normal"),
    "VertexTangentWS": (3, "corner.tangent"),
    "CameraVectorWS": (3, "corner.normal"),
    "VertexColor": (3, "float3(1, 1, 1)"),
    "TextureSampleParameter2D": (3, "float3(1, 1, 1)"),
}
PASSED_THROUGH = ("Transform", "TransformPosition", "VertexInterpolator", "Normalize")


class Thing:
    """Any object of Unreal's."""

    def __init__(self, kind: str = "") -> None:
        self.kind = kind
        self.properties: dict[str, Any] = {}
        self.wires: dict[str, tuple[Thing, str]] = {}

    def set_editor_property(self, name: str, value: Any) -> None:
        self.properties[name] = value

    def get_objects(self) -> list[Thing]:
        assert Path(self.properties["filename"]).is_file()
        return [Thing()]

    def set_material(self, slot: int, instance: Thing) -> None:
        instances.append(instance.properties["base_property_overrides"].properties)

    def get_bounds(self) -> MagicMock:
        return MagicMock(sphere_radius=900.0)

    def get_path_name(self) -> str:
        return self.kind


class Names:
    """An enum, whose members are their own names."""

    def __getattr__(self, name: str) -> str:
        return name


expressions: list[Thing] = []
outputs: dict[str, tuple[Thing, str]] = {}
instances: list[dict[str, Any]] = []
functions: dict[Thing, str] = {}
assets: list[Thing] = []
mesh_editor = MagicMock(**{"set_lod_from_static_mesh.return_value": 1})


def load_asset_at(path: str) -> Thing:
    assets.append(Thing(path))
    return assets[-1]


def create(material: Thing, kind: str) -> Thing:
    expressions.append(Thing(kind.removeprefix("MaterialExpression")))
    return expressions[-1]


def connect(source: Thing, output: str, target: Thing, name: str) -> bool:
    target.wires[name] = (source, output)
    return True


def connect_output(source: Thing, output: str, name: str) -> bool:
    outputs[name] = (source, output)
    return True


class Unreal(Names):
    Texture2D = StaticMesh = AssetImportTask = CustomInput = CustomOutput = MaterialInstanceBasePropertyOverrides = Thing
    AssetToolsHelpers = load_asset = log = Vector = Vector4 = MagicMock()
    get_editor_subsystem = MagicMock(return_value=mesh_editor)
    MaterialFactoryNew = MaterialInstanceConstantFactoryNew = DataAssetFactory = MagicMock()
    EditorAssetLibrary = MagicMock(load_asset=load_asset_at)
    MaterialEditingLibrary = MagicMock(
        create_material_expression=create, connect_material_expressions=connect, connect_material_property=connect_output
    )

    def LinearColor(self, *channels: float) -> list[float]:
        return list(channels[:3])

    def __getattr__(self, name: str) -> Any:
        return name if name.startswith("MaterialExpression") else Names()


def type_of(width: int) -> str:
    return f"float{width}" if width > 1 else "float"


class Translator:
    """Writes the statements behind one output of the material."""

    def __init__(self) -> None:
        self.statements: list[str] = []
        self.called: set[Thing] = set()

    def pin(self, node: Thing, output: str) -> tuple[int, str]:
        own = node.properties
        if output == "A":
            return 1, "1.0"
        if node.kind in SOURCES:
            return SOURCES[node.kind]
        if node.kind == "Custom":
            return self.custom(node, output)
        if node.kind == "TextureCoordinate":
            return 2, f"corner.sets[{own['coordinate_index']}]"
        if node.kind in ("ScalarParameter", "VectorParameter"):
            return 1 if node.kind == "ScalarParameter" else 3, f"parameter{expressions.index(node)}"
        if node.kind == "Constant3Vector":
            return 3, f"float3{tuple(own['constant'])}"
        if own.get("transform_source_type") == "TRANSFORMPOSSOURCE_INSTANCE" and Path("origin.json").exists():
            return 3, f"float3{tuple(json.loads(Path('origin.json').read_text()))}"
        widths, codes = zip(*[self.pin(*wire) for wire in node.wires.values()])
        if node.kind in PASSED_THROUGH:
            return widths[0], codes[0]
        if node.kind == "ComponentMask":
            channels = "".join(channel for channel in "rgba" if own[channel])
            return len(channels), f"{codes[0]}.{channels}"
        return max(widths), {"Multiply": "({} * {})", "LinearInterpolate": "lerp({}, {}, {})"}[node.kind].format(*codes)

    def custom(self, node: Thing, output: str) -> tuple[int, str]:
        name = f"custom{expressions.index(node)}"
        further = [own.properties for own in node.properties["additional_outputs"]]
        widths = {own["output_name"]: int(own["output_type"][-1]) for own in further}
        if node not in self.called:
            self.called.add(node)
            self.call(node, name, widths)
        return widths[output] if output else 3, f"{name}_{output}"

    def call(self, node: Thing, name: str, widths: dict[str, int]) -> None:
        parameters = ["Corner Parameters"]
        arguments = ["corner"]
        for own in (own.properties["input_name"] for own in node.properties["inputs"]):
            source, output = node.wires[own]
            if source.kind == "TextureObjectParameter":
                parameters += [f"Texture2D {own}", f"SamplerState {own}Sampler"]
                arguments += [own, f"sampler_{own}"]
            else:
                width, code = self.pin(source, output)
                parameters.append(f"{type_of(width)} {own}")
                arguments.append(code)
        for own, width in widths.items():
            parameters.append(f"inout {type_of(width)} {own}")
            arguments.append(f"{name}_{own}")
            self.statements.append(f"{type_of(width)} {name}_{own} = 0;")
        self.statements.append(f"float3 {name}_ = {name}({', '.join(arguments)});")
        functions[node] = f"float3 {name}({', '.join(parameters)}) {{\n{node.properties['code']}\n}}\n"


def output_function(name: str) -> str:
    translator = Translator()
    width, code = translator.pin(*outputs[name])
    return f"{type_of(width)} {name}(Corner corner) {{\n" + "\n".join([*translator.statements, f"return {code};\n}}\n"])


def main() -> None:
    sys.modules["unreal"] = Unreal()  # type: ignore[assignment]
    runpy.run_path("import_effect.py", run_name="__main__")
    entries = [output_function(name) for name in outputs]
    parameters = [
        {"name": node.properties["parameter_name"], "variable": f"parameter{index}", "default": default}
        for index, node in enumerate(expressions)
        if (value := node.properties.get("default_value")) is not None
        for default in [value if isinstance(value, list) else [value]]
    ]
    parts = next((own.properties for own in assets if own.kind.endswith("_parts")), None)
    hlsl = "".join([*functions.values(), *entries])
    sizes = [size for call in mesh_editor.set_lod_screen_sizes.call_args_list for size in call.args[1]]
    print(json.dumps({"hlsl": hlsl, "parameters": parameters, "instances": instances, "parts": parts, "screen_sizes": sizes}))


if __name__ == "__main__":
    main()
