version: 1
tick_rate: 20

defaults:
  cull_distance: 60
  hysteresis: 5

nodes:
  world: {type: grid}
  mine: {type: per_connection}

classes:
  Hero: {route: world}
  Troll: {route: world}
  Pet: {route: []} # it goes wherever its hero does, as a dependent
  Bag: {route: mine}
  Chest: {route: world, dormancy: initial}
