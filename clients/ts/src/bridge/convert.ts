import { Reason } from "../reason.ts";
import type { Codecs, TypeDescription } from "../schema.ts";
import { compile } from "../values/compile.ts";
import { type ArrayType, type CollectionType, dictionary, optional, slice, within } from "../values/containers.ts";
import type { Struct } from "../values/plain.ts";
import type { ValueType } from "../values/type.ts";
import { absent, withoutAxes } from "./absent.ts";
import { holdsNothing } from "./described.ts";
import { type Conversion, convertAxes, convertNumber } from "./numbers.ts";

/** Bounds the values that the client makes beyond those that it is sent, since one bit could stand for a large struct. */
export class Budget {
  private left = 0;

  /** Is for a packet or a message of so many bytes. */
  reset(size: number): void {
    this.left = 2 ** 17 + 16 * size;
  }

  spend(values: number, path: string): void {
    this.left -= values;
    if (this.left < 0)
      throw new Reason("overflow", `${path}: its elements are too much larger in this build than as they were sent`);
  }
}

const families: ReadonlyMap<string, string> = new Map([
  ["float", "int"],
  ["stepped", "int"],
  ["angle", "int"],
  ["position", "vector"],
  ["name", "string"],
  ["list", "map"],
]);

/** Returns the same kind for all whose values can stand for each other. */
function familyOf({ kind }: TypeDescription): string {
  return families.get(kind) ?? kind;
}

/** Returns the reason for a change that cannot be bridged. */
export function refusal(place: string, server: string, own: string, advice: string): Reason {
  const [name, theirs] = [place.slice(0, 200), server.slice(0, 200)];
  return new Reason("incompatible", `${name} is ${theirs} on the server and ${own} on the client: ${advice}`);
}

export function otherKind(path: string, server: string, own: string): Reason {
  return refusal(path, server, own, "neither converts to the other; give the field a new name");
}

/** Counts the values within the zero of a type. */
function sizeOf({ kind, length = 0, elem, fields = [] }: TypeDescription): number {
  if (kind === "array" && elem) return 1 + length * sizeOf(elem);
  return fields.reduce((sum, field) => sum + sizeOf(field.type), 1 + length);
}

/** Returns the conversions of a number, a vector or a quat, or nothing for any other type. */
export function numericConversions(server: TypeDescription, own: TypeDescription) {
  if (familyOf(own) === "int") return { inward: convertNumber(server, own), outward: convertNumber(own, server) };
  return familyOf(own) === "vector" || own.kind === "quat" ? convertAxes(server, own) : undefined;
}

/** Builds types whose bits are the server's, and whose values are the client's. */
export class Converter {
  constructor(
    private readonly codecs: Codecs,
    private readonly budget: Budget,
  ) {}

  /** It throws if the two cannot stand for each other. `repeated` says that they are within a collection. */
  convert(server: TypeDescription, own: TypeDescription, path: string, repeated = false): ValueType {
    if (familyOf(server) !== familyOf(own)) throw otherKind(path, server.kind, own.kind);
    if (own.kind === "custom" && server.codec !== own.codec) throw otherKind(path, `${server.codec}`, `${own.codec}`);
    const plain = compile(own, path, this.codecs);
    const zero = () => plain.zero();
    const numeric = numericConversions(server, own);
    if (numeric) return { zero, ...converting(compile(withoutAxes(server), "", {}), numeric.inward, numeric.outward) };
    switch (familyOf(own)) {
      case "struct":
        return { zero, ...this.struct(server, own, path, repeated) };
      case "array":
        return this.array(server, own, path, repeated) as ValueType;
      case "optional":
        return optional(this.elem(server, own, path, true));
      case "slice":
      case "map":
        return this.collection(server, own, path);
      default:
        return compile(server, path, this.codecs);
    }
  }

  private elem(server: TypeDescription, own: TypeDescription, path: string, repeated: boolean): ValueType {
    return this.convert(server.elem as TypeDescription, own.elem as TypeDescription, path, repeated);
  }

