@tool
extends RefCounted
## Cuts single parts out of the imported mesh, for a game's own rigid bodies.

## What a part's mesh keeps besides its positions, and how many entries a vertex has in each.
const KEPT := {
	Mesh.ARRAY_NORMAL: 1, Mesh.ARRAY_TANGENT: 4, Mesh.ARRAY_COLOR: 1, Mesh.ARRAY_TEX_UV: 1
}

var _whole: Mesh
var _parts: Dictionary
## For each surface, its arrays and the corners of each part. Both are found at the first call.
var _arrays: Array[Array] = []
var _corners: Array[Dictionary] = []


func _init(whole: Mesh, parts: Dictionary) -> void:
	_whole = whole
	_parts = parts


func mesh_of(part: int, middle: Vector3) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	for surface in _whole.get_surface_count():
		if surface == _arrays.size():
			_arrays.append(_whole.surface_get_arrays(surface))
			_corners.append(_corners_by_part(_arrays[surface]))
		if _corners[surface].has(part):
			var arrays := _gathered(_arrays[surface], _corners[surface][part], middle)
			mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
			var material := _whole.surface_get_material(surface)
			mesh.surface_set_material(mesh.get_surface_count() - 1, material)
	return mesh


func _corners_by_part(arrays: Array) -> Dictionary:
	var found := {}
	var size := Vector2(_parts.width, _parts.height)
	for vertex: int in arrays[Mesh.ARRAY_INDEX]:
		var texel := Vector2i(_part_uv(arrays, vertex) * size)
		var part := texel.y * int(size.x) + texel.x
		if not found.has(part):
			found[part] = []
		found[part].append(vertex)
	return found


## Godot keeps the UV sets after the second in its custom arrays, two in each.
func _part_uv(arrays: Array, vertex: int) -> Vector2:
	var uv_set := int(_parts.uv_set)
	if uv_set < 2:
		return arrays[Mesh.ARRAY_TEX_UV + uv_set][vertex]
	var numbers: PackedFloat32Array = arrays[Mesh.ARRAY_CUSTOM0 + (uv_set >> 1) - 1]
	var at: int = numbers.size() / arrays[Mesh.ARRAY_VERTEX].size() * vertex + 2 * (uv_set & 1)
	return Vector2(numbers[at], numbers[at + 1])


func _gathered(whole: Array, corners: Array, middle: Vector3) -> Array:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	var places := PackedVector3Array()
	for vertex: int in corners:
		places.append(whole[Mesh.ARRAY_VERTEX][vertex] - middle)
	arrays[Mesh.ARRAY_VERTEX] = places
	for kind: int in KEPT:
		if whole[kind] != null:
			var values: Variant = whole[kind].slice(0, 0)
			for vertex: int in corners:
				values.append_array(whole[kind].slice(KEPT[kind] * vertex, KEPT[kind] * (vertex + 1)))
			arrays[kind] = values
	return arrays
