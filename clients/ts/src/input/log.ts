import type { BitWriter } from "../bits/writer.ts";
import { equal, type Struct } from "../values/plain.ts";
import type { InputClock } from "./clock.ts";

/** The most bytes that one input takes. */
export const maxInput = 128;
/** The most inputs in a run. */
const maxRun = 64;

/** What the client made for one frame, which counts from the start of the connection. */
export interface Input {
  readonly frame: number;
  /** In whole milliseconds. */
  readonly drawn: number;
  /** In the server's terms. */
  readonly args: Uint8Array;
  /** What those mean, in the client's. */
  readonly value: Struct;
}

/** The recent inputs of one declaration. */
export class InputLog {
  /** By frame. */
  readonly inputs: Input[] = [];
  /** The last frame that has been in a run. */
  private sent = 0;

  get hasUnsent(): boolean {
    return (this.inputs.at(-1)?.frame ?? 0) > this.sent;
  }

  /** Returns the newest input for a frame or before. */
  newest(frame: number): Input | undefined {
    return this.inputs[this.firstWhere((later) => later > frame) - 1];
  }

  forgetBefore(frame: number): void {
    this.inputs.splice(
      0,
      this.firstWhere((later) => later >= frame),
    );
  }

  /** Returns the index from which every input's frame passes a test. */
  private firstWhere(test: (frame: number) => boolean): number {
    let first = this.inputs.length;
    while (first > 0 && test(this.inputs[first - 1].frame)) first--;
    return first;
  }

  /**
   * Returns the inputs to send in about so many bytes: first those that never have been, and then those before them.
   * A new input goes even if it is late, so that the server steers.
   */
  nextRun(clock: InputClock, bytes: number): Input[] {
    const { inputs } = this;
    const timely = this.firstWhere((frame) => clock.isTimely(frame));
    if (timely === inputs.length && !this.hasUnsent) return [];
    const unsent = this.firstWhere((frame) => frame > this.sent);
    let first = Math.min(Math.max(unsent, timely), inputs.length - 1);
    let end = first + 1;
    let room = bytes - sizeBeside(inputs[first], undefined);
    const fits = (input: Input, neighbour: Input) =>
      Math.abs(input.frame - neighbour.frame) === 1 && end - first < maxRun && sizeBeside(input, neighbour) <= room;
    for (; end < inputs.length && fits(inputs[end], inputs[end - 1]); end++)
      room -= sizeBeside(inputs[end], inputs[end - 1]);
    for (; first > timely && fits(inputs[first - 1], inputs[first]); first--)
      room -= sizeBeside(inputs[first - 1], inputs[first]);
    this.sent = inputs[end - 1].frame;
    return inputs.slice(first, end);
  }
}

/** Returns about the bytes that an input adds to a run that has its neighbour. */
function sizeBeside({ args }: Input, neighbour: Input | undefined): number {
  const overhead = 3;
  return overhead + (equal(args, neighbour?.args) ? 0 : args.length);
}

export function writeRun(writer: BitWriter, call: number, run: readonly Input[]): void {
  writer.uvar(call).uvar(run[0].frame).uvar(run.length);
  let before: Pick<Input, "drawn" | "args"> = { drawn: 0, args: new Uint8Array(0) };
  for (const input of run) {
    const changed = !equal(input.args, before.args);
    writer.svar(input.drawn - before.drawn).bool(changed);
    if (changed) writer.bytes(input.args);
    before = input;
  }
}
