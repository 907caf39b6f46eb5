import type { BitReader } from "../bits/reader.ts";
import { maxFloats } from "../values/floats.ts";
import { float } from "../values/numbers.ts";

/** A fraction of a frame travels in so many. */
export const frameParts = 16;
/** How many actors a client can have confirmed. */
export const maxPredicted = 4;

/** When to send inputs. Its numbers are in frames, ahead of the one that is arriving. */
export interface Steering {
  /** An input that is less far ahead usually comes too late. */
  readonly trip: number;
  /** How far ahead to make them. */
  readonly lead: number;
  /** Packets are being lost, so send more than one a frame. */
  readonly repeat: boolean;
}

/** What a predicted actor's state is in a frame. */
export interface Confirmation {
  readonly id: number;
  readonly frame: number;
  /** For how many frames it has not changed, so a record that old still holds. */
  readonly still: number;
  /** Its floats before they were quantized, where those are told. */
  readonly floats: readonly (number | undefined)[];
}

/** The server's answer to a client's inputs. Its frame counts from the start of the connection. */
export interface Receipt {
  readonly frame: number;
  readonly steering: Steering;
  readonly confirmations: readonly Confirmation[];
}

export function readReceipt(reader: BitReader): Receipt {
  const frame = reader.uvar();
  const steering = { trip: reader.uvar() / frameParts, lead: reader.uvar() / frameParts, repeat: reader.bool() };
  const confirmations = Array.from({ length: reader.count(maxPredicted) }, () => ({
    id: reader.id(),
    frame,
    still: reader.uvar(),
    floats: Array.from({ length: reader.count(maxFloats) }, () => readFloat(reader)),
  }));
  return { frame, steering, confirmations };
}

const [narrow, wide] = [32, 64].map((bits) => float({ kind: "float", bits }));

function readFloat(reader: BitReader): number | undefined {
  const form = reader.bits(2);
  if (form === 0) return undefined;
  return form === 1 ? 0 : (form === 2 ? narrow : wide).read(reader, undefined);
}
