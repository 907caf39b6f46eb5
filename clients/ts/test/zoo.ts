import { Client, type ClientOptions, type Codec, type Replica } from "@repgraph/client";
import { withCodecs } from "./zoo.gen.ts";

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

const diary: Codec<string> = {
  decode: text,
  encode: (value) => new TextEncoder().encode(value),
  applyDelta: (old, delta) => (delta[0] ? old : "") + text(delta.subarray(1)),
};

export const schema = withCodecs({ "Beast.Diary": diary });

/** Returns a client of the zoo in checks/tsinterop, with its level data. What a listener throws fails the test. */
export function newClient(options: ClientOptions = {}) {
  const client = new Client(schema, { onError: fail, ...options });
  for (let i = 0; i < doorCount; i++) placeDoor(client, i);
  return client;
}

export const doorCount = 6;

/** Places a door and its hinge as the server does, or with the flaw named. */
export function placeDoor(client: Client<NonNullable<typeof schema.types>>, i: number, flaw = ""): Replica {
  const at = { name: `door${i}`, level: i % 2 ? "cellar" : "" };
  if (flaw === "class") return client.classes.Beast.place(at, {});
  const door = client.classes.Door.place(at, { Pos: [i * 12.3 - 30, 0.125], Wear: flaw === "state" ? 9 : 0.25 });
  if (flaw !== "bare") client.classes.Gear.attachPlaced(door, "hinge", { Level: flaw === "hinge" ? 4 : 3 });
  return door;
}

export type ZooClient = ReturnType<typeof newClient>;

function fail(error: unknown): void {
  queueMicrotask(() => {
    throw error;
  });
}
