# A file that leaves all it can to the defaults, which are part of format 1. It
# must never change.
up: z
classes:
  Player:
