import type { BitWriter } from "../bits/writer.ts";
import { maxPayload } from "../packets/packet.ts";
import { InputClock } from "./clock.ts";
import { type Input, InputLog, writeRun } from "./log.ts";
import { PredictedActors } from "./predicted.ts";
import { frameParts, type Receipt } from "./receipt.ts";

/** The least milliseconds between two batches, unless there is a new input. */
const repeatInterval = 12;
/** About the most bytes of a batch. Commands have the rest of the packet. */
const batchRoom = maxPayload / 2;

/** Keeps a session's recent inputs, and repeats each in every batch for as long as it might still come in time. */
export class InputOutbox {
  readonly clock = new InputClock();
  readonly predicted = new PredictedActors();
  /** By call number. */
  readonly logs = new Map<number, InputLog>();
  private serial = 0;
  private sentAt = -Infinity;

  add(call: number, input: Input): void {
    const log = this.logs.get(call) ?? new InputLog();
    log.inputs.push(input);
    this.logs.set(call, log);
  }

  forgetBefore(frame: number): void {
    for (const [call, log] of this.logs) {
      log.forgetBefore(frame);
      if (log.inputs.length === 0) this.logs.delete(call);
    }
  }

  takeReceipt({ frame, steering, confirmations }: Receipt): void {
    if (frame <= this.clock.steeredIn) return;
    this.clock.steering = steering;
    this.clock.steeredIn = frame;
    for (const confirmation of confirmations) this.predicted.take(confirmation);
  }

  /** Adds a batch to a payload, if one is due. */
  write(writer: BitWriter, now: number): void {
    const { clock, logs } = this;
    if (logs.size === 0) return;
    const repeat = clock.steering.repeat && now - this.sentAt >= repeatInterval;
    if (!repeat && ![...logs.values()].some((log) => log.hasUnsent)) return;
    const runs = [...logs]
      .map(([call, log]) => ({ call, inputs: log.nextRun(clock, batchRoom / logs.size) }))
      .filter(({ inputs }) => inputs.length > 0);
    if (runs.length === 0) return;
    this.serial = (this.serial + 1) % 256;
    this.sentAt = now;
    const ids = this.predicted.ids();
    writer.uvar(0).bits(this.serial, 8);
    writer.uvar(Math.floor(Math.max(clock.arriving, 0) * frameParts));
    writer.uvar(ids.length);
    for (const id of ids) writer.id(id);
    writer.uvar(runs.length);
    for (const { call, inputs } of runs) writeRun(writer, call, inputs);
  }
}
