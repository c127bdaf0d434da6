@tool
extends RefCounted
## Game Values as a game gives them and as an inspector shows them.

const Assets := preload("kiln_assets.gd")

const PREFIX := "game_values/"

## The Game Values that have been set for every copy, as the shader takes them.
static var of_all_copies := {}


## A value as the shader takes it, or null if the effect has no Game Value of that name and type.
static func checked(value_name: String, value: Variant) -> Variant:
	if value is Color:
		var linear: Color = value.srgb_to_linear()
		value = Vector3(linear.r, linear.g, linear.b)
	elif value is Array:
		value = Assets.vector(value)
	for known: Dictionary in Assets.read_manifest().game_values:
		if known.name == value_name and (known.width == 3) == (value is Vector3):
			return value if value is Vector3 else float(value)
	push_error('There is no Game Value "%s" of that type.' % value_name)
	return null


## A scene saves only those that its copy has set, so the others follow the next export.
static func properties(values: Dictionary) -> Array[Dictionary]:
	var by_name := {}
	for known: Dictionary in Assets.read_manifest().game_values:
		var usage := PROPERTY_USAGE_DEFAULT if values.has(known.name) else PROPERTY_USAGE_EDITOR
		var property := {"name": PREFIX + known.name, "type": TYPE_FLOAT, "usage": usage}
		if known.is_color:
			property.merge({"type": TYPE_COLOR, "hint": PROPERTY_HINT_COLOR_NO_ALPHA}, true)
		elif known.width == 3:
			property.type = TYPE_VECTOR3
		else:
			var span := "%f,%f,0.001,or_less,or_greater" % known.range
			property.merge({"hint": PROPERTY_HINT_RANGE, "hint_string": span})
		by_name[known.name] = property
	return Array(by_name.values(), TYPE_DICTIONARY, "", null)


## The value of a property, given those that a copy has set; null if it is no Game Value.
static func read(property: StringName, values: Dictionary) -> Variant:
	if not property.begins_with(PREFIX):
		return null
	for known: Dictionary in Assets.read_manifest().game_values:
		if PREFIX + known.name == property:
			var first: Variant = Assets.vector(known.value) if known.width == 3 else known.value[0]
			var value: Variant = values.get(known.name, of_all_copies.get(known.name, first))
			return Color(value.x, value.y, value.z).linear_to_srgb() if known.is_color else value
	return null
