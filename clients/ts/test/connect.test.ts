import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { setImmediate } from "node:timers";
import { backoff, Client, connect, Reason } from "@repgraph/client";
import { FakeServer } from "./server.ts";
import { schema } from "./zoo.ts";

const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Connects a client to fake sockets, under a clock and timers that move only when the test says. */
function setUp(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const clock = { now: 0 };
  t.mock.method(performance, "now", () => clock.now);
  const sockets: Socket[] = [];

  class Socket extends EventTarget {
    binaryType = "";
    bufferedAmount = 0;
    closed = false;
    readonly sent: Uint8Array[] = [];
    readonly server = new FakeServer();

    constructor() {
      super();
      sockets.push(this);
      this.server.listen({ packet: (packet) => this.deliver(0, ...packet), closed() {} });
    }

    deliver(...bytes: number[]): void {
      this.dispatchEvent(new MessageEvent("message", { data: Uint8Array.from(bytes).buffer }));
    }

    async admit(): Promise<void> {
      this.deliver(2);
      await settle();
      clock.now += 50;
      this.server.welcome();
    }

    send(data: Uint8Array): void {
      this.sent.push(data);
    }

    close(): void {
      this.closed = true;
    }
  }

  const client = new Client(schema);
  const connection = connect(client, { webSocket: "ws://fake", WebSocket: Socket as never });
  t.after(connection.close);
  return { client, connection, sockets, clock };
}

test("a hidden tab, whose timers never fire, stays current and keeps acking", async (t) => {
  const { client, sockets, clock } = setUp(t);
  await settle();
  const [socket] = sockets;
  await socket.admit();
  socket.server.openDoor();
  for (let x = 1; x <= 240; x++) {
    clock.now += 250;
    socket.server.moveDoor(x);
  }
  assert.equal([...client.classes.Door][0].state.Pos[0], 240);
  assert.ok(socket.sent.length >= 240);
});

test("a lost connection is dialled again, and its actors leave", async (t) => {
  const { client, sockets } = setUp(t);
  const events: string[] = [];
  client.onEvent(({ type }) => events.push(type));
  await settle();
  await sockets[0].admit();
  sockets[0].server.openDoor();
  sockets[0].dispatchEvent(new Event("close"));
  await settle();
  t.mock.timers.tick(250);
  await settle();
  await sockets[1].admit();
  assert.deepEqual(events, ["connect", "enter", "leave", "disconnect", "connect"]);
});

/** Gives a client a ticket, and then drops its link. */
async function dropResumable(t: TestContext) {
  const given = setUp(t);
  const events: string[] = [];
  await settle();
  await given.sockets[0].admit();
  given.sockets[0].server.ticket(2000, [1, 2]);
  given.client.receive();
  given.client.onEvent(({ type }) => events.push(type));
  given.sockets[0].dispatchEvent(new Event("close"));
  await settle();
  const pass = async (time: number) => {
    for (const end = given.clock.now + time; given.clock.now < end; given.clock.now += 50) t.mock.timers.tick(50);
    await settle();
  };
  await pass(250);
  return { ...given, events, pass };
}

test("a dropped link is dialled again, and the connection resumes", async (t) => {
  const { sockets, events, pass } = await dropResumable(t);
  sockets[1].deliver(2);
  await settle();
  sockets[0].server.listen({ packet: (packet) => sockets[1].deliver(0, ...packet), closed() {} });
  sockets[0].server.openDoor();
  await pass(50);
  assert.deepEqual(events, ["away", "back", "enter"]);
});

test("a connection that joins anew after a refused resume can still be closed", async (t) => {
  const { client, connection, sockets, events, pass } = await dropResumable(t);
  sockets[1].deliver(2);
  await settle();
  sockets[1].deliver(0, 8);
  await pass(50);
  sockets[1].server.welcome();
  await pass(50);
  connection.close();
  assert.deepEqual([events, client.connected], [["away", "disconnect", "connect", "disconnect"], false]);
});

