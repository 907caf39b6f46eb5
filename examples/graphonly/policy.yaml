version: 1
tick_rate: 10

# The messages go over a stream, which does its own pacing.
connection:
  bandwidth: unlimited

defaults:
  cull_distance: 50
  close_frames: 0

nodes:
  world: {type: grid}
  everyone: {type: always_relevant}

classes:
  Ship: {route: world}
  Buoy: {route: world, cull_distance: 20, dormancy: initial}
  Weather: {route: everyone}
