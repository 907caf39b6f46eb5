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
/** The loop's gains, for each second between packets. They damp it critically. */
const phaseGain = 2;
const speedGain = 1;
const jitterGain = 1 / 16;
const slowestServer = 0.05;
const fastestServer = 4;
/** These two are in seconds. */
const glideTime = 0.25;
const longestPause = 0.25;
/** As a share of the clock's speed. */
const maxGlide = 0.5;

export function clamp(value: number, limit: number): number {
  return Math.min(Math.max(value, -limit), limit);
}

/**
 * A smooth estimate of which frame is arriving now. Frames count from the start of the connection. It is a
 * phase-locked loop: each packet corrects both where the server is and how fast it runs.
 */
export class FrameClock {
  started = false;
  /** The server's frames a second. */
  tickRate = usualTickRate;
  /** These two are as of the last `advance`. */
  frame = 0;
  time = 0;
  /** The server's true rate, as a share of its tick rate. It is zero until the clock has started. */
  speed = 0;
  /** The mean distance of packets from the estimate, in seconds. */
  jitter = 0;
  private target = 0; // where the packets put the frame, which glides toward it
  private packetAt = 0;
  private late = 0;

  constructor(
    readonly now: () => number,
    readonly interpolationDelay: number,
  ) {}

  /** Moves on to the present, and returns its frame. That never goes back unless the clock is reset. */
  advance(): number {
    const time = this.now();
    const seconds = (time - this.time) / 1000;
    const frames = seconds * this.tickRate * this.speed;
    const glide = (this.target - this.frame) * Math.min(seconds / glideTime, 1);
    this.time = time;
    this.target += frames;
    this.frame += frames + clamp(glide, frames * maxGlide);
    return this.frame;
  }

  /** Takes the newest frame of the packets that have just arrived. */
  observe(frame: number): void {
    if (!this.started) {
      this.started = true;
      this.speed = 1;
      this.reset(frame);
      return;
    }
    const miss = (frame - this.target) / this.tickRate;
    const far = Math.max(0.25, 2 / this.tickRate);
    this.late = miss > -far ? 0 : this.late + 1;
    if (this.late > 0 && this.late < lateToReset) return; // it may only have been held up
    const pause = Math.min((this.time - this.packetAt) / 1000, longestPause);
    this.speed = Math.min(Math.max(this.speed + speedGain * pause * clamp(miss, far), slowestServer), fastestServer);
    if (Math.abs(miss) >= far) {
      this.reset(frame); // a stall on either side
      return;
    }
    this.packetAt = this.time;
    this.target += phaseGain * pause * miss * this.tickRate;
    this.jitter += jitterGain * (Math.abs(miss) - this.jitter);
  }

  private reset(frame: number): void {
    this.frame = this.target = frame;
    this.packetAt = this.time;
    this.late = 0;
  }

  clear(): void {
    this.started = false;
    this.tickRate = usualTickRate;
    this.speed = 0;
    this.jitter = 0;
    this.reset(0);
  }
}