test("the grace runs out during a dial that takes too long", async (t) => {
  const { events, pass } = await dropResumable(t);
  await pass(1700);
  assert.deepEqual(events, ["away"]);
  await pass(200);
  assert.deepEqual(events, ["away", "disconnect"]);
});

test("a client that is away stops if admission refuses it", async (t) => {
  const { client, connection, sockets } = await dropResumable(t);
  sockets[1].deliver(3, 4);
  assert.deepEqual([(await connection.closed).code, client.reason?.code], ["refused", "refused"]);
});

test("a client that closes while it is away dials no more", async (t) => {
  const { client, connection } = await dropResumable(t);
  client.close();
  assert.equal((await connection.closed).code, "left");
});

test("a server that is unavailable is dialled again, and one that refuses is not", async (t) => {
  const { connection, sockets } = setUp(t);
  await settle();
  sockets[0].deliver(3, 10);
  await settle();
  t.mock.timers.tick(250);
  await settle();
  sockets[1].deliver(3, 4);
  assert.equal((await connection.closed).code, "refused");
});

test("closing keeps the link going until the last command has arrived", async (t) => {
  const { client, connection, sockets, clock } = setUp(t);
  await settle();
  const [socket] = sockets;
  await socket.admit();
  client.send("Kick", {});
  connection.close();
  const packets = () => socket.sent.filter(([kind]) => kind === 0).length;
  const before = packets();
  for (let i = 0; i < 120; i++) {
    clock.now += 15;
    t.mock.timers.tick(15);
  }
  assert.ok(packets() > before && socket.sent.at(-1)?.[0] === 0);
  socket.server.acknowledge(packets());
  assert.equal((await connection.closed).code, "left");
  assert.deepEqual(socket.sent.at(-1), Uint8Array.of(3, 0));
});

test("closing gives up on a silent server after two seconds", async (t) => {
  const { client, connection, sockets, clock } = setUp(t);
  await settle();
  await sockets[0].admit();
  client.send("Kick", {});
  connection.close();
  for (const end = clock.now + 2010; clock.now <= end; clock.now += 15) t.mock.timers.tick(15);
  assert.deepEqual(sockets[0].sent.at(-1), Uint8Array.of(3, 0));
  assert.equal((await connection.closed).code, "left");
});

test("what a listener throws is a fault, and the steps go on", async (t) => {
  const { client, sockets, clock } = setUp(t);
  const faults: unknown[] = [];
  client.onFault((fault) => faults.push(fault));
  client.classes.Door.onChange(() => assert.fail("oops"));
  await settle();
  await sockets[0].admit();
  sockets[0].server.openDoor();
  for (const x of [1, 2]) {
    clock.now += 50;
    sockets[0].server.moveDoor(x);
  }
  assert.deepEqual([faults.length, client.connected], [2, true]);
});

test("closing during a dial hangs up, and dials no more", async (t) => {
  const { connection, sockets } = setUp(t);
  await settle();
  connection.close();
  await assert.rejects(connection.ready, { code: "left" });
  assert.deepEqual(
    sockets.map(({ closed }) => closed),
    [true],
  );
});

test("a server that never answers a dial is given up on", async (t) => {
  const { sockets } = setUp(t);
  await settle();
  t.mock.timers.tick(20_000);
  assert.ok(sockets[0].closed);
});

test("an endpoint with no URL fails at once, with the fix", async () => {
  await assert.rejects(connect(new Client(schema), {}).ready, /needs a webTransport URL, a webSocket URL or both/);
});

test("the wait between dials is bounded, and a kick is final", () => {
  const wait = backoff(new Reason("broken"), 2000) ?? 0;
  assert.ok(wait >= 4000 && wait <= 8000);
  assert.equal(backoff(new Reason("kicked"), 1), undefined);
});
