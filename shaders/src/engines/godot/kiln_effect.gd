# gdlint: disable=max-public-methods
@tool
extends Node3D
## Plays an effect that Kiln exported. The imported model must be a child of this node.

## The game has taken the support of these parts, and they start to fall.
signal parts_fell(parts: PackedStringArray)
## The playing timeline has passed an impact of the baked collapse, at a point of the world.
## The hardest has a strength of 1, and the radius suits its cloud of dust.
signal impacted(point: Vector3, strength: float, radius: float, part: String)

enum Collision { WITH_SUPPORT, ON, OFF }
enum Placing { AUTOMATIC, ATTACH_TO_PARENT, STAND_ALONE }

const Assets := preload("kiln_assets.gd")
const GameValues := preload("kiln_game_values.gd")
const Host := preload("kiln_host.gd")
const Models := preload("kiln_models.gd")
const PartBody := preload("kiln_part_body.gd")
const Parts := preload("kiln_parts.gd")
const Playback := preload("kiln_playback.gd")
const Rig := preload("kiln_rig.gd")
const Runtime := preload("kiln_runtime.gd")
const WornSkin := preload("kiln_skin.gd")

const PROCESS_CHANGES := [
	NOTIFICATION_DISABLED, NOTIFICATION_ENABLED, NOTIFICATION_PAUSED, NOTIFICATION_UNPAUSED
]
## The entry of effect.json without which a property does nothing.
const NEEDED_BY := {
	"lava_rate": "lava",
	"play_exported_hits": "tree",
	"out_of_step": "tree",
	"collision": "parts",
	"show_falls": "parts",
	"follows_timeline": "rig",
	"bone_names": "bones",
	"level": "levels",
	"level_distance_scale": "levels",
}

## Whether play() is called as the game starts.
@export var autoplay := false
## Whether it attaches itself to the node that it is placed under. Automatic does so under a body,
## a mesh or an imported model, if it was exported with Attach by Placing.
@export var placing := Placing.AUTOMATIC:
	set(choice):
		placing = choice
		if is_node_ready():
			_follow_placing()
## For a bone that the effect follows, the name that it has in the game's model.
@export var bone_names := {}
## Whether its own rig shows the clip of Kiln's timeline, until its AnimationPlayer is played.
## Turn it off to use an AnimationTree.
@export var follows_timeline := true
## How fast the lava advances. It may change at any time.
@export var lava_rate := 1.0:
	set(rate):
		lava_rate = rate
		_follow_settings()
## Whether the hits on Kiln's timeline are played.
@export var play_exported_hits := true:
	set(plays):
		play_exported_hits = plays
		_follow_settings()
## Whether each part gets a collision shape as the game starts.
@export var collision := Collision.WITH_SUPPORT
## Whether what loses its support falls in the shader. Otherwise it is hidden at once, and the
## game's own physics can take it over.
@export var show_falls := true:
	set(shows):
		show_falls = shows
		_follow_settings()
## Whether the wind's phase follows from where this copy stands in its first frame.
@export var out_of_step := true:
	set(is_out):
		out_of_step = is_out
		_follow_settings()
## The level of detail to show. At 0 the camera's distance chooses.
@export_range(0, 4) var level := 0:
	set(number):
		level = number
		_choose_level()
## Multiplies the distances at which the levels start, as this node's scale does.
@export var level_distance_scale := 1.0:
	set(factor):
		level_distance_scale = factor
		_choose_level()
## The second of Kiln's timeline that the editor shows.
@export var preview_seconds := 0.0:
	set(seconds):
		preview_seconds = seconds
		if Engine.is_editor_hint() and _playback:
			seek(seconds)

## The steps that the lava has taken. It is all that a late joiner needs.
var lava_steps: float:
	get:
		return _shown().adjustable_seconds / _shown().lava_step_seconds()
	set(steps):
		_own().adjustable_seconds = steps * _own().lava_step_seconds()
		_show()
## The second that the timeline shows.
var time: float:
	get:
		return _shown().seconds
## It holds the parts' collision shapes, if they have any. Set its layers as you like.
var body: PartBody
## It has the clips of the effect's own rig, if there are any.
var animation_player: AnimationPlayer:
	get:
		return _rig.player if _shown() and _rig else null

