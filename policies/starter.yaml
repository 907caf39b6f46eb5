# Which actors go to whom, and how often. Rename the classes to your game's,
# then run `repgraph policy check` on this file to see it resolved.
version: 1
tick_rate: 30

connection:
  bandwidth: 100kB/s

# For every class that does not say otherwise.
defaults:
  cull_distance: 150
  close_frames: 4 # frames out of range before an actor leaves

nodes:
  world: {type: grid} # to those in range
  everyone: {type: always_relevant}
  mine: {type: per_connection} # to the owner alone
  scores: {type: frequency_limiter, per_frame: 2} # to everyone, two a frame

# A class that is not listed goes to the grid. With no position, it goes to its
# owner alone, or to everyone if it has never had one.
classes:
  Player: {route: world, period_frames: 1}
  Chest: {route: world, frequency: 0.1, dormancy: initial, cull_distance: 60}
  Match: {route: everyone}
  Inventory: {route: mine}
  Score: {route: scores}
