// The FNV-1a hashes by which both sides know a placed object, and tell that they placed the same state.
import type { BitReader } from "../bits/reader.ts";
import { BitWriter } from "../bits/writer.ts";
import type { Layout } from "../values/layout.ts";
import type { Struct } from "../values/plain.ts";

/** Returns what stands for a placed name on the wire. A subobject's level is empty. */
export function keyOf(level: string, name: string): bigint {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(`${level}\0${name}`)) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash;
}

export function readKey(reader: BitReader): bigint {
  return reader.big(64);
}

/**
 * Digests the fields of a placed state that every client gets. A field that the game left out may be one that it
 * cannot write, as when its codec only decodes. There is then no checksum, and the server's state comes whole.
 */
export function checksumOf(layout: Layout, state: Struct): number | undefined {
  const writer = new BitWriter();
  try {
    for (const field of layout.fields) {
      if (field.isPublic) field.type.write(writer, field.get(state));
    }
  } catch {
    return undefined;
  }
  return writer.data.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
}
