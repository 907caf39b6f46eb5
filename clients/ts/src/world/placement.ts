import { copy, type Struct } from "../values/plain.ts";
import { Entity } from "./entity.ts";
import type { Roster } from "./roster.ts";

/** One name in the level data: what the game placed there, and what the server has said of it. */
export class Placement {
  /** Unset until the game places it. */
  entity: Entity | undefined;
  baseline: Struct = {};
  /** The state that its replica last left with. The game goes on showing that, so the next enter is a change from it. */
  shown: Struct | undefined;
  level = "";
  unloaded = false;
  /** An actor's placed subobjects. */
  readonly parts = new Map<string, Placement>();
  /** 0 until the server has named it. */
  id = 0;
  gone = false;

  /** A subobject's placement is given its actor's. */
  constructor(private readonly actor?: Placement) {}

  /** Whether its replica is there even without the server. */
  get standing(): boolean {
    return !this.gone && !this.unloaded && (this.actor?.standing ?? true);
  }

  forgetServer(): void {
    this.id = 0;
    this.gone = false;
    for (const part of this.parts.values()) part.forgetServer();
  }

  /** For a new connection, on which the old IDs may name other actors. */
  forgetIds(): void {
    for (const { entity } of [this, ...this.parts.values()]) {
      if (entity) entity.id = 0;
    }
  }

  /** Returns its replica, which it makes if there is none. */
  fill(roster: Roster, state: Struct): Entity {
    if (!this.entity) {
      this.baseline = roster.layout.quantize(state);
      return this.renew(roster);
    }
    if (this.entity.roster !== roster)
      throw new TypeError(`a ${this.entity.className} is already placed under that name`);
    return this.entity;
  }

  attach(roster: Roster, parent: Entity, name: string, state: Struct): Entity {
    const part = this.parts.get(name) ?? new Placement(this);
    const entity = part.fill(roster, state);
    this.parts.set(name, part);
    entity.parent = parent;
    entity.actor = parent.actor;
    return entity;
  }

  private renew(roster: Roster): Entity {
    this.entity = new Entity(roster, copy(this.baseline));
    this.entity.placement = this;
    this.shown = undefined;
    return this.entity;
  }

  /** Returns a placement with the same baseline that no name leads to, and that is already gone. */
  private retired(): Placement {
    return Object.assign(new Placement(), { baseline: this.baseline, gone: true });
  }

  /** Gives the name fresh replicas, and returns the old ones, which may still have a leave to come. */
  succeed(): Entity[] {
    const successors = new Map<Entity | undefined, Entity>();
    const retired: Entity[] = [];
    for (const placement of [this, ...this.parts.values()]) {
      const old = placement.entity;
      if (!old) continue;
      old.placement = placement.retired();
      successors.set(old, Object.assign(placement.renew(old.roster), { data: old.data, parent: old.parent }));
      retired.push(old);
    }
    for (const entity of successors.values()) {
      entity.parent = successors.get(entity.parent);
      entity.actor = this.entity ?? entity;
    }
    return retired;
  }

  /** Returns a replica for a late open of the actor that had this name before. */
  predecessor(roster: Roster): Entity {
    const placement = this.retired();
    for (const [name, part] of this.parts) {
      const retired = part.retired();
      if (part.entity) retired.renew(part.entity.roster);
      placement.parts.set(name, retired);
    }
    return placement.renew(roster);
  }
}
