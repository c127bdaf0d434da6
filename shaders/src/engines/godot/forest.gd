extends Node3D
## Plants copies of the tree around a clearing, and lets a click hit a branch.

const EFFECT := preload("effect.tscn")
const MANIFEST := preload("effect.json")
const HELP := """Click a tree to hit it. Drag with the right button to orbit, and scroll to fly out.
1 to 4 show one level of detail everywhere, and 0 lets the distance choose."""
## Seeds that each turn by this angle cover a disc evenly.
const GOLDEN_ANGLE := 2.399963
## The first places are left empty.
const CLEARING := 4

@export var count := 300

var _trees: Array[Node3D] = []
var _bounds: AABB
## One tree's triangles, for a click to find its point on any of them.
var _corners: PackedVector3Array
var _yaw := 0.0
var _pitch := 0.05
var _distance := 0.0

@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	for index in count:
		_trees.append(EFFECT.instantiate())
	var mesh: Mesh = _trees[0].find_children("*", "MeshInstance3D", true, false)[0].mesh
	_bounds = mesh.get_aabb()
	_corners = mesh.get_faces()
	var spacing := 0.6 * maxf(maxf(_bounds.size.x, _bounds.size.z), 0.6 * _bounds.size.y)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for index in count:
		var place := index + CLEARING
		var away := spacing * (sqrt(place) + random.randf_range(-0.25, 0.25))
		_plant(_trees[index], Vector3.RIGHT.rotated(Vector3.UP, GOLDEN_ANGLE * place) * away, random)

	var size := _bounds.size.length()
	_distance = 0.5 * spacing
	_camera.near = size / 100.0
	_camera.far = size * 200.0
	$Sun.directional_shadow_max_distance = 8.0 * size
	_add_ground(200.0 * size)
	var help := Label.new()
	help.text = HELP
	help.position = Vector2(16, 12)
	add_child(help)
	_place_camera()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		_yaw -= 0.005 * event.relative.x
		_pitch = clampf(_pitch + 0.005 * event.relative.y, 0.0, 1.5)
	elif event is InputEventMouseButton and event.pressed:
		match event.button_index:
			MOUSE_BUTTON_LEFT:
				_shoot(event.position)
			MOUSE_BUTTON_WHEEL_UP:
				_distance /= 1.15
			MOUSE_BUTTON_WHEEL_DOWN:
				_distance *= 1.15
	elif event is InputEventKey and event.pressed and event.keycode in range(KEY_0, KEY_5):
		for tree in _trees:
			tree.level = event.keycode - KEY_0
	_place_camera()


func _plant(tree: Node3D, place: Vector3, random: RandomNumberGenerator) -> void:
	var turn := Basis(Vector3.UP, random.randf_range(0.0, TAU))
	tree.basis = turn.scaled(Vector3.ONE * random.randf_range(0.75, 1.2))
	var foot := _bounds.get_center() - Vector3.UP * _bounds.size.y / 2.0
	tree.position = place - tree.basis * foot
	tree.autoplay = true
	tree.play_exported_hits = false
	tree.collision = tree.Collision.OFF
	add_child(tree)
	# One wind blows through them all, however each is turned.
	for own: Dictionary in MANIFEST.data.vectors:
		if own.role == "kiln_wind":
			tree.set_value(own.name, Vector3(own.value[0], own.value[1], own.value[2]) * turn)


func _add_ground(side: float) -> void:
	var plane := PlaneMesh.new()
	plane.size = Vector2(side, side)
	plane.material = StandardMaterial3D.new()
	plane.material.albedo_color = Color(0.27, 0.32, 0.17)
	var ground := MeshInstance3D.new()
	ground.mesh = plane
	add_child(ground)


func _place_camera() -> void:
	_camera.basis = Basis.from_euler(Vector3(-_pitch, _yaw, 0.0))
	var rise := 0.35 * _bounds.size.y + 0.2 * _distance
	_camera.position = Vector3.UP * rise + _camera.basis.z * _distance


func _shoot(pixel: Vector2) -> void:
	var from := _camera.project_ray_origin(pixel)
	var direction := _camera.project_ray_normal(pixel)
	var struck: Node3D
	var nearest := Vector3.INF
	for tree in _trees:
		var point := _point_on(tree, from, direction)
		if from.distance_to(point) < from.distance_to(nearest):
			struck = tree
			nearest = point
	if struck:
		struck.hit(nearest, direction + 0.6 * Vector3.DOWN, 3.0)


## Where a ray meets a tree, or a point at infinity.
func _point_on(tree: Node3D, from: Vector3, direction: Vector3) -> Vector3:
	var start := tree.to_local(from)
	var way := tree.to_local(from + direction) - start
	var nearest := Vector3.INF
	if not _bounds.intersects_ray(start, way):
		return nearest
	for at in range(0, _corners.size(), 3):
		var point: Variant = Geometry3D.ray_intersects_triangle(
			start, way, _corners[at], _corners[at + 1], _corners[at + 2]
		)
		if point != null and start.distance_to(point) < start.distance_to(nearest):
			nearest = point
	return tree.to_global(nearest) if nearest.is_finite() else nearest
