extends StaticBody3D
## The collision shapes of the parts that stand, or that lie where the baked collapse left them.

const PartShapes := preload("kiln_part_shapes.gd")
const NOWHERE := -1
const NOT_PLACED := -2

## For each part, its shape owner and its spot.
var _owners := PackedInt32Array()
var _spots := PackedInt32Array()


func add_part(hulls: Array[Shape3D]) -> void:
	var own := create_shape_owner(self)
	for hull in hulls:
		shape_owner_add_shape(own, hull)
	_owners.append(own)
	_spots.append(NOT_PLACED)


func place(part: int, spot: int, shapes: PartShapes) -> void:
	if _spots[part] == spot:
		return
	_spots[part] = spot
	if spot != NOWHERE:
		shape_owner_set_transform(_owners[part], shapes.pose(spot))
	shape_owner_set_disabled(_owners[part], spot == NOWHERE)
