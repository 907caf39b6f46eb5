import { disc, type Pen, type Point } from "./sprites.ts";

const tile = 3;
const petals = ["#f7f3d7", "#f5c6de", "#ffe08a", "#bcd7ff"];

/** Returns a number from 0 to 1 that is the same whenever the arguments are. */
function noise(x: number, y: number, salt: number): number {
  const wave = Math.sin(x * 91.7 + y * 263.3 + salt * 47.9) * 24634.6345;
  return wave - Math.floor(wave);
}

/** Draws the scenery, which is the page's own: the server knows nothing of it. */
export function drawGround(pen: Pen, centre: Point, view: Point, edge: number): void {
  pen.fillStyle = "#1d4a5e";
  pen.fillRect(centre.X - view.X, centre.Y - view.Y, 2 * view.X, 2 * view.Y);
  for (const [colour, margin] of [
    ["#c9b783", 2],
    ["#43805a", 1],
  ] as const) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.roundRect(-edge - margin, -edge - margin, 2 * (edge + margin), 2 * (edge + margin), 2 * margin);
    pen.fill();
  }
  const first = (middle: number, half: number) => Math.max(Math.floor((middle - half) / tile - 1) * tile, -edge);
  for (let x = first(centre.X, view.X); x < Math.min(centre.X + view.X + tile, edge); x += tile) {
    for (let y = first(centre.Y, view.Y); y < Math.min(centre.Y + view.Y + tile, edge); y += tile) {
      drawPlant(pen, x + tile * noise(x, y, 1), y + tile * noise(x, y, 2), noise(x, y, 3));
    }
  }
}

function drawPlant(pen: Pen, x: number, y: number, kind: number): void {
  if (kind < 0.55) {
    pen.strokeStyle = kind < 0.3 ? "#5c9c6a" : "#37704d";
    pen.lineWidth = 0.09;
    pen.lineCap = "round";
    pen.beginPath();
    for (const lean of [-0.22, 0, 0.22]) {
      pen.moveTo(x + lean / 2, y);
      pen.lineTo(x + lean * 1.3, y - 0.45 + Math.abs(lean) / 2);
    }
    pen.stroke();
  } else if (kind < 0.8) {
    const colour = petals[Math.floor(kind * 100) % petals.length];
    for (const [dx, dy] of [
      [0, 0],
      [0.45, 0.2],
      [0.1, 0.5],
    ])
      disc(pen, x + dx, y + dy, 0.09, colour);
  } else if (kind < 0.9) {
    for (const [dx, dy, radius] of [
      [0, 0, 0.8],
      [0.7, 0.25, 0.6],
      [-0.6, 0.3, 0.5],
    ])
      disc(pen, x + dx, y + dy, radius, "#3b7451");
  }
}

/** Darkens all that is beyond the cull circle, and marks its edge. */
export function drawNight(pen: Pen, { X, Y }: Point, view: Point, radius: number, time: number): void {
  const light = pen.createRadialGradient(X, Y, 0, X, Y, 1.05 * radius);
  light.addColorStop(0, "#ffe9a638");
  light.addColorStop(0.55, "#5a7a5010");
  light.addColorStop(0.94, "#0a141960");
  light.addColorStop(1, "#0a1419d0");
  pen.fillStyle = light;
  pen.fillRect(X - view.X, Y - view.Y, 2 * view.X, 2 * view.Y);

  const dash = (2 * Math.PI * radius) / 180;
  pen.strokeStyle = "#ffe2a0a0";
  pen.lineWidth = 0.08;
  pen.lineDashOffset = -time / 2000;
  pen.setLineDash([dash, dash]);
  pen.beginPath();
  pen.arc(X, Y, radius, 0, 2 * Math.PI);
  pen.stroke();
  pen.setLineDash([]);
}
