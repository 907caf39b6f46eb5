// Times Colyseus on the workload game, and prints one line of JSON. "go run ./benchmarks/compare" runs it as:
//
//   node battle.mjs FRAMES < script.json
//
// The script is that of compare/script.go. Its last FRAMES frames are timed.
import { readFileSync } from "node:fs";
import { BattleRoom } from "./battle-room.mjs";
import { printFigures } from "./figures.mjs";

const frames = Number(process.argv[2]);
const script = JSON.parse(readFileSync(0, "utf8"));
const warmUp = script.Frames.length - frames;
if (!(frames >= 1 && warmUp >= 0)) throw new Error("give a number of frames, and a script with at least that many");

const room = new BattleRoom(script);
const ms = [];
let bytes = 0;
for (const [frame, events] of script.Frames.entries()) {
  const start = performance.now();
  const sent = room.frame(events);
  if (frame >= warmUp) {
    ms.push(performance.now() - start);
    bytes += sent;
  }
  room.decode();
}
room.check();
printFigures(ms, room.gridMs.slice(warmUp), bytes / script.Conns);