var _assets: Assets
var _playback: Playback
var _models: Models
var _parts: Parts
var _rig: Rig
## The model that it is attached to, which may have been freed since, and whether it has one.
var _host: Node3D
var _is_attached := false
var _is_attached_by_placing := false
var _is_hidden_by_detaching := false
var _skin: WornSkin
## The Game Values that have been set for this copy, as the shader takes them.
var _game_values := {}
var _first_frame := 0
## Where it stood in its first frame. Once it has moved, the wind keeps that phase or it would race.
var _home := Vector3()
var _has_moved := false
var _seconds_on_leaving := 0.0
## Where it stands while it shares a playback, which keeps no history of places.
var _rest_transform := Transform3D()


func _ready() -> void:
	_shown()
	_first_frame = Engine.get_process_frames()
	set_notify_transform(_assets.meshes.size() > 1 or _assets.roles.has("kiln_home") or _assets.trails)
	_follow_transform()
	_follow_placing()
	_follow_host()
	_show_clip()
	if Engine.is_editor_hint():
		seek(preview_seconds)
		pause()
		return
	if _parts:
		_add_body()
	if autoplay:
		play()


func _enter_tree() -> void:
	if not _playback:
		return
	var runtime := _playback.runtime
	if _playback.is_shared and runtime.seconds != _seconds_on_leaving:
		# The others have played on while this copy was out of the tree.
		var missed := runtime.seconds - _seconds_on_leaving
		_own().seconds -= missed
		_own().adjustable_seconds -= missed * lava_rate
	_use(_playback)
	_follow_settings()
	_apply_settings()
	if is_node_ready():
		_follow_placing()
		_follow_host()


func _exit_tree() -> void:
	_seconds_on_leaving = _playback.runtime.seconds if _playback else 0.0
	_drop_skin()
	_leave()


func _notification(what: int) -> void:
	if what == NOTIFICATION_INTERNAL_PROCESS and not _playback.runtime.is_paused:
		_playback.runtime.advance(get_process_delta_time())
		_show()
		if _assets.trails and not _playback.is_shared and not _skin:
			# The game may yet move it in this frame.
			_record_transform.call_deferred()
	elif what == NOTIFICATION_TRANSFORM_CHANGED and _playback:
		_follow_transform()
	elif what == NOTIFICATION_VISIBILITY_CHANGED and _is_attached and visible != (_skin != null):
		_follow_host()
	elif what in PROCESS_CHANGES and _playback and is_inside_tree():
		_follow_settings()


func _validate_property(property: Dictionary) -> void:
	if NEEDED_BY.has(property.name) and not Assets.read_manifest().get(NEEDED_BY[property.name]):
		property.usage = PROPERTY_USAGE_NO_EDITOR


func _get_property_list() -> Array[Dictionary]:
	return GameValues.properties(_game_values)


func _get(property: StringName) -> Variant:
	return GameValues.read(property, _game_values)


func _set(property: StringName, value: Variant) -> bool:
	var is_game_value := property.begins_with(GameValues.PREFIX)
	if is_game_value and value != null:
		set_game_value(property.trim_prefix(GameValues.PREFIX), value)
	elif is_game_value:
		_reset_game_value(property.trim_prefix(GameValues.PREFIX))
	return is_game_value


## Plays the effect on every mesh under one of the game's nodes, in place of its own mesh. A copy
## that is in no scene becomes that node's child. Call it again once the node has other meshes.
func attach(node: Node3D) -> void:
	_shown()
	if _assets.manifest.attach.refusal:
		push_error("This effect cannot be attached, since %s." % _assets.manifest.attach.refusal)
	elif not node or node == self or is_ancestor_of(node):
		push_error("An effect is attached to a Node3D that is not a part of it.")
	else:
		_is_attached_by_placing = false
		_set_host(node)
		visible = visible or _is_hidden_by_detaching
		_is_hidden_by_detaching = false
		if not get_parent():
			node.add_child(self)


## Gives the game's model its own look back. The effect shows its own mesh again, unless it lies
## under that model. Then it is hidden until it is attached or shown.
func detach() -> void:
	_shown()
	_is_attached_by_placing = false
	if visible and is_instance_valid(_host) and _host.is_ancestor_of(self):
		_is_hidden_by_detaching = true
		hide()
	_set_host(null)


