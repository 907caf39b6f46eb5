import type { ChestState, WalkerState } from "./meadow.gen.ts";

export type Point = WalkerState["Pos"];
export type Pen = CanvasRenderingContext2D;

export function disc(pen: Pen, x: number, y: number, radius: number, colour: string, squash = 1): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, radius, radius * squash, 0, 0, 2 * Math.PI);
  pen.fill();
}

function box(pen: Pen, x: number, y: number, width: number, height: number, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x - width / 2, y - height / 2, width, height, radius);
  pen.fill();
}

export function drawWalker(pen: Pen, { Pos, Heading, Hue, Bot }: WalkerState): void {
  const size = Bot ? 0.58 : 0.78;
  const { X: x } = Pos;
  const y = Pos.Y - 0.1 * Math.abs(Math.sin(2 * Pos.X) + Math.sin(2 * Pos.Y)); // it hops as it goes
  disc(pen, x, Pos.Y + 0.85 * size, 0.9 * size, "#00000040", 0.4);
  disc(pen, x, y, size + 0.08, Bot ? `hsl(${Hue} 30% 22%)` : "#fffaf0");
  disc(pen, x, y, size, Bot ? `hsl(${Hue} 55% 70%)` : `hsl(${Hue} 90% 58%)`);
  const [dx, dy] = [Math.cos(Heading) * size, Math.sin(Heading) * size];
  for (const side of [-0.32, 0.32]) {
    const [eyeX, eyeY] = [x + 0.3 * dx + side * size, y + 0.3 * dy - 0.1 * size];
    disc(pen, eyeX, eyeY, 0.26 * size, "#ffffff");
    disc(pen, eyeX + 0.1 * dx, eyeY + 0.1 * dy, 0.14 * size, "#14232a");
  }
}

export function drawChest(pen: Pen, { Pos: { X: x, Y: y }, Open }: ChestState): void {
  disc(pen, x, y + 0.6, 1, "#00000040", 0.3);
  box(pen, x, y - (Open ? 0.6 : 0.3), 1.6, 0.7, 0.28, Open ? "#6b4020" : "#b4733a");
  if (Open) box(pen, x, y - 0.25, 1.4, 0.5, 0.1, "#2a170a");
  box(pen, x, y + 0.25, 1.6, 0.72, 0.1, "#8d5528");
  for (const side of [-0.52, 0.52])
    box(pen, x + side, y + (Open ? 0.25 : 0), 0.16, Open ? 0.72 : 1.24, 0.04, "#e6b54e");
  if (!Open) box(pen, x, y - 0.05, 0.3, 0.38, 0.08, "#ffe08a");
}

export function drawRipple(pen: Pen, { X, Y }: Point, colour: string, age: number): void {
  pen.globalAlpha = 1 - age;
  pen.strokeStyle = colour;
  pen.lineWidth = 0.16;
  pen.beginPath();
  pen.arc(X, Y, 0.7 + 1.3 * Math.sqrt(age), 0, 2 * Math.PI);
  pen.stroke();
  pen.globalAlpha = 1;
}
