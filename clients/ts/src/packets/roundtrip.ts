const firstPatience = 1500;
const maxPatience = 8000;
/** Allows for the server's next frame, and for its repeat of an ack. */
const ackDelay = 150;

/** Estimates the round trip, in milliseconds, by moving averages. */
export class RoundTrip {
  mean = 0;
  deviation = 0;
  /** How long a packet may wait for its ack. */
  patience = firstPatience;

  sample(time: number): void {
    if (this.mean === 0) [this.mean, this.deviation] = [time, time / 8];
    const miss = time - this.mean;
    this.mean += miss / 8;
    this.deviation += (Math.abs(miss) - this.deviation) / 4;
    this.patience = Math.min(this.mean + 4 * this.deviation + ackDelay, maxPatience);
  }

  /** Is as patient with a new path as it was with the first. */
  changePath(): void {
    this.patience = firstPatience;
  }

  backOff(): void {
    this.patience = Math.min(2 * this.patience, maxPatience);
  }
}
