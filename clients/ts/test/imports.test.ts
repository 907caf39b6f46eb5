import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

function importsOf(file: string): string[] {
  const statements = readFileSync(new URL(file), "utf8").matchAll(/(?:from|import) ?\(?"(\.[^"]+)"/g);
  return [...statements].map(([, path]) => new URL(path, file).href);
}

test("no files import each other in a circle, even for types alone", () => {
  const source = new URL("../src/", import.meta.url).href;
  const checked = new Set<string>();
  const visit = (file: string, importers: readonly string[]) => {
    const chain = [...importers, file];
    assert.ok(!importers.includes(file), chain.slice(chain.indexOf(file)).join(" imports ").replaceAll(source, ""));
    if (checked.has(file)) return;
    for (const imported of importsOf(file)) visit(imported, chain);
    checked.add(file);
  };
  visit(`${source}index.ts`, []);
  assert.ok(checked.has(`${source}replica/object.ts`));
});
