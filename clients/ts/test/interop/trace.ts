import { readFileSync } from "node:fs";
import type { Replica } from "@repgraph/client";
import { type Input, player } from "../playback.ts";
import type { ShoutArgs } from "../zoo.gen.ts";
import { doorCount, newClient, placeDoor } from "../zoo.ts";

/** One frame of a Go client, as checks/tsinterop records it. */
export interface Step extends Input {
  now: number;
  level?: boolean;
  forget?: boolean;
  place?: { door: number; flaw: string }[];
  resume?: boolean;
  predict?: number[];
  events: unknown[][];
  heard: unknown[];
  world: Record<string, unknown>;
  copies: unknown[];
  pawn: number;
  frame: number;
  smooth: Record<string, number[]>;
  drawnTime: number;
  roundTrip: number;
}

export interface Trace {
  name: string;
  /** The interpolation delay, or 0. */
  delay: number;
  steps: Step[];
}

export function load<T>(path: string): T {
  return parse(readFileSync(path, "utf8"));
}

export function parse<T>(json: string): T {
  return JSON.parse(json, (_, value) => {
    if (value?.$map) return new Map(value.$map);
    if (value?.$bytes !== undefined) return Uint8Array.from(Buffer.from(value.$bytes, "base64"));
    return value?.$date === undefined ? value : new Date(value.$date);
  });
}

/** Returns a copy in which a bigint is a number if that is exact, and otherwise text, as in a trace. */
export function plain(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || value === null || value instanceof Date || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [plain(key), plain(item)]));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

/** Undoes {@link plain} for the zoo's values. */
export function withBigInts(values: ShoutArgs): ShoutArgs {
  return { ...values, Signed: BigInt(values.Signed), Huge: BigInt(values.Huge), Fixed: BigInt(values.Fixed) };
}

/** Returns a client that is set up like the watcher in checks/tsinterop, and a function that has it take a step. */
export function newWatcher(prepare?: (packet: string) => Uint8Array, interpolationDelay = 0) {
  let now = 0;
  const client = newClient({ now: () => now, interpolationDelay });
  const beasts = client.classes.Beast;
  const play = player(client, prepare);
  const deferred: Replica[] = [];
  const copies = Array.from({ length: doorCount }, (_, i) => placeDoor(client, i));
  const heard: unknown[] = [];
  const hear = (what: string, { id }: Replica, detail: unknown) => heard.push([what, id, plain(detail)]);

  client.onFault(() => {});
  beasts.deferEnter((beast) => beast.state.Values.On && deferred.push(beast) > 0);
  client.classes.Door.deferEnter((door) => door.state.Open && deferred.push(door) > 0);
  beasts.onChange((beast, old) => hear("change", beast, [old.Pos, old.Values.Series]));
  beasts.onField("Friend", (beast, old) => hear("Friend", beast, old.Friend));
  beasts.onField("Values", (beast, old) => hear("Values", beast, old.Values.Scores));
  beasts.onField("Secret", (beast, old) => hear("Secret", beast, old.Secret));
  beasts.onField("Secret", (beast, old) => hear("always", beast, old.Secret), { always: true });
  for (const field of ["Bag", "Values.Series", "Values.Scores"] as const) {
    beasts.onElement(field, (beast, { kind, key, old, value }) => {
      hear(
        field,
        beast,
        [kind, key, old, value].filter((part) => part !== undefined),
      );
    });
  }

  function take(step: Step): unknown[] {
    now = step.now;
    if (step.forget) client.forgetLevel("cellar");
    for (const { door, flaw } of step.place ?? []) copies[door] = placeDoor(client, door, flaw);
    if (step.level === true) client.loadLevel("cellar");
    if (step.level === false) client.unloadLevel("cellar");
    for (const replica of step.resume ? deferred.splice(0) : []) replica.resume();
    for (const id of step.predict ?? []) {
      const state = beasts.get(id)?.edit();
      if (state) state.Secret = 3;
      state?.Bag.delete(1);
    }
    play(step);
    client.flush();
    return heard.splice(0);
  }
  return { client, take, copies };
}
