@tool
extends RefCounted
## What all copies of the effect share. It is loaded for the first copy, and freed with the last.

const Sun := preload("kiln_sun.gd")
const Tables := preload("kiln_tables.gd")
const Watcher := preload("kiln_watcher.gd")
const MANIFEST := preload("effect.json")

static var _in_use: WeakRef = weakref(null)

var manifest: Dictionary
var tables: Tables
## The meshes of each level of detail. One holds 256 materials, so a level can have several.
var meshes: Array[Array] = []
## Each material once, with the effect's first values.
var materials: Array[ShaderMaterial] = []
## For each level, the material of each surface, by its place in `materials`.
var slots: Array[PackedInt32Array] = []
## For each job that uniforms do, such as "kiln_wind", their names.
var roles := {}
## What each of the effect's uniforms starts with.
var first_values := {}
var part_entries := {}
## Whether play() starts anything that is not running already.
var has_cues := false
## Whether it has particles that stay in the world as it moves.
var trails := false
## Whether it reads the poses of a skin.
var follows_skin := false
## The playbacks of the copies in the scene tree, as keys.
var playbacks := {}

var _sun: Sun
var _watcher: Watcher


func _init(models: Array[Node]) -> void:
	manifest = read_manifest()
	_watcher = Watcher.new(MANIFEST.resource_path.get_base_dir())
	_watcher.exported.connect(_renew, CONNECT_DEFERRED)
	tables = Tables.new(newest(manifest.tables).data)
	for uniform: Dictionary in manifest.numbers + manifest.vectors:
		roles[uniform.role] = roles.get(uniform.role, []) + [uniform.name]
	for clock: Dictionary in manifest.clocks:
		has_cues = has_cues or clock.pace == "cued"
	for part: String in manifest.get("parts", {}).get("names", []):
		part_entries[part] = part_entries.size()
		has_cues = true
	trails = manifest.get("particles", {}).get("trails", false)
	_find_first_values()
	if "kiln_to_light" in manifest.globals or "kiln_light" in manifest.globals:
		_sun = Sun.new(playbacks)
	follows_skin = first_values.has("kiln_poses")
	_add_level(models, manifest)
	for level: Dictionary in manifest.get("levels", []):
		var scene: Node = newest(level.mesh).instantiate()
		_add_level(models_in(scene), level)
		scene.free()


## The editor loads anew each time, as the files may have changed.
static func shared(models: Array[Node]) -> RefCounted:
	var assets: RefCounted = null if Engine.is_editor_hint() else _in_use.get_ref()
	if not assets:
		assets = new(models)
		_in_use = weakref(assets)
	return assets


static func read_manifest() -> Dictionary:
	return newest("effect.json").data


## One of the export's files, as it is now.
static func newest(file: String) -> Resource:
	return Watcher.newest(MANIFEST.resource_path.get_base_dir().path_join(file))


## The imported meshes in the order of their materials, and then any that the user has added.
static func models_in(root: Node) -> Array[Node]:
	var models := root.find_children("*", "MeshInstance3D", true, false)
	# The importer moves a skinned mesh under its skeleton, which may come after the others.
	for index in models.size():
		if models[index].skin:
			models.push_front(models.pop_at(index))
			break
	return models


static func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


## Has each copy start again with the new files.
func _renew() -> void:
	var copies := []
	for playback: RefCounted in playbacks:
		copies.append_array(playback.copies.keys())
	# The variable keeps these assets until the last copy has left them.
	var old: RefCounted = self
	if _in_use.get_ref() == old:
		_in_use = weakref(null)
	for copy: Node in copies:
		copy._renew()


func _find_first_values() -> void:
	for number: Dictionary in manifest.numbers:
		first_values[number.name] = float(number.value)
	for triple: Dictionary in manifest.vectors:
		first_values[triple.name] = vector(triple.value)
	for texture: Dictionary in manifest.textures:
		first_values[texture.name] = newest(texture.file)
	if manifest.reads_scene == "color":
		first_values["kiln_is_srgb"] = RenderingServer.get_rendering_device() == null


func _add_level(models: Array[Node], level: Dictionary) -> void:
	var level_meshes := []
	var level_slots := PackedInt32Array()
	for model: MeshInstance3D in models:
		# What follows the imported model is the user's.
		if level_slots.size() == level.materials.size():
			break
		level_meshes.append(model.mesh)
		for surface in model.mesh.get_surface_count():
			var slot := level_slots.size()
			if level.has("borrowed") and level.borrowed[slot] >= 0:
				level_slots.append(int(level.borrowed[slot]))
				continue
			level_slots.append(materials.size())
			materials.append(_material(model.mesh.surface_get_material(surface), level.materials[slot]))
	meshes.append(level_meshes)
	slots.append(level_slots)


func _material(imported: Material, look: Dictionary) -> ShaderMaterial:
	# A dedicated server's meshes have placeholders for materials.
	var values := _imported_values(imported, look) if imported is BaseMaterial3D else {}
	for map: String in look.maps:
		values[map + "_uv_x"] = vector(look.maps[map].uv_x)
		values[map + "_uv_y"] = vector(look.maps[map].uv_y)
	values.merge(first_values)
	var material := ShaderMaterial.new()
	material.shader = newest(look.shader)
	material.render_priority = look.priority
	for parameter: String in values:
		material.set_shader_parameter(parameter, values[parameter])
	return material


func _imported_values(imported: BaseMaterial3D, look: Dictionary) -> Dictionary:
	var glow := imported.emission if imported.emission_enabled else Color.BLACK
	if imported.emission_texture and imported.emission_operator == BaseMaterial3D.EMISSION_OP_ADD:
		glow = Color(look.emissive[0], look.emissive[1], look.emissive[2])
		glow = (glow / maxf(imported.emission_energy_multiplier, 1.0)).linear_to_srgb()
	return {
		"base_color": imported.albedo_color,
		"base_color_map": imported.albedo_texture,
		"emissive": glow,
		"emissive_energy": imported.emission_energy_multiplier,
		"emissive_map": imported.emission_texture,
		"metallic_roughness_map": imported.roughness_texture,
		"occlusion_map": imported.ao_texture,
		"normal_map": imported.normal_texture,
		"normal_strength": look.normal_strength,
		"base_roughness": look.roughness,
		"base_metallic": look.metallic,
		"cutoff": look.cutoff,
	}
