import type { Unsubscribe } from "../listeners.ts";
import type { CallDefinition } from "../replica/catalog.ts";
import type { ReplicaObject } from "../replica/object.ts";
import type { Confirmed } from "../replica/replica.ts";
import type { ServerSchema } from "../replica/server.ts";
import type { Reporter } from "../reporter.ts";
import { copy, type Struct } from "../values/plain.ts";
import { maxLead, type Timing } from "./clock.ts";
import { maxInput } from "./log.ts";
import type { InputOutbox } from "./outbox.ts";

/** The seconds for which a client keeps the inputs that it has made. */
export const inputMemory = maxLead + 1;
/** The seconds for which an input stands in for those that are missing after it. */
const inputHold = 0.25;

/** The client's input for one of the server's frames. */
export interface InputFrame<Value = unknown> {
  readonly value: Value;
  readonly frame: number;
  /** The length of the frame. */
  readonly seconds: number;
  /** The client made none. The value is then the last that it did make, for a quarter of a second, and then zero. */
  readonly missing: boolean;
  /** A prediction has stepped through this frame before, so its sounds and effects have been played. */
  readonly replayed: boolean;
}

/** What inputs need of a connection that has been welcomed. */
export interface InputSession {
  readonly inputs: InputOutbox;
  readonly server: ServerSchema;
  /** The server's frame before the connection's first. */
  readonly origin: number;
  readonly timing: Timing;
}

/** Has the game make its inputs, and tells it what they were and what came of them. */
export class Inputs {
  private readonly samplers = new Map<CallDefinition, () => Struct>();
  private sampling = false;

  constructor(
    private readonly session: () => InputSession | undefined,
    private readonly drawnTime: () => number,
    private readonly reporter: Reporter,
  ) {}

  sample(definition: CallDefinition, sampler: () => Struct): Unsubscribe {
    this.samplers.set(definition, sampler);
    return () => this.samplers.get(definition) === sampler && this.samplers.delete(definition);
  }

  /** Makes the inputs for each frame that has come due, unless one is being made. */
  makeDue(): void {
    const session = this.samplers.size > 0 && !this.sampling && this.session();
    if (!session) return;
    const { inputs, timing } = session;
    if (timing.newest === 0) return;
    const { first, until } = inputs.clock.advance(timing);
    this.sampling = true;
    for (let frame = first; frame <= until && this.session() === session; frame++) {
      inputs.clock.now = Math.max(inputs.clock.now, frame - 1);
      for (const [definition, sampler] of this.samplers) {
        try {
          this.keep(session, definition, frame, sampler());
        } catch (error) {
          this.reporter.caught(error);
        }
      }
    }
    this.sampling = false;
    inputs.clock.now = until;
    inputs.forgetBefore(until - inputMemory * timing.tickRate);
  }

  /** Keeps an input as the server will read it. One that the server's build lacks is missing. */
  private keep({ inputs, server }: InputSession, definition: CallDefinition, frame: number, made: Struct): void {
    if (server.numberOf(definition) < 0) return;
    const { call, args } = server.translate(definition, definition.layout.write(made));
    if (args.length > maxInput)
      throw new RangeError(`${definition.name}: ${args.length} bytes are above the limit of ${maxInput}`);
    const value = server.readBack(definition, args);
    inputs.add(call.number, { frame, args, value, drawn: Math.round(this.drawnTime()) });
  }

  /** Draws may come between two steps of the client, so this moves on to the present. */
  clock(): number {
    this.makeDue();
    const session = this.session();
    return session?.inputs.clock.now ? session.origin + session.inputs.clock.now : 0;
  }

  at(definition: CallDefinition, frame: number, tickRate: number): InputFrame<Struct> {
    const session = this.session();
    const own = frame - (session?.origin ?? 0);
    const newest = session?.inputs.logs.get(session.server.numberOf(definition))?.newest(own);
    const age = newest ? own - newest.frame : Infinity;
    const value = newest && age <= inputHold * tickRate ? copy(newest.value) : definition.layout.zero();
    return { value, frame, seconds: 1 / tickRate, missing: age > 0, replayed: false };
  }

  confirmed(replica: ReplicaObject): Confirmed<Struct> {
    const state = copy(replica.mirror.received);
    const session = this.session();
    if (!session || replica.phase === "absent") return { state, frame: 0, exact: false, teleported: 0 };
    const { origin, inputs } = session;
    const { stateFrame, teleportFrame } = replica.actor;
    const teleported = teleportFrame && origin + teleportFrame;
    const exactIn = inputs.predicted.makeExact(replica, state);
    return { state, frame: origin + (exactIn ?? stateFrame), exact: exactIn !== undefined, teleported };
  }
}
