# Each break since the last release has an upgrade step, what users stored still
# means the same, and the released examples pass their tests.
scripts/api
