import type { Pen, Point } from "./sprites.ts";

const height = 22;
const gap = 2;
const font = "600 12px system-ui, sans-serif";
const widestText = 240;

/** A label's middle and width, in CSS pixels. */
interface Box {
  x: number;
  y: number;
  width: number;
}

/** Draws a frame's text, at a size that does not depend on the window's. No label covers another. */
export class Labels {
  readonly drawn: (Box & { text: string })[] = [];

  constructor(private readonly pen: Pen) {}

  clear(): void {
    this.drawn.length = 0;
  }

  /** Returns as much of some text as suits a label, with an ellipsis for the rest. */
  shorten(text: string): string {
    this.pen.font = font;
    let start = "";
    for (const character of text) {
      if (this.pen.measureText(start + character).width > widestText) return `${start}…`;
      start += character;
    }
    return start;
  }

  /** Draws text some metres above a point, or higher if that place is taken. */
  draw({ X, Y }: Point, above: number, text: string, ink: string, paper: string): void {
    const { pen } = this;
    const anchor = pen.getTransform().transformPoint({ x: X, y: Y - above });
    pen.save();
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.font = font;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    const width = pen.measureText(text).width + 16;
    const x = Math.max(width / 2, Math.min(anchor.x / devicePixelRatio, innerWidth - width / 2));
    const y = this.firstFreeHeight({ x, y: anchor.y / devicePixelRatio, width });
    this.drawn.push({ x, y, width, text });

    pen.fillStyle = paper;
    pen.beginPath();
    pen.roundRect(x - width / 2, y - height / 2, width, height, height / 2);
    pen.fill();
    pen.fillStyle = ink;
    pen.fillText(text, x, y + 1);
    pen.restore();
  }

  private firstFreeHeight({ x, y, width }: Box): number {
    const inColumn = this.drawn.filter((other) => Math.abs(other.x - x) < (other.width + width) / 2);
    for (const other of inColumn.sort((a, b) => b.y - a.y)) {
      if (Math.abs(other.y - y) < height + gap) y = other.y - height - gap;
    }
    return y;
  }
}
