@tool
extends RefCounted
## What all attached effects share, whichever export they are of: who wears what, and the shaders
## and meshes that have been made for that.

const Outfit := preload("kiln_outfit.gd")
const SavedMesh := preload("kiln_saved_mesh.gd")
const Shaders := preload("kiln_coat_shaders.gd")

## Its number changes when exports can no longer share one.
const KEY := &"kiln_wardrobe_1"
## Godot tells no one of a changed material, so in each frame this many meshes are looked at.
const CHECKS_PER_FRAME := 8

var shaders := Shaders.new()
## What Godot draws a surface with that has no material.
var plain_material := StandardMaterial3D.new()

## By the id of their node.
var _outfits := {}
var _unchecked := []
var _saved_meshes := {}


func _init() -> void:
	var grey := Color(0.6, 0.6, 0.6)
	var is_compatibility := RenderingServer.get_rendering_device() == null
	plain_material.albedo_color = grey if is_compatibility else grey.linear_to_srgb()
	plain_material.roughness = 0.8
	plain_material.metallic = 0.2
	RenderingServer.frame_pre_draw.connect(_check_some)


static func shared() -> RefCounted:
	if not Engine.get_main_loop().has_meta(KEY):
		Engine.get_main_loop().set_meta(KEY, new())
	return Engine.get_main_loop().get_meta(KEY)


static func skeleton_of(node: Node) -> Skeleton3D:
	if not (node is MeshInstance3D and node.mesh is ArrayMesh and node.skeleton):
		return null
	for surface: int in node.mesh.get_surface_count():
		if node.mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_BONES:
			return node.get_node_or_null(node.skeleton) as Skeleton3D
	return null


## It is kept for as long as the game keeps the mesh.
func saved_mesh(node: Node) -> RefCounted:
	var mesh := Outfit.mesh_of(node)
	var skeleton := skeleton_of(node)
	var skin: Skin = node.skin if skeleton else null
	var key := [mesh.get_instance_id(), skin.get_instance_id() if skin else int(skeleton != null)]
	if not _saved_meshes.has(key):
		for other: Array in _saved_meshes.keys():
			if not _saved_meshes[other].mesh.get_ref():
				_saved_meshes.erase(other)
		_saved_meshes[key] = SavedMesh.new(mesh, skeleton, skin)
		mesh.changed.connect(_forget.bind(key), CONNECT_ONE_SHOT | CONNECT_REFERENCE_COUNTED)
	return _saved_meshes[key]


## Gives the outfits that the coat is now part of, by the ids of their nodes.
func put_on(coat: RefCounted, nodes: Array) -> Dictionary:
	var outfits := {}
	for node: GeometryInstance3D in nodes:
		var id := node.get_instance_id()
		if not _outfits.has(id):
			_outfits[id] = Outfit.new(node)
		_outfits[id].coats.append(coat)
		outfits[id] = _outfits[id]
	return outfits


func take_off(coat: RefCounted, outfits: Dictionary) -> void:
	for id: int in outfits:
		outfits[id].coats.erase(coat)
		if outfits[id].coats.is_empty():
			_outfits.erase(id)
	dress(outfits.values())


func dress(outfits: Array) -> void:
	var made := {}
	var coats := {}
	for outfit: Outfit in outfits:
		if is_instance_valid(outfit.node):
			outfit.dress(self, made)
			outfit.grow_bounds()
			for coat: RefCounted in outfit.coats:
				coats[coat] = true
	for coat: RefCounted in coats:
		coat.find_materials()


func _forget(key: Array) -> void:
	var stale: RefCounted = _saved_meshes.get(key)
	if _saved_meshes.erase(key):
		var has_mesh := func(outfit: Outfit) -> bool:
			return is_instance_valid(outfit.node) and Outfit.mesh_of(outfit.node) == stale.mesh.get_ref()
		dress.call_deferred(_outfits.values().filter(has_mesh))


func _check_some() -> void:
	if _unchecked.is_empty():
		_unchecked = _outfits.keys()
	for _check in mini(CHECKS_PER_FRAME, _unchecked.size()):
		var outfit: Outfit = _outfits.get(_unchecked.pop_back())
		if outfit and is_instance_valid(outfit.node) and outfit.is_stale():
			dress([outfit])
