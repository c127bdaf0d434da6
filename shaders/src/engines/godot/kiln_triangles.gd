@tool
extends RefCounted
## A texture of a model's triangles, picked evenly by area. A column has four texels for each
## corner: its position and U, its normal and V, its slots among the poses, and their weights.

const Host := preload("kiln_host.gd")

const COLUMNS := 1024
const ROWS := 12
## A larger model is measured by every second or third triangle, and so on.
const MAX_MEASURED := 4096


## Takes the first slot of each of a model's pieces. Models that are alike get the same texture.
static func shared(first_slots: Dictionary) -> ImageTexture:
	if first_slots.is_empty():
		return null
	var identity := []
	for piece: Host.Piece in first_slots:
		identity.append([piece.saved.get_instance_id(), piece.rest, first_slots[piece]])
	var cache: RefCounted = first_slots.keys()[0].saved
	var key := "kiln_triangles_%d" % identity.hash()
	if not cache.has_meta(key):
		cache.set_meta(key, _texture(first_slots))
	return cache.get_meta(key) if cache.has_meta(key) else null


static func strongest_bind(arrays: Array, vertex: int) -> int:
	if not arrays[Mesh.ARRAY_BONES]:
		return 0
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	var first := _stride(arrays) * vertex
	var strongest := first
	for at in range(first + 1, first + 4):
		strongest = at if weights[at] > weights[strongest] else strongest
	return arrays[Mesh.ARRAY_BONES][strongest]


static func _stride(arrays: Array) -> int:
	return 4 if arrays[Mesh.ARRAY_BONES].size() == 4 * arrays[Mesh.ARRAY_VERTEX].size() else 8


static func _corners(arrays: Array) -> PackedInt32Array:
	if arrays[Mesh.ARRAY_INDEX]:
		return arrays[Mesh.ARRAY_INDEX]
	return PackedInt32Array(range(arrays[Mesh.ARRAY_VERTEX].size()))


static func _texture(first_slots: Dictionary) -> ImageTexture:
	var surfaces: Array[Dictionary] = []
	var count := 0
	for piece: Host.Piece in first_slots:
		for arrays: Array in piece.saved.surfaces():
			var surface := {"piece": piece, "arrays": arrays, "corners": _corners(arrays)}
			surface.points = piece.rest * arrays[Mesh.ARRAY_VERTEX]
			count += surface.corners.size()
			surfaces.append(surface)
	var step := 3 * maxi(ceili(count / (3.0 * MAX_MEASURED)), 1)
	var total := 0.0
	for surface in surfaces:
		surface.ends = _running_areas(surface.points, surface.corners, step, total)
		total = surface.ends[-1]
	if total <= 0.0:
		return null
	var image := Image.create(COLUMNS, ROWS, false, Image.FORMAT_RGBAF)
	var column := 0
	for surface in surfaces:
		var ends: PackedFloat64Array = surface.ends
		while column < COLUMNS and (column + 0.5) / COLUMNS * total < ends[-1]:
			var first := step * (ends.bsearch((column + 0.5) / COLUMNS * total, false) - 1)
			_write_triangle(image, column, surface, first, first_slots[surface.piece])
			column += 1
	return ImageTexture.create_from_image(image)


## It starts with `total`, and adds the area of each triangle that is measured.
static func _running_areas(
	points: PackedVector3Array, corners: PackedInt32Array, step: int, total: float
) -> PackedFloat64Array:
	var ends := PackedFloat64Array([total])
	for first in range(0, corners.size() - 2, step):
		var apex := points[corners[first]]
		total += (points[corners[first + 1]] - apex).cross(points[corners[first + 2]] - apex).length()
		ends.append(total)
	return ends


static func _write_triangle(
	image: Image, column: int, surface: Dictionary, first: int, slot: int
) -> void:
	var arrays: Array = surface.arrays
	var piece: Host.Piece = surface.piece
	var is_skinned: bool = piece.skeleton != null and arrays[Mesh.ARRAY_BONES] != null
	for corner in 3:
		var vertex: int = surface.corners[first + corner]
		var point: Vector3 = surface.points[vertex]
		var normal: Vector3 = (piece.rest.basis * arrays[Mesh.ARRAY_NORMAL][vertex]).normalized()
		var uv: Vector2 = arrays[Mesh.ARRAY_TEX_UV][vertex] if arrays[Mesh.ARRAY_TEX_UV] else Vector2()
		var slots := Color(slot, slot, slot, slot)
		var weights := Color(1, 0, 0, 0)
		if is_skinned:
			var at := _stride(arrays) * vertex
			var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
			var shares: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
			slots += Color(binds[at], binds[at + 1], binds[at + 2], binds[at + 3])
			weights = Color(shares[at], shares[at + 1], shares[at + 2], shares[at + 3])
			weights /= maxf(weights.r + weights.g + weights.b + weights.a, 1e-6)
		image.set_pixel(column, 4 * corner, Color(point.x, point.y, point.z, uv.x))
		image.set_pixel(column, 4 * corner + 1, Color(normal.x, normal.y, normal.z, uv.y))
		image.set_pixel(column, 4 * corner + 2, slots)
		image.set_pixel(column, 4 * corner + 3, weights)
