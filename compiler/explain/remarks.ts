/** All that can be said of how a program was compiled: what the passes said, and what the final IR shows. */
import type { CheckedProgram } from "../check.ts";
import { type CompileOptions, compileProgram } from "../compile.ts";
import { is, type Kernel, type Origin, type Program, type Statement, type Sweep } from "../core/ir.ts";
import { rangeText, sourceExpression } from "../core/origins.ts";
import { nestedIn } from "../core/traverse.ts";
import { describe } from "../imp/describe.ts";
import { isWorthCutting } from "../multicore/nests.ts";
import { Remarks } from "../passes/remarks.ts";
import type { Backend, Remark, SourceExpression } from "../program-map.ts";
import { offsetAt, type SourceFile } from "../syntax/source.ts";

const longestQuote = 28;
const mostQuoted = 4;

/** In the order of the source. */
export function explain(checked: CheckedProgram, backend: Backend, options: CompileOptions = {}): Remark[] {
  let final: Program | undefined;
  const { map } = compileProgram(checked, backend, { ...options, observe: (_, program) => (final = program) });
  const reader = new Reader(backend, new Map(checked.files.map(({ source }) => [source.path, source])));
  for (const { body } of final?.definitions ?? []) reader.read(body.statements, "host");
  const own = new Set(checked.files.filter(({ source }) => !source.isPrelude).map(({ source }) => source.path));
  return [...reader.summed(), ...map.remarks]
    .filter(({ source }) => own.has(source.file))
    .sort(({ source: a }, { source: b }) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
}

/** What runs a statement. */
type Level = "host" | "team" | "thread";

/** One parallel expression, over all the versions of its nest. */
interface Findings {
  readonly origin: Origin;
  readonly ways: Set<string>;
  readonly partners: Set<string>;
}

const listOf = (items: Iterable<string>, type: "conjunction" | "disjunction") =>
  new Intl.ListFormat("en-GB", { type }).format(items);

class Reader {
  private readonly remarks = new Remarks();
  private readonly findings = new Map<string, Findings>();
  private readonly backend: Backend;
  private readonly files: ReadonlyMap<string, SourceFile>;

  constructor(backend: Backend, files: ReadonlyMap<string, SourceFile>) {
    this.backend = backend;
    this.files = files;
  }

  read(statements: readonly Statement[], level: Level): void {
    for (const statement of statements) {
      const { operation, origin } = statement;
      if (
        operation.kind === "assert" &&
        operation.message.some((part) => typeof part === "string" && part.startsWith("Index"))
      ) {
        const cost = level === "host" ? "" : " in every iteration";
        this.remarks.add("checks", origin, false, `the bounds are checked${cost}, as they could not be proved`);
      }
      const inner = is(statement, "kernel")
        ? this.kernel(statement)
        : is(statement, "sweep")
          ? this.sweep(statement, level)
          : level;
      for (const { block } of nestedIn(operation)) this.read(block.statements, inner);
    }
  }

  summed(): Remark[] {
    for (const { origin, ways, partners } of this.findings.values()) {
      const others = partners.size > mostQuoted ? [`${partners.size - mostQuoted} more`] : [];
      const fused = listOf([...[...partners].slice(0, mostQuoted), ...others], "conjunction");
      if (fused) this.remarks.add("fuse", origin, true, `makes one pass with ${fused}`);
      const choice = ways.size > 1 ? ", as the sizes decide" : "";
      if (ways.size > 0) this.remarks.add("parallelism", origin, true, `runs ${listOf(ways, "disjunction")}${choice}`);
    }
    return this.remarks.list();
  }

  private of(origin: Origin): Findings {
    const key = rangeText(sourceExpression(origin));
    const findings = this.findings.get(key) ?? { origin, ways: new Set(), partners: new Set() };
    this.findings.set(key, findings);
    return findings;
  }

  private kernel(statement: Statement<Kernel>): Level {
    const { space, schedule } = statement.operation;
    const [{ width }] = space;
    const isSingle = space.length === 1 && width.kind === "constant" && width.value === 1n;
    if (!isSingle)
      this.of(statement.origin).ways.add(`in parallel over ${schedule.kind === "threads" ? "threads" : "blocks"}`);
    this.together(statement);
    return schedule.kind === "threads" || schedule.kind === "tiles" ? "thread" : "team";
  }

  private sweep(statement: Statement<Sweep>, level: Level): Level {
    const { ways } = this.of(statement.origin);
    const isMulticore = this.backend === "multicore";
    if (level === "host") this.together(statement);
    if (this.backend === "c") return "thread";
    if (level === "team" && !statement.operation.sequential) ways.add("shared among a block's threads");
    else if (level !== "host") ways.add("in sequence within a thread");
    else ways.add(isMulticore && isWorthCutting(statement) ? "in parallel over threads" : "in sequence");
    return isMulticore || level !== "host" ? "thread" : "host";
  }

  private together(statement: Statement<Kernel | Sweep>): void {
    const { kind, sources } = describe(statement, "");
    const [main, ...others] = sources;
    for (const other of others)
      if (this.files.has(other.file)) this.of(statement.origin).partners.add(this.quote(other, main));
    if (kind === "copy")
      this.remarks.add("copies", statement.origin, false, "may take a pass that only copies an array");
  }

  private quote({ file, line, column, endLine, endColumn }: SourceExpression, near: SourceExpression): string {
    const source = this.files.get(file)!;
    const text = source.text
      .slice(offsetAt(source, line, column), offsetAt(source, endLine, endColumn))
      .replace(/\s+/g, " ");
    const short = text.length > longestQuote ? `${text.slice(0, longestQuote - 1)}…` : text;
    return `\`${short}\`${file === near.file && line === near.line ? "" : ` (line ${line})`}`;
  }
}
