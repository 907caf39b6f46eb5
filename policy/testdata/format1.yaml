# Every key, keyword and node type of format 1, as first released. Every later
# release must open this file, so it must never change.
$schema: ../policy.schema.json
version: 1
tick_rate: 60 Hz
up: y
groups: [red, blue]

connection:
  bandwidth: 800kbit/s
  burst_frames: 9 frames
  max_channels: unlimited
  joins_per_frame: 7
  packet_size: 1_000
  reliable_queue: 2MiB

weights: {distance: 2, wait: 0.5, forced: 6, dormant: 7}

defaults:
  period_frames: 2
  cull_distance: 90 m
  cull_2d: yes
  hysteresis: 5
  close_frames: 8
  on_leave: remove
  priority: 1
  dormancy: awake
  auto_flush: on

nodes:
  world: &world {type: grid, mode: auto, cell_size: 50}
  scenery: {<<: *world, mode: static}
  traffic: {type: grid, mode: dynamic}
  loot: {type: grid, mode: dormancy}
  landmarks: tree
  bosses: {type: list, cull: false, still: true}
  rooms:
    type: volume
    volumes:
      hall: {min: [-10, 0, -10], max: [10, 4.5, 10]}
  everyone: {type: always_relevant}
  mine: {type: per_connection}
  teams: {type: group, groups: [red, blue]}
  scores: {type: frequency_buckets, buckets: 5, cull: true}
  names: {type: frequency_limiter, per_frame: 3, cull: true}
  debris: {type: tear_off}
  players:
    type: spatial_frequency
    field_of_view: 100 degrees
    bands:
      - {distance: 30}
      - {distance: 90, period_frames: 3, out_of_view_frames: 9}
    inner: {type: filter, predicate: visible, every_frames: 3, inner: grid}
  doors: {type: dormancy, inner: list}
  scripted: {type: provided}

classes:
  Thing: {abstract: true, route: [scenery, loot], frequency: 0.1, dormancy: initial}
  Chest: {extends: Thing, CullDistance: "60", auto-flush: no}
  Player: {route: players, period_frames: 1, priority: -2, dormancy: never, cull_2d: false, hysteresis: 0}
  Tower: {route: [landmarks, bosses], cull_distance: none, close_frames: never, on_leave: keep}
  Door: {route: [doors, rooms], dormancy: dormant}
  Cart: {route: [traffic, debris], dormancy: partial}
  Score: {route: [scores, names, scripted]}
  Inventory: {route: []}
  Unrouted:
