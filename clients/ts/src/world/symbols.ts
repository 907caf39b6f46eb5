import { Malformed } from "../bits/reader.ts";
import type { Names } from "../values/type.ts";

export const maxSymbols = 1 << 22;
const maxText = 128 << 20;

export interface SymbolDefinition {
  readonly text: string;
  /** The ID of the actor that is placed under this name, or 0. */
  readonly placed: number;
}

/** The texts that have crossed a connection, and are now numbers. */
export class Symbols implements Names {
  private readonly all = new Map<number, SymbolDefinition>();
  private size = 0;

  define(number: number, symbol: SymbolDefinition): void {
    this.size += symbol.text.length;
    if (this.size > maxText) throw new Malformed(`the names come to more than ${maxText} bytes`);
    this.all.set(number, symbol);
  }

  get(number: number): SymbolDefinition {
    const symbol = this.all.get(number);
    if (!symbol) throw new Malformed(`symbol ${number} is unknown`);
    return symbol;
  }

  text(number: number): string {
    return this.get(number).text;
  }
}
