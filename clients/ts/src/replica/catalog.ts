import type { CallDescription, Schema } from "../schema.ts";
import { Form } from "../values/field.ts";
import { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";
import { TransformFields } from "../values/transform.ts";
import { type Track, tracksOf } from "./interpolation.ts";

export interface ClassDefinition {
  readonly number: number;
  readonly name: string;
  readonly subobject: boolean;
  readonly layout: Layout;
  readonly defaults: Struct;
  readonly transform: TransformFields;
  /** The fields that are interpolated. */
  readonly tracks: readonly Track[];
}

export interface CallDefinition extends CallDescription {
  readonly number: number;
  readonly layout: Layout;
  readonly onSubobject: boolean;
}

export type CallKind = "call" | "command" | "request" | "reply";

function kindOf({ command, timeout, answers }: CallDescription): CallKind {
  if (command) return timeout ? "request" : "command";
  return answers ? "reply" : "call";
}

/** A schema, compiled. On the wire, a class or a call is its place here. */
export class Catalog {
  readonly classes: readonly ClassDefinition[];
  readonly calls: readonly CallDefinition[];
  readonly hash: Uint8Array;

  constructor(readonly schema: Schema) {
    const { description, codecs = {} } = schema;
    const hash = description?.hash;
    if (!/^[0-9a-f]{32}$/.test(hash)) throw new TypeError('a client needs the schema that "repgraph schema" writes');
    this.hash = Uint8Array.from(hash.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    this.calls = description.calls.map((call, number) => ({
      ...call,
      number,
      layout: new Layout(call.name, call.fields, codecs),
      onSubobject: description.classes.some(({ name, subobject }) => subobject && name === call.class),
    }));
    this.classes = description.classes.map(({ name, subobject = false, fields, defaults }, number) => {
      const layout = new Layout(name, fields, codecs);
      const lacking = layout.fields.find((field) => field.form === Form.deltas && !field.codec?.applyDelta);
      if (lacking)
        throw new TypeError(
          `${name}.${lacking.name} travels as deltas; give withCodecs a codec with applyDelta for it`,
        );
      const encoded = defaults && Uint8Array.from(atob(defaults), (char) => char.charCodeAt(0));
      const state = encoded ? layout.read(encoded) : layout.zero();
      const transform = new TransformFields(layout.fields, fields);
      return { number, name, subobject, layout, transform, defaults: state, tracks: tracksOf(layout) };
    });
  }

  call(name: string, kind: CallKind): CallDefinition {
    const calls = this.calls.filter((call) => kindOf(call) === kind);
    const found = calls.find((call) => call.name === name);
    if (!found)
      throw new TypeError(
        `there is no ${kind} "${name}"; the schema has: ${calls.map((call) => call.name).join(", ")}`,
      );
    return found;
  }

  /** Names the first way in which the server's description differs from this one. */
  mismatch(json: string): string {
    const place = difference({ ...this.schema.description, hash: "" }, { ...JSON.parse(json), hash: "" }, "");
    return `the client's schema is not the server's${place ? ` at ${place}` : ""}; run "repgraph schema" again`;
  }
}

function difference(here: unknown, there: unknown, path: string): string | undefined {
  if (typeof here !== "object" || typeof there !== "object" || here === null || there === null) {
    const show = (value: unknown) =>
      value === undefined ? "absent" : typeof value === "object" ? "present" : JSON.stringify(value);
    return here === there ? undefined : `${path.slice(1)}, which is ${show(here)} here and ${show(there)} there`;
  }
  const [ours, theirs] = [parts(here), parts(there)];
  for (const key of new Set([...ours.keys(), ...theirs.keys()])) {
    const step = ["classes", "calls", "fields", "type"].includes(key) ? "" : `.${key}`;
    const found = difference(ours.get(key), theirs.get(key), path + step);
    if (found) return found;
  }
  return Array.isArray(here) && [...ours.keys()].join() !== [...theirs.keys()].join()
    ? `${path.slice(1)}, whose order differs`
    : undefined;
}

/** The items of a list are told apart by their names. */
function parts(value: object): Map<string, unknown> {
  return new Map(
    Object.entries(value).map(([key, part]) => [Array.isArray(value) ? String(part?.name ?? key) : key, part]),
  );
}
