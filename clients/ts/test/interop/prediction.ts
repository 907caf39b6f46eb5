// Predicts a pawn of a Go server, on a fake clock, over 100 ms each way with 5% loss and 20 ms of jitter.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, type InputFrame, PredictedSpawns, Prediction, type Spawned } from "@repgraph/client";
import { type PuckState, type PushInput, type SkaterState, schema, type Types } from "../rink.gen.ts";
import { Lockstep } from "./relay.ts";

const idle: PushInput = { Wave: false, Thrust: 0, Turn: 0, Shoot: false };

/** Repeats skate in checks/tsinterop. */
function skate(s: SkaterState, { value, seconds }: InputFrame<PushInput>): boolean {
  s.Yaw += 3 * value.Turn * seconds;
  const [sin, cos] = [Math.sin(s.Yaw), Math.cos(s.Yaw)];
  s.Lean = [0, 0, sin, cos];
  for (const [i, share] of [cos, sin].entries())
    s.Velocity[i] = 0.98 * (s.Velocity[i] + 6 * share * value.Thrust * seconds);
  s.Pos.X += s.Velocity[0] * seconds;
  s.Pos.Y += s.Velocity[1] * seconds;
  s.Heat[1] += value.Thrust / 7;
  if (!value.Shoot || s.Pucks === 0) return false;
  s.Pucks--;
  return true;
}

class Rink extends Lockstep<Types> {
  push = () => idle;
  readonly added: Spawned<PuckState>[] = [];
  readonly me: Prediction<Types, "Skater", "Push"> = new Prediction(this.client, "Skater", "Push", (skater, input) => {
    const added = skate(skater, input) && this.shots.add({ Pos: skater.Pos, Speed: 12 });
    if (added) this.added.push(added);
  });
  readonly shots = new PredictedSpawns(this.me, "Puck", (puck, seconds) => {
    puck.Pos.X += puck.Speed * seconds;
  });

  constructor(build = schema) {
    super({ rink: true }, (now) => new Client(build, { now }));
    this.client.onFault(assert.fail);
    this.client.sample("Push", () => this.push());
    this.draw(3000);
  }

  /** Runs for some milliseconds, and returns where the pawn was drawn in each frame. */
  draw(time: number): SkaterState["Pos"][] {
    const path: SkaterState["Pos"][] = [];
    this.run(time, 60, () => path.push(this.me.smooth()?.Pos ?? { X: NaN, Y: NaN, Z: NaN }));
    return path;
  }

  /** Makes every input differ from the last, so that none can stand in for another. */
  mash(): void {
    let n = 0;
    this.push = () => ({ ...idle, Thrust: Math.sin(1.7 * ++n), Turn: Math.cos(2.3 * n) });
  }

  tap(push: Partial<PushInput>): void {
    this.push = () => {
      this.push = () => idle;
      return { ...idle, ...push };
    };
  }

  /** Runs, and checks that the server confirms each frame as it was first predicted. */
  wantForesight(time: number): void {
    const { client, me } = this;
    const [foreseen, checked, before] = [new Map<number, number>(), new Set<number>(), [...me.corrections]];
    this.run(time, 60, () => {
      assert.ok(me.replica && me.state);
      const now = Math.floor(client.inputClock());
      if (!foreseen.has(now)) foreseen.set(now, me.state.Pos.X);
      const { frame, state, exact } = client.confirmed(me.replica);
      const x = foreseen.get(frame);
      if (!exact || x === undefined) return;
      assert.ok(Math.abs(x - state.Pos.X) < 1e-6, `frame ${frame} was foreseen at ${x}, and is at ${state.Pos.X}`);
      checked.add(frame);
    });
    assert.ok(checked.size > 0.7 * foreseen.size && foreseen.size > time / 40, `${checked.size} of ${foreseen.size}`);
    assert.deepEqual([...me.corrections], before);
  }
}

const steps = (path: number[]) => path.slice(1).map((value, i) => value - path[i]);

test("10,000 inputs need no correction", () => {
  const rink = new Rink();
  rink.mash();
  rink.wantForesight(334_000);
  assert.equal(rink.me.corrections.size, 0);
});

