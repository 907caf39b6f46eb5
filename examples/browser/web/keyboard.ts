import type { MoveArgs } from "./meadow.gen.ts";

/** The keys that are held, apart from those typed into the chat. */
export class Keyboard {
  private readonly held = new Set<string>();

  constructor() {
    addEventListener("keydown", (event) => isForGame(event) && this.held.add(event.code));
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  get direction(): MoveArgs {
    const any = (...codes: string[]) => Number(codes.some((code) => this.held.has(code)));
    return {
      DX: any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft"),
      DY: any("KeyS", "ArrowDown") - any("KeyW", "ArrowUp"),
    };
  }

  onPress(code: string, listener: () => void): void {
    addEventListener("keydown", (event) => isForGame(event) && event.code === code && !event.repeat && listener());
  }
}

function isForGame(event: KeyboardEvent): boolean {
  return !(event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey);
}
