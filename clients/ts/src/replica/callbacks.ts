import { Listeners, type Report } from "../listeners.ts";
import type { ElementChange } from "../values/collection.ts";
import type { Field } from "../values/field.ts";
import type { Layout } from "../values/layout.ts";
import type { Changes, FieldChange } from "../values/mirror.ts";
import type { Struct } from "../values/plain.ts";
import type { ReplicaObject } from "./object.ts";
import type { LeaveReason } from "./replica.ts";

export type Wait = (replica: ReplicaObject) => PromiseLike<unknown> | boolean | undefined;

/** The game's functions for one class. */
export class ClassCallbacks {
  wait: Wait | undefined = undefined;
  readonly enter: Listeners<[ReplicaObject]>;
  readonly change: Listeners<[ReplicaObject, Struct]>;
  readonly stale: Listeners<[ReplicaObject]>;
  readonly leave: Listeners<[ReplicaObject, LeaveReason]>;
  readonly fields: Listeners<[ReplicaObject, Struct, readonly FieldChange[]]>;
  readonly elements: Listeners<[ReplicaObject, Field, ElementChange]>;

  constructor(
    private readonly layout: Layout,
    report: Report,
  ) {
    this.enter = new Listeners(report);
    this.change = new Listeners(report);
    this.stale = new Listeners(report);
    this.leave = new Listeners(report);
    this.fields = new Listeners(report);
    this.elements = new Listeners(report);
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
  tellFields(replica: ReplicaObject, { fields, old }: Changes): void {
    if (this.elements.any) {
      for (const { field, elements = [] } of fields) {
        for (const change of elements) this.elements.emit(replica, field, change);
      }
    }
    if (old) this.fields.emit(replica, old, fields);
  }
}
