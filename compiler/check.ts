/** From source files to typed trees. */
import { posix } from "node:path";
import { importedPath } from "./imports.ts";
import type { EntryPoint } from "./program-map.ts";
import type { Import } from "./syntax/ast.ts";
import { diagnostic, fixAt, ProgramError, type Diagnostic } from "./syntax/diagnostics.ts";
import { packageNotes } from "./syntax/package-imports.ts";
import { parseFile, parseSpecifications, type ParsedFile } from "./syntax/parser.ts";
import { sourceFile, textOf, type SourceFile } from "./syntax/source.ts";
import { describeEntry } from "./types/entry-points.ts";
import { builtIns, checkFile, type CheckedModule } from "./types/modules.ts";
import type { Structure } from "./types/scope.ts";
import type { Definition } from "./types/tree.ts";

export interface CheckedFile {
  readonly source: SourceFile;
  readonly parsed: ParsedFile;
  /** Every `def` and `entry` that checked, in source order, also those inside modules. Empty for the prelude. */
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

/** What a file is checked in. An import that failed has no structure. */
export interface Surroundings {
  readonly outermost: readonly Structure[];
  readonly imported: ReadonlyMap<Import, Structure | undefined>;
}

/** Whether two agree as far as both go. */
export function areSame(a: Surroundings, b: Surroundings): boolean {
  const [these, those] = [a, b].map(({ outermost, imported }) => [...outermost, ...imported.values()]);
  return these.slice(0, those.length).every((structure, position) => structure === those[position]);
}

interface CachedFile extends CheckedFile, CheckedModule {
  readonly surroundings: Surroundings;
}

/** The latest result for each path. A file is checked again only if its text, or what it imports, has changed. */
export class CheckCache {
  readonly files = new Map<string, CachedFile>();
  builtIns: { readonly text: string; readonly structure: Structure } | undefined;

  parse(path: string, text: string, isPrelude: boolean): ParsedFile {
    const earlier = this.files.get(path)?.parsed;
    return earlier?.source.text === text ? earlier : parseFile(sourceFile(path, text, isPrelude));
  }

  check({ declarations }: ParsedFile, { outermost, imported }: Surroundings): CheckedModule {
    return checkFile(declarations, outermost, imported);
  }
}

export type Read = (path: string) => string | undefined;

export const preludePrefix = "/prelude/";

/**
 * Checks a file and what it imports. `read` gives a file's text, or `undefined` if there is none; it is also asked
 * for the prelude, as `/prelude/NAME.fut`. Faults in the program are returned, not thrown.
 */
export function checkProgram(path: string, read: Read, cache = new CheckCache()): CheckedProgram {
  const loader = new Loader(read, cache);
  const root = loader.load(path);
  const { diagnostics } = loader;
  if (!root)
    diagnostics.push(diagnostic("error", { file: sourceFile(path, ""), start: 0, end: 0 }, `cannot read ${path}`));
  const entryPoints: EntryPoint[] = [];
  const entryDefinitions: Definition[] = [];
  for (const definition of root?.entries ?? []) {
    try {
      entryPoints.push(describeEntry(definition));
      entryDefinitions.push(definition);
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      diagnostics.push(...error.diagnostics);
    }
  }
  const files = [...loader.loaded.values()];
  const order = new Map(files.map(({ source }, position) => [source.path, position]));
  const rank = ({ range }: Diagnostic) => order.get(range.file) ?? 0;
  diagnostics.sort((a, b) => rank(a) - rank(b) || a.range.line - b.range.line || a.range.column - b.range.column);
  return { files, diagnostics, entryPoints, entryDefinitions };
}

export class Loader {
  readonly loaded = new Map<string, CachedFile>();
  readonly diagnostics: Diagnostic[] = [];
  /** The chain of imports that is being followed. */
  private readonly open: string[] = [];
  private readonly read: Read;
  private readonly cache: CheckCache;
  private readonly builtIns: Structure;
  private readonly prelude: Structure;

  constructor(read: Read, cache: CheckCache) {
    this.read = read;
    this.cache = cache;
    const path = `${preludePrefix}intrinsics.fut`;
    const text = read(path) ?? missingPrelude();
    if (cache.builtIns?.text !== text) {
      cache.builtIns = { text, structure: builtIns(parseSpecifications(sourceFile(path, text, true))) };
    }
    this.builtIns = cache.builtIns.structure;
    this.prelude = (this.load(`${preludePrefix}prelude.fut`) ?? missingPrelude()).exports;
  }

  load(path: string): CachedFile | undefined {
    const key = posix.normalize(path);
    if (this.loaded.has(key)) return this.loaded.get(key);
    const parsed = this.parse(path);
    if (!parsed) return undefined;
    const surroundings = this.surroundingsOf(parsed);
    let file = this.cache.files.get(path);
    if (file?.parsed !== parsed || !areSame(file.surroundings, surroundings)) {
      file = { source: parsed.source, parsed, surroundings, ...this.cache.check(parsed, surroundings) };
      this.cache.files.set(path, file);
    }
    for (const found of [...parsed.diagnostics, ...file.diagnostics]) this.diagnostics.push(found);
    this.loaded.set(key, file);
    return file;
  }

  parse(path: string): ParsedFile | undefined {
    const text = this.read(path)?.replace(/^\uFEFF/, "");
    return text === undefined
      ? undefined
      : this.cache.parse(path, text, posix.normalize(path).startsWith(preludePrefix));
  }

  /** Loads what a file imports. */
  surroundingsOf({ source, imports }: ParsedFile): Surroundings {
    const key = posix.normalize(source.path);
    this.open.push(key);
    const imported = new Map(imports.map((written) => [written, this.import(written, key)]));
    this.open.pop();
    return { outermost: source.isPrelude ? [this.builtIns] : [this.builtIns, this.prelude], imported };
  }

  private import({ path: name, span }: Import, importer: string): Structure | undefined {
    const path = importedPath(importer, name);
    if (this.open.includes(path)) {
      const notes = [[...this.open.slice(this.open.indexOf(path)), path].join(" imports ")];
      this.diagnostics.push(diagnostic("error", span, "files cannot import each other in a circle", { notes }));
      return undefined;
    }
    const file = this.load(path);
    if (file) return file.exports;
    const notes = name.endsWith(".fut") ? ["leave out `.fut`: it is added for you"] : [];
    const fixes = notes.map(() => fixAt(span, "Leave out `.fut`", textOf(span).replace(/\.fut"$/, '"')));
    if (notes.length === 0) notes.push(...packageNotes(path));
    this.diagnostics.push(diagnostic("error", span, `cannot find the file ${path}`, { notes, fixes }));
    return undefined;
  }
}

function missingPrelude(): never {
  throw new Error("the prelude is missing from this installation");
}
