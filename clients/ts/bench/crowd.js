// Times one client of the crowd workload, 500 actors that all move in every frame, beside @colyseus/schema's decoder.
// Ours is timed from packets to acks; theirs, which leaves the network to others, from a patch to its state.
// The C# client's Benchmark.cs does the same work on the same packets.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Callbacks, Decoder, Encoder, schema, t } from "@colyseus/schema";
import { withoutAcks } from "../build/playback.js";
import { Client } from "../dist/index.js";

const rounds = 31;
const warmUpFrames = 60;
const [decoding, listening, drawing] = ["µs a frame", "with a change listener", "drawing each smoothed"];
const recording = JSON.parse(readFileSync(new URL("../build/crowd.json", import.meta.url), "utf8"));
const { bodies } = recording.frames.at(-1);

function repgraph() {
  const frames = recording.frames.map(({ packets = [] }) => packets.map(withoutAcks));
  return {
    frames,
    size: (packets) => packets.reduce((sum, packet) => sum + packet.length, 0),
    draws: true,
    start(listener, draw) {
      let now = 0;
      let receiver;
      const client = new Client({ description: recording.schema }, { now: () => now });
      client.attach({
        transport: "recording",
        listen(to) {
          receiver = to;
        },
        send() {},
        close() {},
      });
      if (listener) client.classes.Walker.onChange((walker) => listener(walker.state.Pos.X));
      return {
        decode(packets) {
          now += 1000 / 30;
          for (const packet of packets) receiver.packet(packet);
          client.receive();
          client.flush();
          if (draw) for (const walker of client.classes.Walker.drawn()) draw(walker.smooth().Pos.X);
        },
        held: () =>
          [...client.classes.Walker]
            .sort((a, b) => a.id - b.id)
            .map(({ state: { Pos, Yaw, Health } }) => [Pos.X, Pos.Y, Pos.Z, Yaw, Health]),
      };
    },
  };
}

function colyseus() {
  const Walker = schema(
    { x: t.float32(), y: t.float32(), z: t.float32(), yaw: t.uint8(), health: t.uint16() },
    "Walker",
  );
  const Crowd = schema({ walkers: t.array(Walker) }, "Crowd");
  Encoder.BUFFER_SIZE = 1 << 20;
  const crowd = new Crowd();
  const encoder = new Encoder(crowd);
  for (const _ of bodies) crowd.walkers.push(new Walker());
  const frames = recording.frames.map((frame) => {
    frame.bodies.forEach(({ X, Y, Z, Heading, Health }, i) => {
      Object.assign(crowd.walkers[i], {
        x: X,
        y: Y,
        z: Z,
        yaw: Math.round((Heading * 128) / Math.PI) & 255,
        health: Health,
      });
    });
    const patch = Uint8Array.from(encoder.encode());
    encoder.discardChanges();
    return patch;
  });
  return {
    frames,
    size: (patch) => patch.length,
    start(listener) {
      const decoder = new Decoder(new Crowd());
      if (listener) {
        const callbacks = Callbacks.get(decoder);
        callbacks.onAdd("walkers", (walker) => callbacks.onChange(walker, () => listener(walker.x)));
      }
      return {
        decode: (patch) => decoder.decode(patch),
        held: () => decoder.state.walkers.map(({ x, y, z, yaw, health }) => [x, y, z, (yaw * Math.PI) / 128, health]),
      };
    },
  };
}

/** Returns the mean microseconds of processor time a frame, in all threads, once the result has been checked. */
function time({ frames, start }, work) {
  let heard = 0;
  const hear = (x) => {
    if (x !== 0) heard++;
  };
  const { decode, held } = start(work === listening && hear, work === drawing && hear);
  for (const frame of frames.slice(0, warmUpFrames)) decode(frame);
  const timed = frames.slice(warmUpFrames);
  const began = process.cpuUsage();
  for (const frame of timed) decode(frame);
  const { user, system } = process.cpuUsage(began);

  assert.ok(work === decoding || heard > 0.9 * timed.length * bodies.length, "some actors were not heard of");
  assert.equal(held().length, bodies.length);
  held().forEach(([x, y, z, yaw, health], i) => {
    const { X, Y, Z, Heading, Health } = bodies[i];
    assert.ok(
      Math.hypot(x - X, y - Y, z - Z) < 0.01 && Math.cos(yaw - Heading) > 0.9999 && health === Health,
      `body ${i} differs`,
    );
  });
  return (user + system) / timed.length;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const decoders = { repgraph: repgraph(), "@colyseus/schema": colyseus() };
const results = {};
for (const work of [decoding, listening, drawing]) {
  const able = Object.entries(decoders).filter(([, decoder]) => work !== drawing || decoder.draws);
  const times = Array.from({ length: rounds }, () => able.map(([, decoder]) => time(decoder, work)));
  able.forEach(([name, { frames, size }], i) => {
    results[name] ??= { "bytes a frame": median(frames.map(size)) };
    results[name][work] = Math.round(median(times.map((round) => round[i])));
  });
}
console.table(results);
