import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

/** Collects the garbage, and tells which of some objects were part of it. */
export async function collected(references: readonly WeakRef<object>[]): Promise<boolean[]> {
  await setImmediate(); // a weak reference holds its object until the present task ends
  collectGarbage();
  return references.map((reference) => reference.deref() === undefined);
}
