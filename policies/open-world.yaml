# A persistent world with crowded towns, empty wilds and interiors.
version: 1
tick_rate: 20

connection:
  bandwidth: 50kB/s
  max_channels: 4000 # in a crowd, the furthest wait

# When not all fits, distance counts double.
weights:
  distance: 2

defaults:
  cull_distance: 120
  hysteresis: 15
  close_frames: 20

nodes:
  world: {type: grid}
  # What moves is updated less often when it is far away or behind the viewer.
  crowd:
    type: spatial_frequency
    inner: {type: grid}
    field_of_view: 140
    bands:
      - {distance: 30, period_frames: 1}
      - {distance: 70, period_frames: 2}
      - {distance: 120, period_frames: 5}
  landmarks: {type: tree} # distance runs to the nearest point of an actor's extents
  # Furniture goes only to those who are in the same room.
  interiors:
    type: volume
    volumes:
      tavern: {min: [100, 100, 0], max: [130, 120, 10]}
      crypt: {min: [-400, 250, -30], max: [-300, 350, -5]}
  parties: {type: group} # the game makes a group for each party and guild
  everyone: {type: always_relevant}
  mine: {type: per_connection}

classes:
  Player: {route: [crowd, parties], priority: -1}
  Creature: {route: crowd, frequency: 10}
  Boss: {extends: Creature, cull_distance: 300, period_frames: 1, priority: -1}

  Scenery: {abstract: true, route: world, dormancy: initial, frequency: 2, priority: 1}
  Resource: {extends: Scenery, cull_distance: 60}
  House: {extends: Scenery, cull_distance: 400, on_leave: keep} # stays on the client's horizon
  Castle: {extends: House, route: landmarks, cull_distance: 3000}
  Furniture: {extends: Scenery, route: interiors}

  Weather: {route: everyone, frequency: 0.1}
  Party: {route: parties}
  Inventory: {route: mine}
  QuestLog: {extends: Inventory, frequency: 1}
