// What the server's payloads hold, once they are parsed. docs/protocol.md lays them out.

import type { Fault } from "../reporter.ts";
import type { Height } from "../values/motion.ts";
import { Patch } from "../values/patch.ts";
import type { Struct } from "../values/plain.ts";
import type { CallDefinition, ClassDefinition } from "./catalog.ts";
import type { Definition } from "./glossary.ts";
import type { LeaveReason, Role } from "./replica.ts";

export const maxChannelBits = 22;

export const RecordKind = { update: 0, open: 1, extended: 2, close: 3, keep: 4, call: 5, symbol: 6, run: 7 } as const;
export const StepKind = { end: 0, open: 1, update: 2, remove: 3 } as const;

/** Its frames count from the start of the connection. */
export interface Header {
  readonly frame: number;
  /** No packet of this frame or before is still awaited. */
  readonly settled: number;
  /** The bits of a channel number. */
  readonly width: number;
  readonly height: Height;
}

/** An open or an update of an actor or a subobject, with what names it. */
export interface ObjectState {
  readonly definition: ClassDefinition;
  readonly id: number;
  readonly patch: Patch;
  /** Set if it is placed. */
  readonly key: bigint | undefined;
  /** Set if it is relative: it builds on the placed state that has this checksum. */
  readonly checksum: number | undefined;
  /** That state, once it has been found. */
  baseline: Struct | undefined;
}

export interface Open extends ObjectState {
  readonly owned: boolean;
  readonly role: Role;
  readonly pawn: boolean;
}

/** An open or an update of a subobject. Its parent is 0 if that is the actor. */
export interface Step extends ObjectState {
  readonly parent: number;
}

export interface Extension {
  /** How many frames ago the actor last teleported, if it is told. */
  readonly teleportAge: number;
  /** The ID of what the actor rides on, or 0, if it is told. */
  readonly carrier: number | undefined;
  readonly steps: Step[];
  readonly removed: number[];
}

/** The server's reasons for giving a request no reply, in the order of their codes on the wire, from 1. */
export const failures = ["refused", "failed", "no handler", "not owner", "busy"] as const;

/** What the arguments of a reply start with. */
export interface Outcome {
  /** The number of the request's command. */
  readonly request: number;
  /** Unset for an answer. */
  readonly failure: (typeof failures)[number] | undefined;
  readonly text: string;
}

export interface ReceivedCall {
  readonly definition: CallDefinition;
  /** As the server has it. */
  readonly reliable: boolean;
  readonly args: Struct;
  /** The ID of the subobject that it is on, or 0. */
  readonly part: number;
  /** Set if a codec threw or a value does not fit, in which case the call is not made. */
  readonly fault: Fault | undefined;
  /** Set if it answers a request. It then has arguments only if that is an answer. */
  readonly outcome: Outcome | undefined;
  /** Roughly what it costs to hold, in bytes. */
  readonly size: number;
  /** Set if a gateway has named it, so that a repeat by the next can be told. */
  tag?: number;
}

/** What a packet says of one channel. Its kind tells which of the rest are set. Records are reused. */
export class StateRecord {
  kind = 0;
  channel = 0;
  readonly patch = new Patch();
  definition: ClassDefinition | undefined = undefined;
  open: Open | undefined = undefined;
  extension: Extension | undefined = undefined;
  reason: LeaveReason = "destroyed";
  call: ReceivedCall | undefined = undefined;
  symbol: Definition | undefined = undefined;
}
