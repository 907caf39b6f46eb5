// Times Colyseus on one world, and prints one line of JSON. "go run ./benchmarks/compare" runs it as:
//
//   node bench.mjs '{"Conns":100,"Actors":50000,"Movers":2000,"Edits":50,"Side":2000}' FRAMES
import { printFigures } from "./figures.mjs";
import { newRoom } from "./room.mjs";
import { cullDistance, World } from "./world.mjs";

const warmUp = 30;

// check compares what connection 0 decoded with a scan of the whole world.
function check(world, room) {
  for (let i = 0; i < world.actors; i++) {
    const got = room.held(i);
    if (!got) {
      if (world.distanceSq(0, i) <= cullDistance ** 2) throw new Error(`actor ${i} is in range but missing`);
      continue;
    }
    if (world.distanceSq(0, i) > room.reach ** 2) throw new Error(`actor ${i} is still held far out of range`);
    for (const [field, want] of Object.entries(world.copyTo({}, i))) {
      if (got[field] !== want) throw new Error(`actor ${i}: client has ${field} ${got[field]}, server has ${want}`);
    }
  }
}

const frames = Number(process.argv[3]);
if (!(frames >= 1)) throw new Error("give a world's size as JSON, and a number of frames");
const world = new World(JSON.parse(process.argv[2]));
const room = newRoom(world);
const ms = [];
let bytes = 0;
for (let frame = 1; frame <= warmUp + frames; frame++) {
  world.step();
  const start = performance.now();
  const sent = room.frame();
  if (frame > warmUp) {
    ms.push(performance.now() - start);
    bytes += sent;
  }
  room.decode();
  if (frame % 30 === 0 || frame === warmUp + frames) check(world, room);
}
printFigures(ms, room.gridMs.slice(warmUp), bytes / world.conns);
