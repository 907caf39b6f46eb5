version: 1
tick_rate: 30

defaults:
  cull_distance: 18

nodes:
  world: {type: grid}
  everyone: {type: always_relevant}

classes:
  Walker: {route: world}
  Chest: {route: world, dormancy: initial}
  Meadow: {route: everyone}
