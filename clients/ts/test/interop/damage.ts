// Plays a trace again and again with its packets damaged. The client may drop one or end the connection, and no more.
import assert from "node:assert/strict";
import { withoutAcks } from "../playback.ts";
import { load, newWatcher, type Trace } from "./trace.ts";

const { steps } = load<Trace>(process.argv[2]);
let seed = 1;
const below = (n: number) => {
  seed = (seed * 48271) % 2147483647;
  return seed % n;
};

function damage(base64: string): Uint8Array {
  const packet = withoutAcks(base64);
  const at = below(packet.length);
  const way = below(40);
  if (way < 4) packet[at] ^= 1 << below(8);
  if (way === 4) packet.fill([0, 255][below(2)], at, at + below(20));
  if (way === 5) for (let i = at; i < packet.length; i++) packet[i] = below(256);
  return way === 6 ? packet.subarray(0, at) : packet;
}

let [dropped, ended] = [0, 0];
for (let run = 0; run < 300; run++) {
  const { client, take } = newWatcher(damage);
  let present = 0;
  client.onEvent(({ type }) => {
    present += Number(type === "enter") - Number(type === "leave");
  });
  for (const step of steps) take(step);
  dropped += client.stats.malformed;
  ended += Number(client.reason !== undefined);
  assert.doesNotMatch(client.reason?.text ?? "", /undefined|not a function|Invalid/, "it ended for a fault of its own");
  client.close();
  assert.equal(present, 0, "each enter has its leave");
}
console.log({ dropped, ended });
assert.ok(dropped > 0 && ended > 0);
