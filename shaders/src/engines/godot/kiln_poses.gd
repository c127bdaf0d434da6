@tool
extends RefCounted
## Tells particles of a model's skin: some of its triangles, and its last poses. `kiln_host_place`
## and `kiln_logged_pose` in the shader read the two textures.

const Host := preload("kiln_host.gd")
const Triangles := preload("kiln_triangles.gd")

const ROWS := 64
## About so many points of a mesh are looked at to find the bone that a hit has struck.
const PROBES := 200

var texture: ImageTexture

var _host: Host
## A slot is a bone of a node, or -1 for the node itself, and its inverse bind matrix.
var _nodes := []
var _bones := PackedInt32Array()
var _inverse_binds: Array[Transform3D] = []
## For each piece of the model, the slot of its first bind.
var _first_slots := {}
var _image: Image
var _last := []


func _init(host: Host) -> void:
	_host = host
	var known := {}
	for piece in host.shown_pieces():
		var key := [piece.skeleton, piece.saved.bones, piece.rest] if piece.skeleton else [piece]
		if not known.has(key):
			known[key] = _nodes.size()
			_add_slots(piece)
		_first_slots[piece] = known[key]


static func plain(text: String) -> String:
	var kept := ""
	for letter in text.to_lower():
		if letter.is_valid_int() or letter != letter.to_upper() or letter.unicode_at(0) > 127:
			kept += letter
	return kept


## Gives a slot that holds the frame of the bone with the shortest name that has this text in it.
## On a model with no such bone, it holds the middle.
func add_bone(wanted: String) -> int:
	var found := [_host.node, -1, Transform3D(Basis(), _host.box.get_center())]
	var shortest := INF
	var seen := {}
	for piece in _host.pieces:
		if not piece.skeleton or seen.has(piece.skeleton):
			continue
		seen[piece.skeleton] = true
		for bone in piece.skeleton.get_bone_count():
			var own := plain(piece.skeleton.get_bone_name(bone))
			if own.length() < shortest and plain(wanted) in own:
				shortest = own.length()
				found = [piece.skeleton, bone, Transform3D()]
	_add_slot(found[0], found[1], found[2])
	return _nodes.size() - 1


func triangles() -> ImageTexture:
	return Triangles.shared(_first_slots)


## Puts the present pose into a row of `texture`. Gives whether this call has made that texture.
func record(row: int) -> bool:
	var vectors := PackedVector3Array()
	for matrix in _skin_matrices():
		vectors.append_array([matrix.basis.x, matrix.basis.y, matrix.basis.z, matrix.origin])
	if row < 0 or vectors.is_empty() or _last == [row, vectors]:
		return false
	_last = [row, vectors]
	var width := vectors.size()
	var line := Image.create_from_data(width, 1, false, Image.FORMAT_RGBF, vectors.to_byte_array())
	line.convert(Image.FORMAT_RGBAF)
	if not _image:
		_image = Image.create(width, ROWS, false, Image.FORMAT_RGBAF)
	_image.blit_rect(line, Rect2i(0, 0, width, 1), Vector2i(0, row))
	if texture:
		texture.update(_image)
		return false
	texture = ImageTexture.create_from_image(_image)
	return true


## Where a point on the posed skin lies in the saved pose.
func unposed(point: Vector3) -> Vector3:
	var matrices := _skin_matrices()
	var nearest := INF
	var found := Transform3D()
	for piece: Host.Piece in _first_slots:
		for arrays: Array in piece.saved.surfaces() if is_instance_valid(piece.node) else []:
			var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
			for vertex in range(0, points.size(), ceili(float(points.size()) / PROBES)):
				var bind := Triangles.strongest_bind(arrays, vertex) if piece.skeleton else 0
				var matrix := matrices[_first_slots[piece] + bind]
				var away := point.distance_squared_to(matrix * (piece.rest * points[vertex]))
				if away < nearest and matrix.basis.determinant() != 0.0:
					nearest = away
					found = matrix
	return found.affine_inverse() * point


func _add_slots(piece: Host.Piece) -> void:
	if not piece.skeleton:
		_add_slot(piece.node, -1, piece.rest.affine_inverse())
	for bone: int in piece.saved.bones:
		var rest := piece.rest * piece.skeleton.get_bone_global_rest(bone)
		_add_slot(piece.skeleton, bone, rest.affine_inverse())


func _add_slot(node: Node3D, bone: int, inverse_bind: Transform3D) -> void:
	_nodes.append(node)
	_bones.append(bone)
	_inverse_binds.append(inverse_bind)


## For each slot, the matrix from the saved pose to the present one, in the model's space.
func _skin_matrices() -> Array[Transform3D]:
	var matrices: Array[Transform3D] = []
	var frame := Transform3D()
	for slot in _nodes.size():
		var node: Variant = _nodes[slot]
		if not is_instance_valid(node):
			matrices.append(Transform3D())
			continue
		if slot == 0 or not is_same(node, _nodes[slot - 1]):
			frame = _host.transform_of(node)
		var pose: Transform3D = frame
		if _bones[slot] >= 0:
			pose *= node.get_bone_global_pose(_bones[slot])
		matrices.append(pose * _inverse_binds[slot])
	return matrices
