import { Listeners } from "../listeners.ts";
import type { Reason } from "../reason.ts";
import type { Fault, Reporter } from "../reporter.ts";
import type { Collection, ElementChange } from "../values/collection.ts";
import { Form } from "../values/field.ts";
import type { Changes, FieldChange } from "../values/mirror.ts";
import { copy, equal, type Struct } from "../values/plain.ts";
import { ClassCallbacks } from "./callbacks.ts";
import type { Catalog } from "./catalog.ts";
import type { ReplicaObject } from "./object.ts";
import type { References } from "./references.ts";
import type { LeaveReason } from "./replica.ts";

/** Something that the game has yet to be told. */
export type Note =
  | { type: "connect" | "back" | "rollback" | "view incomplete" | "view complete" }
  /** With `viewComplete`, no renewal is under way as the first view arrives. */
  | { type: "complete"; viewComplete: boolean }
  | { type: "disconnect" | "away"; reason: Reason }
  | { type: "level refused"; level: string }
  | { type: "fault"; fault: Fault }
  | { type: "enter"; replica: ReplicaObject; changes: Changes | undefined }
  /** With `status`, its role, owner or staleness changed. */
  | { type: "change"; replica: ReplicaObject; changes: Changes; status: boolean }
  | { type: "stale"; replica: ReplicaObject }
  | { type: "leave"; replica: ReplicaObject; reason: LeaveReason }
  | { type: "call"; replica: ReplicaObject | undefined; name: string; args: Struct };

/** Collects what a packet did, and tells the game once all of it has been applied. */
export class Notifier {
  /** The IDs that references can now find. */
  appeared: number[] = [];
  /** Hears every note. */
  readonly all: Listeners<[Note]>;
  /** Hears the calls, and what happens to the connection. */
  readonly session: Listeners<[Note]>;
  readonly refused: Listeners<[level: string]>;
  /** By the number of their class. */
  readonly classes: readonly ClassCallbacks[];
  private notes: Note[] = [];

  constructor(
    catalog: Catalog,
    private readonly references: References,
    private readonly reporter: Reporter,
  ) {
    this.all = new Listeners(reporter.caught);
    this.session = new Listeners(reporter.caught);
    this.refused = new Listeners(reporter.caught);
    this.classes = catalog.classes.map(({ layout }) => new ClassCallbacks(layout, reporter.caught));
  }

  callbacksOf(replica: ReplicaObject): ClassCallbacks {
    return this.classes[replica.definition.number];
  }

  note(note: Note): void {
    this.notes.push(note);
  }

  /** Notes an enter, with the replica's state as a change from what the game knew of it. */
  noteEnter(replica: ReplicaObject): void {
    this.appeared.push(replica.id);
    const changes = this.callbacksOf(replica).watched ? this.firstChanges(replica) : undefined;
    this.note({ type: "enter", replica, changes });
  }

  private firstChanges(replica: ReplicaObject): Changes {
    const { definition, state } = replica;
    const before = replica.place?.lastShown ?? definition.defaults;
    this.references.track(replica, definition.layout.fields);
    // Their targets may have come while this one was away.
    for (const { target } of replica.place ? replica.references : []) this.appeared.push(target);
    const fields: FieldChange[] = [];
    for (const field of definition.layout.fields) {
      const differs = !equal(field.get(state), field.get(before));
      const elements = field.form === Form.elements ? additions(field.get(state) as Collection) : undefined;
      if (differs || elements?.length) fields.push({ field, differs, elements });
    }
    return { fields, old: this.callbacksOf(replica).wantsOld ? copy(before) : undefined };
  }

  dispatch(): void {
    const { references } = this;
    // A listener may place replicas, and so make more notes.
    while (this.notes.length > 0 || this.appeared.length > 0) {
      const { notes, appeared } = this;
      this.notes = [];
      this.appeared = [];
      for (const note of notes) {
        if ((note.type === "enter" || note.type === "change") && note.changes) {
          note.changes.fields = references.withoutUnresolved(note.replica, note.changes.fields);
        }
      }
      if (appeared.length > 0) {
        for (const [replica, changes] of references.resolvedBy(appeared))
          notes.push({ type: "change", replica, changes, status: false });
      }
      for (const note of notes) this.tell(note);
    }
  }

  private tell(note: Note): void {
    switch (note.type) {
      case "enter":
        this.callbacksOf(note.replica).enter.emit(note.replica);
        if (note.changes) this.callbacksOf(note.replica).tellFields(note.replica, note.changes);
        break;
      case "change":
        if (note.changes.fields.length === 0 && !note.status) return;
        this.callbacksOf(note.replica).tellFields(note.replica, note.changes);
        if (note.changes.old) this.callbacksOf(note.replica).change.emit(note.replica, note.changes.old);
        break;
      case "stale":
        this.callbacksOf(note.replica).stale.emit(note.replica);
        break;
      case "leave":
        this.callbacksOf(note.replica).leave.emit(note.replica, note.reason);
        break;
      case "level refused":
        if (this.refused.any) this.refused.emit(note.level);
        else this.reporter.fault(new Error(`the server refused the level ${JSON.stringify(note.level)}`));
        break;
      case "fault":
        this.reporter.fault(note.fault);
        return;
      default:
        this.session.emit(note);
    }
    if (this.all.any) this.all.emit(note);
  }
}

function additions(collection: Collection): ElementChange[] {
  return [...collection.entries()].map(([key, value]) => ({ kind: "add", key, value }));
}