## Shows what Kiln's timeline shows at that second. The game's own hits and impacts go.
## Its damage shows if it was done by that second.
func seek(seconds: float) -> void:
	_own().seek(seconds)
	_record_transform()
	_show()


## Runs the timeline, with its timed damage.
func play() -> void:
	if _shown().is_paused or _assets.has_cues:
		_own().play()


## Stops the timeline, the lava and every swing.
func pause() -> void:
	_own().is_paused = true


## Does what a frame of that length does, paused or not. It is for a game with its own clock.
func advance(seconds: float) -> void:
	_own().advance(seconds)
	_record_transform()
	_show()


## Sets a Game Value: a number, a Vector3 or a Color.
func set_game_value(value_name: String, value: Variant) -> void:
	var plain: Variant = GameValues.checked(value_name, value)
	if plain == null:
		return
	_game_values[value_name] = plain
	if _playback and not _playback.is_shared:
		_playback.set_game_value(value_name, plain)
		_playback.show()
	else:
		_follow_settings()


## Sets a Game Value for every copy of this effect, and for those to come.
func set_game_value_for_all(value_name: String, value: Variant) -> void:
	var plain: Variant = GameValues.checked(value_name, value)
	if plain == null:
		return
	GameValues.of_all_copies[value_name] = plain
	_shown()
	for playback: Playback in _assets.playbacks:
		playback.set_game_value(value_name, plain)
		playback.show()
		for copy: Node in playback.copies:
			copy._game_values.erase(value_name)


## Sets one of the shader's values on every material.
func set_value(parameter: String, value: Variant) -> void:
	_own()
	_playback.set_value(parameter, value)
	_playback.show()


## Adds an event to the list of that name, now, at a point of the world.
func emit(event_name: String, point: Vector3, direction := Vector3.UP, strength := 1.0) -> void:
	if event_name == "hit":
		hit(point, direction, strength)
	elif _event_list(event_name) >= 0:
		_record_transform()
		var list := _event_list(event_name)
		var place := _frame().affine_inverse() * point
		var way := _local_direction(direction)
		# Impacts mark the skin, and particles start where the skin is now.
		_own().store_event(list, _on_skin(place) if event_name == "impact" else place, way, strength)
		_own().announce_effects(list, place, way, strength, 0.0, -1, 0.0)
		_show()


## Adds an impact at a point of the world, for the graph's Impacts nodes.
func add_impact(point: Vector3, strength := 1.0) -> void:
	emit("impact", point, Vector3.UP, strength)


## Hits the branch whose surface is nearest to a point of the world, and gives its number.
func hit(point: Vector3, direction: Vector3, strength := 1.0) -> int:
	var list := _event_list("hit")
	_record_transform()
	var branch := _own().hit_branch(list, to_local(point), _local_direction(direction), strength)
	_show()
	return branch


## Sets which way the wind blows in this node's space, times its strength: 0.5 is a breeze.
func set_wind(push: Vector3) -> void:
	_set_role("kiln_wind", push)


## Sets the displacement, from 0 (flat) to 1 (smooth).
func set_blend(blend: float) -> void:
	_set_role("kiln_blend", blend)


## How solid the ground is under a point of the world, from 0 to 255.
## Inert ground and the outside give 0.
func ground_value(point: Vector3) -> int:
	return _shown().ground_value(to_local(point))


## The height of a level mesh that the effect moves, such as a sea. It and the point are in the
## world.
func surface_height(point: Vector3) -> float:
	if not _shown().has_surface_height():
		push_error("It has no surface height: its mesh must be level, and move by arithmetic alone.")
		return point.y
	var axes := global_basis
	return _shown().surface_height(point, global_position, axes.x, axes.y, axes.z)


## Sets a part's health, from 0 (destroyed) to 1. Timed damage is taken from that, and a seek
## does not undo it.
func set_health(part: String, health: float) -> void:
	if _has_part(part):
		# A game may set thousands in a frame, so the texture is sent once, after them.
		var was_sent := not _own().has_new_texels
		_own().set_part_health(_assets.part_entries[part], health)
		if was_sent:
			_playback.send_texels.call_deferred()
		_flush_part_events()


## The health that the game and the timeline have left to a part.
func get_health(part: String) -> float:
	return _shown().part_health(_assets.part_entries[part]) if _has_part(part) else 0.0


