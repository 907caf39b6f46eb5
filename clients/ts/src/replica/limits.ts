import { type BitReader, Malformed } from "../bits/reader.ts";

/** How much a server takes from a client in a second. Zero means no limit. */
export interface Limits {
  readonly packets: number;
  readonly bytes: number;
  readonly commands: number;
}

/** What any server allows, and so what holds until the welcome. */
export const leastLimits: Limits = { packets: 20, bytes: 4000, commands: 1 };
/** How far a client may always get ahead of its rates. */
const slack: Limits = { packets: 32, bytes: 16 << 10, commands: 1024 };

export function readLimits(reader: BitReader): Limits {
  const read = (least: number) => {
    const limit = reader.uvar();
    if (limit !== 0 && limit < least) throw new Malformed("a rate limit is below the least");
    return limit;
  };
  return { packets: read(leastLimits.packets), bytes: read(leastLimits.bytes), commands: read(leastLimits.commands) };
}

/** A leaky bucket. Times are in milliseconds, and never go back. */
export class Bucket {
  private level = 0;
  private measuredAt = 0;

  /** With a rate of zero, everything fits. */
  constructor(
    private readonly perSecond: number,
    private readonly size: number,
  ) {}

  fits(amount: number, now: number): boolean {
    return this.perSecond === 0 || this.levelAt(now) + amount <= this.size;
  }

  add(amount: number, now: number): void {
    this.level = this.levelAt(now) + amount;
    this.measuredAt = now;
  }

  private levelAt(now: number): number {
    return Math.max(this.level - ((now - this.measuredAt) * this.perSecond) / 1000, 0);
  }
}

/** What a client keeps within, so that it is never dropped for flooding. */
export class Pacer {
  readonly packets: Bucket;
  readonly bytes: Bucket;
  /** Every message counts as a command. */
  readonly commands: Bucket;
  /** How many messages may be unacked. A loss holds them all back, and the server then takes them at once. */
  readonly window: number;

  constructor(limits: Limits) {
    const bucket = (perSecond: number, more: number) => new Bucket(perSecond, perSecond / 4 + more);
    // Half is left unused, since the path may deliver any packet twice.
    this.packets = bucket(Math.floor(limits.packets / 2), slack.packets);
    this.bytes = bucket(Math.floor(limits.bytes / 2), slack.bytes);
    this.commands = bucket(limits.commands, slack.commands);
    this.window = limits.commands === 0 ? Infinity : limits.commands + slack.commands;
  }
}
