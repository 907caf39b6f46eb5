import type { BitReader } from "../bits/reader.ts";
import type { Notifier } from "./notifier.ts";

/** Says whether a session has all that is relevant to it. */
export class View {
  /** The first view has arrived. */
  began = false;
  /** The number of the last Level message that loaded a level. */
  lastLoad = 0;
  /** What the server last said, and how many Level messages it had read by then. */
  private renewing = false;
  private heard = 0;
  /** The game has last been told that it is complete. */
  private shown = false;

  constructor(private readonly notifier: Notifier) {}

  get complete(): boolean {
    return this.began && !this.renewing && this.heard >= this.lastLoad;
  }

  /** Takes the Complete message. */
  begin(): void {
    this.began = true;
    this.shown = this.complete;
    this.notifier.note({ type: "complete", viewComplete: this.shown });
  }

  /** Takes the body of a View message. */
  take(reader: BitReader): void {
    this.renewing = !reader.bool();
    this.heard = reader.uvar();
    this.review();
  }

  /** Notes a change that the game has yet to be told of, and returns whether there is one. */
  review(): boolean {
    if (this.complete === this.shown) return false;
    this.shown = this.complete;
    this.notifier.note({ type: this.shown ? "view complete" : "view incomplete" });
    return true;
  }
}
