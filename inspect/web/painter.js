import { amount, roundUp } from "./format.js";
import { classColor, ink, states, statuses } from "./palette.js";

/** @import { Cell, Density, Mark, Picture } from "./picture.js" */

const turn = 2 * Math.PI;

/** Draws the layers of one frame of the map. */
export class Painter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import("./camera.js").Camera} camera
   * @param {number} lag how much of its last move each mark has still to make, from 1 to 0
   */
  constructor(context, camera, lag) {
    this.context = context;
    this.camera = camera;
    this.lag = lag;
  }

  /** @param {Mark} mark */
  x(mark) {
    return this.camera.screenX(mark.x - mark.dx * this.lag);
  }

  /** @param {Mark} mark */
  y(mark) {
    return this.camera.screenY(mark.y - mark.dy * this.lag);
  }

  /**
   * @param {Mark} mark
   * @param {number} radius in pixels
   */
  #circle(mark, radius) {
    this.context.beginPath();
    this.context.arc(this.x(mark), this.y(mark), radius, 0, turn);
  }

  /**
   * Writes text with a dark edge, so that it can be read over dots.
   * @param {string} text
   * @param {number} x
   * @param {number} y
   */
  label(text, x, y) {
    const { context } = this;
    context.save();
    Object.assign(context, { strokeStyle: ink.ground, lineWidth: 4, lineJoin: "round" });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
    context.restore();
  }

  /**
   * @param {Density} density
   * @param {OffscreenCanvas} image
   */
  density({ x, y, side, columns, rows }, image) {
    const { context, camera } = this;
    const pixels = side / camera.scale;
    context.drawImage(image, camera.screenX(x), camera.screenY(y + rows * side), columns * pixels, rows * pixels);
  }

  /** @param {Cell[]} cells */
  cells(cells) {
    const { context, camera } = this;
    for (const { x, y, size, still } of cells) {
      const [left, right] = [x, x + size].map((n) => Math.round(camera.screenX(n)));
      const [bottom, top] = [y, y + size].map((n) => Math.round(camera.screenY(n)));
      context.strokeStyle = still ? ink.stillCell : ink.movingCell;
      context.strokeRect(left + 0.5, top + 0.5, right - left, bottom - top);
    }
  }

  /** @param {Picture["volumes"]} volumes */
  volumes(volumes) {
    const { context, camera } = this;
    context.strokeStyle = context.fillStyle = ink.volume;
    for (const { name, minX, minY, maxX, maxY } of volumes) {
      const [left, top, width] = [camera.screenX(minX), camera.screenY(maxY), (maxX - minX) / camera.scale];
      context.strokeRect(left, top, width, (maxY - minY) / camera.scale);
      if (width > 60) context.fillText(name.slice(0, 40), left + 5, top + 14, width - 10);
    }
  }

  /**
   * Draws actors that are awake as discs, those asleep as small, dim squares, and ghosts as dim rings.
   * @param {Mark[]} dots with those of one look together
   * @param {number} radius
   */
  dots(dots, radius, opacity = 1) {
    const { context } = this;
    let last;
    for (const dot of dots) {
      if (dot.class !== last?.class || dot.asleep !== last.asleep || dot.ghost !== last.ghost) {
        context.strokeStyle = context.fillStyle = classColor(dot.class);
        context.globalAlpha = opacity * (dot.asleep || dot.ghost ? 0.6 : 1);
      }
      last = dot;
      if (dot.ghost) {
        this.#circle(dot, Math.max(radius, 2));
        context.stroke();
      } else if (dot.asleep || radius < 2) {
        const side = Math.max(Math.round(radius * (dot.asleep ? 1.4 : 2)), 2);
        context.fillRect(Math.round(this.x(dot) - side / 2), Math.round(this.y(dot) - side / 2), side, side);
      } else {
        this.#circle(dot, radius);
        context.fill();
      }
    }
    context.globalAlpha = 1;
  }

  /**
   * Rings the actors that a connection has but is not simply being sent.
   * @param {Mark[]} held
   * @param {number} radius
   */
  statuses(held, radius) {
    for (const dot of held.filter(({ status }) => statuses[status].name !== "open")) {
      this.context.strokeStyle = statuses[dot.status].color;
      this.#circle(dot, radius + 2.5);
      this.context.stroke();
    }
  }

  /**
   * @param {Mark[]} viewers
   * @param {number} distance
   */
  cullCircles(viewers, distance) {
    const [radius, most] = [distance / this.camera.scale, 150];
    if (radius < 12 || viewers.length > most) return;
    this.context.strokeStyle = `rgb(92 200 255 / ${Math.min(0.07 + 2 / viewers.length, 0.35)})`;
    for (const viewer of viewers) {
      this.#circle(viewer, radius);
      this.context.stroke();
    }
  }

  /** @param {Mark[]} viewers */
  viewers(viewers) {
    const { context } = this;
    for (const viewer of viewers) {
      context.strokeStyle = context.fillStyle = states[viewer.status].color;
      if (viewer.status > 0) {
        context.lineWidth = 2;
        this.#circle(viewer, 11);
        context.stroke();
        context.lineWidth = 1;
      } else if (viewers.length > 400) {
        context.fillRect(Math.round(this.x(viewer)) - 1, Math.round(this.y(viewer)) - 1, 2, 2);
      } else {
        this.#circle(viewer, 6);
        context.stroke();
      }
    }
  }

  /**
   * Draws a viewer of the picked connection, with a circle for each cull distance.
   * @param {Mark} viewer
   * @param {{distance: number, label: string, color: string}[]} ranges
   */
  focus(viewer, ranges) {
    const { context } = this;
    context.save();
    context.textAlign = "center";
    for (const { distance, label, color } of ranges) {
      const radius = distance / this.camera.scale;
      this.#circle(viewer, radius);
      context.fillStyle = `${ink.accent}0a`;
      context.fill();
      context.strokeStyle = context.fillStyle = color;
      context.stroke();
      if (radius > 40) this.label(label, this.x(viewer), this.y(viewer) - radius - 5);
    }
    context.lineWidth = 2;
    context.strokeStyle = ink.bright;
    this.#circle(viewer, 8);
    context.stroke();
    context.restore();
  }

  /**
   * Brackets the picked actor, and joins it to the viewer that it is explained to.
   * @param {Mark} actor
   * @param {Mark | undefined} viewer
   * @param {string} color
   */
  pick(actor, viewer, color) {
    const { context } = this;
    const [x, y] = [this.x(actor), this.y(actor)];
    context.save();
    context.strokeStyle = color;
    if (viewer) {
      context.setLineDash([4, 4]);
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(this.x(viewer), this.y(viewer));
      context.stroke();
    }
    context.lineWidth = 2;
    context.setLineDash([10, 8]);
    context.lineDashOffset = 5;
    context.strokeRect(x - 9, y - 9, 18, 18);
    context.restore();
  }

  ruler() {
    const { context, camera } = this;
    const length = roundUp(60 * camera.scale);
    context.fillStyle = ink.dim;
    context.fillRect(16, camera.height - 18, length / camera.scale, 2);
    context.fillText(amount(length), 16, camera.height - 24);
  }
}
