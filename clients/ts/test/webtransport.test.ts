import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { dial, type Reason } from "@repgraph/client";

/** Dials a fake session whose stream yields the given reads. */
function dialFake(t: TestContext, ...reads: number[][]) {
  const datagrams = {
    readable: new ReadableStream(),
    writable: new WritableStream(),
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
    createBidirectionalStream = async () => ({ readable, writable: new WritableStream() });
    close() {}
  }
  Reflect.set(globalThis, "WebTransport", Session);
  t.after(() => Reflect.deleteProperty(globalThis, "WebTransport"));
  return { datagrams, link: dial({ webTransport: "https://fake" }) };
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
