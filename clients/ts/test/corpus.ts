// Plays a case in the format of docs/protocol-corpus.md.
import assert from "node:assert/strict";
import { dirname, resolve } from "node:path";
import { Client, type ClientEvent, type Codec, type Replica, type SchemaDescription } from "@repgraph/client";
import { load, plain } from "./interop/trace.ts";
import { type Input, player } from "./playback.ts";

type Properties = Record<string, unknown>;

type Action =
  | ["load" | "unload" | "forget" | "defer", string]
  | ["admit", number]
  | ["place" | "attach", path: string, className: string, state: Properties];

interface Step extends Input {
  at: number;
  do?: Action[];
  events?: unknown[][];
  changes?: Record<string, Properties | null>;
}

const diary: Codec<Uint8Array> = {
  decode: (bytes) => bytes,
  applyDelta: (old, delta) => Uint8Array.of(...(delta[0] ? old : []), ...delta.subarray(1)),
};

class Viewer {
  private now = 0;
  private readonly client: Client;
  private readonly play: (input: Input) => void;
  private readonly events: ClientEvent[] = [];
  private readonly copies = new Map<string, Replica>();
  private readonly deferred = new Map<number, Replica>();

  constructor(private readonly description: SchemaDescription) {
    this.client = new Client({ description, codecs: { "Beast.Diary": diary } }, { now: () => this.now });
    this.play = player(this.client, (base64) => Uint8Array.from(Buffer.from(base64, "base64")));
    this.client.onEvent((event) => this.events.push(event));
    this.client.onLevelRefused(() => {});
    this.client.onFault(assert.fail);
  }

  /** Returns the step's events. */
  take(step: Step): unknown[][] {
    this.now = step.at;
    for (const action of step.do ?? []) this.do(action);
    this.play(step);
    this.client.flush();
    return this.events.splice(0).map((event) => this.summary(event));
  }

  private do(action: Action): unknown {
    const { client, copies } = this;
    switch (action[0]) {
      case "load":
        return client.loadLevel(action[1]);
      case "unload":
        return client.unloadLevel(action[1]);
      case "forget":
        return client.forgetLevel(action[1]);
      case "defer":
        return client.classes[action[1]].deferEnter((actor) => this.deferred.set(actor.id, actor).size > 0);
      case "admit":
        return this.deferred.get(action[1])?.resume();
      default: {
        const [verb, path, className, state] = action;
        const [level, name, part] = path.split("/");
        const replicas = client.classes[className];
        if (verb === "place") return copies.set(path, replicas.place({ level, name }, state));
        return copies.set(path, replicas.attachPlaced(copies.get(`${level}/${name}`) as Replica, part, state));
      }
    }
  }

  private summary(event: ClientEvent): unknown[] {
    if (event.type === "call") return ["call", event.replica?.id ?? 0, event.name, this.fields(event.name, event.args)];
    if (event.type === "leave") return ["leave", event.replica.id, event.reason];
    if (event.type === "level refused") return [event.type, event.level];
    return "replica" in event ? [event.type, event.replica.id] : [event.type];
  }

  view(): Record<string, Properties> {
    const { client } = this;
    const view: Record<string, Properties> = {
      client: { frame: client.frame, clock: client.time > 0, pawn: client.pawn?.id ?? 0 },
    };
    for (const r of client.replicas()) {
      view[r.id] = {
        ...this.fields(r.className, r.state),
        $class: r.className,
        $parent: r.parent?.id ?? 0,
        $stale: r.stale,
        $owned: r.owned,
        $autonomous: r.role === "autonomous",
        $ride: r.rides ? [r.carrier?.id ?? 0, ...r.worldPosition().map((axis) => Math.round(1000 * axis) || 0)] : null,
      };
    }
    for (const [path, r] of this.copies) {
      view[path] = {
        ...this.fields(r.className, r.state),
        $id: r.id,
        $present: r.present,
        $stale: r.present && r.stale,
      };
    }
    return view;
  }

  private fields(classOrCall: string, state: unknown): Properties {
    const { classes, calls } = this.description;
    const fields = [...classes, ...calls].find(({ name }) => name === classOrCall)?.fields ?? [];
    const at = (path: string) => path.split(".").reduce((holder, name) => (holder as Properties)[name], state);
    return Object.fromEntries(fields.map(({ name }) => [name, plain(at(name))]));
  }
}

/** Throws at the first step whose events or view are not the file's. */
export function playCase(path: string): void {
  const { schema, steps } = load<{ schema: string; steps: Step[] }>(path);
  const viewer = new Viewer(load(resolve(dirname(path), schema)));
  const view: Record<string, Properties> = {};
  for (const step of steps) {
    const { at, events = [], changes = {} } = step;
    for (const [name, properties] of Object.entries(changes)) {
      if (properties) view[name] = { ...view[name], ...properties };
      else delete view[name];
    }
    assert.deepEqual({ at, events: viewer.take(step), view: viewer.view() }, { at, events, view });
  }
}
