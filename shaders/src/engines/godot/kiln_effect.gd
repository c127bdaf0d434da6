extends Node3D
## Plays an effect that Kiln exported. The imported model must be a child of this node.

const NEVER := 0xffffff
const MOST_HITS := 32
## A swing is over once its age times its damping passes this.
const DIED_DOWN := 1.25
## A quarter of the neighbours: each one's offset, and the heat that it gives as lava.
const NEIGHBOURS: Array[Vector3i] = [Vector3i(1, 0, 4), Vector3i(1, 1, 3), Vector3i(2, 0, 2)]

## How fast the lava advances. It may change at any time.
@export var lava_rate := 1.0
## Whether the hits on Kiln's timeline are played.
@export var play_exported_hits := true

## The steps that the lava has taken. It is all that a late joiner needs.
var lava_steps := 0.0
var time := 0.0

var _facts: Dictionary
var _values := {}
var _materials: Array[ShaderMaterial] = []
var _hits: Array = []
var _part_entries := {}
var _health: Image
var _health_changed := false
var _start: Image
var _arrival: Image


func _ready() -> void:
	var folder: String = get_script().resource_path.get_base_dir()
	_facts = load(folder.path_join("effect.json")).data
	var model: MeshInstance3D = find_children("*", "MeshInstance3D", true, false)[0]
	# The shader moves vertices out of their bounds.
	model.extra_cull_margin = 0.25 * model.get_aabb().size.length()
	for surface in model.mesh.get_surface_count():
		var material := ShaderMaterial.new()
		material.shader = load(folder.path_join("effect.gdshader"))
		_copy_look(model.mesh.surface_get_material(surface), _facts.materials[surface], material)
		model.set_surface_override_material(surface, material)
		_materials.append(material)
	for number in _facts.numbers:
		set_value(number.name, float(number.value))
	for vector in _facts.vectors:
		set_value(vector.name, _vector(vector.value))
	for texture in _facts.textures:
		set_value(texture.name, load(folder.path_join(texture.file)))
	if _facts.has("parts"):
		_make_health_table(_facts.parts)
	if _facts.has("tree") and play_exported_hits:
		_hits = _facts.tree.hits.duplicate()


func _process(delta: float) -> void:
	time += delta
	if _facts.has("lava"):
		lava_steps += delta * lava_rate / _facts.lava.step_seconds
		set_value("kiln_steps", float(_whole_steps()))
		set_value("kiln_drift", fmod(time * _facts.lava.flow, 10000.0))
	if _facts.has("tree"):
		_send_hits()
		set_value("kiln_wind_time", fmod(time * _facts.tree.wind_speed, 3600.0))
	if _health_changed:
		_values.kiln_health.update(_health)
		_health_changed = false


## Sets one of the shader's values on every material.
func set_value(parameter: String, value: Variant) -> void:
	_values[parameter] = value
	for material in _materials:
		material.set_shader_parameter(parameter, value)


## How solid the ground is under a point of the world, from 0 to 255.
## Inert ground and the outside give 0.
func ground_value(point: Vector3) -> int:
	if _start == null:
		_start = _values.kiln_start.get_image()
		_arrival = _values.kiln_arrival.get_image()
	var local := to_local(point)
	var lava: Dictionary = _facts.lava
	var uv := Vector2(
		_vector(lava.u).dot(local) + lava.u[3], _vector(lava.v).dot(local) + lava.v[3]
	)
	var texel := Vector2i((uv * Vector2(_start.get_size())).floor())
	if not _is_inside(texel) or _start.get_pixelv(texel).g8 < 200:
		return 0
	var steps := _whole_steps()
	var heat := 0
	for neighbour in NEIGHBOURS:
		var offset := Vector2i(neighbour.x, neighbour.y)
		for _quarter in 4:
			heat += neighbour.z * maxi(steps - _arrival_at(texel + offset), 0)
			offset = Vector2i(-offset.y, offset.x)
	var start := _start.get_pixelv(texel)
	var red := floori(start.r8 - heat * _values.kiln_rate / 256.0)
	var most := int(_values.kiln_threshold) - 1 if _arrival_at(texel) <= steps else 255
	return maxi(mini(red, most), start.b8)