  private struct(
    server: TypeDescription,
    own: TypeDescription,
    path: string,
    repeated: boolean,
  ): Pick<ValueType, "read" | "write"> {
    const lacking = new Map((own.fields ?? []).map(({ name, type }) => [name, type]));
    const members = (server.fields ?? []).map(({ name, type }) => {
      const ours = lacking.get(name);
      if (!ours || holdsNothing(ours)) return { name: undefined, type: absent(type) };
      lacking.delete(name);
      return { name, type: this.convert(type, ours, `${path}.${name}`, repeated) };
    });
    const added = [...lacking].map(([name, type]) => ({ name, type: compile(type, `${path}.${name}`, this.codecs) }));
    const growth = repeated ? [...lacking.values()].reduce((sum, type) => sum + sizeOf(type), 0) : 0;
    return {
      read: (reader, names) => {
        this.budget.spend(growth, path);
        const value: Struct = {};
        for (const { name, type } of members) {
          const member = type.read(reader, names);
          if (name !== undefined) value[name] = member;
        }
        for (const { name, type } of added) value[name] = type.zero();
        return value;
      },
      write(writer, value) {
        for (const { name, type } of members) {
          if (name === undefined) type.write(writer, undefined);
          else within(name, () => type.write(writer, (value as Struct)[name]));
        }
      },
    };
  }

  private array(server: TypeDescription, own: TypeDescription, path: string, repeated: boolean): ArrayType {
    const { length = 0 } = server;
    const { length: ownLength = 0 } = own;
    const elem = this.elem(server, own, path, repeated);
    const shared = Math.min(length, ownLength);
    const rest = absent({ ...server, length: length - shared });
    const growth = repeated ? sizeOf({ ...own, length: ownLength - shared }) - 1 : 0;
    return {
      length,
      elem,
      zero: () => Array.from({ length: ownLength }, () => elem.zero()),
      read: (reader, names) => {
        this.budget.spend(growth, path);
        const items = Array.from({ length: ownLength }, (_, i) =>
          i < shared ? elem.read(reader, names) : elem.zero(),
        );
        rest.read(reader, names);
        return items;
      },
      write(writer, items) {
        for (const item of items.slice(0, shared)) elem.write(writer, item);
        rest.write(writer, undefined);
      },
    };
  }

  private collection(server: TypeDescription, own: TypeDescription, path: string): CollectionType<unknown> {
    const { limit = 0 } = server;
    const elem = this.elem(server, own, path, true);
    const key = server.key && this.key(server.key, own.key as TypeDescription, path);
    const each = sizeOf(own.elem as TypeDescription);
    const type = (key ? dictionary(limit, key, elem) : slice(limit, elem)) as CollectionType<unknown>;
    return {
      ...type,
      read: (reader, names) => {
        const count = reader.count(limit);
        this.budget.spend(Math.max(count - (own.limit ?? 0), 0) * each, path);
        if (!key) return Array.from({ length: count }, () => elem.read(reader, names));
        const map = new Map<unknown, unknown>();
        for (let left = count; left > 0; left--) map.set(key.read(reader, names), elem.read(reader, names));
        map.delete(undefined);
        return map;
      },
    };
  }

  /** A key that does not fit is read as `undefined`, since the nearest may be another element's. */
  private key(server: TypeDescription, own: TypeDescription, path: string): ValueType {
    const type = this.convert(server, own, path);
    if (own.kind !== "int") return type;
    const plain = compile(server, "", {});
    const inward = convertNumber(server, own);
    return {
      ...type,
      read(reader) {
        let fits = true;
        const key = inward(plain.read(reader, undefined), (misfit) => {
          fits = false;
          reader.noteThrown(misfit);
        });
        return fits ? key : undefined;
      },
    };
  }
}

function converting(type: ValueType, inward: Conversion, outward: Conversion): Pick<ValueType, "read" | "write"> {
  const refuse = ({ message }: Error) => {
    throw new RangeError(`${message} the server's type`);
  };
  return {
    read: (reader, names) => inward(type.read(reader, names), (misfit) => reader.noteThrown(misfit)),
    write: (writer, value) => type.write(writer, outward(value, refuse)),
  };
}
