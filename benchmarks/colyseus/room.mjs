// @colyseus/schema with one StateView a client.
// The library has no spatial index, so the grid is ours, and its share of each frame is kept in gridMs.
import { StateView, schema, t } from "@colyseus/schema";
import { Grid } from "./grid.mjs";
import { Patches } from "./patches.mjs";
import { cullDistance } from "./world.mjs";

const Actor = schema({ x: t.float32(), y: t.float32(), z: t.float32(), yaw: t.uint8(), health: t.uint16() }, "Actor");
const State = schema({ actors: t.map(Actor).view() }, "State");

// Still actors are culled at cullDistance+skin, and again once the viewer has moved by skin.
const skin = 3;

// A room's frame() returns the bytes for all clients. decode() applies client 0's patch, held(actor) is what
// that client has, and reach is how far away that may be.
export function newRoom(world) {
  const patches = new Patches(State);
  const actors = Array.from({ length: world.actors }, (_, i) => world.copyTo(new Actor(), i));
  for (const [i, actor] of actors.entries()) patches.state.actors.set(String(i), actor);
  patches.encoder.discardChanges();

  const moving = new Grid(world, 0, world.movers, cullDistance);
  const still = new Grid(world, world.movers, world.actors, cullDistance + skin);
  const clients = Array.from({ length: world.conns }, (_, id) => ({
    id,
    view: new StateView(),
    visible: new Int32Array((world.actors >> 5) + 1),
    moving: [],
    still: [],
    entered: [],
    left: [],
    culledAt: [Infinity, 0, 0],
  }));
  const gridMs = [];

  function cullAll() {
    moving.update();
    for (const client of clients) {
      client.entered.length = client.left.length = 0;
      moving.cull(client, client.moving);
      const x = world.x[client.id],
        y = world.y[client.id],
        z = world.z[client.id],
        at = client.culledAt;
      if ((x - at[0]) ** 2 + (y - at[1]) ** 2 + (z - at[2]) ** 2 > skin * skin) {
        still.cull(client, client.still);
        client.culledAt = [x, y, z];
      }
    }
  }

  return {
    reach: cullDistance + 10,
    frame() {
      const start = performance.now();
      cullAll();
      gridMs.push(performance.now() - start);
      for (const i of world.changed) world.copyTo(actors[i], i); // the setters detect the changes
      for (const { view, entered, left } of clients) {
        for (const i of left) view.remove(actors[i]);
        for (const i of entered) view.add(actors[i]);
      }
      return patches.encode(clients);
    },
    decode: () => patches.decode(),
    held: (i) => patches.decoder.state.actors.get(String(i)),
    gridMs,
  };
}
