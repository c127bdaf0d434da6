@tool
extends RefCounted
## A model as an effect sees it: its meshes, and where they lie within it at rest.

const Outfit := preload("kiln_outfit.gd")
const Wardrobe := preload("kiln_wardrobe.gd")

const MODEL_FILES := ["glb", "gltf", "fbx", "blend", "dae"]

## For each imported scene, the transform that it has for each node.
static var _imported_transforms := {}

var node: Node3D
var pieces: Array[Piece] = []
## The box of the pieces that show, at rest.
var box := AABB()


## One of its meshes.
class Piece:
	var node: GeometryInstance3D
	var saved: RefCounted
	var skeleton: Skeleton3D
	## From its own space to the model's, at rest.
	var rest: Transform3D
	var is_shown: bool


func _init(model: Node3D) -> void:
	node = model
	_add_pieces(model, Transform3D(), true, Wardrobe.shared())
	var boxes := []
	for piece: Piece in shown_pieces():
		boxes.append(piece.saved.box(piece.rest))
	if boxes:
		box = boxes.reduce(func(sum: AABB, own: AABB) -> AABB: return sum.merge(own))


## Whether an effect that is placed under this node is meant for it.
static func is_model(parent: Node) -> bool:
	if parent is GeometryInstance3D or parent is Skeleton3D or parent is CollisionObject3D:
		return true
	return parent is Node3D and _is_imported(parent)


static func _is_imported(root: Node) -> bool:
	return root != null and root.scene_file_path.get_extension().to_lower() in MODEL_FILES


## The pieces that show, or all if none does.
func shown_pieces() -> Array[Piece]:
	var shown := pieces.filter(func(piece: Piece) -> bool: return piece.is_shown)
	return shown if shown else pieces


## From a node's space to the model's, as it stands now.
func transform_of(inner: Node) -> Transform3D:
	var transform := Transform3D()
	while inner != node and inner is Node3D:
		transform = inner.transform * transform
		inner = inner.get_parent()
	return transform


func _add_pieces(inner: Node, rest: Transform3D, is_shown: bool, wardrobe: RefCounted) -> void:
	var mesh := Outfit.mesh_of(inner)
	if mesh and mesh.get_surface_count() > 0:
		var piece := Piece.new()
		piece.node = inner
		piece.saved = wardrobe.saved_mesh(inner)
		piece.skeleton = Wardrobe.skeleton_of(inner)
		# Each copy of a MultiMesh is a model of its own.
		piece.rest = rest if inner is MeshInstance3D else Transform3D()
		piece.is_shown = is_shown
		pieces.append(piece)
	for child in inner.get_children():
		if child is Node3D and not child.has_method(&"set_game_value_for_all"):
			_add_pieces(child, rest * _saved_transform(child), is_shown and child.visible, wardrobe)


## A node's transform as it was imported, since an animation may have moved it.
func _saved_transform(inner: Node3D) -> Transform3D:
	var skeleton := inner.get_parent() as Skeleton3D
	if inner is BoneAttachment3D and skeleton and inner.bone_idx >= 0:
		return skeleton.get_bone_global_rest(inner.bone_idx)
	if not _is_imported(inner.owner):
		return inner.transform
	var file := inner.owner.scene_file_path
	if not _imported_transforms.has(file):
		_imported_transforms[file] = _transforms_in(load(file).get_state())
	return _imported_transforms[file].get("./%s" % inner.owner.get_path_to(inner), inner.transform)


func _transforms_in(scene: SceneState) -> Dictionary:
	var transforms := {}
	for index in scene.get_node_count():
		var path := "./" + String(scene.get_node_path(index)).trim_prefix("./")
		transforms[path] = Transform3D()
		for property in scene.get_node_property_count(index):
			if scene.get_node_property_name(index, property) == &"transform":
				transforms[path] = scene.get_node_property_value(index, property)
	return transforms
