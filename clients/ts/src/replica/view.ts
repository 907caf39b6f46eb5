import type { BitReader } from "../bits/reader.ts";
import type { World } from "./world.ts";

/** Says whether a session has all that is relevant to it. */
export class View {
  /** The first view has arrived. */
  began = false;
  /** The number of the last Level message that loaded a level. */
  lastLoad = 0;
  /** The session rejoins, and lacks its new gateway's first view. */
  rebuilding = false;
  /** What the server last said, and how many Level messages it had read by then. */
  private renewing = false;
  private heard = 0;
  /** The game has last been told that it is complete. */
  private shown = false;

  constructor(private readonly world: World) {}

  get complete(): boolean {
    return this.began && !this.rebuilding && !this.renewing && this.heard >= this.lastLoad;
  }

  /** Is for a session that has rejoined. */
  takeOver({ began, shown }: View): void {
    Object.assign(this, { began, shown, rebuilding: true });
  }

  /** Takes the Complete message. */
  begin(): void {
    this.rebuilding = false;
    if (this.began) {
      this.review(); // it has rejoined
      return;
    }
    this.began = true;
    this.shown = this.complete;
    if (this.complete) this.world.closeOrphans();
    this.world.notifier.note({ type: "complete", viewComplete: this.shown });
  }

  /** Takes the body of a View message. */
  take(reader: BitReader): void {
    this.renewing = !reader.bool();
    this.heard = reader.uvar();
    this.review();
  }

  /** Notes the changes that the game has yet to be told of, and returns whether there are any. */
  review(): boolean {
    const closed = this.complete && this.world.closeOrphans();
    if (this.complete === this.shown) return closed;
    this.shown = this.complete;
    this.world.notifier.note({ type: this.shown ? "view complete" : "view incomplete" });
    return true;
  }
}
