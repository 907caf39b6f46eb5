import type { ClassBridge } from "../bridge/class.ts";
import type { CallDescription, Schema, SchemaDescription } from "../schema.ts";
import { Form } from "../values/field.ts";
import { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";
import { fromBase64 } from "../values/text.ts";
import { TransformFields } from "../values/transform.ts";

export interface ClassDefinition {
  /** It is -1 for a class that only the server has. */
  readonly number: number;
  readonly name: string;
  readonly subobject: boolean;
  readonly layout: Layout;
  readonly defaults: Struct;
  readonly transform: TransformFields;
  /** Set while the server's class is not quite this one. */
  bridge: ClassBridge | undefined;
}

export interface CallDefinition extends CallDescription {
  readonly number: number;
  readonly layout: Layout;
  readonly onSubobject: boolean;
}

export type CallKind = "call" | "command" | "input" | "request" | "reply";

export function hashOf(description: SchemaDescription | undefined): Uint8Array {
  const hash = description?.hash ?? "";
  if (!/^[0-9a-f]{32}$/.test(hash)) throw new TypeError('a client needs the schema that "repgraph schema" writes');
  return Uint8Array.from(hash.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

export function kindOf({ command, input, timeout, answers }: CallDescription): CallKind {
  if (input) return "input";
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
    this.hash = hashOf(description);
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
      const state = defaults ? layout.read(fromBase64(defaults)) : layout.zero();
      const transform = new TransformFields(layout.fields, fields);
      return { number, name, subobject, layout, transform, defaults: state, bridge: undefined };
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
}
