import { Listeners } from "../listeners.ts";
import type { Reason } from "../reason.ts";
import type { LeaveReason } from "../replica.ts";
import type { Collection, ElementChange } from "../values/collection.ts";
import { Form } from "../values/field.ts";
import type { Changes, FieldChange } from "../values/mirror.ts";
import { copy, equal, type Struct } from "../values/plain.ts";
import type { Entity } from "./entity.ts";
import type { World } from "./world.ts";

/** Something that the game has yet to be told. */
export type Note =
  | { type: "connect" | "complete" }
  | { type: "disconnect"; reason: Reason }
  | { type: "enter"; replica: Entity; changes: Changes | undefined }
  /** With `status`, its role, owner or staleness changed. */
  | { type: "change"; replica: Entity; changes: Changes; status: boolean }
  | { type: "stale"; replica: Entity }
  | { type: "leave"; replica: Entity; reason: LeaveReason }
  | { type: "call"; replica: Entity | undefined; name: string; args: Struct };

/** Collects what a packet did, and tells the game once all of it has been applied. */
export class Notifier {
  /** The IDs that references can now find. */
  appeared: number[] = [];
  /** Hears every note. */
  readonly all: Listeners<[Note]>;
  /** Hears the calls, and what happens to the connection. */
  readonly session: Listeners<[Note]>;
  private notes: Note[] = [];

  constructor(private readonly world: World) {
    this.all = new Listeners(world.report);
    this.session = new Listeners(world.report);
  }

  note(note: Note): void {
    this.notes.push(note);
  }

  /** Notes an enter, with the replica's state as a change from what the game knew of it. */
  noteEnter(replica: Entity): void {
    this.appeared.push(replica.id);
    this.note({ type: "enter", replica, changes: replica.roster.watched ? this.firstChanges(replica) : undefined });
  }

  private firstChanges(replica: Entity): Changes {
    const { roster, state } = replica;
    const before = replica.placement?.shown ?? replica.baseline;
    this.world.references.track(replica, roster.layout.fields);
    // Their targets may have come while this one was away.
    for (const { target } of replica.placement ? replica.references : []) this.appeared.push(target);
    const fields: FieldChange[] = [];
    for (const field of roster.layout.fields) {
      const differs = !equal(field.get(state), field.get(before));
      const elements = field.form === Form.elements ? additions(field.get(state) as Collection) : undefined;
      if (differs || elements?.length) fields.push({ field, differs, elements });
    }
    return { fields, old: roster.wantsOld ? copy(before) : undefined };
  }

  dispatch(): void {
    const { references } = this.world;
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
        note.replica.roster.enter.emit(note.replica);
        if (note.changes) note.replica.roster.tellFields(note.replica, note.changes);
        break;
      case "change":
        if (note.changes.fields.length === 0 && !note.status) return;
        note.replica.roster.tellFields(note.replica, note.changes);
        if (note.changes.old) note.replica.roster.change.emit(note.replica, note.changes.old);
        break;
      case "stale":
        note.replica.roster.stale.emit(note.replica);
        break;
      case "leave":
        note.replica.roster.leave.emit(note.replica, note.reason);
        break;
      default:
        this.session.emit(note);
    }
    if (this.all.any) this.all.emit(note);
  }
}

function additions(collection: Collection): ElementChange[] {
  return [...collection.entries()].map(([key, value]) => ({ kind: "add", key, value }));
}
