import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { setImmediate } from "node:timers";
import { dial, type Link, Reason } from "@repgraph/client";

const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Dials a fake session whose stream yields the given reads. */
function dialFake(t: TestContext, ...reads: number[][]) {
  const incoming = new TransformStream<Uint8Array, Uint8Array>();
  const written: number[][] = [];
  const record = () => new WritableStream<Uint8Array>({ write: (bytes) => void written.push([...bytes]) });
  const datagrams = {
    readable: incoming.readable,
    writable: record(),
    incomingHighWaterMark: 1,
    outgoingMaxBufferedDatagrams: 1,
  };
  const readable = new ReadableStream({
    start(controller) {
      for (const bytes of reads) controller.enqueue(Uint8Array.from(bytes));
    },
  });
  class Session {
    readonly closed = new Promise(() => {});
    readonly datagrams = datagrams;
    createBidirectionalStream = async () => ({ readable, writable: record() });
    close() {}
  }
  Reflect.set(globalThis, "WebTransport", Session);
  t.after(() => Reflect.deleteProperty(globalThis, "WebTransport"));
  return { datagrams, written, arriving: incoming.writable.getWriter(), link: dial({ webTransport: "https://fake" }) };
}

test("the browser's datagram queues are deepened, under their old names or their new", async (t) => {
  const { datagrams, link } = dialFake(t, [0, 1, 2]);
  await link;
  assert.ok(datagrams.incomingHighWaterMark > 1 && datagrams.outgoingMaxBufferedDatagrams > 1);
});

test("messages may be cut anywhere, and a Close that comes before anyone listens is kept", async (t) => {
  const link = await dialFake(t, [0], [1, 2, 0], [5, 3, 2, 98], [121, 101]).link;
  const reason = await new Promise<Reason>((closed) => link.listen({ packet() {}, closed }));
  assert.equal(reason.message, "kicked: bye");
});

test("a message above the limit ends the link", async (t) => {
  await assert.rejects(dialFake(t, [255, 255]).link, { code: "broken", text: /too long/ });
});

/** Returns a list that grows with what the link reports. */
function hear(link: Link): string[] {
  const heard: string[] = [];
  link.listen({ packet: (packet) => heard.push(`packet ${packet}`), closed: ({ code }) => heard.push(code) });
  return heard;
}

const acceptSentOneAndKick = [0, 1, 2, 0, 5, 7, 0, 0, 0, 1, 0, 2, 3, 2];

test("a Close that overtakes a datagram waits for it", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { link, arriving } = dialFake(t, acceptSentOneAndKick);
  const heard = hear(await link);
  await settle();
  await arriving.write(Uint8Array.of(9));
  await settle();
  assert.deepEqual(heard, ["packet 9", "kicked"]);
});

test("a Close waits only briefly for a datagram that was lost", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const heard = hear(await dialFake(t, acceptSentOneAndKick).link);
  await settle();
  t.mock.timers.tick(250);
  await settle();
  assert.deepEqual(heard, ["kicked"]);
});

test("a Close tells the server how many datagrams to wait for", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const fake = dialFake(t, [0, 1, 2]);
  const link = await fake.link;
  link.send(Uint8Array.of(9));
  await settle();
  link.close(new Reason("left"));
  await settle();
  assert.deepEqual(fake.written, [[0, 2, 1, 2], [9], [0, 5, 7, 0, 0, 0, 1], [0, 2, 3, 0]]);
});
