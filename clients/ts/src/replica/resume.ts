import type { BitReader } from "../bits/reader.ts";
import type { Flow } from "../packets/flow.ts";
import { Reason, type ReasonCode } from "../reason.ts";
import type { Link, Receiver } from "../transport/link.ts";
import type { Inbox } from "./inbox.ts";
import { FromServer } from "./messages.ts";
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
interface Session<Self> extends Receiver {
  readonly link: Link;
  readonly flow: Flow;
  readonly uplink: Uplink;
  readonly inbox: Inbox;
  readonly welcomed: boolean;
  ending: Reason | undefined;
  successor(proof: Uint8Array): Self;
}

/** The unused proofs of a ticket, or of a pass. */
class Proofs {
  grace = 0;
  /** They are secrets, so the field is one that nothing can print. */
  #unused: Uint8Array[] = [];
  #shown: Uint8Array | undefined;

  get any(): boolean {
    return this.#unused.length > 0;
  }

  refill(reader: BitReader): void {
    this.grace = reader.uvar(maxGrace);
    for (let left = reader.uvar(maxProofs); left > 0; left--) {
      this.#unused.push(Uint8Array.from({ length: proofSize }, () => reader.bits(8)));
    }
    this.#unused = this.#unused.slice(-maxProofs);
  }

  take(): Uint8Array {
    return this.#unused.shift() as Uint8Array;
  }

  /** Is `take`, but keeps the last until it is known to be spent, as a gateway that is not ready uses none. */
  show(): Uint8Array {
    this.#shown = this.#unused.length > 1 ? this.take() : this.#unused[0];
    return this.#shown;
  }

  spendShown(): void {
    this.#unused = this.#unused.filter((proof) => proof !== this.#shown);
  }
}

/** One link on which a client has asked to resume or to rejoin. */
class Attempt<S extends Session<S>> implements Receiver {
  refused = false;
  private askAt = -Infinity;
  #request: Uint8Array | undefined;

  constructor(
    /** The one that resumes, or else the new one. */
    public session: S,
    proof: Uint8Array | undefined,
    readonly deadline: number,
  ) {
    this.#request = proof && Uint8Array.of(resumeMark, ...proof);
  }

  /** Has a new session ask to rejoin. Its first packet, which it sends by itself, is the request. */
  passTo(successor: S, now: number): void {
    this.session = successor;
    this.#request = undefined;
    this.askAt = now + askInterval;
  }

  ask(now: number): void {
    if (now < this.askAt) return;
    this.askAt = now + askInterval;
    if (this.#request) this.session.link.send(this.#request);
    else this.session.uplink.repeatFirst();
  }

  packet(packet: Uint8Array): void {
    if (packet[0] === resumeMark) this.refused = true;
    else this.session.packet(packet);
  }

  closed(reason: Reason): void {
    this.session.closed(reason);
  }
}

/** How a session that is away gives its link to another. */
export type Succession<S> =
  /** The session is ending, and the link's receiver needs a new one. */
  | { type: "refused"; receiver: { session: S } }
  /** The next takes over its connection, or else it is ending and the next is a first join. */
  | { type: "rejoined" | "joined"; next: S };

/**
 * Lets a session outlive its link. It is then away: its packet layer is paused and its replicas stay. On each new link
 * it shows the next of its proofs, until the server refuses that or sends an ordinary packet.
 *
 * One with a pass outlives its gateway too. After a refusal, or with no ticket, it has a successor ask to rejoin. That
 * applies nothing until the gateway's first message says whether it has.
 */
export class Resumption<S extends Session<S>> {
  ticket = new Proofs();
  pass = new Proofs();
  private absence: { reason: Reason; until: number } | undefined;
  private attempt: Attempt<S> | undefined;

