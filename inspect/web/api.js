// Requests to the handler, with its token.

const tokenKey = `repgraph token ${location.pathname}`;

/** @param {string} token kept for as long as the tab is open */
export function setToken(token) {
  sessionStorage.setItem(tokenKey, token);
}

/** An answer other than success. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} text
   */
  constructor(status, text) {
    super(text.trim());
    this.status = status;
  }
}

/**
 * Requests that wait for a world take turns in these. A browser opens only six connections
 * to a host, and a world that has hung must leave some for the question of its health.
 */
const lanes = Array.from({ length: 4 }, () => ({ waiting: 0, last: Promise.resolve() }));
let wanted = new AbortController();

/** Gives up the requests that are under way. */
export function abandonRequests() {
  wanted.abort();
  wanted = new AbortController();
}

/** @typedef {Record<string, string | number | string[]>} Parameters */

/**
 * Asks what the handler knows without visiting a world.
 * @param {string} name of the endpoint
 * @param {Parameters} [parameters]
 */
export async function get(name, parameters = {}, abandoned = wanted.signal) {
  const patience = 60_000;
  const query = new URLSearchParams();
  for (const [key, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) query.append(key, String(value));
  }
  const token = sessionStorage.getItem(tokenKey);
  const response = await fetch(`api/${name}?${query}`, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.any([abandoned, AbortSignal.timeout(patience)]),
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/**
 * Asks what takes a visit to a world.
 * @param {string} name of the endpoint
 * @param {Parameters} parameters
 */
export function visit(name, parameters) {
  const { signal } = wanted;
  const lane = lanes.reduce((a, b) => (b.waiting < a.waiting ? b : a));
  const response = lane.last.then(() => get(name, parameters, signal));
  const leave = () => {
    lane.waiting--;
  };
  lane.waiting++;
  lane.last = response.then(leave, leave);
  return response;
}
