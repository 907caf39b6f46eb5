import assert from "node:assert/strict";
import { test } from "node:test";
import { Assembly } from "../src/packets/assembly.ts";
import { Flow } from "../src/packets/flow.ts";
import { parsePacket, varint } from "../src/packets/packet.ts";
import { ReceivedPacketTracker } from "../src/packets/received.ts";

const hex = (text: string) => Uint8Array.from(text.split(" "), (pair) => Number.parseInt(pair, 16));
const text = (bytes: Uint8Array | undefined) => new TextDecoder().decode(bytes);
const chunk = (offset: number, data: number[]) => ({
  kind: 0,
  slot: 0,
  generation: 0,
  offset,
  data: Uint8Array.from(data),
});

function flush(flow: Flow): Uint8Array[] {
  const sent: Uint8Array[] = [];
  const next = () => flow.nextPacket(() => new Uint8Array(0), true);
  for (let packet = next(); packet; packet = next()) sent.push(packet);
  return sent;
}

test("the exchange in the protocol's page is read and answered as written", () => {
  const flow = new Flow(10_000, 0);
  const take = (bytes: string) => {
    const packet = parsePacket(hex(bytes));
    flow.accept(packet, flow.numberOf(packet));
    return packet;
  };
  take("10 00 00 00 00 00");
  assert.deepEqual(flush(flow), [hex("10 00 00 01 00 01")]);
  assert.equal(text(take("22 00 00 01 00 01 68 69 00 00 05 02 61 62 01 63 08 00").payload), "hi");
  assert.deepEqual([text(flow.messages.next()), text(flow.messages.next())], ["ab", "c"]);
  take("42 00 00 01 00 01 02 00 01 03 00");
  flow.advance(100);
  assert.deepEqual(flush(flow), [hex("25 00 00 04 00 01 01 06")]);
});

test("across the wraps of numbers, acks name just the packets accepted, and repeats are known", () => {
  const received = new ReceivedPacketTracker();
  const accepted = new Set<number>();
  for (let number = 1, i = 0; number < 1_100_000; number += ++i % 50 ? 1 + (i % 3) : 60_000) {
    for (const late of [number, number - (i % 7)].filter((n) => n > 0)) {
      assert.equal(received.numberOf(late & 0xfffff), accepted.has(late) ? 0 : late);
      received.add(late);
      accepted.add(late);
    }
    const { lowAck, run, bitmap } = parsePacket(Uint8Array.from(received.header(1)));
    assert.equal(lowAck, number & 0xffff);
    for (let age = 0; age < Math.min(run + 8 * bitmap.length, 16); age++) {
      const acked = age < run || (bitmap[(age - run) >> 3] & (1 << ((age - run) & 7))) !== 0;
      assert.equal(acked, accepted.has(number - age));
    }
  }
});

test("a message is sent again until it is acked, and then no more", () => {
  const flow = new Flow(60_000, 0);
  const chunksAt = (time: number) => {
    flow.advance(time);
    flow.resendOverdue();
    return flush(flow).flatMap((packet) => parsePacket(packet).chunks).length;
  };
  flow.outbox.push(Uint8Array.of(1));
  assert.deepEqual([0, 1000, 2000].map(chunksAt), [1, 0, 1]);
  flow.accept(parsePacket(hex("10 00 00 03 00 01")), 1);
  assert.deepEqual([3000, 4000, 5000, 6000].map(chunksAt), [0, 0, 0, 0]);
});

test("chunks in any order, with overlaps, make the same items", () => {
  const stream = [0, ...varint(3000), ...new Array(3000).fill(7), 1, 9];
  const assembly = new Assembly(1 << 18, 1 << 20);
  for (let at = 3000; at >= 0; at -= 100) assembly.put(chunk(at, stream.slice(at, at + 150)));
  assert.deepEqual(
    [assembly.next()?.length, assembly.next()?.length, assembly.next(), assembly.next()],
    [0, 3000, Uint8Array.of(9), undefined],
  );
});

test("a peer cannot make an assembly hold more than its limits", () => {
  assert.throws(() => new Assembly(1000, 1000).put(chunk(2 ** 40, [1])), { code: "broken" });
  const assembly = new Assembly(1000, 1000);
  assembly.put(chunk(0, varint(2 ** 40)));
  assert.throws(() => assembly.next(), { code: "flooding" });
});
