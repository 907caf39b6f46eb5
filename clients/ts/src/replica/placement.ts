import type { Struct } from "../values/plain.ts";
import type { ClassDefinition } from "./catalog.ts";
import { checksumOf } from "./digests.ts";
import type { Place, ReplicaObject } from "./object.ts";
import type { LeaveReason } from "./replica.ts";

/** What the game placed under one name. */
export interface LevelData {
  readonly definition: ClassDefinition;
  readonly baseline: Struct;
  readonly checksum: number | undefined;
}

/** Throws if the state has a value that is out of range. */
export function levelDataOf(definition: ClassDefinition, state: Struct): LevelData {
  const baseline = definition.layout.quantize(state);
  return { definition, baseline, checksum: checksumOf(definition.layout, baseline) };
}

/** A level that the client has loaded, or has placed replicas in. */
export interface Level {
  readonly name: string;
  loaded: boolean;
  readonly copies: Placement[];
}

/** A client's copy of one name in the level data, and what the server has said of that name. */
export class Placement implements Place {
  /** The state that its replica last left with. The game goes on showing that, so the next enter is a change from it. */
  shown: Struct | undefined;
  /** The game has been told that the replica's actor or subobject is gone. */
  tombstone = false;
  /** An actor's placed subobjects. */
  readonly parts = new Map<bigint, Placement>();

  // These are an actor's. The replica follows them when it is between stays.
  /** That of the last actor that the server has placed there. */
  id = 0;
  /** That actor is destroyed. */
  gone = false;
  /** The ID of the actor that the replica stands for. */
  bound = 0;
  /** The client's last frame in which the replica left. */
  leftAt = 0;

  /** An actor is within its level, and a subobject within its actor's placement. */
  constructor(
    readonly key: bigint,
    readonly within: Level | Placement,
    public data: LevelData,
    public replica: ReplicaObject,
  ) {
    this.adopt(replica);
  }

  static of(replica: ReplicaObject): Placement | undefined {
    return replica.place as Placement | undefined;
  }

  /** The placement of a subobject's actor. */
  get actor(): Placement | undefined {
    return this.within instanceof Placement ? this.within : undefined;
  }

  get inUnloadedLevel(): boolean {
    return !(this.within instanceof Placement) && !this.within.loaded;
  }

  get standing(): boolean {
    if (this.tombstone) return false;
    return this.actor?.standing ?? (!this.gone && !this.inUnloadedLevel);
  }

  get lastShown(): Struct {
    return this.shown ?? this.data.baseline;
  }

  adopt(replica: ReplicaObject): void {
    this.replica = replica;
    replica.place = this;
    replica.key = this.key;
  }

  /** Takes the server's reason for a leave, and returns the one for the game. */
  endStay(given: LeaveReason): LeaveReason {
    const superseded = this.id > this.bound;
    const destroyed = (this.gone || superseded) && given !== "torn off" && given !== "disconnected";
    const reason = destroyed ? "destroyed" : given;
    if (reason === "destroyed" || reason === "torn off") {
      this.tombstone = true;
      this.gone ||= !superseded;
    }
    return reason;
  }
}
