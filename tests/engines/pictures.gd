extends "probes.gd"
## Carries out the steps of pictures.rs. The last model and the chosen effect take the calls.

const PIXELS := 96
const SIDE := 1.6

var _view := SubViewport.new()
var _camera := Camera3D.new()
var _sun := DirectionalLight3D.new()
var _model_node: Node3D
var _effects: Array[Node3D] = []
var _chosen: Node3D


func carry_out(steps: Array) -> Array:
	_set_stage()
	var pictures := []
	for step: Array in steps:
		if step[0] == "look":
			pictures.append(await _look())
		else:
			await callv("_do_" + step[0], step.slice(1))
	return pictures


func _set_stage() -> void:
	effect.free()
	_view.size = Vector2i(PIXELS, PIXELS)
	_view.transparent_bg = true
	_view.mesh_lod_threshold = 0.0
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view.process_mode = Node.PROCESS_MODE_DISABLED
	root.add_child(_view)
	_camera.set_orthogonal(SIDE, 1.0, 20.0)
	_camera.position = Vector3(0, SIDE / 2, 10)
	_view.add_child(_camera)
	_sun.rotation = Vector3(-0.8, 0.6, 0)
	_view.add_child(_sun)


func _look() -> Array:
	for _frame in 2:
		await RenderingServer.frame_post_draw
	var image := _view.get_texture().get_image()
	image.convert(Image.FORMAT_RGBA8)
	var bytes := Array(image.get_data())
	return range(0, bytes.size(), 4).map(func(at: int) -> Array: return bytes.slice(at, at + 4))


func _vector(own: Array) -> Vector3:
	return Vector3(own[0], own[1], own[2])


func _color(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()


func _transform(columns: Array) -> Transform3D:
	var vectors := columns.map(_vector)
	return Transform3D(vectors[0], vectors[1], vectors[2], vectors[3])


func _do_perspective(distance: float) -> void:
	_camera.set_perspective(rad_to_deg(2.0 * atan(SIDE / 2.0 / distance)), 0.5, 20.0)
	_camera.position.z = distance


func _do_sun(to_sun: Array, color: Array) -> void:
	_sun.basis = Basis.looking_at(-_vector(to_sun))
	_sun.light_color = _color(color)
	_camera.environment = Environment.new()
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED


func _do_shadows() -> void:
	_sun.shadow_enabled = true
	_sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL


func _do_block(middle: Array, size: Array, color: Array) -> void:
	_do_box(size)
	_model_node.position = _vector(middle)
	_model_node.mesh.material.albedo_color = _color(color)
	_model_node.mesh.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED


func _do_box(size: Array) -> void:
	_model_node = MeshInstance3D.new()
	_model_node.mesh = BoxMesh.new()
	_model_node.mesh.size = _vector(size)
	_model_node.mesh.material = StandardMaterial3D.new()
	_view.add_child(_model_node)


func _do_place(columns: Array) -> void:
	_chosen.transform = _transform(columns)


func _do_place_model(columns: Array) -> void:
	_model_node.transform = _transform(columns)


func _do_place_instance(index: int, columns: Array) -> void:
	_model_node.multimesh.set_instance_transform(index, _transform(columns))


## Puts the files of a later export in place as Kiln does, and lets a second pass.
func _do_export(folder: String) -> void:
	for file in Array(DirAccess.get_files_at("res://" + folder)) + [".kiln-export.json"]:
		DirAccess.copy_absolute("res://" + folder.path_join(file), "res://" + file)
	OS.delay_msec(1000)
	for _frame in 3:
		await process_frame


func _do_model() -> void:
	_model_node = load("res://cinder.glb").instantiate()
	_view.add_child(_model_node)


func _do_own_shader() -> void:
	_do_model()
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type spatial; void fragment() { ALBEDO = abs(NORMAL); }"
	_model_node.find_children("*", "MeshInstance3D")[0].material_override = material


## A turned ball, with a material of these properties. A property that is "map" gets a pattern.
func _do_ball(properties: Dictionary) -> void:
	var pattern := Image.create(16, 16, false, Image.FORMAT_RGBA8)
	for texel in 256:
		var color := Color(sin(texel * 0.39), cos(texel * 0.05), sin(texel * 0.42)) * 0.4
		pattern.set_pixel(texel % 16, texel >> 4, color + Color.GRAY * 0.7)
	var material := StandardMaterial3D.new()
	for property: String in properties:
		var value: Variant = properties[property]
		assert(property in material)
		material.set(property, ImageTexture.create_from_image(pattern) if value is String else value)
	_model_node = MeshInstance3D.new()
	_model_node.mesh = SphereMesh.new()
	_model_node.mesh.add_uv2 = true
	_model_node.material_override = material
	_model_node.position.y = SIDE / 2
	_model_node.rotation = Vector3(0.3, 0.5, 0.0)
	_view.add_child(_model_node)


func _do_instances() -> void:
	var copies := MultiMesh.new()
	copies.transform_format = MultiMesh.TRANSFORM_3D
	copies.mesh = BoxMesh.new()
	copies.mesh.size = Vector3.ONE * 0.3
	copies.instance_count = 3
	for copy in 3:
		copies.set_instance_transform(copy, Transform3D(Basis(), Vector3(0, 0.3 + 0.4 * copy, 0)))
	_model_node = MultiMeshInstance3D.new()
	_model_node.multimesh = copies
	_view.add_child(_model_node)


func _do_stand(x: float) -> void:
	_model_node.position.x = x


func _do_pose(seconds: float) -> void:
	var player: AnimationPlayer = _model_node.get_node("AnimationPlayer")
	player.play("wave")
	player.seek(seconds, true)


func _do_hide_meshes() -> void:
	_model_node.find_children("*", "MeshInstance3D")[0].layers = 0


func _do_free_model() -> void:
	_model_node.free()


func _do_effect(folder: String) -> void:
	_chosen = load("res://%seffect.tscn" % folder).instantiate()
	_effects.append(_chosen)
	_view.add_child(_chosen)


## It is in no scene, so that attaching makes it the model's child.
func _do_child_effect() -> void:
	_chosen = load("res://effect.tscn").instantiate()


func _do_choose(index: int) -> void:
	_chosen = _effects[index]


func _do_attach() -> void:
	_chosen.attach(_model_node)


func _do_detach() -> void:
	_chosen.detach()


func _do_free() -> void:
	_chosen.free()


func _do_seek(seconds: float) -> void:
	_chosen.seek(seconds)


func _do_advance(seconds: float) -> void:
	_chosen.advance(seconds)


func _do_value(value_name: String, value: float) -> void:
	_chosen.set_game_value(value_name, value)


func _do_value_for_all(value_name: String, value: float) -> void:
	_chosen.set_game_value_for_all(value_name, value)


func _do_impact(point: Array, way: Array) -> void:
	_chosen.emit("impact", _vector(point), _vector(way))


func _do_own_clip(clip: String) -> void:
	_chosen.animation_player.play(clip)
	_chosen.animation_player.advance(0.1)
	_chosen.advance(0.1)
