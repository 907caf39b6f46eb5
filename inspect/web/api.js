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
 * @param {string} name of the endpoint
 * @param {Record<string, string | number | string[]>} [parameters]
 */
export async function get(name, parameters = {}) {
  const query = new URLSearchParams();
  for (const [key, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) query.append(key, String(value));
  }
  const token = sessionStorage.getItem(tokenKey);
  const response = await fetch(`api/${name}?${query}`, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}
