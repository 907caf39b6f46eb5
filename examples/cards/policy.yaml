version: 1
tick_rate: 10 # nothing moves, and a frame in which nothing changes is nearly free

nodes:
  tables: {type: group} # the game makes a group for each table
  everyone: {type: always_relevant}

# List every class: one with no position that is left out goes to everyone.
classes:
  Lobby: {route: everyone}
  Table: {route: tables}
  Seat: {route: tables}
