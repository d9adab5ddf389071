/** Checks the invariants of the core IR. A failure is a bug in the pass that ran last. */
import {
  type Atom,
  type Block,
  type Definition,
  type Operation,
  type Operator,
  type Program,
  reducedCount,
  selectedShape,
  type Statement,
  type Type,
  type Variable,
} from "./ir.ts";
import { printAtom } from "./print.ts";
import { resultType } from "./primitives.ts";
import { nestedIn, operandsOf } from "./traverse.ts";

/**
 * In the `parallel` stage there are no kernels. In the `memory` stage sweeps yield no arrays but write to targets, so
 * that only `scratch` and `literal` allocate. The `kernels` stage adds that sweeps outside kernels are sequential.
 */
export type Stage = "parallel" | "memory" | "kernels";

const kindOf = ({ element, shape }: Type) => "[]".repeat(shape.length) + element;
const rowOf = ({ element, shape }: Type, indices = 1): Type => ({ element, shape: shape.slice(indices) });

export function verify(program: Program, stage: Stage): void {
  const defined = new Set(program.definitions.map(({ signature }) => signature.name));
  for (const definition of program.definitions) new Verifier(definition, stage, defined).run();
}

class Verifier {
  private readonly visible = new Set<Variable>();
  private readonly bound = new Set<number>();
  private readonly consumed = new Set<Variable>();
  private readonly writable = new Set<Variable>();
  private readonly enclosing: Operation[] = [];
  private readonly definition: Definition;
  private readonly stage: Stage;
  private readonly defined: ReadonlySet<string>;

  constructor(definition: Definition, stage: Stage, defined: ReadonlySet<string>) {
    this.definition = definition;
    this.stage = stage;
    this.defined = defined;
  }

  run(): void {
    const { signature, parameters, body } = this.definition;
    this.block(parameters, body);
    const promised = signature.results.map(({ element, rank }) => "[]".repeat(rank) + element);
    this.require(promised.join() === body.results.slice(0, promised.length).map(kindOf).join(), "wrong result types");
  }

  private require(holds: boolean, complaint: string): void {
    if (!holds) throw new Error(`invalid IR in ${this.definition.signature.name}: ${complaint}`);
  }

  private agree(actual: readonly Type[], expected: readonly Type[], what: string): void {
    const [found, wanted] = [actual.map(kindOf).join(), expected.map(kindOf).join()];
    this.require(found === wanted, `${what}: found (${found}) for (${wanted})`);
  }

  private use(atom: Atom): void {
    if (atom.kind === "constant") return;
    this.require(this.visible.has(atom), `${printAtom(atom)} is not in scope`);
    this.require(!this.consumed.has(atom), `${printAtom(atom)} is used after it was consumed`);
  }

  private bind(variables: readonly Variable[]): void {
    for (const variable of variables) {
      this.require(!this.bound.has(variable.id), `${printAtom(variable)} is bound twice`);
      this.bound.add(variable.id);
      this.visible.add(variable);
    }
    for (const variable of variables) for (const size of variable.shape) this.use(size);
  }

  private block(bound: readonly Variable[], { statements, results }: Block): void {
    this.bind(bound);
    const consumedHere = statements.flatMap((statement) => this.statement(statement));
    for (const result of results) this.use(result);
    for (const array of consumedHere) this.consumed.delete(array);
    for (const variable of [...bound, ...statements.flatMap((statement) => statement.results)]) {
      this.visible.delete(variable);
    }
  }

  /** Gives the arrays that the statement consumes. */
  private statement(statement: Statement): readonly Variable[] {
    const { operation, results } = statement;
    for (const operand of operandsOf(operation)) this.use(operand);
    const targets = operation.kind === "sweep" || operation.kind === "kernel" ? operation.targets : [];
    this.placement(operation);
    for (const target of targets) this.writable.add(target);
    this.enclosing.push(operation);
    for (const { bound, block } of nestedIn(operation)) this.block(bound, block);
    this.enclosing.pop();
    for (const target of targets) this.writable.delete(target);
    this.types(statement, `${operation.kind} that binds ${results.map(printAtom).join()}`);
    const consumed = operation.kind === "update" ? [operation.array] : targets;
    for (const array of consumed) this.consumed.add(array);
    this.bind(results);
    return consumed;
  }

