@tool
extends RefCounted
## What has become of each part, by the cues of Kiln's timeline and by the game's blows.
##
## It only goes forward. To go back, it starts again and replays both.

enum Stage { STANDING, FLYING, LANDED, DROPPED }
enum Cue { LOSES, LEAVES, LANDS, STRIKES }

## What is due this soon has happened, so that rounding does not put it off.
const SOON := 1e-6

## What has happened since the effect last emptied these.
var fallen: Array[int] = []
var impacts: Array[Dictionary] = []

var _count: int
## Four numbers each: a time, a part, a Cue and its value.
var _cues: PackedFloat32Array
## Five numbers each: a place, a strength and a radius.
var _impacts: PackedFloat32Array
## These three are empty with no Support.
var _grounded: PackedInt32Array
var _first_neighbours: PackedInt32Array
var _neighbours: PackedInt32Array
var _exported_levels: PackedByteArray

## What the game has done: each health that it has set, the second at which it set a part's to 0,
## and its blows, each with a time and what each part loses.
var _set_health := {}
var _ends := {}
var _blows: Array[Dictionary] = []

var _time := 0.0
var _cued_seconds := 0.0
var _next_cue := 0
## The blows that a seek has put in the future, with the earliest last.
var _coming: Array[Dictionary] = []
## These hold only the parts that something has happened to.
var _left := {}
var _timed_losses := {}
var _stages := {}
var _fall_starts := {}
var _changed := {}
## The parts that have gone or come back since support was last looked for.
var _unsettled: Array[int] = []
## Until the game destroys a part, only the baked collapse brings any down.
var _is_disturbed := false


func _init(file: Dictionary, parts: Dictionary) -> void:
	_count = parts.names.size()
	_exported_levels = PackedByteArray(parts.health)
	if file.cues:
		_cues = Marshalls.base64_to_raw(file.cues).to_float32_array()
	if file.impacts:
		_impacts = Marshalls.base64_to_raw(file.impacts).to_float32_array()
	if file.neighbours:
		_neighbours = Marshalls.base64_to_raw(file.neighbours).to_int32_array()
	if file.grounded:
		_grounded = Marshalls.base64_to_raw(file.grounded).to_int32_array()
		_first_neighbours = Marshalls.base64_to_raw(file.first_neighbours).to_int32_array()


## The byte from which the shader takes the timed damage.
func level(part: int) -> int:
	var left := _game_health(part)
	return clampi(int(255.0 * left + 1e-4), 1, 255) if left > 0.0 else 0


func health(part: int) -> float:
	var left: float = level(part) / 255.0 - _timed_losses.get(part, 0.0)
	return minf(left, 1.0) if left >= 1e-4 else 0.0


## The spot that a part is in, or -1 if it is destroyed or on its way.
func spot(part: int) -> int:
	var stage: Stage = _stages.get(part, Stage.STANDING)
	if stage == Stage.FLYING or stage == Stage.DROPPED or health(part) == 0.0:
		return -1
	return last_spot(part)


func last_spot(part: int) -> int:
	return part + _count if _stages.get(part) == Stage.LANDED else part


## The second at which the game let a part fall, or -1.
func fall_start(part: int) -> float:
	return _fall_starts.get(part, -1.0)


func take_changed() -> Array:
	var parts := _changed.keys()
	_changed.clear()
	return parts


## Blows follow `time`, and cues follow `cued_seconds`, which can lag behind it.
func advance(time: float, cued_seconds: float) -> void:
	_time = time
	_cued_seconds = cued_seconds
	while true:
		var cue_at := INF
		if _next_cue < _cues.size() and _cues[_next_cue] <= cued_seconds + SOON:
			cue_at = _cues[_next_cue] + time - cued_seconds
		if not _coming.is_empty() and _coming.back().time <= time + SOON and _coming.back().time < cue_at:
			_land(_coming.pop_back())
		elif cue_at < INF:
			_follow_cues()
			_settle(cue_at)
		else:
			return


## What it passes on the way is no news.
func seek(seconds: float) -> void:
	if seconds < _time or _time != _cued_seconds:
		_start_again(seconds)
	_advance_quietly(seconds, seconds)


func hurt(losses: Dictionary) -> void:
	if not losses.is_empty():
		_blows.append({"time": _time, "losses": losses})
		_land(_blows.back())


