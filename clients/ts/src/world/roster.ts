import { Listeners, type Unsubscribe } from "../listeners.ts";
import type { LeaveReason, Replica } from "../replica.ts";
import type { PlacedAt, Replicas } from "../replicas.ts";
import type { ClassTypes } from "../schema.ts";
import type { ElementChange } from "../values/collection.ts";
import { type Field, Form } from "../values/field.ts";
import type { Layout } from "../values/layout.ts";
import type { Changes, FieldChange } from "../values/mirror.ts";
import type { Struct } from "../values/plain.ts";
import type { ClassDefinition } from "./catalog.ts";
import { Entity } from "./entity.ts";
import { type Track, tracksOf } from "./trail.ts";
import type { World } from "./world.ts";

type Wait = (replica: Entity) => PromiseLike<unknown> | boolean | undefined;

/** One class's {@link Replicas}, which has the contract of each public method. */
export class Roster implements Replicas<ClassTypes, string, Entity> {
  readonly name: string;
  readonly layout: Layout;
  readonly tracks: readonly Track[];
  readonly entered = new Set<Entity>();
  wait: Wait | undefined = undefined;

  readonly enter: Listeners<[Entity]>;
  readonly change: Listeners<[Entity, Struct]>;
  readonly stale: Listeners<[Entity]>;
  readonly leave: Listeners<[Entity, LeaveReason]>;
  private readonly fields: Listeners<[Entity, Struct, readonly FieldChange[]]>;
  private readonly elements: Listeners<[Entity, Field, ElementChange]>;

  constructor(
    readonly world: World,
    readonly definition: ClassDefinition,
  ) {
    this.name = definition.name;
    this.layout = definition.layout;
    this.tracks = tracksOf(this.layout);
    this.enter = new Listeners(world.report);
    this.change = new Listeners(world.report);
    this.stale = new Listeners(world.report);
    this.leave = new Listeners(world.report);
    this.fields = new Listeners(world.report);
    this.elements = new Listeners(world.report);
  }

  /** Whether any listener takes the state before a change. */
  get wantsOld(): boolean {
    return this.change.any || this.fields.any;
  }

  /** Whether anything needs to know which fields changed. */
  get watched(): boolean {
    return this.wantsOld || this.elements.any || this.layout.hasRefs;
  }

  /** Runs the listeners of elements, and then those of fields. */
  tellFields(entity: Entity, { fields, old }: Changes): void {
    if (this.elements.any) {
      for (const { field, elements = [] } of fields) {
        for (const change of elements) this.elements.emit(entity, field, change);
      }
    }
    if (old) this.fields.emit(entity, old, fields);
  }

  [Symbol.iterator](): Iterator<Entity> {
    return this.entered.values();
  }

  get size(): number {
    return this.entered.size;
  }

  get(id: number): Entity | undefined {
    const entity = this.world.present(id);
    return this.is(entity) ? entity : undefined;
  }

  is(replica: unknown): replica is Entity {
    return replica instanceof Entity && replica.roster === this;
  }

  onEnter(listener: (replica: Entity) => void): Unsubscribe {
    return this.enter.add(listener);
  }

  onChange(listener: (replica: Entity, old: Struct) => void): Unsubscribe {
    return this.change.add(listener);
  }

  onField(path: string, listener: (replica: Entity, old: Struct) => void, { always = false } = {}): Unsubscribe {
    const wanted = new Set(this.layout.lookup(path));
    return this.fields.add((entity, old, changes) => {
      if (changes.some(({ field, differs }) => (differs || always) && wanted.has(field))) listener(entity, old);
    });
  }

  onElement(path: string, listener: (replica: Entity, change: ElementChange<never, never>) => void): Unsubscribe {
    const [wanted] = this.layout.lookup(path);
    if (wanted.name !== path || wanted.form !== Form.elements) {
      throw new TypeError(`${this.name}.${path} is not a collection that is sent by element; use onField`);
    }
    return this.elements.add((entity, field, change) => {
      if (field === wanted) listener(entity, change as ElementChange<never, never>);
    });
  }

  onStale(listener: (replica: Entity) => void): Unsubscribe {
    return this.stale.add(listener);
  }

  onLeave(listener: (replica: Entity, reason: LeaveReason) => void): Unsubscribe {
    return this.leave.add(listener);
  }

  deferEnter(wait: Wait): void {
    this.wait = wait;
  }

  place(at: PlacedAt, state: object): Entity {
    if (this.definition.subobject) throw new TypeError(`${this.name} is a subobject; use attachPlaced`);
    return this.world.placements.place(this, at, state as Struct);
  }

  attachPlaced(parent: Replica, name: string, state: object): Entity {
    const placement = parent instanceof Entity ? parent.actor.placement : undefined;
    if (!placement || !this.definition.subobject) {
      throw new TypeError(`${this.name}: attachPlaced needs a class of subobjects and a placed parent`);
    }
    return placement.attach(this, parent as Entity, name, state as Struct);
  }
}
