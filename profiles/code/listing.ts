/** Generated code as it is shown: text, and what each line belongs to. Plain data. */
import type { SourceRange } from "../../compiler/syntax/source.ts";

export const panes = ["ir", "kernels", "ptx", "machine", "amd", "host"] as const;
export type Pane = (typeof panes)[number];

export interface PaneChoice {
  readonly pane: Pane;
  /** For AMD's ISA, such as "gfx90a". */
  readonly card?: string;
}

export interface OfferedPane {
  readonly pane: Pane;
  readonly title: string;
  /** Whether a changed text can be run in its place. */
  readonly isEditable: boolean;
}

export type Language = "c" | "ir" | "ptx" | "assembly" | "llvm" | "hex";

export interface ListedKernel {
  readonly name: string;
  /** The line to show it from, counted from 1. */
  readonly line: number;
  /** How many instructions of each class it has in the text, the commonest first. Empty for C and the IR. */
  readonly mix: readonly { readonly name: string; readonly count: number }[];
  /** What the compiler says that it needs. */
  readonly needs?: string;
}

export interface Listing {
  readonly language: Language;
  readonly text: string;
  /** How it differs from what ran, if it does. */
  readonly note?: string;
  readonly kernels: readonly ListedKernel[];
  /** Each is what some lines come from: a main expression, and those that were folded into it. */
  readonly sources: readonly (readonly SourceRange[])[];
  /** For each line, a position in `kernels` and one in `sources`, or -1. */
  readonly kernelOf: readonly number[];
  readonly sourceOf: readonly number[];
  /** For each line, the line of the kernels' C that it is or comes from, or 0. */
  readonly codeLineOf: readonly number[];
  /** For AMD's ISA: those that the installed clang knows, and the one that this is for. */
  readonly cards?: { readonly known: readonly string[]; readonly chosen: string };
}

export const plainListing = (language: Language, text: string): Listing => ({
  language,
  text,
  kernels: [],
  sources: [],
  kernelOf: [],
  sourceOf: [],
  codeLineOf: [],
});
