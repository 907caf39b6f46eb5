import type { Unsubscribe } from "../listeners.ts";
import type { ClassTypes } from "../schema.ts";
import type { ElementChange } from "../values/collection.ts";
import type { Frozen, LeaveReason, Replica } from "./replica.ts";

/** Identifies an actor of the level data. */
export interface PlacedAt {
  /** Unique among its level's placed actors. */
  name: string;
  /** The streaming level that it belongs to, if any. */
  level?: string;
}

/**
 * The replicas of one class that have entered and not left, and the events that happen to them. Listeners run once
 * a whole packet has been applied.
 */
export interface Replicas<Class extends ClassTypes, Name extends string = string, R = Replica<Class["state"], Name>>
  extends Iterable<R> {
  readonly size: number;
  /** Returns those that are there at the drawn moment. Each joins them a little after it enters, and stays as long. */
  drawn(): R[];
  /** Returns the replica with an ID, if it is present and of this class. This is how a reference is followed. */
  get(id: number): R | undefined;
  /** Tells whether a replica is of this class. */
  is(replica: unknown): replica is R;
  /** The client's pawn, if it has entered and is of this class. */
  readonly pawn: R | undefined;
  /** Returns a replica that the client owns: its pawn or else any. It may search them all, so call it once a frame. */
  ownedReplica(): R | undefined;

  onEnter(listener: (replica: R) => void): Unsubscribe;
  /**
   * Listens for changes of state, role or owner, for the end of being stale, and for references that resolve.
   * `old` is the state before; only a keyed list in it shows the present.
   */
  onChange(listener: (replica: R, old: Frozen<Class["state"]>) => void): Unsubscribe;
  /**
   * Listens to one field or nested struct, also on entering if it is not the default. For a reference, it waits
   * until that resolves. With `always`, it runs even for a value that the game had predicted.
   */
  onField(
    field: Class["field"],
    listener: (replica: R, old: Frozen<Class["state"]>) => void,
    options?: { always?: boolean },
  ): Unsubscribe;
  /** Listens to the elements of a collection. Those that a replica enters with are added. */
  onElement<Field extends keyof Class["elements"] & string>(
    field: Field,
    listener: (
      replica: R,
      change: ElementChange<Class["elements"][Field]["key"], Frozen<Class["elements"][Field]["value"]>>,
    ) => void,
  ): Unsubscribe;
  /** Listens for actors that go out of range and are kept. */
  onStale(listener: (replica: R) => void): Unsubscribe;
  /** An actor's subobjects leave before it. */
  onLeave(listener: (replica: R, reason: LeaveReason) => void): Unsubscribe;

  /**
   * Asks `wait` about each actor as it arrives, with its state set. If that returns a promise, the actor enters once
   * it settles; if `true`, once `resume` is called. Meanwhile its state is kept up and its reliable calls are held.
   */
  deferEnter(wait: (replica: R) => PromiseLike<unknown> | boolean | undefined): void;

  /**
   * The client's half of the server's `Class.Place`, with the same state; a field left out is zero. The replica is
   * present at once, and stale until it enters. It stands for the name, and serves each actor that the server places
   * there unless one is torn off. Placing the name again returns it, with the new state if it has not entered.
   *
   * Place a level's replicas before `loadLevel`, and those in no level before connecting; otherwise their whole state
   * is sent.
   */
  place(at: PlacedAt, state: Partial<Class["state"]>): R;
  /** The client's half of the server's `Class.AttachPlaced`. */
  attachPlaced(parent: Replica, name: string, state: Partial<Class["state"]>): R;
}