## The part that stands or lies at a point of the world, or "".
func part_at(point: Vector3) -> String:
	var part := _shown().part_at(to_local(point)) if _has_parts() else -1
	return _assets.manifest.parts.names[part] if part >= 0 else ""


## Hurts the parts around a point of the world, and gives those that it destroys. The part at the
## point and all within half the radius lose the full amount, and those beyond the radius nothing.
func damage(point: Vector3, radius: float, amount: float) -> PackedStringArray:
	if not _has_parts():
		return PackedStringArray()
	_record_transform()
	_own().damage_parts(to_local(point), radius / _world_scale(), amount)
	var destroyed := _parts.names_of(_own().destroyed_parts)
	_show()
	return destroyed


## Forgets the game's damage, and each health that it has set.
func repair() -> void:
	if _has_parts():
		_own().repair_parts()
		_show()


## Where in the world a part's middle stands, or lies after the baked collapse.
func part_transform(part: String) -> Transform3D:
	if not _has_part(part):
		return Transform3D()
	return global_transform * _parts.pose(_shown().last_spot(_assets.part_entries[part]))


## A part's convex hulls, around its middle.
func part_shapes(part: String) -> Array[Shape3D]:
	if not _has_part(part):
		return []
	return _parts.hulls(_assets.part_entries[part])


## A part's faces around its middle, with the imported materials.
func part_mesh(part: String) -> Mesh:
	return _parts.mesh_of(_assets.part_entries[part]) if _has_part(part) else null


## Takes up a new export. It keeps its time, its Game Values and the model that it is attached to.
func _renew() -> void:
	var before := _playback.runtime
	_drop_skin()
	_leave()
	_models.undo()
	if body:
		body.free()
	body = null
	_parts = null
	_rig = null
	_playback = null
	var runtime := _own()
	runtime.seconds = before.seconds
	runtime.cued_seconds = before.cued_seconds
	runtime.adjustable_seconds = before.adjustable_seconds
	runtime.is_cued = before.is_cued
	runtime.is_paused = before.is_paused
	_follow_transform()
	_follow_host()
	if _parts:
		_add_body()
	_show()


func _reset_game_value(value_name: String) -> void:
	if not _game_values.erase(value_name) or not _playback:
		return
	_own()
	for known: Dictionary in _assets.manifest.game_values:
		if known.name == value_name:
			_playback.set_value(known.uniform, _assets.first_values[known.uniform])
	_apply_settings()


## The run-time that this copy shows, which others may share. It must not be changed.
func _shown() -> Runtime:
	if not _playback:
		Models.bring_up_to_date(self)
		var models := Assets.models_in(self)
		_assets = Assets.shared(models)
		_models = Models.new(models, _assets)
		if _assets.part_entries:
			_parts = Parts.shared(_assets)
		if _assets.manifest.has("rig"):
			_rig = Rig.new(self, _assets.manifest.rig.clip)
		_join()
	return _playback.runtime


## This copy's own run-time.
func _own() -> Runtime:
	_shown()
	if _playback.is_shared:
		if _playback.holders > 1:
			_use(Playback.new(_assets, _playback))
		_playback.is_shared = false
		if _assets.trails and _playback.runtime.seconds > 0.0:
			_playback.follow(_rest_transform)
		_apply_settings()
	return _playback.runtime


## A hash of all that copies must have in common to share a playback.
func _settings() -> int:
	var ancestor: Node = self
	while ancestor.process_mode == PROCESS_MODE_INHERIT and ancestor.get_parent():
		ancestor = ancestor.get_parent()
	var mode := maxi(ancestor.process_mode, PROCESS_MODE_PAUSABLE)
	var switches := [play_exported_hits, show_falls, out_of_step]
	return [switches, lava_rate, mode, _game_values, _host_box()].hash()


## Joins the copies that have the same settings and have not started yet.
func _join() -> void:
	var settings := _settings()
	for playback: Playback in _assets.playbacks:
		if playback.is_shared and playback.settings == settings and playback.runtime.seconds == 0.0:
			_use(playback)
			return
	if not _playback or _playback.holders > 1 or _playback.runtime.seconds != 0.0:
		_use(Playback.new(_assets))
	_playback.settings = settings
	_apply_settings()


