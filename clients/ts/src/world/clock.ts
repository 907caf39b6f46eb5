/** Packets in a row that must be far behind the estimate before it is reset. */
const lateToReset = 3;

/** A smooth estimate of which frame is arriving now. Frames count from the start of the connection. */
export class FrameClock {
  started = false;
  frame = 0;
  /** The server's frames a second. */
  tickRate = 30;
  private target = 0; // where the packets put the frame, which glides toward it
  private time = 0;
  private late = 0;

  /** Moves on to a time. It runs up to a tenth fast or slow to meet its target, so it never goes back. */
  advance(time: number): void {
    const elapsed = ((time - this.time) * this.tickRate) / 1000;
    this.time = time;
    this.target += elapsed;
    this.frame += elapsed + Math.min(Math.max(this.target - this.frame - elapsed, -elapsed / 10), elapsed / 10);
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
}
