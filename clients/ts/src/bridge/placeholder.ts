import type { FieldDescription, TypeDescription } from "../schema.ts";
import { facingOf, startsWithW } from "../values/transform.ts";
import { withoutAxes } from "./absent.ts";

/**
 * A client keeps the objects of a class that it lacks out of its game's sight, in a placeholder class. That has only the
 * position and the facing, which their riders need. This returns its fields, and the server's under names that match.
 */
export function placeholder(fields: readonly FieldDescription[]): {
  server: FieldDescription[];
  own: FieldDescription[];
} {
  const kept = [fields.findIndex(({ type }) => type.kind === "position"), facingOf(fields)];
  return {
    server: fields.map((field, i) => ({ ...field, name: `${i}`, type: withoutAxes(field.type) })),
    own: kept.filter((i) => i >= 0).map((i) => ({ name: `${i}`, type: withOwnAxes(fields[i].type) })),
  };
}

function withOwnAxes(type: TypeDescription): TypeDescription {
  return type.kind === "quat" && startsWithW(type) ? { ...type, axes: ["W", "X", "Y", "Z"] } : withoutAxes(type);
}
