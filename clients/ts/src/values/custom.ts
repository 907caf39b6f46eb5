import { Malformed } from "../bits/reader.ts";
import type { Codec } from "../schema.ts";
import { dateSources } from "./plain.ts";
import { bytes } from "./text.ts";
import { check, type ValueType } from "./type.ts";

export function custom(limit: number, codec: Codec<unknown>, encodedZero: Uint8Array): ValueType {
  const encoded = bytes(limit);
  const zero = () => (codec.zero ? codec.zero() : codec.decode(encodedZero.slice()));
  return {
    zero,
    read(reader) {
      const data = reader.bytes(limit);
      try {
        return codec.decode(data);
      } catch (error) {
        // A server sends no bytes for a value that it has never been able to encode.
        if (data.length === 0) return zero();
        if (error instanceof Malformed) throw error;
        reader.noteThrown(error);
        return zero();
      }
    },
    write(writer, value) {
      if (!codec.encode) throw new TypeError("its codec needs an encode method");
      encoded.write(writer, codec.encode(value));
    },
  };
}

/** For a field with no codec of the game's. */
export const rawCodec: Codec<Uint8Array> = {
  decode: (data) => data,
  encode: (data) => data,
};

/** The start of the year 1, from which the wire counts seconds. */
const epoch = -62_135_596_800;

export const zeroTime = Uint8Array.of(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255);

/** A time, as a date. One that was received, and has not been set since, keeps its zone and nanoseconds. */
export const timeCodec: Codec<Date> = {
  decode(data) {
    if ((data[0] !== 1 && data[0] !== 2) || data.length !== 14 + data[0])
      throw new Malformed("a time is of no known form");
    const view = new DataView(data.buffer, data.byteOffset);
    const date = new Date((Number(view.getBigInt64(1)) + epoch) * 1000 + Math.floor(view.getInt32(9) / 1e6));
    dateSources.set(date, { time: date.getTime(), data });
    return date;
  },
  encode(date) {
    check(date instanceof Date && !Number.isNaN(date.getTime()), date, "a date");
    const source = dateSources.get(date);
    if (source?.time === date.getTime()) return source.data;
    const seconds = Math.floor(date.getTime() / 1000);
    const view = new DataView(new ArrayBuffer(15));
    view.setUint8(0, 1);
    view.setBigInt64(1, BigInt(seconds - epoch));
    view.setInt32(9, (date.getTime() - 1000 * seconds) * 1e6);
    view.setInt16(13, -1); // UTC
    return new Uint8Array(view.buffer);
  },
};
