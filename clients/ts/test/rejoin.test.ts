import assert from "node:assert/strict";
import { test } from "node:test";
import { Reason } from "@repgraph/client";
import { BitWriter } from "../src/bits/writer.ts";
import { FromServer, startMessage } from "../src/replica/messages.ts";
import { RecordKind } from "../src/replica/records.ts";
import { callNumber, doorId, FakeServer, startRecord } from "./server.ts";
import { newClient } from "./zoo.ts";

const beastId = 2048;

class FakeGateway extends FakeServer {
  override welcome(): void {
    this.confirm(0);
    super.welcome();
    this.ticket(30_000, [101, 102], FromServer.pass);
  }

  /** Grants a rejoin, in a later frame than any that the client has had. */
  rejoined(): void {
    this.frame = 100;
    this.say("rejoined");
    this.welcome();
  }

  say(kind: keyof typeof FromServer): void {
    this.message(startMessage(FromServer[kind]));
  }

  confirm(command: number): void {
    this.message(startMessage(FromServer.confirmed).uvar(command));
  }

  openBeast(channel: number): void {
    this.update((w) => startRecord(w, RecordKind.open, channel).bool(false).uvar(0).id(beastId).bits(0, 5));
  }

  /** Says that a request has failed, which is a call on no actor. */
  fail(request: number): void {
    const outcome = new BitWriter().uvar(request).bits(2, 3);
    this.message(startMessage(FromServer.call).uvar(0).uvar(callNumber("Haggle.reply")).bytes(outcome.data));
  }

  roar(channel: number, tag = 0): void {
    if (tag) this.message(startMessage(FromServer.tag).uvar(channel).bits(tag, 24).bits(0, 24));
    this.message(startMessage(FromServer.call).uvar(channel).uvar(callNumber("Roar")).bytes(new Uint8Array(4)));
  }

  /** Returns the first byte of the proof, and the count of calls. */
  get rejoin(): number[] {
    return this.heard("rejoin").flatMap((r) => [Array.from({ length: 24 }, () => r.bits(8))[0], r.uvar()]);
  }
}

/** Returns a client behind a gateway, with two doors, and what it hears from then on. */
function behindGateway() {
  const clock = { now: 0 };
  const client = newClient({ now: () => clock.now });
  const play = (time = 100) => {
    for (const end = clock.now + time; clock.now < end; clock.now += 50) {
      client.receive();
      client.flush();
    }
  };
  const dial = () => {
    const gateway = new FakeGateway();
    client.attach(gateway);
    play();
    return gateway;
  };
  const first = dial();
  first.welcome();
  first.openDoor();
  first.openDoor({ channel: 2, id: doorId + 1 });
  first.say("complete");
  play();
  const events: string[] = [];
  client.onEvent((event) => events.push(event.type === "leave" ? `leave: ${event.reason}` : event.type));
  return { client, first, events, play, dial };
}

test("a client that is sent to another gateway keeps the replicas that are opened again, and closes the rest", () => {
  const { client, first, events, play, dial } = behindGateway();
  const door = client.replica(doorId);
  first.receiver.closed(new Reason("unavailable"));
  play();
  const second = dial();
  assert.deepEqual([second.rejoin, second.heard("hello").length, client.complete], [[101, 0], 1, true]);

  second.frame = 99;
  second.openDoor({ channel: 5 }); // ahead of the answer
  play();
  assert.deepEqual(events.splice(0), ["away", "view incomplete"]);
  second.rejoined();
  play();
  assert.deepEqual([events.splice(0), client.classes.Door.size], [["back"], 2]);
  second.say("complete");
  second.say("rollback");
  play();
  assert.deepEqual(events, ["leave: relevancy", "view complete", "rollback"]);
  assert.deepEqual([...client.classes.Door], [door]);
});

test("the commands that were not confirmed go again, and only once the rejoin is granted", () => {
  const { client, first, play, dial } = behindGateway();
  client.send("Kick", {});
  client.send("Kick", {});
  play();
  first.acknowledge();
  first.confirm(1);
  play();
  const second = dial();
  client.send("Kick", {});
  play();
  assert.equal(second.heard("command").length, 0);
  second.rejoined();
  play();
  client.send("Kick", {});
  play();
  assert.deepEqual(
    second.heard("command").map((r) => r.uvar()),
    [2, 3, 4],
  );
});

test("a client counts the calls on no actor, and drops the repeats of those on actors", () => {
  const { first, events, play, dial } = behindGateway();
  first.openBeast(4);
  first.fail(1);
  first.roar(4, 7);
  first.roar(9, 8); // whose actor never comes
  play();
  assert.deepEqual(events.splice(0), ["enter", "call"]);
  const second = dial();
  second.rejoined();
  second.roar(3, 7);
  second.roar(3, 8);
  play();
  assert.deepEqual([second.rejoin, events.includes("call")], [[101, 1], false]);
  second.openBeast(3);
  second.roar(3);
  play();
  assert.equal(events.filter((type) => type === "call").length, 2);
});

test("a refused resume becomes a rejoin, and a refused rejoin a new join, all on one link", () => {
  const { client, first, events, play, dial } = behindGateway();
  first.ticket(5000, [201]);
  play();
  const second = dial();
  assert.equal(second.sent.splice(0)[0][1], 201);
  second.receiver.packet(Uint8Array.of(8));
  client.send("Kick", {});
  client.onDisconnect(() => client.loadLevel("cave"));
  play();
  assert.deepEqual(second.rejoin, [101, 0]);
  second.welcome();
  play();
  assert.deepEqual(events.slice(-3), ["leave: disconnected", "disconnect", "connect"]);
  const levels = second.heard("level").map((r) => r.bits(2) && r.text(16));
  assert.deepEqual([second.heard("command").length, levels, second.closedFor], [0, ["", "cave"], undefined]);
});

test("the last proof is shown again to gateways that are not ready", () => {
  const { client, play, dial } = behindGateway();
  const shown = [1, 2, 3].map(() => {
    const gateway = dial();
    gateway.receiver.closed(new Reason("unavailable"));
    play();
    return gateway.rejoin[0];
  });
  assert.deepEqual([shown, client.away], [[101, 102, 102], true]);
});

test("a request is answered through the next gateway", async () => {
  const { client, play, dial } = behindGateway();
  const reply = client.request("Haggle", { N: 1 });
  const second = dial();
  second.rejoined();
  second.fail(1);
  play();
  await assert.rejects(reply, /failed/);
});

test("a request to rejoin is repeated, unchanged, until it has its answer", () => {
  const { first, play, dial } = behindGateway();
  first.receiver.closed(new Reason("unavailable"));
  play();
  const second = dial();
  const copies = () => second.sent.filter((packet) => packet.join() === second.sent[0].join()).length;
  play(1000);
  assert.equal(copies(), 11);
  second.rejoined();
  play(1000);
  assert.equal(copies(), 11);
});
