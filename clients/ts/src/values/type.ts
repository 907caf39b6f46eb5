import type { BitReader } from "../bits/reader.ts";
import type { BitWriter } from "../bits/writer.ts";

/** The symbols that a connection has been told. */
export interface Names {
  text(symbol: number): string;
}

/** How one kind of value travels whole. */
export interface ValueType<T = unknown> {
  zero(): T;
  /** Without `names`, a name is spelled out. */
  read(reader: BitReader, names: Names | undefined): T;
  /** Throws for a value that the server would refuse. */
  write(writer: BitWriter, value: T): void;
  /** Visits each ID in a value. Types that cannot hold one lack it. */
  refs?: ((value: T, visit: (id: number) => void) => void) | undefined;
}

export function check(ok: boolean, value: unknown, wanted: string): asserts ok {
  if (!ok)
    throw new RangeError(`${typeof value === "string" ? JSON.stringify(value) : String(value)} is not ${wanted}`);
}
