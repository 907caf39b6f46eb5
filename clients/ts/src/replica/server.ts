import { BitReader } from "../bits/reader.ts";
import { ClassBridge } from "../bridge/class.ts";
import { Budget, Converter, refusal } from "../bridge/convert.ts";
import { checkFields, checkNames } from "../bridge/described.ts";
import { placeholder } from "../bridge/placeholder.ts";
import { Plan } from "../bridge/plan.ts";
import { messageOf, Reason } from "../reason.ts";
import type { CallDescription, ClassDescription, SchemaDescription } from "../schema.ts";
import { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";
import { fromBase64 } from "../values/text.ts";
import { TransformFields } from "../values/transform.ts";
import { type CallDefinition, type Catalog, type ClassDefinition, hashOf, kindOf } from "./catalog.ts";

/** Thrown for a command that the server's build does not have. The command is skipped, and the connection goes on. */
export class ServerLacksError extends Error {
  override readonly name = "ServerLacksError";
}

/** One of the server's calls, as it is on the wire. */
export interface ServerCall extends CallDescription {
  readonly number: number;
  readonly onSubobject: boolean;
  /** Unset if the client's build lacks it. */
  readonly own: CallDefinition | undefined;
  /** Unset if the client's own layout reads and writes the server's bits. */
  readonly plan: Plan | undefined;
}

/**
 * What a session's numbers and bits mean. That is the client's own schema, unless the server has described another.
 * Only the decoder and the commands use it: all behind them is in the client's own terms.
 */
export class ServerSchema {
  hash: Uint8Array;
  build: number;
  differs = false;
  /** These two are by the server's numbers. */
  classes: readonly ClassDefinition[];
  calls: readonly ServerCall[];
  readonly budget = new Budget();
  private readonly converter: Converter;
  private callsByOwn: ReadonlyMap<CallDefinition | undefined, ServerCall>;

  constructor(private readonly catalog: Catalog) {
    this.hash = catalog.hash;
    this.build = catalog.schema.description.build ?? 0;
    this.classes = catalog.classes;
    this.calls = catalog.calls.map((own) => ({ ...own, own, plan: undefined }));
    this.callsByOwn = new Map(this.calls.map((call) => [call.own, call]));
    this.converter = new Converter(catalog.schema.codecs ?? {}, this.budget);
    for (const definition of catalog.classes) definition.bridge = undefined;
  }

  /**
   * Takes the server's description. It throws the reason if the two schemas cannot be bridged. A session that has ended
   * adapts only its calls, as the classes may by now be another's.
   */
  adapt(json: string, onlyCalls: boolean): void {
    this.differs = true;
    try {
      const server: SchemaDescription = JSON.parse(json);
      this.hash = hashOf(server);
      this.checkBuild(server);
      checkNames(server.classes);
      checkNames(server.calls);
      const classes = new Map(this.catalog.classes.map((own) => [own.name, own]));
      const calls = new Map(this.catalog.calls.map((own) => [own.name, own]));
      if (!onlyCalls) this.classes = server.classes.map((theirs) => this.pairClass(theirs, classes.get(theirs.name)));
      const parts = new Set(server.classes.filter(({ subobject }) => subobject).map(({ name }) => name));
      this.calls = server.calls.map((theirs, number) => {
        const own = calls.get(theirs.name);
        const onSubobject = parts.has(theirs.class ?? "");
        return { ...theirs, number, onSubobject, own, plan: this.planCall(theirs, own) };
      });
      this.callsByOwn = new Map(this.calls.map((call) => [call.own, call]));
    } catch (error) {
      if (error instanceof Reason) throw error;
      const cause = messageOf(error).slice(0, 400);
      throw new Reason("incompatible", `the server's schema differs, and its description cannot be read: ${cause}`);
    }
  }

  private checkBuild({ name, build = 0 }: SchemaDescription): void {
    const own = this.catalog.schema.description;
    if (name !== own.name)
      throw refusal("the schema", `named ${name}`, `named ${own.name}`, "they are different games");
    if (!Number.isInteger(build)) throw new TypeError("its build is no number");
    if (build < (own.oldest ?? 0)) {
      const rule = `build ${own.build} plays with none older than ${own.oldest}`;
      throw new Reason("incompatible", `the server's build is ${build}, and ${rule}; update the server`);
    }
    this.build = build;
  }

  private pairClass(theirs: ClassDescription, own: ClassDefinition | undefined): ClassDefinition {
    if (!own) return this.unknownClass(theirs);
    if (roleOfClass(theirs) !== roleOfClass(own))
      throw refusal(own.name, roleOfClass(theirs), roleOfClass(own), "give the class a new name");
    const ours = this.catalog.schema.description.classes[own.number];
    if (sameFields(theirs, ours) && theirs.defaults === ours.defaults) return own;
    own.bridge = this.bridge(theirs, own.layout, theirs.defaults ?? "");
    const most = 4096 + 8 * fromBase64(ours.defaults ?? "").length;
    const size = own.bridge.defaultsSize;
    if (size > most) {
      const advice = `the server's hold ${size} bytes and elements, and the client takes ${most}; set those at the spawn`;
      throw refusal(own.name, "declared with some defaults", "declared with others", advice);
    }
    return own;
  }

  private unknownClass(theirs: ClassDescription): ClassDefinition {
    const { server, own } = placeholder(checkFields(theirs.fields));
    const layout = new Layout("unknown", own, {});
    const bridge = this.bridge({ ...theirs, fields: server }, layout, theirs.defaults ?? "");
    return {
      number: -1,
      name: layout.name,
      subobject: theirs.subobject === true,
      layout,
      transform: new TransformFields(layout.fields, own),
      defaults: layout.zero(),
      bridge,
    };
  }

  private bridge(theirs: ClassDescription, layout: Layout, defaults: string): ClassBridge {
    const fields = checkFields(theirs.fields);
    this.budget.reset(defaults.length);
    return new ClassBridge(fields, new Plan(fields, layout, this.converter), fromBase64(defaults));
  }

  private planCall(theirs: CallDescription, own: CallDefinition | undefined): Plan | undefined {
    if (own && roleOfCall(theirs) !== roleOfCall(own))
      throw refusal(own.name, roleOfCall(theirs), roleOfCall(own), "give it a new name");
    if (!own || sameFields(theirs, own)) return undefined;
    return new Plan(checkFields(theirs.fields), own.layout, this.converter);
  }

  /** Returns the server's number for a call of the client's schema, or -1 if it lacks that. */
  numberOf(own: CallDefinition): number {
    return this.callsByOwn.get(own)?.number ?? -1;
  }

  /** Returns what the arguments that {@link translate} has made mean to the client. */
  readBack(own: CallDefinition, args: Uint8Array): Struct {
    this.budget.reset(args.length);
    return this.callsByOwn.get(own)?.plan?.read(new BitReader(args), undefined).args ?? own.layout.read(args);
  }

  /** Turns a command of the client's schema into the server's. It throws if the server lacks it, or would refuse it. */
  translate(own: CallDefinition, args: Uint8Array): { call: ServerCall; args: Uint8Array } {
    const call = this.callsByOwn.get(own);
    if (!call) throw new ServerLacksError(`${own.name}: the server's build does not have it`);
    return { call, args: call.plan ? call.plan.write(own.layout.read(args)) : args };
  }
}

function roleOfClass({ subobject }: { subobject?: boolean }): string {
  return subobject ? "a subobject" : "an actor";
}

/** Says all of a call that must be the same on both sides. */
function roleOfCall(call: CallDescription): string {
  return `a ${kindOf(call)}${call.class ? ` on ${call.class}` : ""}`;
}

function sameFields(a: { fields: unknown }, b: { fields: unknown }): boolean {
  return JSON.stringify(a.fields) === JSON.stringify(b.fields);
}
