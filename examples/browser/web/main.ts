import { backoff, Client, connect, type Endpoint } from "@repgraph/client";
import { Chat } from "./chat.ts";
import { Controls } from "./controls.ts";
import { Hud } from "./hud.ts";
import { schema } from "./meadow.gen.ts";
import { hideNotice, showDisconnected } from "./notice.ts";
import { Prediction } from "./prediction.ts";
import { Scene } from "./scene.ts";

const client = new Client(schema, { interpolationDelay: 100 });
const { Chest: chests, Meadow: meadows, Walker: walkers } = client.classes;
const controls = new Controls();
const scene = new Scene(client);
let player: Prediction | undefined;
new Hud(client);
new Chat(client);

client.onComplete(hideNotice);
client.onBack(hideNotice);
walkers.onEnter((walker) => {
  if (walker.owned) player = new Prediction(client, walker);
});
walkers.onLeave((walker) => {
  if (walker.owned) player = undefined;
});

function chestInReach() {
  const [meadow] = meadows;
  const me = player?.position;
  if (!me || !meadow) return undefined;
  return [...chests].find(
    ({ state: { Pos, Open } }) => !Open && Math.hypot(Pos.X - me.X, Pos.Y - me.Y) <= meadow.state.Reach,
  );
}

controls.onOpen(() => {
  const chest = chestInReach();
  if (chest) client.send("Unlock", { Chest: chest.id });
});

let lastTime = 0;
requestAnimationFrame(function frame(time) {
  requestAnimationFrame(frame);
  const elapsed = Math.min(time - lastTime, 250); // a hidden tab has no frames
  lastTime = time;
  const [meadow] = meadows;
  if (!player || !meadow) return scene.drawNothing();
  player.advance(elapsed, controls.direction, meadow.state);
  scene.draw(time, meadow.state, player, chestInReach());
});

/** It is fetched for each dial, since a restarted server has a new certificate. */
async function endpoint(): Promise<Endpoint> {
  const found: Endpoint = await (await fetch("endpoint")).json();
  return new URLSearchParams(location.search).has("websocket") ? { webSocket: found.webSocket } : found;
}

connect(client, endpoint, {
  retry(reason, failures) {
    const wait = backoff(reason, failures);
    showDisconnected(reason, wait !== undefined, client.away);
    return wait;
  },
});

// For the browser's console, and for the tests.
Object.assign(globalThis, { client, labels: scene.labels.drawn, predicted: () => player?.position });
