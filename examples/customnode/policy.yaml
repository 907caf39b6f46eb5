version: 1

nodes:
  tower: {type: floors, floor_height: 4} # the type is in floors.go

classes:
  Guard: {route: tower, cull_distance: 30, close_frames: 0}
