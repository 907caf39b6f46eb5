import { BitWriter } from "../bits/writer.ts";

const protocolVersion = 2;

export const FromServer = {
  clock: 1,
  schema: 2,
  symbol: 3,
  forget: 4,
  fate: 5,
  call: 6,
  complete: 7,
  refusal: 8,
  state: 11,
  ticket: 12,
  rewound: 15,
  view: 16,
  pass: 17,
  rejoined: 18,
  confirmed: 19,
  rollback: 20,
  tag: 21,
} as const;

export const FromClient = { hello: 1, level: 2, command: 3, lacks: 4, lags: 9, rejoin: 17 } as const;

export function startMessage(kind: number): BitWriter {
  return new BitWriter().bits(kind, 8);
}

export function helloMessage(schemaHash: Uint8Array, build: number): BitWriter {
  return startMessage(FromClient.hello).uvar(protocolVersion).append(schemaHash).uvar(build);
}

export function rejoinMessage(proof: Uint8Array, calls: number): BitWriter {
  return startMessage(FromClient.rejoin).append(proof).uvar(calls);
}

export function levelMessage(name: string, loaded: boolean, hasCopies: boolean): BitWriter {
  return startMessage(FromClient.level).bool(loaded).bool(hasCopies).bytes(new TextEncoder().encode(name));
}

export function lacksMessage(key: bigint): BitWriter {
  return startMessage(FromClient.lacks).bits(key, 64);
}
