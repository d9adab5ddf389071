/**
 * Checks files for an editor. The declarations before an edit are neither parsed nor checked again, and those after
 * the place in question are left until something asks for them.
 */
import { areSame, CheckCache, Loader, type Read, type Surroundings } from "../check.ts";
import type { Declaration, Identifier } from "../syntax/ast.ts";
import type { Diagnostic } from "../syntax/diagnostics.ts";
import { tokenize } from "../syntax/lexer.ts";
import { parseFile, type ParsedFile } from "../syntax/parser.ts";
import { offsetAt, sourceFile, type SourceFile } from "../syntax/source.ts";
import { checkFile, type CheckedModule } from "../types/modules.ts";
import { NameIndex } from "./name-index.ts";

type Results = WeakMap<Declaration, { readonly checked: CheckedModule; readonly index: NameIndex }>;

/** Each reused declaration keeps alive the version of the text that it was parsed from. */
const mostVersions = 16;
/** The parser knows that a declaration has ended from the keyword that starts the next. */
const longestKeyword = "module ".length;

function parseAfterEdit(source: SourceFile, earlier: ParsedFile | undefined): ParsedFile {
  if (!earlier) return parseFile(source);
  const [before, after] = [earlier.source.text, source.text];
  const fault = earlier.diagnostics.at(0);
  const limit = fault ? offsetAt(earlier.source, fault.range.line, 1) : before.length;
  let unchanged = 0;
  while (unchanged < limit && before.charCodeAt(unchanged) === after.charCodeAt(unchanged)) unchanged++;
  const count = earlier.declarations.findLastIndex(({ span }) => span.start + longestKeyword <= unchanged);
  const kept = earlier.declarations.slice(0, Math.max(count, 0));
  if (kept.length === 0 || new Set(kept.map(({ span }) => span.file)).size > mostVersions) return parseFile(source);
  const from = earlier.declarations[count].span.start;
  const rest = parseFile(source, tokenize(after, { from }));
  const imports = [...earlier.imports.filter(({ span }) => span.start < from), ...rest.imports];
  return { ...rest, declarations: [...kept, ...rest.declarations], imports };
}

/** A file as far as it has been checked. */
export class Analysis {
  readonly parsed: ParsedFile;
  readonly checked: CheckedModule;
  /** One for each top-level declaration that was checked. */
  readonly indices: readonly NameIndex[];
  /** Those of the imported files too. */
  readonly diagnostics: readonly Diagnostic[];

  constructor(
    parsed: ParsedFile,
    checked: CheckedModule,
    indices: readonly NameIndex[],
    ofImports: readonly Diagnostic[],
  ) {
    this.diagnostics = [...ofImports, ...parsed.diagnostics, ...checked.diagnostics];
    this.parsed = parsed;
    this.checked = checked;
    this.indices = indices;
  }

  /** That of the declaration at an offset. */
  indexAt(offset: number): NameIndex {
    return this.indices[this.parsed.declarations.findLastIndex(({ span }) => span.start <= offset)] ?? new NameIndex();
  }

  /** The name under a cursor, or else the one that ends at it. */
  at<Name extends Identifier>(offset: number, among: (index: NameIndex) => Iterable<Name>): Name | undefined {
    const touched = [...among(this.indexAt(offset))].filter(({ span }) => span.start <= offset && offset <= span.end);
    return touched.find(({ span }) => offset < span.end) ?? touched.at(0);
  }

  occurrenceAt(offset: number) {
    return this.at(offset, ({ uses, binders }) => [...uses.values(), ...binders.values()]);
  }
}

class OutOfTime extends Error {}

export class Analyser extends CheckCache {
  #deadline = Infinity;
  readonly #parsed = new Map<string, ParsedFile>();
  readonly #results = new Map<string, { readonly surroundings: Surroundings; readonly results: Results }>();

  override parse(path: string, text: string, isPrelude: boolean): ParsedFile {
    const earlier = this.#parsed.get(path);
    if (earlier?.source.text === text) return earlier;
    const parsed = parseAfterEdit(sourceFile(path, text, isPrelude), earlier);
    this.#parsed.set(path, parsed);
    return parsed;
  }

  override check(parsed: ParsedFile, surroundings: Surroundings): CheckedModule {
    return parsed.source.isPrelude
      ? super.check(parsed, surroundings)
      : this.#analyse(parsed, surroundings, []).checked;
  }

  /** Gives `undefined` if the work is not done in about this time. The next attempt goes on from where it stopped. */
  within<Result>(ms: number, work: () => Result): Result | undefined {
    this.#deadline = performance.now() + ms;
    try {
      return work();
    } catch (error) {
      if (error instanceof OutOfTime) return undefined;
      throw error;
    } finally {
      this.#deadline = Infinity;
    }
  }

  /** Checks the declarations that start no later than `upTo`. A file that is not there counts as empty. */
  analyse(read: Read, path: string, upTo = Infinity): Analysis {
    const loader = new Loader(read, this);
    const parsed = loader.parse(path) ?? this.parse(path, "", false);
    return this.#analyse(parsed, loader.surroundingsOf(parsed), loader.diagnostics, upTo);
  }

  /** Checks another text in a file's place, and forgets it. `observe` watches the declarations that differ. */
  suppose(read: Read, path: string, text: string, observe?: () => NameIndex): Analysis {
    const parsed = parseAfterEdit(sourceFile(path, text), this.#parsed.get(path));
    return this.#analyse(parsed, new Loader(read, this).surroundingsOf(parsed), [], Infinity, observe);
  }

  #analyse(
    parsed: ParsedFile,
    surroundings: Surroundings,
    ofImports: readonly Diagnostic[],
    upTo = Infinity,
    observe = () => new NameIndex(),
  ) {
    const results = this.#resultsIn(parsed.source.path, surroundings);
    const indices: NameIndex[] = [];
    const wanted = parsed.declarations.filter(({ span }) => span.start <= upTo);
    const checked = checkFile(wanted, surroundings.outermost, surroundings.imported, (declaration, check) => {
      let result = results.get(declaration);
      if (!result) {
        const index = observe();
        results.set(declaration, (result = { checked: check(index), index }));
        if (performance.now() > this.#deadline) throw new OutOfTime();
      }
      indices.push(result.index);
      return result.checked;
    });
    return new Analysis(parsed, checked, indices, ofImports);
  }

  /** A declaration is the same object only while all before it are, so its result holds until an import changes. */
  #resultsIn(path: string, surroundings: Surroundings): Results {
    const known = this.#results.get(path);
    const holds = known && areSame(known.surroundings, surroundings);
    if (holds && known.surroundings.imported.size >= surroundings.imported.size) return known.results;
    const results: Results = holds ? known.results : new WeakMap();
    this.#results.set(path, { surroundings, results });
    return results;
  }
}
