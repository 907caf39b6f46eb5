/** Thrown for input that breaks the protocol. */
export class Malformed extends Error {}

/** Elements that take no bits cost a sender nothing, so a stream may hold only this many. */
const freeElements = 1 << 16;

/** Reads the notation of docs/protocol-values.md. Reading past the end throws. */
export class BitReader {
  private readonly view: DataView;
  private readonly end: number;
  private at = 0;
  private elementsLeft: number;
  private thrown: { error: unknown } | undefined = undefined;

  constructor(private readonly data: Uint8Array) {
    this.view = new DataView(data.buffer, data.byteOffset, data.length);
    this.end = 8 * data.length;
    this.elementsLeft = this.end + freeElements;
  }

  /** The bytes of the whole stream. */
  get size(): number {
    return this.data.length;
  }

  /** Whether nothing but padding is left. */
  get done(): boolean {
    const { at, end } = this;
    return end - at < 8 && (at === end || this.data[at >>> 3] >>> (at & 7) === 0);
  }

  /** Notes that the game's codec threw. The stream is sound, and the value that was being read is zero. */
  noteThrown(error: unknown): void {
    this.thrown ??= { error };
  }

  /** Returns the first error noted since the last time, and forgets it. */
  takeThrown(): { error: unknown } | undefined {
    const { thrown } = this;
    this.thrown = undefined;
    return thrown;
  }

  /** Reads up to 25 bits, which is what one load yields at any offset. */
  bits(count: number): number {
    const at = this.at;
    this.at = at + count;
    const word = at + 32 <= this.end ? this.view.getInt32(at >>> 3, true) : this.lastWord(at);
    return (word >> (at & 7)) & ((1 << count) - 1);
  }

  private lastWord(at: number): number {
    if (this.at > this.end) throw new Malformed("the data ends too soon");
    let word = 0;
    for (let i = this.data.length - 1; i >= at >>> 3; i--) word = (word << 8) | this.data[i];
    return word;
  }

  /** Reads up to 64 bits. The result is exact below 2^53, and never rounds to less. */
  wide(count: number): number {
    if (count <= 24) return this.bits(count);
    return this.bits(24) + this.wide(count - 24) * 2 ** 24;
  }

  big(count: number): bigint {
    if (count <= 48) return BigInt(this.wide(count));
    return BigInt(this.wide(48)) | (BigInt(this.bits(count - 48)) << 48n);
  }

  bool(): boolean {
    return this.bits(1) === 1;
  }

  private varintBits(): number {
    for (let digits = 1; digits <= 16; digits++) {
      if (this.bool()) return 4 * digits;
    }
    throw new Malformed("a number is too long");
  }

  uvar(limit = Number.MAX_SAFE_INTEGER): number {
    const value = this.wide(this.varintBits());
    if (value > limit) throw new Malformed(`${value} is above the limit of ${limit}`);
    return value;
  }

  svar(): number {
    const width = this.varintBits();
    const negative = this.bool();
    const half = this.wide(width - 1);
    return negative ? -half - 1 : half;
  }

  bigUvar(): bigint {
    return this.big(this.varintBits());
  }

  /** Reads how many elements follow. All counts together are bounded by the size of the data. */
  count(limit: number): number {
    const count = this.uvar(limit);
    this.elementsLeft -= count;
    if (this.elementsLeft < 0) throw new Malformed("there are more elements than bits");
    return count;
  }

  /** Reads the index that follows `last` in a rising list of indexes below `size`. */
  index(last: number, size: number): number {
    const index = this.wide(32 - Math.clz32(Math.max(size, 1) - 1));
    if (index <= last || index >= size) throw new Malformed("an index is out of order or too large");
    return index;
  }

  /** Returns a copy, which the caller may keep. */
  bytes(limit: number): Uint8Array {
    const bytes = new Uint8Array(this.uvar(Math.min(limit, (this.end - this.at) >>> 3)));
    for (let i = 0; i < bytes.length; i++) bytes[i] = this.bits(8);
    return bytes;
  }

  text(limit: number): string {
    return utf8.decode(this.bytes(limit));
  }

  id(): number {
    return this.uvar(2 ** 43 - 1) * 1024 + (this.bool() ? this.bits(10) : 0);
  }
}

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
