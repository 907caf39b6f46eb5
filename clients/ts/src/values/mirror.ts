import { Malformed } from "../bits/reader.ts";
import { ArrayEdits, type Collection, Edits, type ElementChange, repeat } from "./collection.ts";
import type { CollectionType } from "./containers.ts";
import { type Field, Form } from "./field.ts";
import type { Layout } from "./layout.ts";
import { type MotionType, type Move, Steps } from "./motion.ts";
import { type Patch, Versioned } from "./patch.ts";
import { copy, equal, type Struct } from "./plain.ts";
import type { Position, Vector } from "./vectors.ts";

export interface FieldChange {
  readonly field: Field;
  /** False if the game had predicted the new value. */
  readonly differs: boolean;
  readonly elements: readonly ElementChange[] | undefined;
}

/** Collects what a patch changes. */
export interface Changes {
  fields: FieldChange[];
  /** The state before, if anyone will look at it. */
  readonly old: Struct | undefined;
}

/** The version of a field with deltas that has missed a change. It ignores deltas until it is sent whole. */
const noVersion = -1;

/** One object's state as last received, and the game's copy of it. */
export class Mirror {
  /** The same object as `state` until the game edits that, so only predicted objects pay for two. */
  received: Struct;
  /** The numbers of each motion field, by its index. Every open sets them. */
  private readonly steps: Steps[] = [];
  private bridgedSteps: Steps[] | undefined = undefined;
  private versions: Map<Field, number> | undefined = undefined;

  constructor(
    private readonly layout: Layout,
    readonly state: Struct,
  ) {
    this.received = state;
  }

  edit(): Struct {
    if (this.received === this.state) this.received = copy(this.state);
    return this.state;
  }

  /** Forgets the game's edits, so that the next open replaces them. */
  reset(): void {
    this.received = this.state;
    this.versions = undefined;
  }

  /** Gives the state a baseline's values, in place. */
  restart(baseline: Struct): void {
    this.reset();
    for (const field of this.layout.fields) field.set(this.state, copy(field.get(baseline)));
  }

  update(patch: Patch, changes: Changes | undefined): void {
    for (let i = 0; i < patch.count; i++) {
      const field = patch.fields[i];
      const value = patch.values[i];
      if (field.isMotion) this.move(field, value as Move, changes);
      else if (field.form === Form.elements) this.merge(field, value as Edits | Collection, changes);
      else if (field.form === Form.deltas) this.follow(field, patch, value as Versioned, changes);
      else if (value instanceof ArrayEdits)
        this.replace(field, value.apply(field.get(this.received) as unknown[]), changes);
      else this.replace(field, value, changes);
    }
    if (!patch.faults) return;
    for (const { field } of patch.faults) {
      if (field.form === Form.deltas) this.missChange(field);
    }
  }

  /** Applies an open, which stands for a whole state: the baseline, with some fields zeroed and its own on top. */
  open(patch: Patch, baseline: Struct, changes: Changes | undefined): void {
    const sent = new Set(patch.fields.slice(0, patch.count));
    const zeroed = new Set(patch.zeroed);
    for (const field of this.layout.fields) {
      if (sent.has(field)) continue;
      const value = zeroed.has(field) ? field.type.zero() : copy(field.get(baseline));
      if (field.isMotion) this.steps[field.index] = (field.type as MotionType).quantize(value);
      if (field.form === Form.position) this.storePosition(field, changes);
      else if (field.form === Form.elements) this.merge(field, value as Collection, changes);
      else this.replace(field, value, changes);
    }
    this.update(patch, changes);
  }

  /** For a class that is bridged, the numbers of each of the server's motion fields, by its index. */
  get serverSteps(): Steps[] {
    this.bridgedSteps ??= [];
    return this.bridgedSteps;
  }

  /** Gives a field what a bridge has made of the server's: its whole value, its edits or its next version. */
  store(field: Field, value: unknown, patch: Patch, changes: Changes | undefined): void {
    if (field.form === Form.elements) this.merge(field, value as Edits | Collection, changes);
    else if (value instanceof Versioned) this.follow(field, patch, value, changes);
    else if (field.form === Form.position) this.place(field, value as Vector, changes);
    else this.replace(field, value, changes);
  }

  /** Has a field with deltas ignore them until it is sent whole. */
  missChange(field: Field): void {
    this.setVersion(field, noVersion);
  }

  /** Is {@link storePosition} for one that may lie between the field's own steps. */
  private place(field: Field, value: Vector, changes: Changes | undefined): void {
    if (equal(field.get(this.received), value)) return;
    const differs = !equal(field.get(this.state), value);
    for (const state of [this.received, this.state]) Object.assign(field.get(state) as Vector, value);
    changes?.fields.push({ field, differs, elements: undefined });
  }

  private move(field: Field, move: Move, changes: Changes | undefined): void {
    this.steps[field.index] ??= new Steps();
    const steps = this.steps[field.index];
    move.applyTo(steps, field.form === Form.vector);
    if (field.form === Form.position) this.storePosition(field, changes);
    else this.replace(field, (field.type as MotionType).value(steps), changes);
  }

  /** A position changes in place, as it does so in most updates. */
  private storePosition(field: Field, changes: Changes | undefined): void {
    const position = field.type as Position;
    const steps = this.steps[field.index];
    if (!position.store(steps, field.get(this.received) as Vector)) return;
    const differs = this.received === this.state || position.store(steps, field.get(this.state) as Vector);
    changes?.fields.push({ field, differs, elements: undefined });
  }

  private replace(field: Field, value: unknown, changes: Changes | undefined): void {
    const holder = field.holder(this.received);
    if (equal(holder[field.key], value)) return;
    holder[field.key] = value;
    let differs = true;
    if (this.received !== this.state) {
      differs = !equal(field.get(this.state), value);
      field.set(this.state, copy(value));
    }
    changes?.fields.push({ field, differs, elements: undefined });
  }

  private merge(field: Field, next: Edits | Collection, changes: Changes | undefined): void {
    // The old state keeps its slices and maps, and so does one from earlier in the same packet, which
    // has the very same. It shares a list, whose edits must not cost its length.
    if (changes?.old && field.description.kind !== "list") {
      const own = field.get(this.state) as Collection;
      field.set(this.state, Array.isArray(own) ? [...own] : new Map(own));
    }
    const received = field.get(this.received) as Collection;
    const edits = next instanceof Edits ? next : Edits.between(received, next);
    const elements = edits.apply(received, (field.type as CollectionType<unknown>).elem);
    if (elements.length === 0) return;
    const differs = this.received === this.state || repeat(elements, received, field.get(this.state) as Collection);
    changes?.fields.push({ field, differs, elements });
  }

  /** Brings a field with deltas to its new version. If its codec throws, the patch has the fault. */
  private follow(
    field: Field,
    patch: Patch,
    { version, whole, deltas }: Versioned,
    changes: Changes | undefined,
  ): void {
    let value = whole;
    if (deltas) {
      const held = this.versions?.get(field) ?? 0;
      if (held === noVersion) return;
      const behind = version - held;
      if (behind < 0 || behind > deltas.length)
        throw new Malformed("an update does not follow the state last received");
      try {
        value = field.get(this.received);
        for (const delta of deltas.slice(deltas.length - behind)) value = field.codec?.applyDelta?.(value, delta);
      } catch (error) {
        patch.blame(field, error);
        return;
      }
    }
    this.setVersion(field, version);
    this.replace(field, value, changes);
  }

  private setVersion(field: Field, version: number): void {
    this.versions ??= new Map();
    this.versions.set(field, version);
  }
}
