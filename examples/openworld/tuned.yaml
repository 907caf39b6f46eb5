# policy.yaml, as docs/tuning.md tunes it.
version: 1
tick_rate: 20

defaults:
  cull_distance: 60
  hysteresis: 5

nodes:
  world: {type: grid}
  mine: {type: per_connection}

classes:
  Hero: {route: world, period_frames: 2}
  Troll: {route: world}
  Pet: {route: [], period_frames: 2} # it goes wherever its hero does, as a dependent
  Bag: {route: mine}
  Chest: {route: world, dormancy: initial}
