@tool
extends RefCounted
## A game's mesh in its saved pose. Godot skins before a shader runs, so a copy of the mesh takes
## that pose along in its last two custom arrays.

const Hull := preload("kiln_hull.gd")

const BYTES_PER_VECTOR := 12
const CUSTOM_FORMAT_MASK := 7

var mesh: WeakRef
## For each bind of its skin, the bone.
var bones := PackedInt32Array()
## Whether bones or blend shapes move it.
var deforms := false

## For each bind, the matrix from the mesh's points to the saved pose. If all agree, it holds one.
var _binds: Array[Transform3D] = []
var _surfaces: Array[Array] = []
var _boxes := {}
## The results of `copy`, by its arguments.
var _copies := {}


func _init(source: Mesh, skeleton: Skeleton3D, skin: Skin) -> void:
	mesh = weakref(source)
	deforms = skeleton != null or source is ArrayMesh and source.get_blend_shape_count() > 0
	if not skeleton:
		return
	if not skin:
		skin = skeleton.create_skin_from_rest_transforms()
	var agree := true
	for bind in skin.get_bind_count():
		var bone := skeleton.find_bone(skin.get_bind_name(bind))
		bones.append(bone if bone >= 0 else maxi(skin.get_bind_bone(bind), 0))
		_binds.append(skeleton.get_bone_global_rest(bones[bind]) * skin.get_bind_pose(bind))
		agree = agree and _is_alike(_binds[0], _binds[bind], source.get_aabb())
	if agree:
		_binds.resize(mini(_binds.size(), 1))


## The arrays of each surface, with its points and normals in the saved pose.
func surfaces() -> Array[Array]:
	var source: Mesh = mesh.get_ref()
	for surface in range(_surfaces.size(), source.get_surface_count()):
		var arrays := source.surface_get_arrays(surface)
		if arrays[Mesh.ARRAY_NORMAL] == null:
			arrays[Mesh.ARRAY_NORMAL] = arrays[Mesh.ARRAY_VERTEX].duplicate()
		if _binds.size() > 1 and arrays[Mesh.ARRAY_BONES]:
			_skin(arrays)
		elif _binds and arrays[Mesh.ARRAY_BONES]:
			arrays[Mesh.ARRAY_VERTEX] = _binds[0] * arrays[Mesh.ARRAY_VERTEX]
			var turn := Transform3D(_binds[0].basis, Vector3.ZERO)
			arrays[Mesh.ARRAY_NORMAL] = turn * arrays[Mesh.ARRAY_NORMAL]
		_surfaces.append(arrays)
	return _surfaces


## The box of its points, once a transform has moved them.
func box(transform: Transform3D) -> AABB:
	if not _boxes.has(transform.basis):
		_boxes[transform.basis] = _turned_box(Transform3D(transform.basis, Vector3.ZERO))
	var turned: AABB = _boxes[transform.basis]
	return AABB(turned.position + transform.origin, turned.size)


func has_room_for_hull() -> bool:
	return 2 * mesh.get_ref().get_surface_count() <= RenderingServer.MAX_MESH_SURFACES


## It is made of the properties that the mesh is saved with, which keeps its levels of detail.
## The surfaces of a hull follow the mesh's own.
func copy(has_hull: bool, is_inside_out: bool) -> ArrayMesh:
	var key := [has_hull, is_inside_out]
	if not _copies.has(key):
		var source: Mesh = Hull.added_to(mesh.get_ref(), is_inside_out) if has_hull else mesh.get_ref()
		var made := ArrayMesh.new()
		for property: StringName in [&"_blend_shape_names", &"blend_shape_mode", &"custom_aabb"]:
			made.set(property, source.get(property))
		var stored: Array = source.get(&"_surfaces")
		for surface in stored.size() if deforms else 0:
			_add_saved_pose(stored[surface], surfaces()[surface % surfaces().size()])
		made.set(&"_surfaces", stored)
		_copies[key] = made
	return _copies[key]


func _is_alike(first: Transform3D, second: Transform3D, around: AABB) -> bool:
	var slack := 0.001 * (first * around).size.length()
	for corner in [0, 3, 5, 6]:
		var point := around.get_endpoint(corner)
		if (first * point).distance_to(second * point) > slack:
			return false
	return true


func _skin(arrays: Array) -> void:
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	var stride := 4 if indices.size() == 4 * points.size() else 8
	for vertex in points.size():
		var point := Vector3()
		var normal := Vector3()
		for at in range(stride * vertex, stride * (vertex + 1)):
			if weights[at] > 0.0:
				point += _binds[indices[at]] * points[vertex] * weights[at]
				normal += _binds[indices[at]].basis * normals[vertex] * weights[at]
		points[vertex] = point
		normals[vertex] = normal


func _turned_box(turn: Transform3D) -> AABB:
	var basis := turn.basis * _binds[0].basis if _binds else turn.basis
	var is_square := _binds.size() <= 1
	for axis: Vector3 in [basis.x.abs(), basis.y.abs(), basis.z.abs()]:
		is_square = is_square and axis[axis.max_axis_index()] > 0.999999 * axis.length()
	# The mesh's own box has room for its blend shapes, and would grow if it were turned.
	if is_square and not (deforms and mesh.get_ref().get_blend_shape_count() > 0):
		return (turn * _binds[0] if _binds else turn) * mesh.get_ref().get_aabb()
	var found := AABB(turn * surfaces()[0][Mesh.ARRAY_VERTEX][0], Vector3.ZERO)
	for arrays in surfaces():
		for point: Vector3 in turn * arrays[Mesh.ARRAY_VERTEX]:
			found = found.expand(point)
	return found


## Each vertex is a row of an image here, so that Godot interleaves the bytes with no loop.
func _add_saved_pose(data: Dictionary, arrays: Array) -> void:
	var count: int = data.vertex_count
	var format: int = data.format
	for custom in [2, 3]:
		var shift: int = Mesh.ARRAY_FORMAT_CUSTOM_BASE + custom * Mesh.ARRAY_FORMAT_CUSTOM_BITS
		format = format & ~(CUSTOM_FORMAT_MASK << shift) | Mesh.ARRAY_CUSTOM_RGB_FLOAT << shift
		format |= Mesh.ARRAY_FORMAT_CUSTOM0 << custom
	var stride := RenderingServer.mesh_surface_get_format_attribute_stride(format, count)
	var rows := Image.create(stride, count, false, Image.FORMAT_R8)
	var columns := {0: data.get("attribute_data", PackedByteArray())}
	columns[stride - 2 * BYTES_PER_VECTOR] = arrays[Mesh.ARRAY_NORMAL].to_byte_array()
	columns[stride - BYTES_PER_VECTOR] = arrays[Mesh.ARRAY_VERTEX].to_byte_array()
	for first: int in columns:
		@warning_ignore("integer_division")
		var size := Vector2i(columns[first].size() / count, count)
		if size.x > 0:
			var column := Image.create_from_data(size.x, count, false, Image.FORMAT_R8, columns[first])
			rows.blit_rect(column, Rect2i(Vector2i.ZERO, size), Vector2i(first, 0))
	data.format = format
	data.attribute_data = rows.get_data()
