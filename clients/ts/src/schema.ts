/** A type, as docs/protocol-values.md describes it. */
export interface TypeDescription {
  kind: string;
  bits?: number;
  signed?: boolean;
  min?: string;
  max?: string;
  step?: number;
  float?: number;
  degrees?: boolean;
  smooth?: boolean;
  length?: number;
  axes?: string[];
  limit?: number;
  weight?: number;
  codec?: string;
  /** The encoding of a custom type's zero value, in base64. */
  zero?: string;
  key?: TypeDescription;
  elem?: TypeDescription;
  fields?: FieldDescription[];
}

export interface FieldDescription {
  name: string;
  promoted?: string;
  condition?: string;
  handled?: boolean;
  facing?: boolean;
  update?: string;
  type: TypeDescription;
}

export interface ClassDescription {
  name: string;
  subobject?: boolean;
  fields: FieldDescription[];
  /** In base64. */
  defaults?: string;
}

export interface CallDescription {
  name: string;
  command?: boolean;
  reliable?: boolean;
  /** Set if the command is an input, which is made once a frame. */
  input?: boolean;
  class?: string;
  /** Set if the command is a request: how long it waits for its reply, in milliseconds. */
  timeout?: number;
  /** Set if the call is a reply: the name of its request. */
  answers?: string;
  fields: FieldDescription[];
}

/** What the Go server's `Schema.MarshalJSON` writes. */
export interface SchemaDescription {
  hash: string;
  name: string;
  /** The game's number for this release, and the lowest that a peer may have. */
  build?: number;
  oldest?: number;
  classes: ClassDescription[];
  calls: CallDescription[];
}

/**
 * The counterpart of a Go type that encodes itself. Values should be plain data (objects, arrays, maps, bytes and
 * dates), which the client can compare and copy. What a method throws while decoding is a fault of that field or call.
 */
export interface Codec<T> {
  /** Returns the zero value. By default, that is decoded from the bytes which the schema gives for it. */
  zero?(): T;
  decode(bytes: Uint8Array): T;
  /** Needed for a command's argument, and for the state of a placed actor. */
  encode?(value: T): Uint8Array;
  /** Needed if the Go type has `AppendReplicaDelta`. It returns a new value, and leaves `old` as it is. */
  applyDelta?(old: T, delta: Uint8Array): T;
}

/** Codecs by the name of the class or call, a dot, and the field's path. */
export type Codecs<Path extends string = string> = { readonly [P in Path]?: Codec<unknown> };

/** The type of a custom field: what its codec yields or, with none, `Otherwise`. */
export type Decoded<C, Path extends string, Otherwise> = C extends {
  readonly [P in Path]: { decode(bytes: Uint8Array): infer T };
}
  ? T
  : Otherwise;

export interface ClassTypes {
  state: object;
  /** The paths of its fields and nested structs. */
  field: string;
  /** Its collections that travel by element. */
  elements: Record<string, { key: unknown; value: unknown }>;
}

export interface CallTypes {
  args: object;
  /** The class of the actor that it is made on, if any. */
  actor: string | undefined;
}

export interface RequestTypes extends CallTypes {
  reply: object;
}

/** The shape of the types that `repgraph schema` writes. */
export interface SchemaTypes {
  classes: Record<string, ClassTypes>;
  calls: Record<string, CallTypes>;
  commands: Record<string, CallTypes>;
  /** A schema that has none may leave this out. */
  requests?: Record<string, RequestTypes>;
  /** So may one that has none of these. */
  inputs?: Record<string, object>;
}

/** What `repgraph schema` writes, and a client is made from. */
export interface Schema<Types extends SchemaTypes = SchemaTypes> {
  readonly description: SchemaDescription;
  readonly codecs?: Codecs;
  /** Never set: it only carries the types. */
  readonly types?: Types;
}
