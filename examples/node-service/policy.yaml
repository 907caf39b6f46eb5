version: 1
tick_rate: 30

defaults:
  cull_distance: 25
  close_frames: 0

nodes:
  world: {type: grid}
  everyone: {type: always_relevant}

classes:
  Player: {route: world}
  Chest: {route: world, dormancy: initial}
  Match: {route: everyone}
