import type { Codec, Codecs, FieldDescription, TypeDescription } from "../schema.ts";
import { type Blend, blendOf } from "./blend.ts";
import { compile } from "./compile.ts";
import type { Struct } from "./plain.ts";
import type { ValueType } from "./type.ts";

/** How a field's changes travel. */
export const Form = { whole: 0, position: 1, vector: 2, rotation: 3, array: 4, elements: 5, deltas: 6 } as const;

const formsByKind: Record<string, number | undefined> = {
  position: Form.position,
  vector: Form.vector,
  angle: Form.rotation,
  quat: Form.rotation,
  array: Form.array,
};

/** Whether a clause of a condition, such as "to=initial|owner", is met by all to whom an object is new. */
function admitsInitial(clause: string): boolean {
  const [option, traits] = clause.split("=");
  return option === "to" && traits.split("|").includes("initial");
}

/** One field of a class or a call, and its place in a state's nested objects. */
export class Field {
  readonly name: string;
  readonly description: TypeDescription;
  readonly type: ValueType;
  /** Set if it is blended, or holds a value that is. */
  readonly blend: Blend | undefined;
  readonly form: number;
  readonly codec: Codec<unknown> | undefined;
  /** The nested structs that it lies in, outermost first. */
  readonly outer: readonly string[];
  readonly key: string;
  /** Whether every client gets it when its object enters. Any other field may be secret. */
  readonly isPublic: boolean;
  /** Whether an update can carry it as a move. */
  readonly isMotion: boolean;
  /** Whether it is a motion field that everyone sees. */
  readonly isUsual: boolean;
  private readonly condition: string | undefined;
  /** Whether it holds the number of the last command handled. */
  readonly handled: boolean;

  constructor(
    readonly index: number,
    { name, type, update, condition, handled = false }: FieldDescription,
    owner: string,
    codecs: Codecs,
    compiled: ValueType = compile(type, `${owner}.${name}`, codecs),
  ) {
    const path = `${owner}.${name}`;
    const names = name.split(".");
    this.name = name;
    this.condition = condition;
    this.description = type;
    this.type = compiled;
    this.handled = handled;
    this.blend = blendOf(type);
    this.codec = codecs[path];
    this.key = names[names.length - 1];
    this.isPublic = !condition || condition.split(",").every(admitsInitial);
    this.outer = names.slice(0, -1);
    if (update === "elements" || update === "deltas") this.form = Form[update];
    else this.form = formsByKind[type.kind] ?? Form.whole;
    this.isMotion = this.form >= Form.position && this.form <= Form.rotation;
    this.isUsual = this.isMotion && !condition;
  }

  /** Whether a client that has some traits, such as "owner", is sent it. */
  admits(traits: readonly string[]): boolean {
    return (this.condition?.split(",") ?? []).every((clause) => {
      const [option, named] = clause.split("=");
      return named.split("|").some((trait) => traits.includes(trait)) === (option === "to");
    });
  }

  /** Returns the object that holds the field. */
  holder(state: Struct): Struct {
    let holder = state;
    for (let i = 0; i < this.outer.length; i++) holder = holder[this.outer[i]] as Struct;
    return holder;
  }

  get(state: Struct): unknown {
    return this.holder(state)[this.key];
  }

  set(state: Struct, value: unknown): void {
    this.holder(state)[this.key] = value;
  }
}
