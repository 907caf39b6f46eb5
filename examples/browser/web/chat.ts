import type { Client } from "@repgraph/client";
import type { ChatArgs, SayArgs, Types } from "./meadow.gen.ts";
import { element, show } from "./page.ts";

const maxLines = 50;
/** At four bytes each, they fit Say in schema.go. */
const maxCharacters = 500;

/**
 * The chat panel. A reliable command is reliable only while its connection lasts, so a line waits here until the
 * server has echoed it, and is said again on each new connection.
 */
export class Chat {
  private readonly input = element("say") as HTMLInputElement;
  private readonly waiting = new Map<number, { say: SayArgs; item: HTMLElement }>();

  constructor(private readonly client: Client<Types>) {
    client.onCall("Chat", (chat) => this.hear(chat));
    client.onConnect(() => {
      for (const { say } of this.waiting.values()) client.send("Say", say);
    });
    addEventListener("keydown", (event) => this.moveFocus(event));
    this.input.addEventListener("input", () => this.showExcess());
    this.input.form?.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
  }

  private moveFocus(event: KeyboardEvent): void {
    if (event.key === "Escape") this.input.blur();
    if (event.key !== "Enter" || event.target === this.input || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    this.input.focus();
  }

  private get excess(): number {
    return [...this.input.value].length - maxCharacters;
  }

  private showExcess(): void {
    show(
      "excess",
      this.excess > 0 ? `A line can have ${maxCharacters} characters. Remove ${this.excess} to send it.` : "",
    );
  }

  private submit(): void {
    if (this.excess > 0) return;
    if (this.input.value.trim()) this.say(this.input.value);
    this.input.value = "";
    this.input.blur();
  }

  private say(text: string): void {
    const [line] = crypto.getRandomValues(new Uint32Array(1));
    const say = { Line: line, Text: text };
    const item = lineOf("Sending…", "inherit", text);
    this.waiting.set(line, { say, item });
    element("waiting").append(item);
    scrollToEnd();
    if (this.client.connected) this.client.send("Say", say);
  }

  private hear({ Line, Name, Hue, Text }: ChatArgs): void {
    this.waiting.get(Line)?.item.remove();
    this.waiting.delete(Line);
    const lines = element("lines");
    lines.append(lineOf(Name, `hsl(${Hue} 85% 72%)`, Text));
    if (lines.childElementCount > maxLines) lines.firstElementChild?.remove();
    scrollToEnd();
  }
}

/** What players write goes into the page only as text nodes, never as markup. */
function lineOf(speaker: string, colour: string, text: string): HTMLElement {
  const line = document.createElement("li");
  const name = document.createElement("b");
  name.textContent = `${speaker} `;
  name.style.color = colour;
  line.append(name, text);
  return line;
}

function scrollToEnd(): void {
  const log = element("log");
  log.scrollTop = log.scrollHeight;
}
