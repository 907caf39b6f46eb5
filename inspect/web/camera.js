/** Which ground the map shows. Its y runs up the screen. */
export class Camera {
  x = 0;
  y = 0;
  /** World units in a pixel. */
  scale = 1;
  width = 1;
  height = 1;

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) / this.scale + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (this.y - y) / this.scale + this.height / 2;
  }

  /** @param {number[]} point */
  shows([x, y]) {
    return (
      Math.abs(x - this.x) < (this.width * this.scale) / 2 && Math.abs(y - this.y) < (this.height * this.scale) / 2
    );
  }

  /**
   * Drags the ground by so many pixels.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const far = 2e10;
    this.x = clamp(this.x - dx * this.scale, -far, far);
    this.y = clamp(this.y + dy * this.scale, -far, far);
  }

  /**
   * Magnifies around a pixel, which stays on the same ground.
   * @param {number} factor
   */
  zoom(factor, px = this.width / 2, py = this.height / 2) {
    this.pan(this.width / 2 - px, this.height / 2 - py);
    this.scale = clamp(this.scale / factor, 1e-3, 1e8);
    this.pan(px - this.width / 2, py - this.height / 2);
  }

  /** @param {import("./picture.js").Rectangle} area */
  fit({ minX, minY, maxX, maxY }) {
    this.x = (minX + maxX) / 2;
    this.y = (minY + maxY) / 2;
    this.scale = clamp(1.1 * Math.max((maxX - minX) / this.width, (maxY - minY) / this.height) || 0.5, 1e-3, 1e8);
  }

  /** What to ask the server for: a little more than is shown, so that a pan meets no edge. */
  viewport() {
    const [width, height] = [this.width, this.height].map((n) => clamp(Math.round(n * 1.2), 1, 16384));
    return { x: this.x, y: this.y, scale: this.scale, width, height };
  }
}

/** @type {(n: number, least: number, most: number) => number} */
const clamp = (n, least, most) => Math.min(Math.max(n, least), most);
