/** Puts each kernel's costs in the program map, and makes the host report the sizes that they are in terms of. */
import { firstVersion } from "../core/aliases.ts";
import type { Atom, Block, Kernel, Statement, Sweep, Variable } from "../core/ir.ts";
import type { Bindings } from "../imp/bindings.ts";
import { context } from "../imp/buffers.ts";
import type { Expression } from "../imp/code.ts";
import type { Tables } from "../imp/tables.ts";
import { address, at, convert, type Writer } from "../imp/writer.ts";
import { countKernel } from "./count.ts";
import type { Formula } from "./formula.ts";
import { timedLoopsIn } from "./loops.ts";
import { Scalars } from "./scalars.ts";
import { type Threshold, thresholdsOfKernels } from "./thresholds.ts";

/** For the kernels of one function. */
export class CostNotes {
  /** Only an entry point has any, as another function may be called very often. */
  readonly timedLoops: ReadonlySet<Statement>;
  private readonly bindings: Bindings;
  private readonly tables: Tables;
  private readonly thresholds: ReadonlyMap<Statement, readonly Threshold[]>;

  constructor(body: Block, bindings: Bindings, tables: Tables, isEntry: boolean) {
    this.timedLoops = new Set(isEntry ? timedLoopsIn(body) : []);
    this.bindings = bindings;
    this.tables = tables;
    this.thresholds = thresholdsOfKernels(body, bindings.definitions);
  }

  /** `w` writes the host's code, at the launch of the kernel with that position in the tables. */
  note(w: Writer, statement: Statement<Kernel | Sweep>, kernel: number): void {
    const { bindings, tables } = this;
    const sizes = new Sizes(bindings);
    const scalars = new Scalars((variable) => sizes.formulaOf(variable));
    const locate = (array: Variable) => ({ view: bindings.view(array), whole: bindings.definitions.base(array) });
    const counts = countKernel(statement, scalars, locate);
    const formulaOf = (atom: Atom) => scalars.of(atom).formula ?? 0;
    const thresholds = (this.thresholds.get(statement) ?? []).map(({ name, value, size }) => ({
      name,
      value: formulaOf(value),
      size: formulaOf(size),
    }));
    const { names, values } = sizes;
    const inserted = statement.operation.targets.map((target) => this.reasonFor(target)).find(Boolean);
    tables.kernels[kernel] = { ...tables.kernels[kernel], costs: { sizes: names, ...counts, thresholds, inserted } };
    const given = w.privateArray("sizes", "i64", values.length, values.length > 0 ? values : undefined);
    w.do("kz_note_sizes", context, kernel, values.length, address(at(given, 0)));
  }

  private reasonFor(target: Variable): string | undefined {
    const { definitions } = this.bindings;
    const operation = definitions.operation(firstVersion(definitions, target));
    return operation?.kind === "scratch" ? operation.reason : undefined;
  }
}

/** The host's integers that one kernel's formulas use. */
class Sizes {
  readonly names: string[] = [];
  readonly values: Expression[] = [];
  private readonly positions = new Map<Variable, number>();
  private readonly bindings: Bindings;

  constructor(bindings: Bindings) {
    this.bindings = bindings;
  }

  formulaOf(variable: Variable): Formula {
    const value = this.bindings.value(variable);
    if (value.kind === "constant") return Number(value.value);
    if (!this.positions.has(variable)) {
      this.positions.set(variable, this.names.push(variable.hint) - 1);
      this.values.push(convert("i64", value));
    }
    return ["size", this.positions.get(variable) ?? 0];
  }
}
