import { backoff, Client, connect, type Endpoint, Prediction } from "@repgraph/client";
import { Chat } from "./chat.ts";
import { Controls } from "./controls.ts";
import { Hud } from "./hud.ts";
import { schema } from "./meadow.gen.ts";
import { hideNotice, showDisconnected } from "./notice.ts";
import { Scene } from "./scene.ts";

const client = new Client(schema);
const { Chest: chests, Meadow: meadows } = client.classes;
const controls = new Controls();
const scene = new Scene(client);
new Hud(client);
new Chat(client);

client.onComplete(hideNotice);
client.onBack(hideNotice);
client.sample("Move", () => controls.direction);

// This repeats walk in game.go.
const player = new Prediction(client, "Walker", "Move", (walker, { value: { DX, DY } }) => {
  const [meadow] = meadows;
  if (!meadow || (DX === 0 && DY === 0)) return;
  const { Stride, Edge } = meadow.state;
  const along = (from: number, share: number) => Math.min(Math.max(from + Stride * share, -Edge), Edge);
  walker.Heading = Math.atan2(DY, DX);
  walker.Pos = { X: along(walker.Pos.X, Math.cos(walker.Heading)), Y: along(walker.Pos.Y, Math.sin(walker.Heading)) };
});

function chestInReach() {
  const [meadow] = meadows;
  const me = player.state?.Pos;
  if (!me || !meadow) return undefined;
  return [...chests].find(
    ({ state: { Pos, Open } }) => !Open && Math.hypot(Pos.X - me.X, Pos.Y - me.Y) <= meadow.state.Reach,
  );
}

controls.onOpen(() => {
  const chest = chestInReach();
  if (chest) client.send("Unlock", { Chest: chest.id });
});

requestAnimationFrame(function frame(time) {
  requestAnimationFrame(frame);
  const [meadow] = meadows;
  const me = player.smooth();
  if (me && meadow) scene.draw(time, meadow.state, me, chestInReach());
  else scene.drawNothing();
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
Object.assign(globalThis, { client, labels: scene.labels.drawn, player, predicted: () => player.state?.Pos });
