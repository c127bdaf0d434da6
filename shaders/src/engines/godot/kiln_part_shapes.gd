@tool
extends RefCounted
## Where the parts are and what shapes they have, in the effect's space.
##
## Part n stands in spot n. After a baked collapse it lies in spot n + count.

## A point is at a part if it is inside, or within this share of the part's size from its surface.
const NEAR := 0.1
## Where two parts touch, the one that a point is inside is nearer by this factor.
const INSIDE := 0.99

var count: int

## Seven numbers for each spot: a place and a rotation.
var _poses: PackedFloat32Array
## Trees of boxes: one over each part's triangles around its middle, and last one over the spots.
var _roots: PackedInt32Array
## A node has two corners and three links: the node after its branch, and the range of its items.
var _boxes: PackedVector3Array
var _links: PackedInt32Array
var _spots: PackedInt32Array
var _triangles: PackedInt32Array
var _points: PackedVector3Array
var _first_hulls: PackedInt32Array
var _first_hull_points: PackedInt32Array
var _hull_points: PackedVector3Array


func _init(file: Dictionary) -> void:
	_poses = Marshalls.base64_to_raw(file.poses).to_float32_array()
	_roots = _wholes(file.roots)
	_boxes = _vectors(file.boxes)
	_links = _wholes(file.links)
	_spots = _wholes(file.spots)
	_triangles = _wholes(file.triangles)
	_points = _vectors(file.points)
	_first_hulls = _wholes(file.first_hulls)
	_first_hull_points = _wholes(file.first_hull_points)
	_hull_points = _vectors(file.hull_points)
	count = _roots.size() - 1


func pose(spot: int) -> Transform3D:
	var at := 7 * spot
	var turn := Quaternion(_poses[at + 3], _poses[at + 4], _poses[at + 5], _poses[at + 6])
	return Transform3D(Basis(turn), Vector3(_poses[at], _poses[at + 1], _poses[at + 2]))


func hulls(part: int) -> Array[Shape3D]:
	var shapes: Array[Shape3D] = []
	for hull in range(_first_hulls[part], _first_hulls[part + 1]):
		var shape := ConvexPolygonShape3D.new()
		shape.points = _hull_points.slice(_first_hull_points[hull], _first_hull_points[hull + 1])
		shapes.append(shape)
	return shapes


## The part at a point, or -1. `spot_of` gives the spot that a part is in now.
func part_at(point: Vector3, spot_of: Callable) -> int:
	var found := -1
	var nearest := INF
	for spot in _spots_near(point, 0.0, spot_of):
		var part := spot % count
		var root := _roots[part]
		var away := _distance(part, point * pose(spot), INF, 0.0)
		var is_near := away <= NEAR * _boxes[2 * root].distance_to(_boxes[2 * root + 1])
		var score := maxf(away, -INSIDE * away)
		if is_near and score < nearest:
			nearest = score
			found = part
	return found


## For each part that damage reaches, its share of the amount.
func shares(point: Vector3, radius: float, spot_of: Callable) -> Dictionary:
	var found := {}
	for spot in _spots_near(point, radius, spot_of):
		var away := absf(_distance(spot % count, point * pose(spot), radius, radius / 2.0))
		if away < radius:
			found[spot % count] = minf(2.0 - 2.0 * away / radius, 1.0)
	var struck := part_at(point, spot_of)
	if struck >= 0:
		found[struck] = 1.0
	return found


func _spots_near(point: Vector3, reach: float, spot_of: Callable) -> PackedInt32Array:
	var found := PackedInt32Array()
	var node := _roots[count]
	var end := _links[3 * node]
	while node < end:
		if _gap(node, point) > reach:
			node = _links[3 * node]
			continue
		for item in range(_links[3 * node + 1], _links[3 * node + 2]):
			var spot := _spots[item]
			var part := spot % count
			if spot_of.call(part) == spot and _gap(_roots[part], point * pose(spot)) <= reach:
				found.append(spot)
		node += 1
	return found


## From a point in a part's space to its surface, and below 0 inside. It looks no further than
## `reach`, and stops at a triangle that is near `enough`.
func _distance(part: int, point: Vector3, reach: float, enough: float) -> float:
	var nearest := reach
	var side := 1.0
	var node := _roots[part]
	var end := _links[3 * node]
	while node < end and nearest > enough:
		if _gap(node, point) >= nearest:
			node = _links[3 * node]
			continue
		for at in range(3 * _links[3 * node + 1], 3 * _links[3 * node + 2], 3):
			var a := _points[_triangles[at]] - point
			var b := _points[_triangles[at + 1]] - point
			var c := _points[_triangles[at + 2]] - point
			var normal := (b - a).cross(c - a).normalized()
			var depth := a.dot(normal)
			if absf(depth) >= nearest:
				continue
			var is_over := (
				a.cross(b).dot(normal) > 0.0
				and b.cross(c).dot(normal) >= 0.0
				and c.cross(a).dot(normal) >= 0.0
			)
			var away := absf(depth) if is_over else minf(_edge(a, b), minf(_edge(b, c), _edge(c, a)))
			if away < nearest:
				nearest = away
				# Beside a sharp edge, a point can be behind a triangle and still outside.
				side = -1.0 if depth > 0.99 * away else 1.0
		node += 1
	return side * nearest


func _gap(node: int, point: Vector3) -> float:
	return point.distance_to(point.clamp(_boxes[2 * node], _boxes[2 * node + 1]))


static func _edge(from: Vector3, to: Vector3) -> float:
	return Geometry3D.get_closest_point_to_segment(Vector3.ZERO, from, to).length()


static func _wholes(text: String) -> PackedInt32Array:
	return Marshalls.base64_to_raw(text).to_int32_array() if text else PackedInt32Array()


## Behind a type and a count, the bytes are a stored Variant, which Godot decodes with no loop here.
static func _vectors(text: String) -> PackedVector3Array:
	var bytes := Marshalls.base64_to_raw(text) if text else PackedByteArray()
	@warning_ignore("integer_division")
	var head := PackedInt32Array([TYPE_PACKED_VECTOR3_ARRAY, bytes.size() / 12])
	return bytes_to_var(head.to_byte_array() + bytes)
