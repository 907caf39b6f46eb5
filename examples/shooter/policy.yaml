version: 1
tick_rate: 60

nodes:
  # The map is small, so sight alone decides: the list has no distance test.
  fog: {type: filter, predicate: spotted, every_frames: 1, inner: {type: list, cull: false}}
  teams: {type: group, groups: [red, blue]} # team-mates, wherever they are
  everyone: {type: always_relevant}

classes:
  Soldier: {route: [fog, teams], close_frames: 0}
  Match: {route: everyone}
