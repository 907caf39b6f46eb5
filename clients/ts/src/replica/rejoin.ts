// Behind gateways, a connection can outlive all that a gateway knew of it. These are what a client keeps, so that its
// commands and calls still arrive once when it rejoins through another.

import type { BitWriter } from "../bits/writer.ts";

export const tagBits = 48;
const tagsKept = 1 << 16;

/**
 * The reliable commands that a gateway could still lose. Only a gateway confirms commands, and it begins before its
 * welcome, so from then on others need no log.
 */
export class CommandLog {
  /** By number. */
  commands: { number: number; message: BitWriter }[] = [];
  bytes = 0;
  private confirmed = false;
  private off = false;

  add(number: number, message: BitWriter): void {
    if (this.off) return;
    this.commands.push({ number, message });
    this.bytes += message.data.length;
  }

  /** Lets go of those up to a number, which the game server has. */
  confirm(last: number): void {
    this.confirmed = true;
    const later = this.commands.findIndex(({ number }) => number > last);
    for (const { message } of this.commands.splice(0, later < 0 ? Infinity : later)) this.bytes -= message.data.length;
  }

  noteWelcome(): void {
    if (this.confirmed) return;
    this.off = true;
    this.commands = [];
    this.bytes = 0;
  }
}

/** The reliable calls that a connection has had. */
export class CallLog {
  /** Of those on no actor. */
  count = 0;
  /** Of the last that had one, oldest first. */
  readonly tags = new Set<number>();
  /** A set's iterator goes on to what is added later, so this never passes over deleted entries twice. */
  private readonly oldest = this.tags.values();

  /** Returns whether a tag is new. */
  addTag(tag: number): boolean {
    if (this.tags.has(tag)) return false;
    this.tags.add(tag);
    if (this.tags.size > tagsKept) this.tags.delete(this.oldest.next().value as number);
    return true;
  }
}
