import type { Field } from "../values/field.ts";
import type { Changes, FieldChange } from "../values/mirror.ts";
import { byId, type Entity } from "./entity.ts";
import type { World } from "./world.ts";

export interface Reference {
  readonly field: Field;
  readonly target: number;
  /** The game has been notified since the target last appeared. */
  told: boolean;
}

/** Tracks who refers to whom, so that the game is told when a reference resolves. */
export class References {
  private readonly referrers = new Map<number, Set<Entity>>();

  constructor(private readonly world: World) {}

  /** Brings the index up to date with some of a replica's fields. */
  track(entity: Entity, fields: readonly Field[]): void {
    const referring = fields.filter((field) => field.type.refs);
    if (referring.length === 0) return;
    this.unindex(entity);
    entity.references = entity.references.filter(({ field }) => !referring.includes(field));
    for (const field of referring) {
      field.type.refs?.(field.get(entity.mirror.received), (target) =>
        entity.references.push({ field, target, told: false }),
      );
    }
    for (const { target } of entity.references)
      this.referrers.set(target, (this.referrers.get(target) ?? new Set()).add(entity));
  }

  private unindex(entity: Entity): void {
    for (const { target } of entity.references) {
      const referrers = this.referrers.get(target);
      referrers?.delete(entity);
      if (referrers?.size === 0) this.referrers.delete(target);
    }
  }

  /** For a replica that leaves. */
  forget(entity: Entity): void {
    this.unindex(entity);
    entity.references = [];
    if (!entity.placement?.standing) this.unresolve(entity.id);
  }

  /** Has those that refer to a replica notified again if it comes back. */
  unresolve(target: number): void {
    for (const referrer of this.referrers.get(target) ?? []) {
      for (const reference of referrer.references) {
        if (reference.target === target) reference.told = false;
      }
    }
  }

  /** Leaves out the fields that are one reference to an absent target: their notifications wait for it. */
  withoutUnresolved(entity: Entity, changes: FieldChange[]): FieldChange[] {
    if (entity.references.length === 0) return changes;
    return changes.filter(({ field }) => {
      let resolved = true;
      for (const reference of entity.references) {
        if (reference.field !== field) continue;
        reference.told = this.world.present(reference.target) !== undefined;
        resolved = reference.told || field.description.kind !== "ref";
      }
      return resolved;
    });
  }

  /** Yields the replicas with references that some IDs resolve, and of which the game has not been told. */
  *resolvedBy(appeared: readonly number[]): Generator<[Entity, Changes]> {
    const affected = new Set(appeared.flatMap((id) => [...(this.referrers.get(id) ?? [])]));
    for (const entity of [...affected].sort(byId)) {
      const fields = new Set<Field>();
      for (const reference of entity.references) {
        if (reference.told || !this.world.present(reference.target)) continue;
        reference.told = true;
        fields.add(reference.field);
      }
      if (fields.size === 0) continue;
      const old = entity.roster.layout.snapshot(entity.state);
      for (const field of fields) {
        if (field.description.kind === "ref") field.set(old, 0); // it led nowhere until now
      }
      yield [entity, { old, fields: [...fields].map((field) => ({ field, differs: true, elements: undefined })) }];
    }
  }
}
