# Two teams on a small map, where every frame of an enemy's movement counts.
version: 1
tick_rate: 60

connection:
  bandwidth: 200kB/s
  burst_frames: 2 # a short burst keeps queues, and so latency, low

defaults:
  cull_distance: 120
  close_frames: 8

nodes:
  # To hide enemies behind walls, register a line-of-sight test and use:
  #   world: {type: filter, predicate: line_of_sight, every_frames: 3, inner: {type: grid}}
  world: {type: grid}
  # The game puts each player's connection and pawn in one of these groups.
  # Team-mates then see each other at any distance.
  teams: {type: group, groups: [red, blue]}
  everyone: {type: always_relevant}
  mine: {type: per_connection}
  scores: {type: frequency_limiter, per_frame: 2}
  pickups: {type: frequency_buckets, buckets: 4, cull: true}
  ragdolls: {type: tear_off}

classes:
  Player: {route: [world, teams], hysteresis: 5, priority: -2}
  Weapon: {route: []} # the game makes it a dependent of the player who holds it
  Grenade: {route: world, close_frames: 0, priority: -1}
  Ragdoll: {route: ragdolls}
  Pickup: {route: pickups, cull_distance: 60}
  Door: {route: world, dormancy: initial}
  Objective: {route: everyone, frequency: 10}
  Match: {route: everyone, frequency: 2}
  TeamPlan: {route: teams}
  Loadout: {route: mine}
  Score: {route: scores}
