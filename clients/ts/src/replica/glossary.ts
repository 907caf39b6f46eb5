import { type BitReader, Malformed } from "../bits/reader.ts";
import type { Names } from "../values/type.ts";
import { readKey } from "./digests.ts";

export const maxSymbols = 1 << 23;
const maxText = 1 << 20;
const maxSize = 256 << 20;
const symbolOverhead = 32;

/** What a number stands for: the text of a name, or the placed actor that a reference leads to. */
export interface Definition {
  readonly number: number;
  readonly text: string;
  readonly placed: { readonly key: bigint; readonly id: number } | undefined;
}

export function readDefinition(reader: BitReader): Definition {
  const number = reader.uvar(maxSymbols - 1);
  const placed = reader.bool() ? { key: readKey(reader), id: reader.id() } : undefined;
  const text = placed ? "" : reader.text(maxText);
  if (!text && !placed?.id) throw new Malformed(`symbol ${number} stands for nothing`);
  return { number, text, placed };
}

/** The symbols that a server's messages have defined, and not had forgotten. */
export class Glossary {
  private readonly definitions = new Map<number, Definition>();
  /** The IDs of the placed actors that are referred to, in case the game places its copy later. */
  private readonly ids = new Map<bigint, number>();
  private size = 0;

  get(number: number): Definition | undefined {
    return this.definitions.get(number);
  }

  /** Returns the ID of the placed actor with a key, or 0. */
  idOf(key: bigint): number {
    return this.ids.get(key) ?? 0;
  }

  define(definition: Definition): void {
    const { number, text, placed } = definition;
    if (this.definitions.has(number)) throw new Malformed(`symbol ${number} is defined twice`);
    this.size += text.length + symbolOverhead;
    if (this.size > maxSize) throw new Malformed(`the symbols come to more than ${maxSize} bytes`);
    this.definitions.set(number, definition);
    if (placed && placed.id > this.idOf(placed.key)) this.ids.set(placed.key, placed.id);
  }

  forget(number: number): void {
    const definition = this.definitions.get(number);
    if (!definition) return;
    const { text, placed } = definition;
    this.definitions.delete(number);
    this.size -= text.length + symbolOverhead;
    if (placed && placed.id === this.idOf(placed.key)) this.ids.delete(placed.key);
  }

  /** Drops the ID of an actor that is gone, or whose name a later one has. */
  takeFate(key: bigint, id: number, gone: boolean): void {
    const known = this.idOf(key);
    if (known < id || (known === id && gone)) this.ids.delete(key);
  }

  clear(): void {
    this.definitions.clear();
    this.ids.clear();
    this.size = 0;
  }
}

/** The names that one payload or message may use: its own and, if there is a glossary, those of that. */
export class Scope implements Names {
  private own: Map<number, Definition> | undefined;

  constructor(private readonly glossary?: Glossary) {}

  define(definition: Definition): void {
    this.own ??= new Map();
    this.own.set(definition.number, definition);
  }

  text(number: number): string {
    const definition = this.own?.get(number) ?? this.glossary?.get(number);
    if (!definition?.text) throw new Malformed(`symbol ${number} is unknown`);
    return definition.text;
  }
}
