import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { playCase } from "./corpus.ts";

const folder = fileURLToPath(new URL("../../corpus/", import.meta.url));
const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
assert.notEqual(files.length, 0, "the corpus is empty");

for (const name of files) test(`the corpus's ${name} gives its events and states`, () => playCase(folder + name));
