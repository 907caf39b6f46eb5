// @colyseus/schema with one StateView a client, called in the order that Colyseus's serializer uses.
// The library has no spatial index, so the grid is ours, and its share of each frame is kept in gridMs.
import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";
import { Grid } from "./grid.mjs";
import { cullDistance } from "./world.mjs";

const Actor = schema({ x: t.float32(), y: t.float32(), z: t.float32(), yaw: t.uint8(), health: t.uint16() }, "Actor");
const State = schema({ actors: t.map(Actor).view() }, "State");

// Still actors are culled at cullDistance+skin, and again once the viewer has moved by skin.
const skin = 3;

// A room's frame() returns the bytes for all clients. decode() applies client 0's patch, held(actor) is what
// that client has, and reach is how far away that may be.
export function newRoom(world) {
  Encoder.BUFFER_SIZE = 64 << 20; // every client's patch of a frame goes into this one buffer
  const state = new State(),
    encoder = new Encoder(state),
    decoder = new Decoder(new State());
  encoder.sharedBuffer = new Uint8Array(2 * Encoder.BUFFER_SIZE); // it regrows unless BUFFER_SIZE is spare
  const actors = Array.from({ length: world.actors }, (_, i) => world.copyTo(new Actor(), i));
  for (const [i, actor] of actors.entries()) state.actors.set(String(i), actor);
  encoder.discardChanges();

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
  let firstPatch;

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
      const cursor = { offset: 1 }; // byte 0 is the message type
      encoder.encode(cursor);
      const sharedEnd = cursor.offset;
      let bytes = 0;
      for (const client of clients) {
        const patch = encoder.encodeView(client.view, sharedEnd, cursor);
        bytes += patch.length;
        if (client.id === 0) firstPatch = patch;
      }
      encoder.discardChanges();
      return bytes;
    },
    decode: () => decoder.decode(firstPatch, { offset: 1 }),
    held: (i) => decoder.state.actors.get(String(i)),
    gridMs,
  };
}
