// The types of a client's options, counts and events.

import type { Reason } from "../reason.ts";
import type { CallTypes, SchemaTypes } from "../schema.ts";
import type { LeaveReason, Replica } from "./replica.ts";

/** Times are in milliseconds. */
export interface ClientOptions {
  /** Fixes how far behind the arriving state `smooth` shows all actors. By default it adapts, to the link and to each. */
  interpolationDelay?: number;
  /** How long the server may be silent. The default is 10,000. */
  timeout?: number;
  /** How long one `receive` may take, listeners included. The packets left wait for the next. No limit by default. */
  timeLimit?: number;
  /** How many actors and subobjects to hold. A server that sends more is left, with "overflow". The default is 4,194,304. */
  maxReplicas?: number;
  /** The clock, which may step either way. The default is `performance.now`. */
  now?: () => number;
  /** Gets what a listener throws, which is then no fault and is not passed on to the caller. */
  onError?: (error: unknown) => void;
}

/** The counts of the present connection, or the last. Times are in milliseconds. */
export interface ClientStats {
  roundTrip: number;
  jitter: number;
  packetsSent: number;
  bytesSent: number;
  /** Those with reliable commands that had to be sent again. */
  packetsLost: number;
  packetsReceived: number;
  bytesReceived: number;
  duplicates: number;
  malformed: number;
  /** Of reliable commands that are not yet acked. */
  queuedBytes: number;
  /** Those that wait to be applied. */
  queuedPackets: number;
  replicas: number;
}

export type Names<T> = keyof T & string;
export type RequestsOf<T extends SchemaTypes> = NonNullable<T["requests"]>;
export type InputName<T extends SchemaTypes> = Names<NonNullable<T["inputs"]>>;
export type InputOf<T extends SchemaTypes, Name extends InputName<T>> = NonNullable<T["inputs"]>[Name];

/** A replica of any class of a schema, or of some. Its `className` narrows it. */
export type ReplicaOf<T extends SchemaTypes, Name = Names<T["classes"]>> =
  Name extends Names<T["classes"]> ? Replica<T["classes"][Name]["state"], Name> : never;

export type ActorOf<T extends SchemaTypes, Call extends CallTypes> = [Call["actor"]] extends [undefined]
  ? []
  : [actor: ReplicaOf<T, Call["actor"]>];

export type ClientEvent<T extends SchemaTypes = SchemaTypes> =
  | { type: "connect" | "complete" | "back" | "rollback" | "view incomplete" | "view complete" }
  | { type: "disconnect" | "away"; reason: Reason }
  | { type: "level refused"; level: string }
  | { type: "enter" | "change" | "stale"; replica: ReplicaOf<T> }
  | { type: "leave"; replica: ReplicaOf<T>; reason: LeaveReason }
  | {
      [Name in Names<T["calls"]>]: {
        type: "call";
        name: Name;
        args: T["calls"][Name]["args"];
        replica: ReplicaOf<T> | undefined;
      };
    }[Names<T["calls"]>];
