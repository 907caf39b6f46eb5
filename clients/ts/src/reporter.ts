import { Listeners } from "./listeners.ts";
import { messageOf } from "./reason.ts";

/** Something that went wrong while the client ran, and that no call of the game's could be refused for. */
export interface Fault extends Error {
  /** The class or call that it concerns, if any. */
  readonly className?: string;
  /** The path of the field whose codec threw, or whose value does not fit. */
  readonly field?: string;
  /** The replica that it concerns, if any. */
  readonly id?: number;
}

/** The cause of a fault when a value from a server of another build does not fit the client's type. */
export class Misfit extends RangeError {}

/** Returns the fault of a field of a replica or of a call, whose codec threw or whose value does not fit. */
export function codecFault(about: { className: string; field: string; id?: number }, cause: unknown): Fault {
  const problem =
    cause instanceof Misfit ? `${cause.message} this build's type` : `its codec threw: ${messageOf(cause)}`;
  const text = `${about.className}.${about.field}: ${problem}`;
  return Object.assign(new Error(text, { cause }), about);
}

const linesInPeriod = 20;
const period = 10_000;

/** Writes to the console, but not in every frame, as a bug or a server could have it do. */
class LimitedLog {
  private periodEnd = -Infinity;
  private lines = 0;

  constructor(
    private readonly level: "error" | "warn",
    private readonly now: () => number,
  ) {}

  write(line: unknown): void {
    const now = this.now();
    if (now >= this.periodEnd) {
      this.periodEnd = now + period;
      this.lines = 0;
    }
    this.lines++;
    if (this.lines <= linesInPeriod) console[this.level]("repgraph:", line);
  }
}

/** Makes sure that a fault or a warning is seen: by the game's listeners or, if it has none, on the console. */
export class Reporter {
  readonly listeners = new Listeners<[Fault]>((error) => this.faults.write(error));
  // Each has its own limit, so that a server's noise hides no fault.
  private readonly faults: LimitedLog;
  private readonly warnings: LimitedLog;
  /** The first exception that the game's caller has yet to get. */
  private uncaught: { error: unknown } | undefined;

  constructor(
    now: () => number,
    private readonly onError: ((error: unknown) => void) | undefined,
  ) {
    this.faults = new LimitedLog("error", now);
    this.warnings = new LimitedLog("warn", now);
  }

  fault(fault: Fault): void {
    if (this.listeners.any) this.listeners.emit(fault);
    else this.faults.write(fault);
  }

  /** For something that the server did wrong, and that the client has got over. */
  warn(text: string): void {
    if (!this.listeners.any) this.warnings.write(text);
  }

  /** Takes what the game's code threw. Unless `onError` deals with it, it is kept for {@link rethrow}. */
  readonly caught = (error: unknown): void => {
    const unhandled = this.report(error);
    this.uncaught ??= unhandled;
  };

  /** Gives an exception to `onError`, or else makes a fault of it and returns it. */
  report(error: unknown): { error: unknown } | undefined {
    let cause = error;
    try {
      this.onError?.(error);
      if (this.onError) return undefined;
    } catch (second) {
      cause = second;
    }
    this.fault(new Error(`a listener threw: ${messageOf(cause)}`, { cause }));
    return { error: cause };
  }

  rethrow(): void {
    const { uncaught } = this;
    this.uncaught = undefined;
    if (uncaught) throw uncaught.error;
  }
}
