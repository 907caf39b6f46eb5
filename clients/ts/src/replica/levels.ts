import type { Level, Placement } from "./placement.ts";

const maxLevels = 4096;
export const maxName = 1024;

export function checkName(name: string, of: string): void {
  if (!name || new TextEncoder().encode(name).length > maxName)
    throw new RangeError(`the name of ${of} has 1 to ${maxName} bytes`);
}

/** The levels that are loaded or have copies. The empty name stands for no level, and is always loaded. */
export class Levels {
  /** The loaded levels with copies that the server has not been told of. */
  readonly withNewCopies = new Set<Level>();
  private readonly byName = new Map<string, Level>();
  private loadedCount = 0;

  /** Returns a level, which it adds if it is new. */
  named(name: string): Level {
    const level = this.byName.get(name) ?? { name, loaded: name === "", copies: [] };
    this.byName.set(name, level);
    return level;
  }

  loaded(): Level[] {
    return [...this.byName.values()].filter((level) => level.loaded);
  }

  /** Returns the level, unless it was loaded already. */
  load(name: string): Level | undefined {
    checkName(name, "a level");
    if (this.byName.get(name)?.loaded) return undefined;
    if (this.loadedCount === maxLevels) throw new RangeError(`a client can have ${maxLevels} levels loaded`);
    const level = this.named(name);
    level.loaded = true;
    this.loadedCount++;
    return level;
  }

  /** Returns the level, if it was loaded. */
  unload(name: string): Level | undefined {
    const level = this.byName.get(name);
    if (name === "" || !level?.loaded) return undefined;
    level.loaded = false;
    this.loadedCount--;
    this.withNewCopies.delete(level);
    if (level.copies.length === 0) this.byName.delete(name);
    return level;
  }

  /** Forgets a level, which must be unloaded if it can be, and returns its copies. */
  remove(name: string): Placement[] {
    const level = this.byName.get(name);
    if (!level) return [];
    this.byName.delete(name);
    this.withNewCopies.delete(level);
    return level.copies;
  }
}
