/** Reads a program's test blocks: the comments that hold a line of just `==`, as `futhark test` defines them. */

/** A file's path is relative to the program's folder. */
export type TestValues =
  { readonly kind: "values"; readonly text: string } | { readonly kind: "file"; readonly path: string };

export type TestInput =
  | TestValues
  | { readonly kind: "random"; readonly shapes: string }
  | { readonly kind: "script"; readonly script: TestValues };

export type Expectation =
  | TestValues
  /** Whatever the C back end computes. */
  | { readonly kind: "auto" }
  | { readonly kind: "error"; readonly pattern: string }
  | { readonly kind: "success" };

export interface TestCase {
  readonly entries: readonly string[];
  readonly name: string | undefined;
  /** Such as `compiled` and `nobench`. */
  readonly tags: readonly string[];
  readonly input: TestInput;
  readonly expected: Expectation;
  readonly line: number;
  /** The line of its block's `==`. */
  readonly block: number;
}

/** How often each construct should occur in a compiler's representation of the program. */
export interface StructureTest {
  /** Empty for the standard one. */
  readonly pipeline: string;
  readonly counts: Readonly<Record<string, number>>;
}

export interface ProgramTests {
  readonly tags: string[];
  readonly cases: TestCase[];
  /** Entry points that should hold for all arguments. */
  readonly properties: string[];
  /** Patterns for the error with which the program should be rejected. */
  readonly errors: string[];
  /** Patterns for the warnings that compiling should give. */
  readonly warnings: string[];
  readonly structures: StructureTest[];
  /** Where a block could not be read. What follows in that block is missing from the rest. */
  readonly problems: { readonly line: number; readonly message: string }[];
}

export function parseTests(source: string): ProgramTests {
  const tests: ProgramTests = {
    tags: [],
    cases: [],
    properties: [],
    errors: [],
    warnings: [],
    structures: [],
    problems: [],
  };
  for (const reader of blocksOf(source)) {
    try {
      readBlock(reader, tests);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      tests.problems.push({ line: reader.line, message: error.message });
    }
  }
  return tests;
}

/** The blocks of a `--spec-file`, which have no comment marks. */
export const parseSpecification = (bytes: Uint8Array): ProgramTests =>
  parseTests(new TextDecoder().decode(bytes).replace(/^|\r\n?|\n/g, "$&-- "));

function blocksOf(source: string): BlockReader[] {
  const lines = source.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const blocks: BlockReader[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!/^--\s*==\s*$/.test(lines[at])) continue;
    const first = at + 1;
    while (lines[at + 1]?.startsWith("--")) at++;
    const body = lines.slice(first, at + 1).map((line) => line.slice(2));
    blocks.push(new BlockReader(body.join("\n"), first + 1));
  }
  return blocks;
}

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];

function readBlock(reader: BlockReader, tests: ProgramTests): void {
  let entries = ["main"];
  while (!reader.atEnd) {
    if (reader.take(/tags(?=\s*\{)/y)) tests.tags.push(...wordsOf(reader.braces()));
    else if (reader.take(/entry:/y)) entries = wordsOf(reader.restOfLine());
    else if (reader.take(/property:/y)) tests.properties.push(...wordsOf(reader.restOfLine()));
    else if (reader.take(/error:/y)) tests.errors.push(reader.restOfLine());
    else if (reader.take(/warning:/y)) tests.warnings.push(reader.restOfLine());
    else if (reader.take(/structure\b/y)) tests.structures.push(readStructure(reader));
    else tests.cases.push(readCase(reader, entries));
  }
}

function readStructure(reader: BlockReader): StructureTest {
  const pipeline = reader.take(/[\w-]+/y) ?? "";
  const pairs = [...reader.braces().matchAll(/(\S+)\s+(\d+)/g)];
  return { pipeline, counts: Object.fromEntries(pairs.map(([, construct, count]) => [construct, Number(count)])) };
}

function readCase(reader: BlockReader, entries: readonly string[]): TestCase {
  const name = reader.take(/"[^"\n]*"/y)?.slice(1, -1);
  const { line } = reader;
  const words: string[] = [];
  while (!reader.take(/input(?![\w-])/y)) words.push(reader.expect(/[\w-]+/y, "`input`"));
  const input: TestInput = words.includes("random")
    ? { kind: "random", shapes: wordsOf(reader.braces()).join(" ") }
    : words.includes("script")
      ? { kind: "script", script: readValues(reader) }
      : readValues(reader);
  const tags = words.filter((word) => word !== "random" && word !== "script");
  return { entries, name, tags, input, expected: readExpectation(reader), line, block: reader.heading };
}

function readExpectation(reader: BlockReader): Expectation {
  if (reader.take(/auto\s+output\b/y)) return { kind: "auto" };
  if (reader.take(/output\b/y)) return readValues(reader);
  if (reader.take(/error:/y)) return { kind: "error", pattern: reader.restOfLine() };
  return { kind: "success" };
}

const readValues = (reader: BlockReader): TestValues =>
  reader.take(/@/y)
    ? { kind: "file", path: reader.expect(/\S+/y, "a file's name") }
    : { kind: "values", text: reader.braces() };

/** A position in a block's text. White space and comments within the block are skipped before each token. */
class BlockReader {
  readonly #text: string;
  #at = 0;
  line: number;
  readonly heading: number;

  constructor(text: string, line: number) {
    this.heading = line - 1;
    this.#text = text;
    this.line = line;
  }

  get atEnd(): boolean {
    this.#skipSpace();
    return this.#at === this.#text.length;
  }

  /** The pattern must be sticky. */
  take(pattern: RegExp): string | undefined {
    this.#skipSpace();
    return this.#match(pattern);
  }

  expect(pattern: RegExp, description: string): string {
    const found = this.take(pattern);
    if (found === undefined) throw new SyntaxError(`this test block lacks ${description} here`);
    return found;
  }

  restOfLine(): string {
    return (this.#match(/[^\n]*/y) ?? "").trim();
  }

  /** The text within a pair of braces. Scripts nest them, for records. */
  braces(): string {
    this.expect(/\{/y, "`{`");
    const start = this.#at;
    const brace = /[{}]/g;
    brace.lastIndex = start;
    for (let depth = 1; depth > 0;) {
      const found = brace.exec(this.#text);
      if (!found) throw new SyntaxError("this `{` of a test block is never closed");
      depth += found[0] === "{" ? 1 : -1;
    }
    return this.#advance(brace.lastIndex).slice(0, -1).trim();
  }

  #skipSpace(): void {
    while (this.#match(/\s+|--[^\n]*/y));
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text) ? this.#advance(pattern.lastIndex) : undefined;
  }

  #advance(to: number): string {
    const passed = this.#text.slice(this.#at, to);
    this.line += passed.split("\n").length - 1;
    this.#at = to;
    return passed;
  }
}
