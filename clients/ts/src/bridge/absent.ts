import type { TypeDescription } from "../schema.ts";
import { compile } from "../values/compile.ts";
import { Quantizer } from "../values/numbers.ts";
import { fromBase64 } from "../values/text.ts";
import type { ValueType } from "../values/type.ts";
import { maxCommandArguments } from "../values/weight.ts";

/** A type that only the server has. It has the parts of any container, so that a field of it can be read by element. */
interface AbsentType extends ValueType {
  readonly limit: number;
  readonly length: number;
  readonly key: ValueType | undefined;
  readonly elem: ValueType | undefined;
}

/** Reading such a type makes nothing, and writing it gives the valid value that is nearest to zero. */
export function absent(type: TypeDescription): AbsentType {
  const { kind, limit = 0, length = 0 } = type;
  const key = type.key && absent(type.key);
  const elem = type.elem && absent(type.elem);
  const parts = kind === "struct" ? (type.fields ?? []).map((field) => absent(field.type)) : [key, elem];
  const shape = { limit, length, key, elem, zero: () => undefined };
  if (kind !== "struct" && !elem) return { ...shape, ...absentLeaf(type) };
  const fixed = kind === "struct" ? 1 : kind === "array" || kind === "vector" ? length : undefined;
  return {
    ...shape,
    read(reader, names) {
      for (let left = fixed ?? (kind === "optional" ? reader.bits(1) : reader.count(limit)); left > 0; left--) {
        for (const part of parts) part?.read(reader, names);
      }
    },
    write(writer) {
      if (kind === "optional") writer.bool(false);
      else if (fixed === undefined) writer.uvar(0);
      for (let left = fixed ?? 0; left > 0; left--) {
        if (writer.length > 8 * maxCommandArguments) throw new RangeError("it is too large in the server's build");
        for (const part of parts) part?.write(writer, undefined);
      }
    },
  };
}

function absentLeaf(type: TypeDescription): Pick<ValueType, "read" | "write"> {
  const plain = compile(type.kind === "custom" ? { ...type, kind: "bytes" } : withoutAxes(type), "", {});
  const blank = nearestZero(type, plain.zero());
  return {
    read: (reader, names) => void plain.read(reader, names),
    write: (writer) => plain.write(writer, blank),
  };
}

/** The values of such a type are arrays, so that no name of the server's becomes a key of an object. */
export function withoutAxes({ axes: _axes, ...type }: TypeDescription): TypeDescription {
  return type;
}

function nearestZero(type: TypeDescription, zero: unknown): unknown {
  const { kind, min = "0", max = "0" } = type;
  if (kind === "custom") return fromBase64(type.zero ?? "");
  const end = Number(min) > 0 ? min : Number(max) < 0 ? max : undefined;
  if (end === undefined) return zero;
  if (kind === "stepped") return new Quantizer(type).value(Number(end));
  return typeof zero === "bigint" ? BigInt(end) : Number(end);
}
