import type { Field } from "../values/field.ts";
import type { Changes, FieldChange } from "../values/mirror.ts";
import { byId, type ReplicaObject } from "./object.ts";
import type { Registry } from "./registry.ts";

/** Tracks who refers to whom, so that the game is told when a reference resolves. */
export class References {
  private readonly referrers = new Map<number, Set<ReplicaObject>>();

  constructor(private readonly registry: Registry) {}

  /** Brings the index up to date with some of a replica's fields. */
  track(replica: ReplicaObject, fields: readonly Field[]): void {
    const referring = fields.filter((field) => field.type.refs);
    if (referring.length === 0) return;
    this.unindex(replica);
    replica.references = replica.references.filter(({ field }) => !referring.includes(field));
    for (const field of referring) {
      field.type.refs?.(field.get(replica.mirror.received), (target) =>
        replica.references.push({ field, target, told: false }),
      );
    }
    for (const { target } of replica.references)
      this.referrers.set(target, (this.referrers.get(target) ?? new Set()).add(replica));
  }

  private unindex(replica: ReplicaObject): void {
    for (const { target } of replica.references) {
      const referrers = this.referrers.get(target);
      referrers?.delete(replica);
      if (referrers?.size === 0) this.referrers.delete(target);
    }
  }

  /** For a replica that leaves. */
  forget(replica: ReplicaObject): void {
    this.unindex(replica);
    replica.references = [];
    if (!replica.place?.standing) this.unresolve(replica.id);
  }

  /** Has those that refer to a replica notified again if it comes back. */
  unresolve(target: number): void {
    for (const referrer of this.referrers.get(target) ?? []) {
      for (const reference of referrer.references) {
        if (reference.target === target) reference.told = false;
      }
    }
  }

  private leadsNowhere(replica: ReplicaObject, field: Field): boolean {
    const target = field.description.kind === "ref" ? (field.get(replica.state) as number) : 0;
    return target !== 0 && !this.registry.present(target);
  }

  /** Leaves out the fields that are one reference to an absent target: their notifications wait for it. */
  withoutUnresolved(replica: ReplicaObject, changes: FieldChange[]): FieldChange[] {
    // One that left in the same packet has no references that are tracked.
    if (replica.phase === "absent") return changes.filter(({ field }) => !this.leadsNowhere(replica, field));
    if (replica.references.length === 0) return changes;
    return changes.filter(({ field }) => {
      let resolved = true;
      for (const reference of replica.references) {
        if (reference.field !== field) continue;
        reference.told = this.registry.present(reference.target) !== undefined;
        resolved = reference.told || field.description.kind !== "ref";
      }
      return resolved;
    });
  }

  /** Yields the replicas with references that some IDs resolve, and of which the game has not been told. */
  *resolvedBy(appeared: readonly number[]): Generator<[ReplicaObject, Changes]> {
    const affected = new Set(appeared.flatMap((id) => [...(this.referrers.get(id) ?? [])]));
    for (const replica of [...affected].sort(byId)) {
      const fields = new Set<Field>();
      for (const reference of replica.references) {
        if (reference.told || !this.registry.present(reference.target)) continue;
        reference.told = true;
        fields.add(reference.field);
      }
      if (fields.size === 0) continue;
      const old = replica.definition.layout.shallowCopy(replica.state);
      for (const field of fields) {
        if (field.description.kind === "ref") field.set(old, 0); // it led nowhere until now
      }
      yield [replica, { old, fields: [...fields].map((field) => ({ field, differs: true, elements: undefined })) }];
    }
  }
}
