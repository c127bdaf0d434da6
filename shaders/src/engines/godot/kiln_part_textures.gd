@tool
extends RefCounted
## The two tables that tell the shader of each part: its health, and when the game let it fall.

const LATEST := 0xffffff

var health: ImageTexture
var falls: ImageTexture

var _size: Vector2i
var _levels: PackedByteArray
## Three bytes for each part: 0, or else 1 more than the hundredths of the second.
var _starts := PackedByteArray()
var _has_changed := false


func _init(parts: Dictionary) -> void:
	_size = Vector2i(parts.width, parts.height)
	_levels = PackedByteArray(parts.health)
	_starts.resize(3 * _levels.size())
	_starts.fill(0)
	health = ImageTexture.create_from_image(_image(Image.FORMAT_R8, _levels))
	falls = ImageTexture.create_from_image(_image(Image.FORMAT_RGB8, _starts))


## The shader has it after upload(), and at the latest when this frame is drawn.
func write(part: int, level: int, fall_start: float) -> void:
	var word := mini(int(100.0 * fall_start) + 1, LATEST) if fall_start >= 0.0 else 0
	var at := 3 * part
	if _levels[part] == level and word == _starts[at] << 16 | _starts[at + 1] << 8 | _starts[at + 2]:
		return
	_levels[part] = level
	_starts[at] = word >> 16
	_starts[at + 1] = word >> 8 & 255
	_starts[at + 2] = word & 255
	if not _has_changed:
		_has_changed = true
		upload.call_deferred()


func upload() -> void:
	if _has_changed:
		health.update(_image(Image.FORMAT_R8, _levels))
		falls.update(_image(Image.FORMAT_RGB8, _starts))
		_has_changed = false


func _image(format: Image.Format, bytes: PackedByteArray) -> Image:
	return Image.create_from_data(_size.x, _size.y, false, format, bytes)
