@tool
extends RefCounted
## Notices a new export while the game runs from Godot's editor, and reads what has changed from
## the files themselves, since the editor has not imported those yet.

signal exported

const INVENTORY := ".kiln-export.json"
const SECONDS := 0.1

## The files that have changed since the game started, each with its new content once it is read.
static var _newer := {}
static var _checksums := {}

var _folder: String
var _last_seen: Dictionary


func _init(folder: String) -> void:
	_folder = folder
	if OS.has_feature("editor") and not Engine.is_editor_hint():
		if _checksums.is_empty():
			_checksums = _read_checksums()
		_last_seen = _checksums
		_wait()


## A resource of the export, as it is now.
static func newest(path: String) -> Resource:
	if not _newer.has(path.get_file()):
		return load(path)
	if not _newer[path.get_file()]:
		_newer[path.get_file()] = _read(path)
	return _newer[path.get_file()]


static func has_changed(file: String) -> bool:
	return _newer.has(file)


static func _read(path: String) -> Resource:
	var settings := ConfigFile.new()
	match path.get_extension():
		"png":
			var image := Image.new()
			image.load_png_from_buffer(FileAccess.get_file_as_bytes(path))
			settings.load(path + ".import")
			if settings.get_value("params", "mipmaps/generate", false):
				image.generate_mipmaps()
			return ImageTexture.create_from_image(image)
		"glb":
			return _read_model(path)
		"gd":
			var script := GDScript.new()
			script.source_code = FileAccess.get_file_as_string(path)
			script.reload()
			return script
		"json":
			var json := JSON.new()
			json.parse(FileAccess.get_file_as_string(path))
			return json
	var shader := Shader.new()
	shader.code = FileAccess.get_file_as_string(path)
	return shader


static func _read_model(path: String) -> PackedScene:
	const UNCOMPRESSED := 64
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	state.handle_binary_image = GLTFState.HANDLE_BINARY_EMBED_AS_UNCOMPRESSED
	document.append_from_buffer(FileAccess.get_file_as_bytes(path), "", state, UNCOMPRESSED)
	var model := document.generate_scene(state, 60.0)
	var scene := PackedScene.new()
	scene.pack(model)
	model.free()
	return scene


func _wait() -> void:
	var tree := Engine.get_main_loop() as SceneTree
	tree.create_timer(SECONDS, true, false, true).timeout.connect(_look)


## Kiln writes the inventory last.
func _read_checksums() -> Dictionary:
	var json := JSON.new()
	var is_whole := json.parse(FileAccess.get_file_as_string(_folder.path_join(INVENTORY))) == OK
	return json.data.files if is_whole else _checksums


func _look() -> void:
	_wait()
	var checksums := _read_checksums()
	if checksums == _last_seen:
		return
	for file: String in checksums:
		if checksums[file] != _checksums.get(file):
			_newer[file] = null
	_checksums = checksums
	_last_seen = checksums
	exported.emit()
