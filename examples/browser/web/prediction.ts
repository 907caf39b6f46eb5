import type { Client, Replica } from "@repgraph/client";
import type { MeadowState, MoveArgs, Types, WalkerState } from "./meadow.gen.ts";

export type Point = WalkerState["Pos"];

/** The player's walker, moved at once by the keys rather than a round trip later. */
export class Prediction {
  /** The server's position, and then the moves that it has yet to handle. */
  position: Point;
  /** Glides after `position`, which hides both its steps and any correction. */
  readonly shown: Point;
  heading = 0;
  private pending: { number: number; heading: number }[] = [];
  private unspent = 0;

  constructor(
    private readonly client: Client<Types>,
    readonly walker: Replica<WalkerState>,
  ) {
    this.position = { ...walker.state.Pos };
    this.shown = { ...walker.state.Pos };
  }

  advance(elapsed: number, move: MoveArgs, meadow: MeadowState): void {
    const { Pos, Handled } = this.walker.state;
    const period = 1000 / this.client.tickRate;
    this.pending = this.pending.filter(({ number }) => number > Handled);
    for (this.unspent += elapsed; this.unspent >= period; this.unspent -= period) this.send(move);
    this.position = this.pending.reduce((from, { heading }) => walk(from, heading, meadow), { ...Pos });

    const share = 1 - Math.exp(-elapsed / 45);
    this.shown.X += share * (this.position.X - this.shown.X);
    this.shown.Y += share * (this.position.Y - this.shown.Y);
  }

  private send(move: MoveArgs): void {
    if (move.DX !== 0 || move.DY !== 0) {
      this.heading = Math.atan2(move.DY, move.DX);
      this.pending.push({ number: this.client.send("Move", move), heading: this.heading });
    } else if (this.pending.length > 0) {
      this.client.send("Move", move); // if the last move was lost, only a later number can settle it
    }
  }
}

/** Repeats walk in game.go. */
function walk({ X, Y }: Point, heading: number, { Stride, Edge }: MeadowState): Point {
  const along = (from: number, share: number) =>
    Math.min(Math.max(Math.round((from + Stride * share) * 100) / 100, -Edge), Edge);
  return { X: along(X, Math.cos(heading)), Y: along(Y, Math.sin(heading)) };
}
