import assert from "node:assert/strict";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:net";
import { type TestContext, test } from "node:test";
import { dial, type Endpoint, Reason } from "@repgraph/client";
import { WebSocketServer, WebSocket as WsSocket } from "ws";

/** The `ws` package's socket, and the runtime's own if it has one. */
const sockets = Object.entries({ ws: WsSocket, "the runtime": globalThis.WebSocket }).filter(([, socket]) => socket);

async function serve(t: TestContext, onConnection: (socket: WsSocket) => void): Promise<string> {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", onConnection);
  t.after(() => server.close());
  await once(server, "listening");
  return `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

for (const [name, socket] of sockets) {
  const WebSocket = socket as never;

  test(`a failed dial is a reason, with the socket of ${name}`, async (t) => {
    const server = createServer((peer) => peer.once("data", () => peer.end("HTTP/1.1 502 Bad Gateway\r\n\r\n")));
    t.after(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const webSocket = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await assert.rejects(dial({ webSocket, WebSocket }), { code: "broken" });
  });

  test(`packets that come before anyone listens precede the end, with the socket of ${name}`, async (t) => {
    let hungUp: Promise<unknown> | undefined;
    const webSocket = await serve(t, (peer) => {
      hungUp = once(peer, "close");
      for (const message of [[2], [0, 8], [0, 9], [3, 2]]) peer.send(Uint8Array.from(message));
    });
    const link = await dial({ webSocket, WebSocket });
    await hungUp;
    const heard: unknown[] = [];
    link.listen({ packet: (packet) => heard.push(...packet), closed: ({ code }) => heard.push(code) });
    assert.deepEqual(heard, [8, 9, "kicked"]);
  });

  test(`packets sent before a close go ahead of it, with the socket of ${name}`, async (t) => {
    const heard: number[][] = [];
    let hungUp: Promise<unknown> | undefined;
    const webSocket = await serve(t, (peer) => {
      hungUp = once(peer, "close");
      peer.send(Uint8Array.of(2));
      peer.on("message", (message: Buffer) => {
        heard.push([...message]);
        if (message[0] === 3) peer.close();
      });
    });
    const link = await dial({ webSocket, WebSocket });
    link.send(Uint8Array.of(9));
    link.close(new Reason("left"));
    await hungUp;
    assert.deepEqual(heard, [
      [1, 2],
      [0, 9],
      [3, 0],
    ]);
  });
}

test("a socket that reports an error from within close() is closed once", async () => {
  let closes = 0;
  class Socket extends EventTarget {
    constructor() {
      super();
      queueMicrotask(() => this.dispatchEvent(new Event("error")));
    }

    close(): void {
      if (++closes < 10) this.dispatchEvent(new Event("error"));
    }
  }
  await assert.rejects(dial({ webSocket: "ws://fake", WebSocket: Socket as never }), { code: "broken" });
  assert.equal(closes, 1);
});

test("beyond loopback, a token needs wss", async () => {
  const dialled: string[] = [];
  class Socket extends EventTarget {
    constructor(url: string) {
      super();
      dialled.push(url);
      queueMicrotask(() => this.dispatchEvent(new Event("error")));
    }

    close(): void {}
  }
  const attempt = (webSocket: string, options: Endpoint = { token: "ticket" }) =>
    dial({ webSocket, WebSocket: Socket as never, ...options });

  for (const url of [
    "ws://game.example",
    "http://192.0.2.1",
    "ws://127.0.0.1.game.example",
    "WS://localhost.example",
  ]) {
    await assert.rejects(attempt(url), /insecureSendToken/);
  }
  await assert.rejects(attempt("ws://game.example", { token: Uint8Array.of(1) }), /insecureSendToken/);
  assert.deepEqual(dialled, []);

  for (const url of ["wss://game.example", "ws://localhost:7", "ws://127.0.0.2:7", "ws://[::1]:7"]) {
    await assert.rejects(attempt(url), { code: "broken" });
  }
  await assert.rejects(attempt("ws://game.example", {}), { code: "broken" });
  await assert.rejects(attempt("ws://game.example", { token: "ticket", insecureSendToken: true }), { code: "broken" });
});
