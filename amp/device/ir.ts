/** The part of LLVM's IR that optimised kernels use. */
import type { Place } from "../problems.ts";

export type Type =
  | { readonly kind: "void" }
  | { readonly kind: "int"; readonly bits: number }
  | { readonly kind: "float"; readonly bits: 32 | 64 }
  | { readonly kind: "pointer"; readonly bits: 64 }
  | { readonly kind: "array"; readonly count: number; readonly element: Type }
  | { readonly kind: "struct"; readonly fields: readonly Type[]; readonly isPacked: boolean };

export type Value = { readonly type: Type } & (
  | { readonly kind: "local" | "global"; readonly name: string }
  | { readonly kind: "int"; readonly value: bigint }
  | { readonly kind: "float"; readonly bytes: Buffer }
  | { readonly kind: "zero" | "undefined" }
  | { readonly kind: "aggregate"; readonly elements: readonly Value[] }
  | { readonly kind: "expression"; readonly of: Instruction }
);

export interface Instruction {
  readonly result?: string;
  readonly op: string;
  readonly type: Type;
  /** Such as `nsw`, and a comparison's predicate. */
  readonly flags: readonly string[];
  readonly operands: readonly Value[];
  /** Where a branch goes, a switch's default first; or where a phi's operands come from. */
  readonly labels: readonly string[];
  /** What an `alloca` holds, or a `getelementptr` steps through. */
  readonly element?: Type;
  readonly callee?: string;
  readonly alignment?: number;
  /** Of each operand of a call. */
  readonly alignments?: readonly number[];
  readonly indices?: readonly number[];
  readonly place?: Place;
}

export interface Block {
  readonly label: string;
  readonly instructions: readonly Instruction[];
}

export interface Definition {
  readonly parameters: readonly string[];
  readonly blocks: readonly Block[];
}

export interface Global {
  readonly kind: "tile" | "constant" | "variable";
  readonly alignment: number;
  /** Absent if another file defines it. */
  readonly contents?: Value;
}

export interface Module {
  definition(name: string): Definition | undefined;
  /** Nothing for a function. */
  global(name: string): Global | undefined;
}

export const instructionsOf = ({ blocks }: Definition): Instruction[] => blocks.flatMap((block) => block.instructions);

export const roundUp = (bytes: number, unit: number): number => Math.ceil(bytes / unit) * unit;

function alignmentOf(type: Type): number {
  if (type.kind === "array") return alignmentOf(type.element);
  if (type.kind === "struct") return type.isPacked ? 1 : Math.max(1, ...type.fields.map(alignmentOf));
  return Math.max(sizeOf(type), 1);
}

/** Of each field, and last of the end. */
export function offsetsOf({ fields, isPacked }: Type & { kind: "struct" }): number[] {
  let end = 0;
  const starts = fields.map((field) => {
    const start = isPacked ? end : roundUp(end, alignmentOf(field));
    end = start + sizeOf(field);
    return start;
  });
  return [...starts, end];
}

export function sizeOf(type: Type): number {
  if (type.kind === "void") return 0;
  if (type.kind === "array") return type.count * sizeOf(type.element);
  if (type.kind === "struct") return roundUp(offsetsOf(type).at(-1)!, alignmentOf(type));
  return 2 ** Math.ceil(Math.log2(Math.max(type.bits, 8) / 8));
}

/** The fields or elements, each with its offset. None for a scalar. */
export function partsOf(type: Type): { type: Type; offset: number }[] {
  if (type.kind === "array")
    return Array.from({ length: type.count }, (_, at) => ({ type: type.element, offset: at * sizeOf(type.element) }));
  if (type.kind !== "struct") return [];
  const offsets = offsetsOf(type);
  return type.fields.map((field, at) => ({ type: field, offset: offsets[at] }));
}

export const isAggregate = ({ kind }: Type): boolean => kind === "array" || kind === "struct";
