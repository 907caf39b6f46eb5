import type { Unsubscribe } from "../listeners.ts";
import type { ClassTypes } from "../schema.ts";
import type { ElementChange } from "../values/collection.ts";
import { Form } from "../values/field.ts";
import type { Struct } from "../values/plain.ts";
import type { ClassCallbacks, Wait } from "./callbacks.ts";
import type { ClassDefinition } from "./catalog.ts";
import { ReplicaObject } from "./object.ts";
import type { LeaveReason, Replica } from "./replica.ts";
import type { PlacedAt, Replicas } from "./replicas.ts";
import type { World } from "./world.ts";

/** One class's {@link Replicas}, which has the contract of each method. */
export class ReplicaClass implements Replicas<ClassTypes, string, ReplicaObject> {
  private readonly entered: ReadonlySet<ReplicaObject>;
  private readonly callbacks: ClassCallbacks;

  constructor(
    private readonly world: World,
    readonly definition: ClassDefinition,
  ) {
    this.entered = world.registry.entered[definition.number];
    this.callbacks = world.notifier.classes[definition.number];
  }

  [Symbol.iterator](): Iterator<ReplicaObject> {
    return this.entered.values();
  }

  drawn(): ReplicaObject[] {
    return this.world.smoother.drawn(this.definition) as ReplicaObject[];
  }

  get size(): number {
    return this.entered.size;
  }

  get(id: number): ReplicaObject | undefined {
    const replica = this.world.registry.present(id);
    return this.is(replica) ? replica : undefined;
  }

  is(replica: unknown): replica is ReplicaObject {
    return replica instanceof ReplicaObject && replica.definition === this.definition;
  }

  get pawn(): ReplicaObject | undefined {
    const { pawn } = this.world.registry;
    return this.is(pawn) ? pawn : undefined;
  }

  ownedReplica(): ReplicaObject | undefined {
    return this.pawn ?? [...this.entered].find((replica) => replica.owned);
  }

  onEnter(listener: (replica: ReplicaObject) => void): Unsubscribe {
    return this.callbacks.enter.add(listener);
  }

  onChange(listener: (replica: ReplicaObject, old: Struct) => void): Unsubscribe {
    return this.callbacks.change.add(listener);
  }

  onField(path: string, listener: (replica: ReplicaObject, old: Struct) => void, { always = false } = {}): Unsubscribe {
    const wanted = new Set(this.definition.layout.lookup(path));
    return this.callbacks.fields.add((replica, old, changes) => {
      if (changes.some(({ field, differs }) => (differs || always) && wanted.has(field))) listener(replica, old);
    });
  }

  onElement(
    path: string,
    listener: (replica: ReplicaObject, change: ElementChange<never, never>) => void,
  ): Unsubscribe {
    const [wanted] = this.definition.layout.lookup(path);
    if (wanted.name !== path || wanted.form !== Form.elements) {
      throw new TypeError(`${this.definition.name}.${path} is not a collection that is sent by element; use onField`);
    }
    return this.callbacks.elements.add((replica, field, change) => {
      if (field === wanted) listener(replica, change as ElementChange<never, never>);
    });
  }

  onStale(listener: (replica: ReplicaObject) => void): Unsubscribe {
    return this.callbacks.stale.add(listener);
  }

  onLeave(listener: (replica: ReplicaObject, reason: LeaveReason) => void): Unsubscribe {
    return this.callbacks.leave.add(listener);
  }

  deferEnter(wait: Wait): void {
    this.callbacks.wait = wait;
  }

  place(at: PlacedAt, state: object): ReplicaObject {
    const { definition } = this;
    if (definition.subobject) throw new TypeError(`${definition.name} is a subobject; use attachPlaced`);
    return this.world.placements.place(definition, at, state as Struct);
  }

  attachPlaced(parent: Replica, name: string, state: object): ReplicaObject {
    const { definition } = this;
    if (!(definition.subobject && parent instanceof ReplicaObject && parent.place && parent.actor.place)) {
      throw new TypeError(`${definition.name}: attachPlaced needs a class of subobjects and a placed parent`);
    }
    return this.world.placements.placePart(definition, parent, name, state as Struct);
  }
}
