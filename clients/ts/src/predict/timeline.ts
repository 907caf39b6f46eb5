import { inputMemory } from "../input/inputs.ts";
import type { ClassDefinition } from "../replica/catalog.ts";
import type { Confirmed, Replica, Role } from "../replica/replica.ts";
import type { Field } from "../values/field.ts";
import { isFixed, near } from "../values/floats.ts";
import { copy, equal, type Struct } from "../values/plain.ts";
import { Easing } from "./easing.ts";

/** What a timeline needs of its client. */
export interface Host {
  inputClock(): number;
  confirmed(replica: Replica<Struct>): Confirmed<Struct>;
  readonly tickRate: number;
}

/** One actor's state in each frame, from the last that the server has confirmed up to the client's input clock. */
export class Timeline {
  /** Set while the step function runs. */
  stepping: { frame: number; replayed: boolean } | undefined;
  /** The frames of the last state and the last teleport that it has taken. */
  taken = { frame: 0, teleported: 0 };
  readonly easing: Easing;

  private states: Struct[] = [];
  /** The frame of the first state. */
  private first = 0;
  /** Of the way from the last state but one to the last, at which it is drawn. */
  private share = 0;
  /** Has, of the fields that are not updated, the values that are no news. */
  private heard: Struct = {};
  /** The fields that the owner is sent: at first, and as they change. */
  private readonly opened: readonly Field[];
  private readonly updated: readonly Field[];

  constructor(
    private readonly host: Host,
    private readonly definition: ClassDefinition,
    role: Role,
    private readonly step: (state: Struct, frame: number, replayed: boolean) => void,
  ) {
    this.easing = new Easing(definition.layout);
    const traits = [role, "owner", "group"];
    this.opened = definition.layout.fields.filter((field) => field.admits([...traits, "initial"]));
    this.updated = definition.layout.fields.filter((field) => field.admits(traits));
  }

  get newest(): Struct {
    return this.states[this.states.length - 1];
  }

  /** The input clock, as far as it has come. */
  get now(): number {
    return this.last + this.share;
  }

  private get last(): number {
    return this.first + this.states.length - 1;
  }

  /** The most frames that it covers. */
  private get span(): number {
    return inputMemory * this.host.tickRate;
  }

  /** It is not until it has started, or once the input clock has left it too far behind. */
  isRunning(now: number): boolean {
    return this.states.length > 0 && now !== 0 && now <= this.last + this.span;
  }

  /** Gives it the state at the end of a frame. */
  start(state: Struct, frame: number, now: number): void {
    this.states = [copy(state)];
    this.heard = this.definition.layout.make((field) =>
      this.opened.includes(field) ? copy(field.get(state)) : field.type.zero(),
    );
    this.first = Math.max(frame, Math.floor(now) - this.span);
    this.share = now % 1;
    this.taken = { frame: 0, teleported: 0 };
    this.easing.clear();
  }

  /** Steps until it has the state of a frame. */
  private extend(to: number, replayed: boolean): void {
    try {
      while (this.last < to) {
        this.states.push(copy(this.newest));
        this.stepping = { frame: this.last, replayed };
        this.step(this.newest, this.last, replayed);
      }
    } finally {
      this.stepping = undefined;
    }
  }

  private forgetBefore(frame: number): void {
    if (frame <= this.first) return;
    this.states.splice(0, frame - this.first);
    this.first = frame;
  }

  /** Brings it up to the input clock. */
  advance(now: number): void {
    if (now < this.last) return;
    this.easing.decay((now - this.now) / this.host.tickRate);
    this.share = now % 1;
    this.extend(Math.floor(now), false);
    this.forgetBefore(Math.floor(now) - this.span);
  }

  /**
   * Takes the server's state, and steps the later frames again if it differs at all. It returns the fields that were
   * wrong by more than their quantization, or nothing if it has had that state.
   */
  confirm({ state, frame, exact, teleported }: Confirmed<Struct>): Field[] | undefined {
    if (frame <= this.taken.frame || frame < this.first || frame > this.last + this.span) return undefined;
    this.extend(frame, false);
    const { last } = this;
    const drawn = this.between();
    this.forgetBefore(frame);
    const [predicted] = this.states;
    const told = this.definition.layout.fields.filter((field) => this.isTold(field, state));
    this.heard = state;
    const differing = told.filter((field) => !equal(field.get(predicted), field.get(state)));
    const wrong = differing.filter((field) => !near(field.description, field.get(predicted), field.get(state)));
    // It keeps the floats that are as near to the server's as their quantization can tell.
    const replaced = differing.filter((field) => wrong.includes(field) || (exact && isFixed(field.description)));
    if (replaced.length > 0) {
      this.states = [copy(predicted)];
      for (const field of replaced) field.set(this.newest, copy(field.get(state)));
      this.extend(last, true);
      this.easing.add(drawn, this.between());
    }
    if (teleported !== this.taken.teleported) this.easing.clear();
    this.taken = { frame, teleported };
    return wrong;
  }

  /**
   * Whether a confirmed field says anything. One whose tags keep its changes from the owner does only if it has changed
   * all the same, as it may once the server has shown it.
   */
  private isTold(field: Field, confirmed: Struct): boolean {
    return this.updated.includes(field) || !equal(field.get(this.heard), field.get(confirmed));
  }

  /** Returns the state that is drawn, before any easing. */
  private between(): Struct {
    return this.definition.layout.blend(this.newest, this.states.at(-2) ?? this.newest, 1 - this.share);
  }

  smooth(): Struct {
    const state = this.between();
    this.easing.apply(state);
    return state;
  }
}
