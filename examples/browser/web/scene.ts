import type { Client, Replica } from "@repgraph/client";
import { drawGround, drawNight } from "./ground.ts";
import type { MeadowState, Types } from "./meadow.gen.ts";
import type { Point, Prediction } from "./prediction.ts";
import { drawChest, drawLabel, drawRipple, drawWalker, type Pen } from "./sprites.ts";

/** Something that is drawn for a while. Its age runs from 0 to 1. */
interface Effect {
  readonly start: number;
  readonly duration: number;
  draw(age: number): void;
}

/** Draws the client's world, in metres, around the player. */
export class Scene {
  private readonly canvas = document.querySelector("canvas") as HTMLCanvasElement;
  private readonly pen = this.canvas.getContext("2d", { alpha: false }) as Pen;
  private effects: Effect[] = [];
  /** Where each walker was last drawn. */
  private readonly places = new WeakMap<Replica, Point>();

  constructor(private readonly client: Client<Types>) {
    const { Walker: walkers, Chest: chests } = client.classes;
    for (const actors of [walkers, chests]) {
      actors.onEnter((actor) => this.ripple(actor.state.Pos, "#8ff0c0"));
      actors.onLeave((actor) => this.ripple(actor.state.Pos, "#ff9d8a"));
    }
    client.onCall("Loot", ({ Gold }, { state: { Pos } }) => {
      this.ripple(Pos, "#ffd166");
      this.add(2000, (age) => drawLabel(this.pen, Pos, 1.4 + age, `+${Gold} gold`, "#3b2a06", "#ffd166"));
    });
    client.onCall("Chat", ({ Speaker, Text }) => {
      const speaker = walkers.get(Speaker);
      const letters = [...Text];
      const line = letters.length > 40 ? `${letters.slice(0, 39).join("")}…` : Text;
      this.add(4000, () => {
        const place = speaker?.present && this.places.get(speaker);
        if (place) drawLabel(this.pen, place, 2.3, line, "#14232a", "#f4f7f2");
      });
    });
  }

  private ripple({ X, Y }: Point, colour: string): void {
    if (this.client.complete) this.add(900, (age) => drawRipple(this.pen, { X, Y }, colour, age));
  }

  private add(duration: number, draw: Effect["draw"]): void {
    if (!document.hidden) this.effects.push({ start: performance.now(), duration, draw });
  }

  draw(time: number, meadow: MeadowState, player: Prediction, inReach: Replica<{ Pos: Point }> | undefined): void {
    const { pen } = this;
    const view = this.aim(player.shown, meadow.CullDistance);
    drawGround(pen, player.shown, view, meadow.Edge);
    drawNight(pen, player.shown, view, meadow.CullDistance, time);
    for (const { state } of this.client.classes.Chest) drawChest(pen, state);
    const botsFirst = [...this.client.classes.Walker].sort((a, b) => Number(b.state.Bot) - Number(a.state.Bot));
    for (const walker of botsFirst) {
      const state = walker.owned ? { ...walker.state, Pos: player.shown, Heading: player.heading } : walker.smooth();
      this.places.set(walker, state.Pos);
      drawWalker(pen, state);
    }
    if (inReach) drawLabel(pen, inReach.state.Pos, 1.5, "E to open", "#3b2a06", "#ffe2a0");
    this.effects = this.effects.filter(({ start, duration }) => time < start + duration);
    for (const { start, duration, draw } of this.effects) draw(Math.max(0, time - start) / duration);
  }

  /** Fits the cull circle in the window, and returns the metres from the middle to the sides. */
  private aim(centre: Point, radius: number): Point {
    const { canvas } = this;
    const [width, height] = [innerWidth, innerHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const scale = Math.min(width, height) / (2.25 * radius);
    this.pen.setTransform(scale, 0, 0, scale, width / 2 - scale * centre.X, height / 2 - scale * centre.Y);
    return { X: width / 2 / scale, Y: height / 2 / scale };
  }
}
