import type { Client } from "@repgraph/client";
import type { Types } from "./meadow.gen.ts";
import { show } from "./page.ts";

/** The figures and the gold. */
export class Hud {
  private entered = 0;
  private left = 0;
  private last = { bytes: 0, time: 0 };

  constructor(private readonly client: Client<Types>) {
    client.classes.Walker.onField("Gold", (walker) => show("gold", walker.state.Gold));
    client.onDisconnect(() => show("gold", 0));
    client.onEvent(({ type }) => {
      if (type === "enter") show("entered", ++this.entered);
      if (type === "leave") show("left", ++this.left);
    });
    setInterval(() => this.showFigures(), 500);
  }

  private showFigures(): void {
    const { stats, transport, classes } = this.client;
    const [meadow] = classes.Meadow;
    const now = { bytes: stats.bytesReceived, time: performance.now() };
    show("transport", transport ?? "–");
    show("round-trip", transport ? `${Math.round(stats.roundTrip)} ms` : "–");
    show("rate", `${Math.max(0, (now.bytes - this.last.bytes) / (now.time - this.last.time)).toFixed(1)} kB/s`);
    show("held", meadow ? `${classes.Walker.size + classes.Chest.size} of ${meadow.state.Actors}` : "–");
    this.last = now;
  }
}
