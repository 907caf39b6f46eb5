/** A time this little before the last is two readings out of order, and not a step back. */
const disorder = 100;

/** Turns the game's clock into one that starts at zero and never goes back. Times are in milliseconds. */
export class SteadyClock {
  private time = 0;
  private last: number | undefined;
  /** A jump of the clock cannot be told from a stall of the page, and the server is to blame for neither. */
  private readonly maxStep: number;

  constructor(
    private readonly source: () => number,
    timeout: number,
  ) {
    this.maxStep = Math.min(timeout / 4, 1000);
  }

  readonly now = (): number => {
    const reading = this.source();
    this.last ??= reading;
    const step = reading - this.last;
    if (step > 0) this.time += Math.min(step, this.maxStep);
    if (step > 0 || step < -disorder) this.last = reading;
    return this.time;
  };
}

/** Packets in a row that must be far behind the estimate before it is reset. */
const lateToReset = 3;
const usualTickRate = 30;

/** A smooth estimate of which frame is arriving now. Frames count from the start of the connection. */
export class FrameClock {
  started = false;
  /** The server's frames a second. */
  tickRate = usualTickRate;
  private frame = 0;
  private target = 0; // where the packets put the frame, which glides toward it
  private time = 0;
  private late = 0;

  constructor(
    readonly now: () => number,
    readonly interpolationDelay: number,
  ) {}

  get delayFrames(): number {
    return (this.interpolationDelay * this.tickRate) / 1000;
  }

  /** Moves on to the present, and returns its frame. It runs up to a tenth fast or slow, so it never goes back. */
  advance(): number {
    const time = this.now();
    const elapsed = ((time - this.time) * this.tickRate) / 1000;
    this.time = time;
    this.target += elapsed;
    this.frame += elapsed + Math.min(Math.max(this.target - this.frame - elapsed, -elapsed / 10), elapsed / 10);
    return this.frame;
  }

  /** Takes the newest frame that has just arrived. Delay only makes a packet late, so an early one counts for more. */
  observe(frame: number): void {
    const miss = frame - this.target;
    const far = Math.max(this.tickRate / 4, 2);
    this.late = miss > -far ? 0 : this.late + 1;
    if (this.started && miss <= far && this.late < lateToReset) {
      this.target += miss / (miss > 0 ? 4 : 16);
      return;
    }
    this.started = true;
    this.frame = this.target = frame;
    this.late = 0;
  }

  clear(): void {
    this.started = false;
    this.tickRate = usualTickRate;
  }
}