## Sets a part's health, from 0 (destroyed) to 1.
func set_health(part: String, health: float) -> void:
	if not _part_entries.has(part):
		push_error('There is no part "%s".' % part)
		return
	var entry: int = _part_entries[part]
	var level := clampi(int(255.0 * health), 1, 255) if health > 0.0 else 0
	var width := _health.get_width()
	@warning_ignore("integer_division")
	_health.set_pixel(entry % width, entry / width, Color((level + 0.25) / 255.0, 0.0, 0.0))
	_health_changed = true


## Hits the branch whose surface is nearest to a point of the world, and gives its number.
func hit(point: Vector3, direction: Vector3, strength := 1.0) -> int:
	var local := to_local(point)
	var beads: Array = _facts.tree.beads
	var nearest := INF
	var along := 0.0
	var branch := 0
	# A bead is x, y, z, radius, curve_u and branch.
	for at in range(0, beads.size() - 6, 6):
		var from := _vector(beads, at)
		var way := _vector(beads, at + 6) - from
		var share := clampf((local - from).dot(way) / maxf(way.length_squared(), 1e-12), 0.0, 1.0)
		var radius := lerpf(beads[at + 3], beads[at + 9], share)
		var away := absf(local.distance_to(from + way * share) - radius)
		if beads[at + 5] == beads[at + 11] and away < nearest:
			nearest = away
			along = lerpf(beads[at + 4], beads[at + 10], share)
			branch = int(beads[at + 5])
	var force: float = strength * _facts.tree.flexibility * (0.12 + 0.88 * along)
	var push := (to_local(point + direction) - local).normalized() * force
	var speed: float = _facts.tree.speed
	_hits.append({"time": time, "branch": branch, "push": [push.x, push.y, push.z], "speed": speed})
	return branch


## Sets which way the wind blows in this node's space, times its strength: 0.5 is a breeze.
func set_wind(push: Vector3) -> void:
	set_value("kiln_wind", push)


## Sets the displacement, from 0 (flat) to 1 (smooth).
func set_blend(blend: float) -> void:
	set_value("kiln_blend", blend)


func _vector(numbers: Array, first := 0) -> Vector3:
	return Vector3(numbers[first], numbers[first + 1], numbers[first + 2])


func _copy_look(imported: BaseMaterial3D, look: Dictionary, material: ShaderMaterial) -> void:
	var values := {
		"base_color": imported.albedo_color,
		"base_color_map": imported.albedo_texture,
		"emissive": _vector(look.emissive),
		"emissive_map": imported.emission_texture,
		"finish_map": imported.roughness_texture,
		"normal_map": imported.normal_texture,
		"normal_strength": imported.normal_scale if imported.normal_enabled else 0.0,
		"base_roughness": look.roughness,
		"base_metallic": look.metallic,
		"cutoff": look.cutoff,
		"uv_x": _vector(look.uv_x),
		"uv_y": _vector(look.uv_y),
		"kiln_melts": 1.0 if look.melts else 0.0,
	}
	for parameter in values:
		material.set_shader_parameter(parameter, values[parameter])


func _make_health_table(parts: Dictionary) -> void:
	for entry in parts.names.size():
		_part_entries[parts.names[entry]] = entry
	var bytes := PackedByteArray(parts.health)
	_health = Image.create_from_data(parts.width, parts.height, false, Image.FORMAT_R8, bytes)
	set_value("kiln_health", ImageTexture.create_from_image(_health))


func _send_hits() -> void:
	var pushes := PackedFloat32Array()
	var branches := PackedFloat32Array()
	for index in range(_hits.size() - 1, -1, -1):
		var own: Dictionary = _hits[index]
		var age: float = (time - own.time) * own.speed
		if age * _values.kiln_damping > DIED_DOWN:
			_hits.remove_at(index)
		elif age > 0.0 and branches.size() < MOST_HITS:
			pushes.append_array(PackedFloat32Array(own.push + [age]))
			branches.append(own.branch)
	set_value("kiln_hit_count", float(branches.size()))
	pushes.resize(4 * MOST_HITS)
	branches.resize(MOST_HITS)
	set_value("kiln_hits", pushes)
	set_value("kiln_hit_branches", branches)


func _whole_steps() -> int:
	return clampi(floori(lava_steps + 1e-9), 0, NEVER - 1)


func _is_inside(texel: Vector2i) -> bool:
	return Rect2i(Vector2i.ZERO, _start.get_size()).has_point(texel)


func _arrival_at(texel: Vector2i) -> int:
	return _arrival.get_pixelv(texel).to_rgba32() >> 8 if _is_inside(texel) else NEVER
