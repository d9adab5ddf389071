/** From source files to typed trees. */
import type { EntryPoint } from "./program-map.ts";
import type { Diagnostic } from "./syntax/diagnostics.ts";
import type { SourceFile } from "./syntax/source.ts";
import type { Definition } from "./types/tree.ts";

export interface CheckedFile {
  readonly source: SourceFile;
  /** Every `def` and `entry` that checked, in source order, also those inside modules. */
  readonly definitions: readonly Definition[];
}

export interface CheckedProgram {
  /** Each file follows those that it imports: the prelude is first and the given file last. */
  readonly files: readonly CheckedFile[];
  /** If any is an error (`isError`), the trees are incomplete and must not be compiled. */
  readonly diagnostics: readonly Diagnostic[];
  readonly entryPoints: readonly EntryPoint[];
  /** The definition of each entry point, in the same order. They belong to the top-level `ModuleInstance`. */
  readonly entryDefinitions: readonly Definition[];
}

/**
 * Checks a file and what it imports. `read` gives a file's text, or `undefined` if there is none; it is also asked
 * for the prelude, as `/prelude/NAME.fut`. Faults in the program are returned, not thrown.
 */
export declare function checkProgram(path: string, read: (path: string) => string | undefined): CheckedProgram;
