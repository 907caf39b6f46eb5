import { backoff, Client, connect, type Endpoint } from "@repgraph/client";
import { Hud } from "./hud.ts";
import { Keyboard } from "./keyboard.ts";
import { schema } from "./meadow.gen.ts";
import { Prediction } from "./prediction.ts";
import { Scene } from "./scene.ts";

const client = new Client(schema, { interpolationDelay: 100 });
const { Chest: chests, Meadow: meadows, Walker: walkers } = client.classes;
const keyboard = new Keyboard();
const hud = new Hud(client);
const scene = new Scene(client);
let player: Prediction | undefined;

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

keyboard.onPress("KeyE", () => {
  const chest = chestInReach();
  if (chest) client.send("Unlock", { Chest: chest.id });
});

let lastTime = 0;
requestAnimationFrame(function frame(time) {
  requestAnimationFrame(frame);
  const elapsed = Math.min(time - lastTime, 250); // a hidden tab has no frames
  lastTime = time;
  const [meadow] = meadows;
  if (!player || !meadow) return;
  player.advance(elapsed, keyboard.direction, meadow.state);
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
    hud.notify(`Disconnected (${reason.message}). ${wait === undefined ? "Reload to play again." : "Reconnecting…"}`);
    return wait;
  },
});

// For the browser's console, and for the tests.
Object.assign(globalThis, { client, predicted: () => player?.position });
