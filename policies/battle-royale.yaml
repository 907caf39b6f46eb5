# A hundred players on a large map, among tens of thousands of things that lie still.
version: 1
tick_rate: 30

connection:
  bandwidth: 100kB/s
  joins_per_frame: 10 # everyone arrives at once, so spread their first frames

defaults:
  cull_distance: 150
  hysteresis: 10 # so that nothing flickers at the edge
  cull_2d: true # players who are dropping in see the ground below them

nodes:
  world: {type: grid}
  # Players are seen from far off, where a few updates a second are enough.
  players:
    type: spatial_frequency
    inner: {type: grid}
    bands:
      - {distance: 80, period_frames: 1, out_of_view_frames: 1}
      - {distance: 200, period_frames: 2}
      - {distance: 400, period_frames: 4}
  landmarks: {type: tree}
  squads: {type: group} # the game makes a group for each squad
  everyone: {type: always_relevant}
  mine: {type: per_connection}
  scores: {type: frequency_limiter, per_frame: 2}
  debris: {type: tear_off}

classes:
  Player: {route: players, cull_distance: 400, priority: -1}
  Vehicle: {extends: Player, priority: -0.5}
  Projectile: {route: world, close_frames: 0}
  Debris: {route: debris, cull_distance: 80}

  # Loot and walls cost nothing until they change.
  Prop: {abstract: true, route: world, dormancy: initial, frequency: 5}
  Loot: {extends: Prop, cull_distance: 40}
  Wall: {extends: Prop, cull_distance: 250, on_leave: keep}

  SupplyDrop: {route: landmarks, cull_distance: 2000, frequency: 2}
  Storm: {route: everyone, frequency: 1}
  Match: {route: everyone}
  Marker: {route: squads} # a ping on the map, for the squad that it is put in
  Inventory: {route: mine}
  PlayerState: {route: scores}