  private placement(operation: Operation): void {
    const inKernel = this.enclosing.some(({ kind }) => kind === "kernel");
    if (operation.kind === "kernel") this.require(this.stage === "kernels" && !inKernel, "misplaced kernel");
    if (operation.kind === "sweep") {
      this.require(this.stage !== "kernels" || inKernel || operation.sequential, "a parallel sweep outside any kernel");
      this.require(
        this.stage === "parallel" || operation.body.results.length === reducedCount(operation),
        "a sweep allocates",
      );
    }
    if (operation.kind === "prefix") this.require(this.enclosing.at(-1)?.kind === "sweep", "misplaced prefix");
    if (operation.kind === "call") this.require(this.defined.has(operation.callee.name), "unknown function");
    if (operation.kind === "index" && this.stage === "parallel")
      this.require(!this.writable.has(operation.array), "a target is read");
    if (operation.kind === "accumulate") {
      for (const target of operation.targets)
        this.require(this.writable.has(target), `${printAtom(target)} is no target`);
    }
  }

  private operator({ neutral, body }: Operator, values: readonly Type[], what: string): void {
    this.agree(body.results, neutral, `operator of ${what}`);
    this.agree(values, neutral, `operands of ${what}`);
  }

  private types({ operation: op, results }: Statement, what: string): void {
    const areIndices = (atoms: readonly Atom[]) => atoms.every((atom) => kindOf(atom) === "i64");
    switch (op.kind) {
      case "primitive": {
        const types = op.args.map((arg) => arg.element);
        const alike = op.name === "select" ? types.slice(1) : op.name === "ldexp" ? [] : types;
        this.require(new Set(alike).size <= 1 && op.args.every((arg) => arg.shape.length === 0), `operands of ${what}`);
        if (op.name === "convert" || op.name === "bitcast") return;
        return this.require(kindOf(results[0]) === resultType(op.name, types), what);
      }
      case "assert":
        return this.require(kindOf(op.condition) === "bool", what);
      case "index":
        return this.require(op.indices.length === op.array.shape.length && areIndices(op.indices), what);
      case "slice":
        return this.require(op.selection.length === op.array.shape.length && areIndices(operandsOf(op).slice(1)), what);
      case "literal":
        return this.agree(op.rows, new Array<Type>(op.rows.length).fill(rowOf(results[0])), what);
      case "update":
        this.require(areIndices(operandsOf(op).slice(2)), what);
        return this.agree([op.value], [{ element: op.array.element, shape: selectedShape(op.selection) }], what);
      case "branch":
        this.agree(op.whenTrue.results, results, what);
        return this.agree(op.whenFalse.results, results, what);
      case "loop":
        this.agree(op.initial, op.parameters, what);
        this.agree(op.body.results, op.parameters, what);
        return this.agree(results, op.parameters, what);
      case "sweep": {
        this.require(areIndices([op.width]), what);
        const reduced = op.reductions.flatMap((operator) => operator.neutral);
        for (const operator of op.reductions) this.operator(operator, operator.neutral, what);
        const rows = results.slice(op.targets.length + reduced.length).map((result) => rowOf(result));
        return this.agree(op.body.results, [...reduced, ...rows], what);
      }
      case "prefix":
        return this.operator(op.operator, op.values, what);
      case "accumulate": {
        this.require(areIndices(op.indices), what);
        if (this.stage !== "parallel" && op.values[0].shape.length > 0) return;
        if (op.operator) this.operator(op.operator, op.values, what);
        const rows = op.targets.map((target) => rowOf(target, op.indices.length));
        return this.agree(op.values, rows, what);
      }
      default:
        return;
    }
  }
}
