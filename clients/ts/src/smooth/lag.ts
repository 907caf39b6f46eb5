/** How much slower or faster an actor is drawn while its lag glides. */
const slope = 0.15;

/**
 * How far behind its drawn time a client draws an actor that it is seldom sent. A server that rewinds is told it, so
 * the two agree. Times are in milliseconds.
 */
export interface Lag {
  /** The drawn time at which the lag is `from`. It then glides until it is `to`. */
  readonly start: number;
  readonly from: number;
  readonly to: number;
  /** How much of the actor's motion is in hand at `start`. A lag that grows keeps the actor waiting at its end. */
  readonly slack: number;
}

export const noLag: Lag = { start: 0, from: 0, to: 0, slack: 0 };

/** Returns the time at which the actor is drawn, given the client's drawn time. */
export function momentOf({ start, from, to, slack }: Lag, drawn: number): number {
  const change = slope * Math.max(drawn - start, 0);
  if (to <= from) return drawn - Math.max(from - change, to);
  return Math.max(Math.min(drawn - from - change, start - from + slack), drawn - to);
}

/** Returns the same lag, as from a later drawn time. */
export function since(lag: Lag, drawn: number): Lag {
  const moment = momentOf(lag, drawn);
  const slack = Math.max(lag.start - lag.from + lag.slack - moment, 0);
  return { start: drawn, from: drawn - moment, to: lag.to, slack };
}
