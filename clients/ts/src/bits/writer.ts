/** Writes the notation of docs/protocol-values.md. */
export class BitWriter {
  private buffer = new Uint8Array(32);
  /** In bits. */
  length = 0;

  get data(): Uint8Array {
    return this.buffer.subarray(0, (this.length + 7) >>> 3);
  }

  /** Writes the low bits of a whole number that is not negative. */
  bits(value: number | bigint, count: number): this {
    let rest = BigInt(value);
    for (let left = count; left > 0; left -= 8, rest >>= 8n) {
      this.octet(Number(rest & 255n), Math.min(left, 8));
    }
    return this;
  }

  private octet(value: number, count: number): void {
    const at = this.length >>> 3;
    if (at + 2 > this.buffer.length) {
      const grown = new Uint8Array(2 * this.buffer.length);
      grown.set(this.buffer);
      this.buffer = grown;
    }
    const shifted = (value & ((1 << count) - 1)) << (this.length & 7);
    this.buffer[at] |= shifted;
    this.buffer[at + 1] |= shifted >>> 8;
    this.length += count;
  }

  bool(value: boolean): this {
    this.octet(value ? 1 : 0, 1);
    return this;
  }

  uvar(value: number | bigint): this {
    const digits = value.toString(16).length;
    return this.bits(1 << (digits - 1), digits).bits(value, 4 * digits);
  }

  svar(value: number | bigint): this {
    const doubled = BigInt(value) << 1n;
    return this.uvar(doubled < 0n ? ~doubled : doubled);
  }

  bytes(bytes: Uint8Array): this {
    return this.uvar(bytes.length).append(bytes);
  }

  id(id: number): this {
    const server = id % 1024;
    this.uvar(Math.floor(id / 1024)).bool(server !== 0);
    return server === 0 ? this : this.bits(server, 10);
  }

  /** Writes bytes with no length before them. */
  append(bytes: Uint8Array, bitCount = 8 * bytes.length): this {
    for (let at = 0; at < bitCount; at += 8) this.octet(bytes[at >>> 3], Math.min(bitCount - at, 8));
    return this;
  }
}