test("an input shows at once, and also between two steps of the client", () => {
  const rink = new Rink();
  rink.push = () => ({ ...idle, Thrust: 1 });
  const before = rink.draw(70).map(({ X }) => X);
  assert.ok(before[before.length - 1] > 0.013 && rink.me.replica?.state.Pos.X === 0);
  rink.draw(1000);
  const between = Array.from({ length: 20 }, () => {
    rink.pause(4);
    return rink.me.smooth()?.Pos.X ?? NaN;
  });
  assert.ok(steps(between).every((step) => step > 0.01 && step < 0.025));
});

test("a push is one correction that eases out, and a teleport is not eased", () => {
  const rink = new Rink();
  rink.act("push");
  const eased = steps(rink.draw(2000).map(({ Y }) => Y));
  assert.deepEqual([[...rink.me.corrections], rink.me.smooth()?.Pos.Y], [[["Pos", 1]], 2]);
  assert.ok(eased.every((step) => step >= 0 && step < 0.4) && eased.filter((step) => step > 0.01).length > 12);
  rink.act("teleport");
  assert.deepEqual([...new Set(rink.draw(1000).map(({ Y }) => Y))], [2, 4]);
});

test("a pawn is drawn in the world, with no jump as it gets on and off", () => {
  const rink = new Rink();
  rink.push = () => ({ ...idle, Thrust: 0.3 });
  for (const act of ["board", "alight"]) {
    rink.act(act);
    const path = rink.draw(3000);
    assert.equal(rink.me.replica?.rides, act === "board");
    const longest = Math.max(...path.slice(1).map(({ X, Y }, i) => Math.hypot(X - path[i].X, Y - path[i].Y)));
    assert.ok(longest < 0.3, `it jumps by ${longest}`);
    rink.wantForesight(3000);
  }
});

test("a shot shows at once and is matched, or is withdrawn if the server refuses it", () => {
  const rink = new Rink();
  rink.tap({ Shoot: true });
  rink.draw(100);
  const [puck] = rink.shots;
  assert.equal(puck.replica === undefined, true);
  const path: number[] = [];
  rink.run(2000, 60, () => path.push(puck.smooth().Pos.X));
  assert.ok(steps(path).every((step) => 60 * step > 10.5 && 60 * step < 14));
  assert.ok(puck.replica?.present && [...rink.shots].length === 1);

  rink.act("disarm");
  rink.tap({ Shoot: true });
  rink.draw(100);
  assert.equal([...rink.shots].length, 2);
  rink.draw(1500);
  assert.deepEqual([[...rink.shots].length, rink.added.map(({ withdrawn }) => withdrawn)], [1, [false, true]]);
});

test("prediction goes on across a resume", () => {
  const rink = new Rink();
  const pawn = rink.me.replica;
  rink.mash();
  for (const outage of [30, 1000, 8000]) {
    rink.act("break");
    rink.draw(outage);
    rink.redial();
    rink.draw(3000);
    assert.ok(pawn && rink.me.replica === pawn && !rink.client.away);
    rink.wantForesight(5000);
  }
});

test("a build with other fields and an input that the server lacks needs no correction", () => {
  const description = structuredClone(schema.description);
  description.hash = "0".repeat(32);
  description.classes[1].fields.shift();
  description.classes[1].fields.reverse();
  description.calls[0].fields.shift();
  description.calls[0].fields[0].type = { kind: "float", bits: 64, float: 64 };
  description.calls.unshift({ name: "Bell", command: true, input: true, fields: [] });
  const rink = new Rink({ description });
  rink.client.sample("Bell" as "Push", () => idle);
  rink.mash();
  rink.wantForesight(10_000);
  assert.ok(rink.client.inputAt("Bell" as "Push", rink.client.frame).missing);
});

test("an input that breaks its tags is a fault, and is missing", () => {
  const rink = new Lockstep({ rink: true }, (now) => new Client(schema, { now, onError: (e) => errors.push(e) }));
  const errors: unknown[] = [];
  rink.client.sample("Push", () => ({ ...idle, Thrust: 2 }));
  rink.run(1000);
  assert.match(String(errors[0]), /Push.Thrust/);
  assert.ok(rink.client.connected && rink.client.inputAt("Push", Math.floor(rink.client.inputClock())).missing);
});
