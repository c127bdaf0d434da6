@tool
extends RefCounted
## One copy's layers on a game's model. The coats of other exports call it too, as they stack.

const Assets := preload("kiln_assets.gd")
const Host := preload("kiln_host.gd")
const Shaders := preload("kiln_coat_shaders.gd")
const Wardrobe := preload("kiln_wardrobe.gd")

## How it blends and culls.
var look: Dictionary
## Coats with the same key have the same code.
var code_key: int

var _code: Script = Assets.newest("kiln_coat_code.gd")
var _host: Host
## The host's pieces and their outfits, by the instance ids of their nodes.
var _pieces := {}
var _outfits := {}
## The group that each mesh moves with inside the model, if the shader must know of that.
var _group_of := {}
## Each has the `ids` of its meshes, and the `place` where they were last seen.
var _groups := {}
## For each material that draws this coat, the prefix of the coat's uniforms there.
var _prefixes := {}
var _values := {}
var _margin := 0.0


func _init(host: Host, coat_look: Dictionary, values: Dictionary) -> void:
	_host = host
	code_key = _code.get_instance_id()
	look = coat_look
	_values = values
	for piece in host.pieces:
		_pieces[piece.node.get_instance_id()] = piece
		if _code.NEEDS_SPACE and piece.node != host.node and piece.node is MeshInstance3D:
			_add_to_group(piece)
	var nodes := host.pieces.map(func(piece: Host.Piece) -> Node: return piece.node)
	_outfits = Wardrobe.shared().put_on(self, nodes)
	Wardrobe.shared().dress(_outfits.values())
	if _groups:
		RenderingServer.frame_pre_draw.connect(_follow_meshes)


func take_off() -> void:
	Wardrobe.shared().take_off(self, _outfits)
	_outfits = {}
	_groups = {}


func pieces() -> Dictionary:
	return {
		"declarations": _code.DECLARATIONS,
		"vertex": _code.VERTEX,
		"fragment": _code.FRAGMENT,
		"light": _code.LIGHT,
	}


## Meshes can share a material only if this is the same for them.
func place_key(node: Node) -> Array:
	var id := node.get_instance_id()
	return [self, _pieces[id].rest, _group_of.get(id)]


## Takes a playback's values, which that keeps up to date.
func show_values(values: Dictionary) -> void:
	if not is_same(values, _values):
		_values = values
		for parameter: String in values:
			set_value(parameter, values[parameter])


func set_value(parameter: String, value: Variant) -> void:
	for material: ShaderMaterial in _prefixes:
		material.set_shader_parameter(parameter.replace("kiln_", _prefixes[material]), value)


func grow_bounds(margin: float) -> void:
	if margin != _margin:
		_margin = margin
		for outfit: RefCounted in _outfits.values():
			if is_instance_valid(outfit.node):
				outfit.grow_bounds()


## The culling margin that a mesh needs, in that mesh's own units.
func margin_of(node: Node) -> float:
	var scale: Vector3 = _pieces[node.get_instance_id()].rest.basis.get_scale().abs()
	return _margin / maxf(scale[scale.min_axis_index()], 1e-9)


## The wardrobe calls it once an outfit has new materials.
func find_materials() -> void:
	var known := _prefixes
	_prefixes = {}
	for id: int in _outfits:
		var materials: Dictionary = _outfits[id].materials
		for material: ShaderMaterial in materials:
			var place: int = materials[material].find(self)
			if place < 0 or _prefixes.has(material):
				continue
			_prefixes[material] = Shaders.prefix(place)
			if not known.has(material):
				_fill(material, _prefixes[material], _pieces[id])


## The skins of one skeleton move together.
func _add_to_group(piece: Host.Piece) -> void:
	var id := piece.node.get_instance_id()
	var key := [piece.node.get_parent().get_instance_id(), piece.rest] if piece.skeleton else [id]
	if not _groups.has(key):
		_groups[key] = {"ids": [], "place": _host.transform_of(piece.node)}
	_groups[key].ids.append(id)
	_group_of[id] = key


func _fill(material: ShaderMaterial, prefix: String, piece: Host.Piece) -> void:
	for parameter: String in _values:
		material.set_shader_parameter(parameter.replace("kiln_", prefix), _values[parameter])
	material.set_shader_parameter(prefix + "saved_to_host", piece.rest)
	if _code.NEEDS_SPACE:
		var is_placed := is_instance_valid(piece.node) and piece.node is MeshInstance3D
		_place(material, prefix, _host.transform_of(piece.node) if is_placed else piece.rest)


func _place(material: ShaderMaterial, prefix: String, to_host: Transform3D) -> void:
	if to_host.basis.determinant() != 0.0:
		material.set_shader_parameter(prefix + "to_host", to_host)
		material.set_shader_parameter(prefix + "from_host", to_host.affine_inverse())


func _follow_meshes() -> void:
	for group: Dictionary in _groups.values():
		var node := instance_from_id(group.ids[0]) as Node3D
		var to_host: Transform3D = _host.transform_of(node) if node else group.place
		if to_host == group.place:
			continue
		group.place = to_host
		for id: int in group.ids:
			for material: ShaderMaterial in _outfits[id].materials:
				if _prefixes.has(material):
					_place(material, _prefixes[material], to_host)
