import type { BitReader } from "../bits/reader.ts";
import type { Flow } from "../packets/flow.ts";
import { Reason, type ReasonCode } from "../reason.ts";
import type { Link, Receiver } from "../transport/link.ts";
import type { Inbox } from "./inbox.ts";
import type { Uplink } from "./uplink.ts";
import type { World } from "./world.ts";

/** Starts a request to resume, and its refusal. It is the flag that no ordinary packet has. */
const resumeMark = 8;
const proofSize = 24;
const maxProofs = 8;
// These are in milliseconds.
const maxGrace = 24 * 60 * 60 * 1000;
const askInterval = 100;

/** A link that ends for one of these leaves its connection open to a resume. */
const drops: readonly ReasonCode[] = ["timed out", "broken"];
/** A server that cannot take a link just now still has the connection. */
const busy: readonly ReasonCode[] = ["full", "unavailable"];

/** The parts of a session that a resume concerns. */
interface Session extends Receiver {
  readonly link: Link;
  readonly flow: Flow;
  readonly uplink: Uplink;
  readonly inbox: Inbox;
  readonly welcomed: boolean;
  ending: Reason | undefined;
}

/** One link on which a client has asked to resume. */
class Attempt implements Receiver {
  refused = false;
  private askAt = -Infinity;
  readonly #request: Uint8Array;

  constructor(
    /** The one that resumes or, after a refusal, the new one. */
    public session: Session,
    proof: Uint8Array,
    readonly deadline: number,
  ) {
    this.#request = Uint8Array.of(resumeMark, ...proof);
  }

  ask(now: number): void {
    if (now < this.askAt) return;
    this.askAt = now + askInterval;
    this.session.link.send(this.#request);
  }

  packet(packet: Uint8Array): void {
    if (packet[0] === resumeMark) this.refused = true;
    else this.session.packet(packet);
  }

  closed(reason: Reason): void {
    this.session.closed(reason);
  }
}

/**
 * Lets a session outlive its link. It is then away: its packet layer is paused and its replicas stay. On each new link
 * it shows the next of its proofs, until the server refuses that or sends an ordinary packet.
 */
export class Resumption {
  /** Those that are unused. They are secrets, so the field is one that nothing can print. */
  #proofs: Uint8Array[] = [];
  private grace = 0;
  private absence: { reason: Reason; until: number } | undefined;
  private attempt: Attempt | undefined;

  constructor(
    private readonly session: Session,
    private readonly world: World,
    private readonly timeout: number,
  ) {}

  get away(): boolean {
    return this.absence !== undefined;
  }

  get waitsForLink(): boolean {
    return this.away && !this.attempt;
  }

  get graceLeft(): number {
    return this.absence ? Math.max(this.absence.until - this.world.clock.now(), 0) : 0;
  }

  private get possible(): boolean {
    return this.session.welcomed && !this.session.ending && this.#proofs.length > 0;
  }

  takeTicket(reader: BitReader): void {
    this.grace = reader.uvar(maxGrace);
    for (let left = reader.uvar(maxProofs); left > 0; left--) {
      this.#proofs.push(Uint8Array.from({ length: proofSize }, () => reader.bits(8)));
    }
    this.#proofs = this.#proofs.slice(-maxProofs);
  }

  /** Leaves the session away if it can resume, and otherwise ends it. */
  loseLink(reason: Reason): void {
    const { session, world } = this;
    const dropped = drops.includes(reason.code) || (this.away && busy.includes(reason.code));
    if (!dropped || !this.possible) {
      session.ending ??= reason;
      return;
    }
    if (!this.waitsForLink) session.link.close(reason);
    session.inbox.drop(Infinity);
    session.inbox.closed = undefined;
    this.attempt = undefined;
    if (this.away) return;
    session.flow.pause();
    this.absence = { reason, until: world.clock.now() + this.grace };
    world.notifier.note({ type: "away", reason });
    world.dispatch();
  }

  /** Starts to resume on a new link, and returns whether the session can. */
  resumeOn(link: Link): boolean {
    const { session } = this;
    if (this.possible) this.loseLink(session.inbox.closed ?? new Reason("broken", "the client has a new link"));
    if (!this.possible) return false; // a listener may have closed it
    session.uplink.link = link;
    this.attempt = new Attempt(session, this.#proofs.shift() as Uint8Array, this.world.clock.now() + this.timeout);
    link.listen(this.attempt);
    return true;
  }

  /** Sends the request, if one is due. */
  ask(): void {
    this.attempt?.ask(this.world.clock.now());
  }

  /**
   * Acts on the server's answer, or the lack of one. After a refusal the session is ending with its link still open,
   * and this returns the link's receiver, for the next session to take over.
   */
  review(): { session: Session } | undefined {
    const { session, absence, attempt } = this;
    if (!absence || session.ending) return undefined;
    const now = this.world.clock.now();
    if (!attempt) {
      if (now > absence.until) session.ending = absence.reason;
    } else if (session.inbox.packets.length > 0) {
      this.comeBack(now);
    } else if (session.inbox.closed) {
      this.loseLink(session.inbox.closed);
    } else if (attempt.refused) {
      session.ending = absence.reason;
      session.uplink.closed = true;
      return attempt;
    } else if (now >= attempt.deadline) {
      this.loseLink(new Reason("timed out", "the server did not answer a request to resume"));
    }
    return undefined;
  }

  private comeBack(now: number): void {
    this.absence = this.attempt = undefined;
    this.session.flow.resume(now);
    this.world.notifier.note({ type: "back" });
    this.world.dispatch();
  }
}
