@tool
extends RefCounted
## One copy's model at each level of detail, with the materials that play the effect.

const Assets := preload("kiln_assets.gd")

## Those of all levels, each once.
var materials: Array[ShaderMaterial] = []

var _assets: Assets
var _models: Array[MeshInstance3D] = []
## The distance at which each level starts, and then 0, which to Godot is no end.
var _starts: Array[float] = [0.0]


func _init(model: MeshInstance3D, assets: Assets) -> void:
	_assets = assets
	_dress(model, assets.manifest.materials, [])
	for index in assets.far_meshes.size():
		var level: Dictionary = assets.manifest.levels[index]
		var far := MeshInstance3D.new()
		far.name = "Level%d" % (index + 2)
		far.mesh = assets.far_meshes[index]
		far.transform = model.transform
		far.layers = model.layers
		far.cast_shadow = model.cast_shadow
		far.gi_mode = model.gi_mode
		# Distance is taken to the middle of a box. With one box, just one level shows at a time.
		far.custom_aabb = model.custom_aabb if model.custom_aabb else model.mesh.get_aabb()
		_dress(far, level.materials, level.borrowed)
		_starts.append(level.distance)
		model.get_parent().add_child(far, false, Node.INTERNAL_MODE_BACK)
	_starts.append(0.0)


## Shows the level with this number, or for 0 each at its distance times `stretch`.
func choose(level: int, stretch: float) -> void:
	if _models.size() == 1:
		return
	var factor := maxf(stretch, 1e-6) if level == 0 else 0.0
	for index in _models.size():
		var model := _models[index]
		model.visible = level == 0 or index + 1 == mini(level, _models.size())
		model.visibility_range_begin = _starts[index] * factor
		model.visibility_range_end = _starts[index + 1] * factor


func _dress(model: MeshInstance3D, looks: Array, borrowed: Array) -> void:
	model.extra_cull_margin = _assets.manifest.margin
	for surface in model.mesh.get_surface_count():
		if borrowed and borrowed[surface] >= 0:
			model.set_surface_override_material(surface, materials[int(borrowed[surface])])
			continue
		var material := ShaderMaterial.new()
		material.shader = load(_assets.folder.path_join(looks[surface].shader))
		_copy_look(model.mesh.surface_get_material(surface), looks[surface], material)
		model.set_surface_override_material(surface, material)
		materials.append(material)
	_models.append(model)


func _copy_look(imported: BaseMaterial3D, look: Dictionary, material: ShaderMaterial) -> void:
	var glow := imported.emission if imported.emission_enabled else Color.BLACK
	if imported.emission_texture and imported.emission_operator == BaseMaterial3D.EMISSION_OP_ADD:
		glow = Color(look.emissive[0], look.emissive[1], look.emissive[2])
		glow = (glow / maxf(imported.emission_energy_multiplier, 1.0)).linear_to_srgb()
	var values := {
		"base_color": imported.albedo_color,
		"base_color_map": imported.albedo_texture,
		"emissive": glow,
		"emissive_energy": imported.emission_energy_multiplier,
		"emissive_map": imported.emission_texture,
		"finish_map": imported.roughness_texture,
		"occlusion_map": imported.ao_texture,
		"normal_map": imported.normal_texture,
		"normal_strength": look.normal_strength,
		"base_roughness": look.roughness,
		"base_metallic": look.metallic,
		"cutoff": look.cutoff,
		"uv_x": Vector3(look.uv_x[0], look.uv_x[1], look.uv_x[2]),
		"uv_y": Vector3(look.uv_y[0], look.uv_y[1], look.uv_y[2]),
	}
	for parameter: String in values:
		material.set_shader_parameter(parameter, values[parameter])
