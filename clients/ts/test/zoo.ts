import { Client, type ClientOptions, type Codec } from "@repgraph/client";
import { withCodecs } from "./zoo.gen.ts";

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

const diary: Codec<string> = {
  zero: () => "",
  decode: text,
  applyDelta: (old, delta) => (delta[0] ? old : "") + text(delta.subarray(1)),
};

export const schema = withCodecs({ "Beast.Diary": diary });

/** Returns a client of the zoo in internal/tsinterop, with its level data. What a listener throws fails the test. */
export function newClient(options: ClientOptions = {}) {
  const client = new Client(schema, { onError: fail, ...options });
  for (let i = 0; i < 6; i++) {
    const at = { name: `door${i}`, level: i % 2 ? "cellar" : "" };
    const door = client.classes.Door.place(at, { Pos: [i * 12.3 - 30, 0.125], Wear: 0.25 });
    client.classes.Gear.attachPlaced(door, "hinge", { Level: 3 });
  }
  return client;
}

export type ZooClient = ReturnType<typeof newClient>;

function fail(error: unknown): void {
  queueMicrotask(() => {
    throw error;
  });
}
