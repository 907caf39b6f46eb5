/** Names one actor or subobject for ever. A reference field holds one; 0 names nothing. */
export type Id = number;

/** Why a replica left. */
export type LeaveReason = "destroyed" | "relevancy" | "level unloaded" | "torn off" | "disconnected";

/** A client plays an autonomous actor, and may predict it. It only shows a simulated one. */
export type Role = "simulated" | "autonomous";

/** `T`, read-only at every depth. */
export type Frozen<T> = T extends Date | Uint8Array | ((...args: never) => unknown)
  ? T
  : T extends ReadonlyMap<infer K, infer V>
    ? ReadonlyMap<K, Frozen<V>>
    : T extends object
      ? { readonly [K in keyof T]: Frozen<T[K]> }
      : T;

/** A client's copy of an actor or a subobject. It can still be read after it has left. */
export interface Replica<State = unknown, Name extends string = string> {
  /** The same as on the server. For a placed replica, it is 0 until the server has spoken of it. */
  readonly id: Id;
  readonly className: Name;
  /** Updates are written into it, so copy what must stay as it is. */
  readonly state: Frozen<State>;
  /** Whether it has entered and not left, or is placed in a loaded level. References to it then resolve. */
  readonly present: boolean;
  /**
   * Whether it is not being updated: it is out of range and kept, or it is placed and has not entered. The actor may
   * then be anywhere, in any state, or gone.
   */
  readonly stale: boolean;
  readonly owned: boolean;
  readonly role: Role;
  /** What a subobject is attached to. */
  readonly parent: Replica | undefined;
  /** Those attached directly to it, oldest first. */
  readonly subobjects: readonly Replica[];
  /** Whether the actor rides on another, so that its position and its facing are relative to that one's. */
  readonly rides: boolean;
  /** What it rides on, if the client has that. */
  readonly carrier: Replica | undefined;
  /** The server's time at which it is drawn: the client's `drawnTime`, or earlier if it is not sent in every frame. */
  readonly drawnTime: number;
  /** The game's own, for such things as its model. */
  data: unknown;

  /** Returns the state to be written to, as for prediction. A write stays until the server next changes that field. */
  edit(): State;
  /**
   * Returns a copy of the state as it was at `drawnTime`. Positions, vectors, angles, quaternions and the numbers
   * tagged smooth are blended between updates. A rider's position and facing are in the world's terms.
   */
  smooth(): Frozen<State>;
  /** Returns a copy of the state, with a rider's position and facing in the world's terms. */
  inWorld(): Frozen<State>;
  /** Returns a copy of a state that is in the terms of `state`, such as a predicted one, on the carrier as that is drawn. */
  toWorld(state: Frozen<State>): Frozen<State>;
  /** Returns where the actor is in the world, by the latest states of it and of its carriers. */
  worldPosition(): readonly [x: number, y: number, z: number];
  /** Lets a deferred actor enter, in the next `receive`. */
  resume(): void;
}

/** A replica's state as the server had it in one frame. */
export interface Confirmed<State = unknown> {
  /** A copy, without what the client wrote through `edit`. */
  readonly state: State;
  /** The last in which the actor is known to have had that state, or 0 for one that has not entered. */
  readonly frame: number;
  /** The floats are the server's own, and not quantized. */
  readonly exact: boolean;
  /** The frame in which the actor's last teleport arrived, or 0. */
  readonly teleported: number;
}