func _use(playback: Playback) -> void:
	_leave()
	if _playback:
		_playback.holders -= 1
	playback.holders += 1
	_playback = playback
	_models.dress(playback)
	if _skin and _skin.coat:
		_wear()
	if is_inside_tree():
		set_process_internal(playback.copies.is_empty())
		playback.copies[self] = true
		_assets.playbacks[playback] = true


func _leave() -> void:
	if _skin:
		_playback.coats.erase(_skin.coat)
	if not _playback or not _playback.copies.erase(self):
		return
	if _playback.copies.is_empty():
		_assets.playbacks.erase(_playback)
	for next: Node in _playback.copies:
		next.set_process_internal(true)
		break
	set_process_internal(false)


func _follow_settings() -> void:
	if not _playback:
		return
	if _playback.is_shared and _playback.settings == _settings():
		return
	if _playback.is_shared and _playback.runtime.seconds == 0.0:
		_join()
	else:
		_own()
		_apply_settings()


func _apply_settings() -> void:
	_playback.runtime.adjustable_rate = lava_rate
	_playback.runtime.shows_falls = show_falls
	_playback.set_role("kiln_timed_hits", float(play_exported_hits))
	_playback.set_role("kiln_out_of_step", float(out_of_step and not _has_moved))
	_playback.set_role("kiln_home", _home if out_of_step and _has_moved else Vector3.ZERO)
	var box: Variant = _host_box()
	for role: String in ["kiln_least", "kiln_greatest"]:
		for parameter: String in _assets.roles.get(role, []):
			var own: Vector3 = _assets.first_values[parameter]
			if box != null:
				own = box.position if role == "kiln_least" else box.end
			_playback.set_value(parameter, own)
	for values: Dictionary in [GameValues.of_all_copies, _game_values]:
		for value_name: String in values:
			_playback.set_game_value(value_name, values[value_name])
	_playback.show()


## A game often places a node after adding it, so it is at home until its first frame is over.
func _follow_transform() -> void:
	_choose_level()
	if Engine.is_editor_hint() or Engine.get_process_frames() <= _first_frame + 1:
		_home = global_position
		_rest_transform = global_transform
		return
	if _assets.trails and _playback.is_shared and _rest_transform != global_transform:
		_record_transform()
	if not _has_moved and _home != global_position and _assets.roles.has("kiln_home"):
		_has_moved = true
		_own()
		_apply_settings()


## Tells the run-time where the node stands now, so that particles can stay where they were born.
func _record_transform() -> void:
	if not _shown() or not is_inside_tree():
		return
	if _assets.trails and not Engine.is_editor_hint():
		_own()
		_playback.follow(_frame())
	if _assets.follows_skin and _skin and (_is_attached or _is_posed_by_game()):
		_own()
		_skin.record(_playback)


## Its space in the world, which is the model's while it is attached to one.
func _frame() -> Transform3D:
	return _host.global_transform if _is_attached and _skin else global_transform


func _follow_placing() -> void:
	var facts: Dictionary = _assets.manifest.attach
	var is_meant: bool = facts.by_placing and Host.is_model(get_parent())
	var attaches := placing == Placing.ATTACH_TO_PARENT or placing == Placing.AUTOMATIC and is_meant
	if _is_attached and not _is_attached_by_placing:
		return
	if attaches and get_parent() is Node3D:
		attach(get_parent())
		_is_attached_by_placing = _is_attached
	elif _is_attached:
		_is_attached_by_placing = false
		_set_host(null)


func _set_host(node: Node3D) -> void:
	_drop_skin()
	if is_instance_valid(_host):
		_host.tree_entered.disconnect(_follow_host)
		_host.tree_exiting.disconnect(_drop_skin)
	_host = node
	_is_attached = node != null
	if node:
		node.tree_entered.connect(_follow_host)
		node.tree_exiting.connect(_drop_skin)
	_follow_host()


## Takes up the model that it should play on, if that and this copy are both in the scene.
func _follow_host() -> void:
	if not (_is_attached or _rig or _models.hides_any()):
		return
	var can_attach := is_instance_valid(_host) and _host.is_inside_tree() and visible
	if _is_attached and not can_attach:
		_drop_skin()
	elif is_inside_tree() and not _skin and (_is_attached or _rig and _assets.follows_skin):
		_skin = WornSkin.new(_host if _is_attached else self, _is_attached, _assets, bone_names)
		if _assets.follows_skin or _models.has_particles():
			RenderingServer.frame_pre_draw.connect(_before_draw)
	_models.show_only(not _is_attached, not _is_attached or _skin != null)
	if is_inside_tree():
		_follow_settings()
	_models.dress(_playback)
	if _skin:
		_wear()


