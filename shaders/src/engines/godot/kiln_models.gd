@tool
extends RefCounted
## One copy's models at each level of detail.

const Assets := preload("kiln_assets.gd")
## How much nearer each model counts than the one before it, in metres, so that it is drawn over it.
const SORTING_STEP := 0.01

var _assets: Assets
## For each level, its MeshInstance3D nodes.
var _levels: Array[Array] = []
## The models that draw particles. The others are not drawn while the effect is attached.
var _particles: Array[MeshInstance3D] = []
## For each hidden model, the render layers that it had.
var _layers := {}


func _init(models: Array[Node], assets: Assets) -> void:
	_assets = assets
	_levels.append(models.slice(0, assets.meshes[0].size()))
	_keep_in_order(_levels[0])
	for index in range(1, assets.meshes.size()):
		_levels.append(assets.meshes[index].map(_far_model.bind(models[0], index + 1)))
		_keep_in_order(_levels[index])
	for index in _levels.size():
		var looks: Array = (assets.manifest.levels[index - 1] if index else assets.manifest).materials
		var slot := 0
		for model: MeshInstance3D in _levels[index]:
			if looks[slot].has("companion") or not assets.manifest.attach.hides_mesh:
				_particles.append(model)
			slot += model.mesh.get_surface_count()


## Replaces an effect's imported model, if Kiln has exported another since the game started.
static func bring_up_to_date(effect: Node) -> void:
	var file: String = Assets.read_manifest().mesh
	if not Assets.Watcher.has_changed(file):
		return
	var old: Node3D = Assets.models_in(effect)[0]
	while old.get_parent() != effect:
		old = old.get_parent()
	var scene: PackedScene = Assets.newest(file)
	if old.get_meta("kiln_scene", 0) != scene.get_instance_id():
		var model: Node3D = scene.instantiate()
		model.set_meta("kiln_scene", scene.get_instance_id())
		model.transform = old.transform
		var old_name := old.name
		old.free()
		model.name = old_name
		effect.add_child(model)
		effect.move_child(model, 0)


## Leaves the imported model as it was found.
func undo() -> void:
	show_only(true, true)
	for models: Array in _levels.slice(1):
		for model: Node in models:
			model.free()


func hides_any() -> bool:
	return not _layers.is_empty()


func has_particles() -> bool:
	return not _particles.is_empty()


## A model on no layer is not drawn, whatever shows or hides it.
func show_only(solids: bool, particles: bool) -> void:
	for models in _levels:
		for model: MeshInstance3D in models:
			var shows := particles if model in _particles else solids
			if shows and _layers.has(model):
				model.layers = _layers[model]
				_layers.erase(model)
			elif not shows and not _layers.has(model):
				_layers[model] = model.layers
				model.layers = 0


## Draws the particles in another space than their nodes'; with null, in their own again.
func place_particles(frame: Variant) -> void:
	for model in _particles:
		if model.is_inside_tree():
			var placed: Transform3D = model.global_transform if frame == null else frame
			RenderingServer.instance_set_transform(model.get_instance(), placed)


## Gives each model that is drawn the playback's materials.
func dress(playback: RefCounted) -> void:
	for index in _levels.size():
		var slot := 0
		for model: MeshInstance3D in _levels[index]:
			var count := model.get_surface_override_material_count()
			model.extra_cull_margin = playback.margin
			for surface in 0 if _layers.has(model) else count:
				var material: Material = playback.material_in(_assets.slots[index][slot + surface])
				model.set_surface_override_material(surface, material)
			slot += count


func grow_bounds(margin: float) -> void:
	for models in _levels:
		for model: MeshInstance3D in models:
			model.extra_cull_margin = margin


## Shows the level with this number, or for 0 each at its distance times `stretch`.
func choose(level: int, stretch: float) -> void:
	if _levels.size() == 1:
		return
	var factor := maxf(stretch, 1e-6) if level == 0 else 0.0
	var starts := [0.0]
	for far: Dictionary in _assets.manifest.levels:
		starts.append(far.distance)
	# To Godot, an end of 0 is no end.
	starts.append(0.0)
	for index in _levels.size():
		for model: MeshInstance3D in _levels[index]:
			model.visible = level == 0 or index + 1 == mini(level, _levels.size())
			model.visibility_range_begin = starts[index] * factor
			model.visibility_range_end = starts[index + 1] * factor


func _keep_in_order(models: Array) -> void:
	if models.size() < 2:
		return
	var box: AABB = models[0].mesh.get_aabb()
	for model: MeshInstance3D in models:
		box = box.merge(model.mesh.get_aabb())
	for index in models.size():
		var model: MeshInstance3D = models[index]
		# Distance is taken to the middle of a box, so they share one.
		if not model.custom_aabb and not model.skin:
			model.custom_aabb = box
		model.sorting_offset = index * SORTING_STEP


func _far_model(mesh: Mesh, first: MeshInstance3D, number: int) -> MeshInstance3D:
	var far := MeshInstance3D.new()
	far.name = "Level%d" % number
	far.mesh = mesh
	far.transform = first.transform
	far.layers = first.layers
	far.cast_shadow = first.cast_shadow
	far.gi_mode = first.gi_mode
	# Distance is taken to the middle of a box. With one box, just one level shows at a time.
	far.custom_aabb = first.custom_aabb if first.custom_aabb else first.mesh.get_aabb()
	if first.skin and mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_BONES:
		far.skin = first.skin
		far.skeleton = first.skeleton
		# Godot fits the box of a skin to its pose.
		far.custom_aabb = first.custom_aabb
	first.get_parent().add_child(far, false, Node.INTERNAL_MODE_BACK)
	return far
