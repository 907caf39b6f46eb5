import type { Client, Replica } from "@repgraph/client";
import { drawGround, drawNight } from "./ground.ts";
import { Labels } from "./labels.ts";
import type { MeadowState, Types, WalkerState } from "./meadow.gen.ts";
import { drawChest, drawRipple, drawWalker, type Pen, type Point } from "./sprites.ts";

const bubbleTime = 5000;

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
  readonly labels = new Labels(this.pen);
  private effects: Effect[] = [];
  /** The last line of each walker that has spoken. */
  private readonly bubbles = new WeakMap<Replica, { text: string; until: number }>();

  constructor(private readonly client: Client<Types>) {
    const { Walker: walkers, Chest: chests } = client.classes;
    for (const actors of [walkers, chests]) {
      actors.onEnter((actor) => this.ripple(actor.state.Pos, "#8ff0c0"));
      actors.onLeave((actor) => this.ripple(actor.state.Pos, "#ff9d8a"));
    }
    chests.onField("Open", ({ state: { Pos, Open } }, old) => {
      if (old.Open && !Open)
        this.add(2000, (age) => this.labels.draw(Pos, 1.4 + age, "Refilled", "#3b2a06", "#ffd166"));
    });
    client.onCall("Loot", ({ Gold }, { state: { Pos } }) => {
      this.ripple(Pos, "#ffd166");
      this.add(2000, (age) => this.labels.draw(Pos, 1.4 + age, `+${Gold} gold`, "#3b2a06", "#ffd166"));
    });
    client.onCall("Chat", ({ Speaker, Text }) => {
      const speaker = walkers.get(Speaker);
      if (speaker)
        this.bubbles.set(speaker, { text: this.labels.shorten(Text), until: performance.now() + bubbleTime });
    });
  }

  private ripple({ X, Y }: Point, colour: string): void {
    if (this.client.complete) this.add(900, (age) => drawRipple(this.pen, { X, Y }, colour, age));
  }

  private add(duration: number, draw: Effect["draw"]): void {
    if (!document.hidden) this.effects.push({ start: performance.now(), duration, draw });
  }

  draw(time: number, meadow: MeadowState, me: WalkerState, inReach: Replica<{ Pos: Point }> | undefined): void {
    const { pen, labels } = this;
    const view = this.aim(me.Pos, meadow.CullDistance);
    drawGround(pen, me.Pos, view, meadow.Edge);
    drawNight(pen, me.Pos, view, meadow.CullDistance, time);
    for (const { state } of this.client.classes.Chest) drawChest(pen, state);
    const walkers = [...this.client.classes.Walker.drawn()].map((walker) => ({
      state: walker.owned ? me : walker.smooth(),
      bubble: this.bubbles.get(walker),
    }));
    const players = walkers.filter(({ state }) => !state.Bot);
    for (const { state } of walkers) if (state.Bot) drawWalker(pen, state);
    for (const { state } of players) drawWalker(pen, state);

    labels.clear();
    for (const { state } of players) labels.draw(state.Pos, -1.7, state.Name, "#f4f7f2", "#0d1b21b0");
    for (const { state } of this.client.classes.Chest) {
      if (state.Open) labels.draw(state.Pos, -1.7, `Refills in ${state.RefillIn} s`, "#ffe2a0", "#0d1b21b0");
    }
    if (inReach) labels.draw(inReach.state.Pos, 1.5, "E to open", "#3b2a06", "#ffe2a0");
    for (const { state, bubble } of players) {
      if (bubble && time < bubble.until) labels.draw(state.Pos, 2.3, bubble.text, "#14232a", "#f4f7f2");
    }
    this.effects = this.effects.filter(({ start, duration }) => time < start + duration);
    for (const { start, duration, draw } of this.effects) draw(Math.max(0, time - start) / duration);
  }

  /** With no connection there is no world, and its last picture would pass for one that has frozen. */
  drawNothing(): void {
    const { pen, canvas } = this;
    this.effects = [];
    this.labels.clear();
    pen.resetTransform();
    pen.fillStyle = "#0a1419";
    pen.fillRect(0, 0, canvas.width, canvas.height);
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