func _wear() -> void:
	_skin.put_on(_playback)
	if _skin.coat:
		_playback.coats[_skin.coat] = true


func _drop_skin() -> void:
	if not _skin:
		return
	_playback.coats.erase(_skin.coat)
	_skin.take_off(_playback)
	_skin = null
	if not _playback.is_shared:
		_playback.runtime.forget_skin()
	if RenderingServer.frame_pre_draw.is_connected(_before_draw):
		RenderingServer.frame_pre_draw.disconnect(_before_draw)
	_models.place_particles(null)
	_models.show_only(not _is_attached, not _is_attached)
	_models.dress(_playback)


## Runs just before each frame is drawn, when the game has moved and posed its model.
func _before_draw() -> void:
	_record_transform()
	if _is_attached and (get_parent() != _host or transform != Transform3D.IDENTITY):
		_models.place_particles(_frame())


## The box of the model that it is attached to, or null.
func _host_box() -> Variant:
	return _skin.host.box if _is_attached and _skin else null


func _is_posed_by_game() -> bool:
	return not follows_timeline or _rig.is_taken_over()


func _on_skin(point: Vector3) -> Vector3:
	if _skin:
		return _skin.unposed(point)
	return WornSkin.new(self, false, _assets, {}).unposed(point) if _rig else point


func _show_clip() -> void:
	if _rig and follows_timeline and not _is_attached:
		_rig.show(_playback.runtime.seconds)


func _choose_level() -> void:
	if _models and is_inside_tree():
		_models.choose(level, level_distance_scale * _world_scale())


func _grow_bounds(margin: float) -> void:
	_models.grow_bounds(margin)
	if _skin and _skin.coat:
		_skin.coat.grow_bounds(margin)


func _set_role(role: String, value: Variant) -> void:
	_own()
	_playback.set_role(role, value)
	_playback.show()


func _show() -> void:
	_playback.show()
	if _parts:
		_flush_part_events()


## Brings the body up to date. The signals come last, as they may lead to more calls.
func _flush_part_events() -> void:
	var runtime := _playback.runtime
	var fallen := _parts.names_of(runtime.fallen_parts)
	var landings := runtime.landings.duplicate()
	for part: int in runtime.moved_parts if body else []:
		body.place(part, runtime.part_spot(part))
	runtime.moved_parts.clear()
	runtime.fallen_parts.clear()
	runtime.landings.clear()
	if fallen:
		parts_fell.emit(fallen)
	for at in range(0, landings.size(), 2):
		var landing: int = landings[at]
		var point := to_global(_assets.tables.vectors("landing_places")[landing])
		var sizes := _assets.tables.numbers("landing_sizes").slice(2 * landing, 2 * landing + 2)
		var part: String = _assets.manifest.parts.names[landings[at + 1]]
		impacted.emit(point, sizes[0], sizes[1] * _world_scale(), part)


func _add_body() -> void:
	var can_fall: bool = _assets.manifest.parts.falls
	if collision == Collision.ON or collision == Collision.WITH_SUPPORT and can_fall:
		body = PartBody.new(_parts)
		for part in _assets.part_entries.size():
			body.place(part, _playback.runtime.part_spot(part))
		# An internal child is left out of duplicate(), whose copy makes its own.
		add_child(body, false, Node.INTERNAL_MODE_BACK)


func _event_list(event_name: String) -> int:
	_shown()
	return _assets.manifest.events.find(event_name)


func _has_parts() -> bool:
	_shown()
	if not _parts:
		push_error("The effect has no parts. Give it a Visibility Mask in Kiln.")
	return _parts != null


func _has_part(part: String) -> bool:
	_shown()
	if not _assets.part_entries.has(part):
		push_error('There is no part "%s".' % part)
	return _assets.part_entries.has(part)


func _local_direction(direction: Vector3) -> Vector3:
	return _frame().basis.inverse() * direction


func _world_scale() -> float:
	return pow(absf(global_basis.determinant()), 1.0 / 3.0)
