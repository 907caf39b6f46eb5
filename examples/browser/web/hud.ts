import type { Client } from "@repgraph/client";
import type { ChatArgs, Types } from "./meadow.gen.ts";

const maxLines = 50;

const element = (id: string) => document.getElementById(id) as HTMLElement;

function show(id: string, text: string | number): void {
  element(id).textContent = String(text);
}

/** The panels around the scene: figures, gold and chat. */
export class Hud {
  private entered = 0;
  private left = 0;
  private last = { bytes: 0, time: 0 };

  constructor(private readonly client: Client<Types>) {
    client.onComplete(() => this.notify(""));
    client.onCall("Chat", addLine);
    client.classes.Walker.onField("Gold", (walker) => show("gold", walker.state.Gold));
    client.onDisconnect(() => show("gold", 0));
    client.onEvent(({ type }) => {
      if (type === "enter") show("entered", ++this.entered);
      if (type === "leave") show("left", ++this.left);
    });
    setInterval(() => this.showFigures(), 500);
    this.takeChat(element("say") as HTMLInputElement);
  }

  notify(text: string): void {
    show("notice", text);
  }

  private showFigures(): void {
    const { stats, transport, classes } = this.client;
    const [meadow] = classes.Meadow;
    const now = { bytes: stats.bytesReceived, time: performance.now() };
    show("transport", transport ?? "–");
    show("round-trip", `${Math.round(stats.roundTrip)} ms`);
    show("rate", `${Math.max(0, (now.bytes - this.last.bytes) / (now.time - this.last.time)).toFixed(1)} kB/s`);
    show("held", meadow ? `${classes.Walker.size + classes.Chest.size} of ${meadow.state.Actors}` : "–");
    this.last = now;
  }

  private takeChat(input: HTMLInputElement): void {
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") input.blur();
      if (event.key !== "Enter" || event.target === input) return;
      event.preventDefault();
      input.focus();
    });
    input.form?.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.client.connected) return; // the line stays, to be sent later
      if (input.value.trim()) this.client.send("Say", { Text: input.value });
      input.value = "";
      input.blur();
    });
  }
}

/** What players write goes into the page only as text nodes, never as markup. */
function addLine({ Name, Hue, Text }: ChatArgs): void {
  const [lines, line, name] = [element("lines"), document.createElement("li"), document.createElement("b")];
  name.textContent = `${Name} `;
  name.style.color = `hsl(${Hue} 85% 72%)`;
  line.append(name, Text);
  lines.append(line);
  if (lines.childElementCount > maxLines) lines.firstElementChild?.remove();
  lines.scrollTop = lines.scrollHeight;
}
