import { classColor } from "./palette.js";

/**
 * Paints a pixel for each bin: its colour from its commonest class, and its
 * strength from its count.
 * @param {import("./picture.js").Density} density
 */
export function densityImage({ columns, rows, bins }) {
  const countOf = (/** @type {number} */ bin) => bins[2 * bin + 1] & 0x7fff;
  let [sum, filled] = [0, 0];
  for (let bin = 0; bin < columns * rows; bin++) {
    sum += countOf(bin);
    filled += Math.sign(countOf(bin));
  }
  // A bin of the mean count has half the strength, which leaves room for crowds to stand out.
  const halfway = sum / Math.max(filled, 1);

  const image = new ImageData(columns, rows);
  /** @type {number[]} */
  const colors = [];
  for (let bin = 0; bin < columns * rows; bin++) {
    const [index, count, asleep] = [bins[2 * bin], countOf(bin), bins[2 * bin + 1] >> 15];
    colors[index] ??= Number.parseInt(classColor(index).slice(1), 16);
    const pixel = 4 * ((rows - 1 - Math.floor(bin / columns)) * columns + (bin % columns));
    image.data[pixel] = colors[index] >> 16;
    image.data[pixel + 1] = (colors[index] >> 8) & 255;
    image.data[pixel + 2] = colors[index] & 255;
    image.data[pixel + 3] = ((asleep ? 200 : 255) * count) / (count + halfway);
  }
  const canvas = new OffscreenCanvas(columns, rows);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
