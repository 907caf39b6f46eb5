import type { MoveInput } from "./meadow.gen.ts";
import { element } from "./page.ts";

/** How near the player, in pixels, a press means to stand still. */
const deadZone = 20;

/** The keys that are held, apart from those typed into the chat, and a finger or the mouse on the meadow. */
export class Controls {
  private readonly held = new Set<string>();
  private pointer: PointerEvent | undefined;

  constructor() {
    addEventListener("keydown", (event) => isForGame(event) && this.held.add(event.code));
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());

    const meadow = element("meadow");
    meadow.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      meadow.setPointerCapture(event.pointerId);
      this.pointer = event;
    });
    meadow.addEventListener("pointermove", (event) => {
      if (this.pointer) this.pointer = event;
    });
    meadow.addEventListener("lostpointercapture", () => {
      this.pointer = undefined;
    });
  }

  get direction(): MoveInput {
    if (this.pointer) return towards(this.pointer);
    const any = (...codes: string[]) => Number(codes.some((code) => this.held.has(code)));
    return {
      DX: any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft"),
      DY: any("KeyS", "ArrowDown") - any("KeyW", "ArrowUp"),
    };
  }

  onOpen(listener: () => void): void {
    addEventListener("keydown", (event) => isForGame(event) && event.code === "KeyE" && !event.repeat && listener());
    element("open").addEventListener("click", () => {
      element("open").blur(); // so that Enter still starts a line of chat
      listener();
    });
  }
}

/** The player is in the middle of the window. */
function towards({ clientX, clientY }: PointerEvent): MoveInput {
  const x = clientX - innerWidth / 2;
  const y = clientY - innerHeight / 2;
  const distance = Math.hypot(x, y);
  return distance < deadZone ? { DX: 0, DY: 0 } : { DX: Math.round(x / distance), DY: Math.round(y / distance) };
}

function isForGame(event: KeyboardEvent): boolean {
  return !(event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey);
}
