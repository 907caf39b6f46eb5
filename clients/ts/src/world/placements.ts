import { Reason } from "../reason.ts";
import type { PlacedAt } from "../replicas.ts";
import type { Struct } from "../values/plain.ts";
import { contradiction, type ObjectState } from "./decoder.ts";
import type { Entity } from "./entity.ts";
import { Placement } from "./placement.ts";
import type { Roster } from "./roster.ts";
import type { World } from "./world.ts";

const maxLevels = 4096;
const maxName = 1024;

function checkName(name: string, of: string): void {
  if (!name || new TextEncoder().encode(name).length > maxName)
    throw new RangeError(`the name of ${of} has 1 to ${maxName} bytes`);
}

/** The actors of the level data, by name, and the levels that are loaded. */
export class Placements {
  readonly levels = new Set<string>();
  private readonly byName = new Map<string, Placement>();

  constructor(private readonly world: World) {}

  private named(name: string): Placement {
    const placement = this.byName.get(name) ?? new Placement();
    this.byName.set(name, placement);
    return placement;
  }

  place(roster: Roster, { name, level = "" }: PlacedAt, state: Struct): Entity {
    checkName(name, "a placed actor");
    const placement = this.named(name);
    const isNew = !placement.entity;
    const entity = placement.fill(roster, state);
    placement.level = level;
    placement.unloaded = level !== "" && !this.levels.has(level);
    if (isNew && placement.id !== 0) {
      this.bind(placement);
      if (placement.gone) this.flash(entity);
    }
    return entity;
  }

  /** Returns whether that changed anything. */
  setLoaded(level: string, loaded: boolean): boolean {
    if (this.levels.has(level) === loaded) return false;
    checkName(level, "a level");
    if (loaded && this.levels.size === maxLevels) throw new RangeError(`a client can have ${maxLevels} levels loaded`);
    if (loaded) this.levels.add(level);
    else this.levels.delete(level);
    for (const placement of this.byName.values()) {
      const { entity, id } = placement;
      if (!entity || placement.level !== level) continue;
      const was = entity.present;
      placement.unloaded = !loaded;
      if (id !== 0 && was !== entity.present) this.tellReferrers(entity);
      for (const part of placement.parts.values()) if (part.entity) this.tellReferrers(part.entity);
    }
    return true;
  }

  /** For a replica that may have come or gone with its level. */
  private tellReferrers({ id, present }: Entity): void {
    if (present) this.world.notifier.appeared.push(id);
    else this.world.references.unresolve(id);
  }

  /** Lets references to a placed actor's ID find its replica. */
  private bind({ entity, id, standing }: Placement): void {
    const holder = this.world.byId.get(id); // only a broken server gives one ID twice
    if (!entity || (holder && holder.phase !== "absent")) return;
    entity.id = id;
    this.world.byId.set(id, entity);
    if (standing) this.world.notifier.appeared.push(id);
  }

  /** Takes the ID that the server has for a name. A second means that another actor was placed there. */
  identify(name: string, id: number): void {
    const placement = this.named(name);
    if (id <= placement.id) return;
    const replaced = placement.id !== 0;
    placement.forgetServer();
    for (const old of replaced ? placement.succeed() : []) {
      if (old.phase === "absent" && this.world.byId.get(old.id) === old) this.world.byId.delete(old.id);
    }
    placement.id = id;
    this.bind(placement);
  }

  destroy(name: string, id: number): void {
    const placement = this.named(name);
    if (placement.id !== id || placement.gone) return;
    placement.gone = true;
    if (placement.entity?.phase === "absent") this.flash(placement.entity);
  }

  /** Tells the game of the placed subobjects that an actor has entered without. */
  buryParts({ parts }: Placement): void {
    for (const [, part] of [...parts].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (part.entity?.phase !== "absent" || part.gone) continue;
      part.gone = true;
      this.flash(part.entity);
    }
  }

  /** Tells the game of a replica that was destroyed while it was irrelevant. */
  flash(replica: Entity): void {
    this.world.references.unresolve(replica.id); // an open that was on its way may bring it back for a while
    this.world.notifier.note({ type: "enter", replica, changes: undefined });
    this.world.notifier.note({ type: "leave", replica, reason: "destroyed" });
  }

  /** Returns the replica that the game placed for an open. */
  match({ placed, roster, id }: ObjectState, parent: Entity | undefined): Entity {
    const placement = (parent ? parent.actor.placement?.parts : this.byName)?.get(placed);
    if (placement?.entity?.roster !== roster) {
      throw new Reason(
        "incompatible",
        `the server has a ${roster.name} placed as ${JSON.stringify(placed)}, and the client has not placed it`,
      );
    }
    if (!parent && placement.id !== id) return placement.predecessor(roster);
    if (placement.entity.phase !== "absent") throw contradiction();
    if (parent) placement.gone = false;
    return placement.entity;
  }

  forgetIds(): void {
    for (const placement of this.byName.values()) placement.forgetIds();
  }

  forgetServer(): void {
    for (const [name, placement] of this.byName) {
      if (placement.entity) placement.forgetServer();
      else this.byName.delete(name);
    }
  }
}