  constructor(
    private readonly session: S,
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

  /** The session that has asked to rejoin for this one, if there is one. */
  get successor(): S | undefined {
    return this.attempt?.session === this.session ? undefined : this.attempt?.session;
  }

  private get possible(): boolean {
    return this.session.welcomed && !this.session.ending && (this.ticket.any || this.pass.any);
  }

  /** Leaves the session away if it can resume, and otherwise ends it. */
  loseLink(reason: Reason): void {
    const { session, world } = this;
    const sentOn = !this.away && this.pass.any && reason.code === "unavailable"; // to another gateway
    const dropped = drops.includes(reason.code) || (this.away && busy.includes(reason.code)) || sentOn;
    if (!dropped || !this.possible) {
      session.ending ??= reason;
      return;
    }
    if (sentOn) this.ticket = new Proofs();
    if (!this.waitsForLink) session.link.close(reason);
    session.inbox.drop(Infinity);
    session.inbox.closed = undefined;
    this.attempt = undefined;
    if (this.away) return;
    session.flow.pause();
    this.absence = { reason, until: world.clock.now() + Math.max(this.ticket.grace, this.pass.grace) };
    world.notifier.note({ type: "away", reason });
    world.dispatch();
  }

  /** Starts to resume on a new link, and returns whether the session can. */
  resumeOn(link: Link): boolean {
    const { session } = this;
    const { closed } = (this.successor ?? session).inbox;
    if (this.possible) this.loseLink(closed ?? new Reason("broken", "the client has a new link"));
    if (!this.possible) return false; // a listener may have closed it
    session.uplink.link = link;
    const proof = this.ticket.any ? this.ticket.take() : undefined;
    this.attempt = new Attempt(session, proof, this.world.clock.now() + this.timeout);
    if (!proof) this.askToRejoin(this.attempt);
    link.listen(this.attempt);
    return true;
  }

  private askToRejoin(attempt: Attempt<S>): void {
    this.ticket = new Proofs(); // from now on it could not resume
    attempt.passTo(this.session.successor(this.pass.show()), this.world.clock.now());
  }

  /** Sends the request, if one is due. */
  ask(): void {
    const { successor } = this;
    const now = this.world.clock.now();
    // A successor reads no acks, so by itself it would find a loss only by time-outs that double.
    this.attempt?.ask(now);
    if (!successor) return;
    successor.flow.advance(now);
    successor.flow.resendOverdue();
    successor.uplink.flush();
  }

  /** Acts on the server's answer, or the lack of one. */
  review(): Succession<S> | undefined {
    const { session, absence, attempt, successor } = this;
    if (!absence || session.ending) return undefined;
    const now = this.world.clock.now();
    if (!attempt) {
      if (now > absence.until) session.ending = absence.reason;
      return undefined;
    }
    const { inbox } = attempt.session;
    const answer = successor && inbox.firstMessage();
    if (successor && answer !== undefined) {
      if (answer === FromServer.rejoined) return { type: "rejoined", next: successor };
      this.giveWay(absence.reason);
      return { type: "joined", next: successor };
    }
    if (!successor && inbox.packets.length > 0) {
      this.comeBack(now);
    } else if (inbox.closed) {
      this.loseLink(inbox.closed);
    } else if (!successor && attempt.refused) {
      if (this.pass.any) {
        this.askToRejoin(attempt);
        return undefined;
      }
      this.giveWay(absence.reason);
      return { type: "refused", receiver: attempt };
    } else if (now >= attempt.deadline) {
      this.loseLink(new Reason("timed out", "the server did not answer a request to resume"));
    }
    return undefined;
  }

  /** Has the session end, and leave its link open. */
  private giveWay(reason: Reason): void {
    this.session.ending = reason;
    this.session.uplink.closed = true;
  }

  takeOver({ pass }: Resumption<S>): void {
    this.pass = pass;
    pass.spendShown();
  }

  private comeBack(now: number): void {
    this.absence = this.attempt = undefined;
    this.session.flow.resume(now);
    this.world.notifier.note({ type: "back" });
    this.world.dispatch();
  }
}
