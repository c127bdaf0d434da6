@tool
extends RefCounted
## A run-time with the materials that show it. Copies in the same state share one.

const Assets := preload("kiln_assets.gd")
const Runtime := preload("kiln_runtime.gd")

var runtime: Runtime
## The materials that have been made so far, by their index in the assets' `materials`.
var materials := {}
## What each uniform holds, and the coats on games' models that show those too, as keys.
var values: Dictionary
var coats := {}
## The copies in the scene tree that show it, as keys. The first advances it in each frame.
var copies := {}
## Whether any copy may have joined it, so that a copy must take its own before it changes anything.
var is_shared := true
## How many copies have it, in the scene tree or not. A copy that is freed stays counted.
var holders := 0
## A hash of the settings of the copies that share it.
var settings := 0
## The margin that the copies have been given.
var margin := 0.0

var _assets: Assets
var _written_textures: Array[ImageTexture] = []


## It starts at the time, and with the values, of `origin`.
func _init(assets: Assets, origin: RefCounted = null) -> void:
	_assets = assets
	runtime = Runtime.new(assets.tables)
	values = (origin.values if origin else assets.first_values).duplicate()
	for texture: Dictionary in assets.manifest.written_textures:
		_written_textures.append(ImageTexture.create_from_image(_image(texture)))
		set_value(texture.name, _written_textures.back())
	if origin:
		is_shared = false
		runtime.seconds = origin.runtime.seconds
		runtime.adjustable_seconds = origin.runtime.adjustable_seconds
		runtime.watched_values = origin.runtime.watched_values.duplicate()
	margin = runtime.margin()


## An attached copy needs none for its own mesh, so each is made when it is first wanted.
func material_in(slot: int) -> ShaderMaterial:
	if not materials.has(slot):
		materials[slot] = _assets.materials[slot].duplicate()
		for parameter: String in values:
			if not is_same(values[parameter], _assets.first_values.get(parameter)):
				materials[slot].set_shader_parameter(parameter, values[parameter])
	return materials[slot]


func set_value(parameter: String, value: Variant) -> void:
	if is_same(values.get(parameter), value):
		return
	values[parameter] = value
	for slot: int in materials:
		materials[slot].set_shader_parameter(parameter, value)
	for coat: RefCounted in coats:
		coat.set_value(parameter, value)
	var watched: int = _assets.manifest.watched.find(parameter)
	if watched >= 0:
		runtime.watch(watched, value if value is Vector3 else Vector3(value, 0.0, 0.0))


## Sets the uniform of each layer that has one for this job.
func set_role(role: String, value: Variant) -> void:
	for parameter: String in _assets.roles.get(role, []):
		set_value(parameter, value)


## Takes a number, or a Vector3 that holds a colour as linear light.
func set_game_value(value_name: String, value: Variant) -> void:
	for known: Dictionary in _assets.manifest.game_values:
		if known.name == value_name and (known.width == 3) == (value is Vector3):
			set_value(known.uniform, value)


## Sends the shader all that the run-time has changed, and the copies their margin.
func show() -> void:
	var manifest := _assets.manifest
	for clock: int in manifest.clocks.size():
		set_value(manifest.clocks[clock].name, runtime.read_clock(clock))
	for list: int in manifest.event_lists.size():
		_send_events(list, manifest.event_lists[list].name)
	send_texels()
	_send_margin()
	if manifest.has("rig"):
		for copy: Node in copies:
			copy._show_clip()


## Tells the run-time where its one copy stands.
func follow(frame: Transform3D) -> void:
	runtime.follow(frame.origin, frame.basis.x, frame.basis.y, frame.basis.z)
	send_texels()
	_send_margin()


func send_texels() -> void:
	if runtime.has_new_texels:
		runtime.has_new_texels = false
		for index in _written_textures.size():
			_written_textures[index].update(_image(_assets.manifest.written_textures[index]))


func _send_margin() -> void:
	if runtime.margin() != margin:
		margin = runtime.margin()
		for copy: Node in copies:
			copy._grow_bounds(margin)


func _send_events(list: int, list_name: String) -> void:
	var count := runtime.pack_events(list)
	if count > 0 or values.get("kiln_%s_count" % list_name, 0.0) > 0.0:
		set_value("kiln_%s_count" % list_name, float(count))
		set_value("kiln_%s_places" % list_name, PackedFloat32Array(Array(runtime.packed_places)))
		set_value("kiln_%s_pushes" % list_name, PackedFloat32Array(Array(runtime.packed_pushes)))


func _image(texture: Dictionary) -> Image:
	var first := int(texture.first_texel)
	var end := first + int(texture.width * texture.height)
	var bytes := runtime.texels.slice(first, end).to_byte_array()
	return Image.create_from_data(texture.width, texture.height, false, Image.FORMAT_RGBA8, bytes)
