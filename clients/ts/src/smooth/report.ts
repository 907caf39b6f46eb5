import type { ClassDefinition } from "../replica/catalog.ts";
import { FromClient, startMessage } from "../replica/messages.ts";
import type { Uplink } from "../replica/uplink.ts";
import { noLag, since } from "./lag.ts";
import type { Drawable, Drawables } from "./track.ts";

/** In milliseconds. */
const interval = 50;
const maxMessages = 4;
const lagsPerMessage = 64;
const maxWaiting = 1 << 20;

const whole = (milliseconds: number) => Math.round(Math.max(milliseconds, 0));

/** Tells a server how far behind the actors of the classes that it rewinds are drawn. */
export class LagReport {
  private readonly classes = new Set<ClassDefinition>();
  /** IDs, oldest first. */
  private readonly changed = new Set<number>();
  private sentAt = 0;

  constructor(private readonly registry: Drawables) {}

  /** Starts to report a class. */
  add(definition: ClassDefinition): void {
    if (this.classes.has(definition)) return;
    this.classes.add(definition);
    for (const actor of this.registry.entered[definition.number] ?? []) this.note(actor);
  }

  /** Notes that an actor's lag has changed, or is about to be forgotten. */
  note({ id, definition, course }: Drawable): void {
    const hasLag = course !== undefined && course.lag !== noLag;
    if (hasLag && this.classes.has(definition) && this.changed.size < maxWaiting) this.changed.add(id);
  }

  /** Queues a report for the next flush, unless the game's own commands have to wait. */
  send(uplink: Uplink, drawn: number): void {
    if (this.changed.size === 0 || !uplink.idle) return;
    const now = this.registry.clock.now();
    if (now - this.sentAt < interval) return;
    this.sentAt = now;
    const waiting = this.changed.values();
    for (let sent = 0; sent < maxMessages && this.changed.size > 0; sent++) {
      const count = Math.min(this.changed.size, lagsPerMessage);
      const message = startMessage(FromClient.lags).uvar(whole(drawn)).uvar(count);
      for (let i = 0; i < count; i++) {
        const id = waiting.next().value as number;
        const actor = this.registry.byId.get(id);
        const { from, to, slack } = since((actor?.phase !== "absent" && actor?.course?.lag) || noLag, drawn);
        message.id(id).uvar(whole(from)).uvar(whole(to)).uvar(whole(slack));
        this.changed.delete(id);
      }
      uplink.addMessage(message);
    }
  }
}
