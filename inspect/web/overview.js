// What overview.go says of a world, and the rates that follow from it.

/**
 * @typedef {{name: string, count: number, route: string[] | null, cullDistance: number | null, period: number, culled: boolean, positioned: boolean}} ClassView
 * @typedef {{prepareMicros: number, gatherMicros: number, blocks: number, held: number}} NodeLoad
 * @typedef {{name: string, kind: string, actors: number | null, load?: NodeLoad, children?: NodeView[]}} NodeView
 *
 * @typedef {object} Overview
 * @property {boolean} isServer
 * @property {boolean} isMirror it is a gateway's, which has only a part of its world
 * @property {boolean} hasGraph
 * @property {number} frames
 * @property {number} tickRate
 * @property {number} actors
 * @property {number} connections
 * @property {number} channels
 * @property {number} waiting
 * @property {number} starved
 * @property {number} packetsSent
 * @property {number} packetsLost
 * @property {ClassView[] | null} classes
 * @property {NodeView[] | null} nodes
 * @property {{class: string, field: string, bytes: number}[] | null} fields
 * @property {{name: string, micros: number[] | null}[]} phases
 * @property {number[] | null} bytes
 */

/** The last few seconds' overviews. Totals become rates over that time. */
export class Trend {
  /** @type {Overview[]} */
  #recent = [];

  /** @param {Overview} overview */
  add(overview) {
    const kept = 10;
    if (overview.frames === this.now?.frames) this.#recent.pop();
    this.#recent = [...this.#recent.slice(-kept), overview];
  }

  get now() {
    return this.#recent[this.#recent.length - 1];
  }

  get before() {
    return this.#recent[0];
  }

  /** How many frames lie between the two. It is zero at first. */
  get frames() {
    return this.now.frames - this.before.frames;
  }
}

/**
 * Returns each recent frame's whole time, in microseconds.
 * @param {Overview} overview
 */
export const frameTimes = ({ phases, bytes }) =>
  (bytes ?? []).map((_, i) => phases.reduce((sum, phase) => sum + (phase.micros?.[i] ?? 0), 0));

/**
 * Returns the bytes a second over the last second.
 * @param {Overview} overview
 */
export function bandwidth({ bytes, tickRate }) {
  const last = (bytes ?? []).slice(-tickRate);
  return (tickRate * last.reduce((a, b) => a + b, 0)) / Math.max(last.length, 1);
}
