// Plays each case of the aviary, and then checks that its packets held every form of update.
import assert from "node:assert/strict";
import { playCase } from "../corpus.ts";
import { seen, spyOnUpdates } from "./forms.ts";

spyOnUpdates();
for (const path of process.argv.slice(2)) playCase(path);

const each = (names: string[], forms: (string | number)[]) =>
  names.flatMap((name) => forms.map((form) => `${name}: ${form}`));
const vectors = ["Bird.Flat", "Bird.Stick", "Bird.Far", "Bird.Speed", "Bird.Tint", "Bird.Mix"];
const angles = ["Bird.Yaw", "Bird.Pitch", "Bird.Fine", "Bird.Exact"];
const quats = ["Bird.Rough", "Bird.Spin"];
const heights = ["y", "z"].flatMap((up) => ["2 narrower", "3 narrower", "no bits"].map((code) => `${up} has ${code}`));

const wanted = [
  ...each(["run"], ["gap of 1 digits", "gap of 2 digits", "gap of 9 digits"]),
  ...each(["group"], ["usual fields", "position", "mask"]),
  ...each(["Bird.Pos", ...vectors], [4, 5, 6, 7, 8, 10, 13]),
  ...each(["Bird.Pos", "Bird.Far", "Bird.Speed"], ["same widths", ...heights]),
  ...each(["Wing.Tip"], ["y has no bits", "z has no bits"]),
  ...each(["Bird.Pos", ...vectors, ...angles, ...quats], ["whole", "move from the baseline"]),
  ...each(["Midge.Pos"], ["move from the baseline"]),
  ...each(angles, ["wrap"]),
  ...each(["Bird.Side"], ["whole"]),
  ...each(["Bird.Yaw"], [5]),
  ...each(["Bird.Pitch"], [3, 5, 7]),
  ...each(["Bird.Fine", "Bird.Exact"], [26, 28, 30]),
  ...each(["Bird.Gaze"], [10]),
  ...each(["Bird.Rough"], [2]),
  ...each(["Bird.Spin"], [14, 16, 18]),
  ...each(["Bird.Perches", "Bird.Eggs"], ["by element"]),
  ...each(["Bird.Perches", "Bird.Feathers.A.A", "Bird.Feathers.G.H"], ["whole"]),
];
assert.deepEqual(
  wanted.filter((form) => !seen.has(form)),
  [],
  "no run had these forms to compare",
);
