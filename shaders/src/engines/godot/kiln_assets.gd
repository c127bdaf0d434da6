@tool
extends RefCounted
## What all copies of the effect share. It is loaded for the first copy, and freed with the last.

const PartShapes := preload("kiln_part_shapes.gd")
const PartMeshes := preload("kiln_part_meshes.gd")

static var _in_use: WeakRef = weakref(null)

var folder: String
var manifest: Dictionary
## By the names of their uniforms.
var textures := {}
## One for each level of detail after the first.
var far_meshes: Array[Mesh] = []
var parts_file: Dictionary
var part_entries := {}
var shapes: PartShapes
var part_meshes: PartMeshes

var _images := {}
var _hulls := {}


func _init(mesh: Mesh) -> void:
	folder = get_script().resource_path.get_base_dir()
	manifest = load(folder.path_join("effect.json")).data
	for texture: Dictionary in manifest.textures:
		textures[texture.name] = load(folder.path_join(texture.file))
	for level: Dictionary in manifest.get("levels", []):
		var scene: Node = load(folder.path_join(level.mesh)).instantiate()
		far_meshes.append(scene.find_children("*", "MeshInstance3D", true, false)[0].mesh)
		scene.free()
	if manifest.has("parts"):
		parts_file = load(folder.path_join(manifest.parts.file)).data
		for entry: int in manifest.parts.names.size():
			part_entries[manifest.parts.names[entry]] = entry
		shapes = PartShapes.new(parts_file)
		part_meshes = PartMeshes.new(mesh, manifest.parts)


## `mesh` is the first level's. The editor loads anew each time, as the files may have changed.
static func shared(mesh: Mesh) -> RefCounted:
	var assets: RefCounted = null if Engine.is_editor_hint() else _in_use.get_ref()
	if not assets:
		assets = new(mesh)
		_in_use = weakref(assets)
	return assets


## A texture's bytes, which are fetched from the GPU once.
func image(texture_name: String) -> Image:
	if not _images.has(texture_name):
		_images[texture_name] = textures[texture_name].get_image()
	return _images[texture_name]


func hulls(part: int) -> Array[Shape3D]:
	if not _hulls.has(part):
		_hulls[part] = shapes.hulls(part)
	return _hulls[part]
