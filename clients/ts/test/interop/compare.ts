// Gives the client each trace's packets, and checks every frame against what the Go client made of them.
import assert from "node:assert/strict";
import { inspect } from "node:util";
import type { ClientEvent } from "@repgraph/client";
import { load, newWatcher, plain, type Trace } from "./trace.ts";

const counts = new Map<string, number>();
const count = (what: string) => counts.set(what, (counts.get(what) ?? 0) + 1);

/** The elements of a map that is replaced whole change in no fixed order. */
const unordered = (items: unknown[]) => items.map((item) => inspect(item, { sorted: true, depth: null })).sort();

function summary(event: ClientEvent): unknown[] {
  const id = "replica" in event ? (event.replica?.id ?? 0) : 0;
  count(event.type === "leave" ? event.reason : event.type);
  if (event.type === "call") return [event.type, id, [event.name, plain(event.args)]];
  return [event.type, id, event.type === "leave" ? event.reason : null];
}

for (const path of process.argv.slice(2)) {
  const { name, steps, delay } = load<Trace>(path);
  const { client, take, copies } = newWatcher(undefined, delay);
  const events: ClientEvent[] = [];
  client.onEvent((event) => events.push(event));
  for (const step of steps) {
    const heard = take(step);
    // A trace has no acks, by which the client could measure this.
    Reflect.get(client, "world").smoother.timeline.losses.roundTrip = step.roundTrip;
    try {
      assert.deepEqual(events.splice(0).map(summary), step.events);
      assert.deepEqual(unordered(heard), unordered(step.heard));
      assert.equal(client.frame, step.frame);
      const world = [...client.replicas()].map((r) => [
        r.id,
        [r.className, r.parent?.id ?? 0, r.owned, r.role === "autonomous", r.stale, plain(r.state)],
      ]);
      assert.deepEqual(Object.fromEntries(world), step.world);
      assert.deepEqual(
        copies.map((copy) => [copy.id, copy.present, copy.stale, plain(copy.state)]),
        step.copies,
      );
      assert.equal(client.pawn?.id ?? 0, step.pawn);
      assert.ok(Math.abs(client.drawnTime - step.drawnTime) < 1e-3, "the drawn time differs");
      const drawn = client.classes.Beast.drawn();
      assert.deepEqual(drawn.map(({ id }) => String(id)).sort(), Object.keys(step.smooth).sort());
      for (const beast of drawn) {
        const { Pos, Yaw, Values } = beast.smooth();
        const { Spin, Tilt, Speed, Tenths, Ranged } = Values;
        const [x, y, z, yaw, ...others] = step.smooth[beast.id];
        const gaps = [...Spin, Tilt.X, Tilt.Y, Tilt.Z, Tilt.W, Speed.X, Tenths, Ranged].map(
          (value, i) => value - others[i],
        );
        assert.ok(Math.hypot(...gaps) < 1e-3, "smooth() blends otherwise");
        assert.ok(Math.hypot(Pos.X - x, Pos.Y - y, Pos.Z - z, Math.sin((Yaw - yaw) / 2)) < 1e-4, "smooth() differs");
      }
    } catch (error) {
      console.error(`${name}, at ${step.now} ms:`, client.reason ?? "");
      throw error;
    }
    count("frames");
  }
}

console.log(counts);
for (const kind of [
  "complete",
  "view incomplete",
  "view complete",
  "change",
  "stale",
  "call",
  "destroyed",
  "relevancy",
  "level unloaded",
  "torn off",
  "disconnected",
  "level refused",
]) {
  assert.ok(counts.has(kind), `no run had a "${kind}" to compare`);
}
