version: 1
tick_rate: 30

nodes:
  world: {type: grid} # to those in range
  everyone: {type: always_relevant}

classes:
  Player: {route: world, cull_distance: 100}
  Coin: {route: world, cull_distance: 25}
  Round: {route: everyone}