func set_health(part: int, value: float) -> void:
	if value <= 0.0:
		if not _ends.has(part):
			_ends[part] = _time
			_land({"time": _time, "losses": {part: 1.0}})
		return
	var stood := _stands(part)
	if _left.erase(part):
		for blow in _blows:
			blow.losses.erase(part)
	_ends.erase(part)
	_set_health[part] = minf(value, 1.0)
	_note(part, stood, true)
	_settle(_time)


func repair() -> void:
	_changed.merge(_set_health)
	_set_health.clear()
	_ends.clear()
	_blows.clear()
	_start_again(_time)
	_advance_quietly(_time, _cued_seconds)


func _advance_quietly(time: float, cued_seconds: float) -> void:
	advance(time, cued_seconds)
	fallen.clear()
	impacts.clear()


func _start_again(seconds: float) -> void:
	for record: Dictionary in [_left, _timed_losses, _stages, _fall_starts]:
		_changed.merge(record)
		record.clear()
	_next_cue = 0
	_is_disturbed = false
	_coming = _blows.duplicate()
	for part: int in _ends:
		_ends[part] = minf(_ends[part], seconds)
		_coming.append({"time": _ends[part], "losses": {part: 1.0}})
	_coming.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.time > b.time)


func _game_health(part: int) -> float:
	return _left[part] if _left.has(part) else _set_health.get(part, _exported_levels[part] / 255.0)


func _stands(part: int) -> bool:
	return not _stages.has(part) and health(part) > 0.0


func _note(part: int, stood: bool, is_by_game: bool) -> void:
	_changed[part] = true
	if stood != _stands(part):
		_unsettled.append(part)
		_is_disturbed = _is_disturbed or is_by_game


func _land(blow: Dictionary) -> void:
	for part: int in blow.losses:
		var stood := _stands(part)
		var left: float = _game_health(part) - blow.losses[part]
		# Three blows of a third must not leave a sliver alive.
		_left[part] = minf(left, 1.0) if left > 1e-6 else 0.0
		_note(part, stood, true)
	_settle(blow.time)


## Follows all the cues of the next moment that has any.
func _follow_cues() -> void:
	var moment := _cues[_next_cue]
	while _next_cue < _cues.size() and _cues[_next_cue] == moment:
		var part := int(_cues[_next_cue + 1])
		var cue := int(_cues[_next_cue + 2])
		var value := _cues[_next_cue + 3]
		_next_cue += 4
		var stood := _stands(part)
		if cue == Cue.LOSES:
			_timed_losses[part] = value
			# The game's blows may have left it too little to live through this.
			_note(part, stood, _left.has(part) or _set_health.has(part))
		elif _fall_starts.has(part):
			continue
		elif cue != Cue.STRIKES:
			_stages[part] = Stage.FLYING if cue == Cue.LEAVES else Stage.LANDED
			_note(part, stood, false)
		elif health(part) > 0.0:
			var row := _impacts.slice(5 * int(value), 5 * int(value) + 5)
			var place := Vector3(row[0], row[1], row[2])
			impacts.append({"place": place, "strength": row[3], "radius": row[4], "part": part})


## Drops what has lost its support. Only the parts next to a change can have.
func _settle(seconds: float) -> void:
	if _is_disturbed and not _grounded.is_empty():
		var held := {}
		for part in _unsettled:
			_hold_or_drop(part, held, seconds)
			for at in range(_first_neighbours[part], _first_neighbours[part + 1]):
				_hold_or_drop(_neighbours[at], held, seconds)
	_unsettled.clear()


## Follows bonds until it finds a part that is held. If there is none, all that it has met fall.
func _hold_or_drop(first: int, held: Dictionary, seconds: float) -> void:
	if held.has(first) or not _stands(first):
		return
	var met := {first: true}
	var waiting: Array[int] = [first]
	while not waiting.is_empty():
		var part: int = waiting.pop_back()
		if _grounded[part] or held.has(part):
			held.merge(met)
			return
		for at in range(_first_neighbours[part], _first_neighbours[part + 1]):
			var other := _neighbours[at]
			if not met.has(other) and _stands(other):
				met[other] = true
				waiting.append(other)
	for part: int in met:
		_stages[part] = Stage.DROPPED
		_fall_starts[part] = maxf(seconds, 0.0)
		_changed[part] = true
		fallen.append(part)
