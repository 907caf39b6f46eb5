# The demo's policy. To try another, copy this and pass it with --policy.
version: 1
tick_rate: 30

defaults:
  cull_distance: 150

nodes:
  world: {type: grid}
  everyone: {type: always_relevant}
  mine: {type: per_connection}
  scores: {type: frequency_limiter, per_frame: 8}

classes:
  Player: {route: world, hysteresis: 5}
  Creature: {route: world, period_frames: 2, cull_distance: 120}
  Chest: {route: world, dormancy: initial, cull_distance: 60}
  Match: {route: everyone}
  Inventory: {route: mine}
  Score: {route: scores}
