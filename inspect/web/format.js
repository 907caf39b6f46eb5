// Numbers as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} n */
export const count = (n) => whole.format(n);

/**
 * @param {number} n
 * @param {string} noun whose plural takes an s
 */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} n */
export const amount = (n) => (Math.abs(n) >= 100 ? whole : rough).format(Math.abs(n) < 0.001 ? 0 : n);

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {number} micros */
export const duration = (micros) => (micros < 1000 ? `${amount(micros)} µs` : `${amount(micros / 1000)} ms`);

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(Math.max(Math.floor(Math.log10(n) / 3), 0), 4);
  return `${amount(n / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {number} n bytes a second */
export const rate = (n) => `${bytes(n)}/s`;

/**
 * Returns the first of 1, 2, 5, 10, 20… that is no less than n.
 * @param {number} n
 */
export function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([1, 2, 5].find((step) => step * power >= n) ?? 10);
}
