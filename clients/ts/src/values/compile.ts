import type { Codecs, TypeDescription } from "../schema.ts";
import { array, dictionary, optional, slice, struct } from "./containers.ts";
import { custom, rawCodec, timeCodec, zeroTime } from "./custom.ts";
import { angle, bool, float, integer, stepped } from "./numbers.ts";
import { bytes, fromBase64, name, ref, string } from "./text.ts";
import type { ValueType } from "./type.ts";
import { Position, quat, vector } from "./vectors.ts";

/** Builds the reader and writer of a type. Its `path` is the key of its codec, should it be custom. */
export function compile(type: TypeDescription, path: string, codecs: Codecs): ValueType {
  return build(type, path, codecs) as ValueType;
}

function build(type: TypeDescription, path: string, codecs: Codecs) {
  const { limit = 0, length = 0 } = type;
  const inner = (part: "key" | "elem") => compile(type[part] ?? { kind: `missing ${part}` }, path, codecs);
  switch (type.kind) {
    case "bool":
      return bool;
    case "int":
      return integer(type);
    case "float":
      return float(type);
    case "stepped":
      return stepped(type);
    case "angle":
      return angle(type);
    case "quat":
      return quat(type);
    case "position":
      return new Position(type);
    case "vector":
      return vector(type);
    case "string":
      return string(limit);
    case "bytes":
      return bytes(limit);
    case "name":
      return name(limit);
    case "ref":
      return ref;
    case "struct":
      return struct(
        (type.fields ?? []).map((field) => ({
          name: field.name,
          type: compile(field.type, `${path}.${field.name}`, codecs),
        })),
      );
    case "optional":
      return optional(inner("elem"));
    case "array":
      return array(length, inner("elem"));
    case "slice":
      return slice(limit, inner("elem"));
    case "map":
    case "list":
      return dictionary(limit, inner("key"), inner("elem"));
    case "time":
      return custom(limit, codecs[path] ?? timeCodec, zeroTime);
    case "custom":
      return custom(limit, codecs[path] ?? rawCodec, fromBase64(type.zero ?? ""));
    default:
      throw new TypeError(`${path} is of the kind "${type.kind}", which this client lacks; update it`);
  }
}
