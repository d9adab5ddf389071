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
const isKind = (type: Type, element: string) => type.element === element && type.shape.length === 0;
const areIndices = (atoms: readonly Atom[]) => atoms.every((atom) => isKind(atom, "i64"));
const rowOf = ({ element, shape }: Type, indices = 1): Type => ({ element, shape: shape.slice(indices) });

export function verify(program: Program, stage: Stage): void {
  const defined = new Set(program.definitions.map(({ signature }) => signature.name));
  for (const definition of program.definitions) new Verifier(definition, stage, defined).run();
}

class Verifier {
  /** By id: each variable while it is in scope, and `null` afterwards. */
  private readonly visible: (Variable | null | undefined)[] = [];
  private readonly consumed = new Set<Variable>();
  private readonly writable = new Set<Variable>();
  private readonly enclosing: Operation[] = [];
  /** The statement whose types are being checked. */
  private current: Statement | undefined;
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

  private fail(complaint: string): never {
    throw new Error(`invalid IR in ${this.definition.signature.name}: ${complaint}`);
  }

  private require(holds: boolean, complaint: string): void {
    if (!holds) this.fail(complaint);
  }

  /** `part` is a part of the current statement, such as "operands of ". */
  private requireOf(part: string, holds: boolean, detail = ""): void {
    if (holds) return;
    const { operation, results } = this.current!;
    this.fail(`${part}${operation.kind} that binds ${results.map(printAtom).join()}${detail}`);
  }

  private agree(actual: readonly Type[], expected: readonly Type[], part = ""): void {
    const agrees = ({ element, shape }: Type, at: number) =>
      element === expected[at].element && shape.length === expected[at].shape.length;
    if (actual.length === expected.length && actual.every(agrees)) return;
    this.requireOf(part, false, `: found (${actual.map(kindOf).join()}) for (${expected.map(kindOf).join()})`);
  }

  private use(atoms: readonly Atom[]): void {
    for (const atom of atoms) {
      if (atom.kind === "constant") continue;
      if (this.visible[atom.id] !== atom) this.fail(`${printAtom(atom)} is not in scope`);
      if (atom.shape.length > 0 && this.consumed.has(atom))
        this.fail(`${printAtom(atom)} is used after it was consumed`);
    }
  }

  private bind(variables: readonly Variable[]): void {
    for (const variable of variables) {
      if (this.visible[variable.id] !== undefined) this.fail(`${printAtom(variable)} is bound twice`);
      this.visible[variable.id] = variable;
    }
    for (const { shape } of variables) this.use(shape);
  }

  private block(bound: readonly Variable[], { statements, results }: Block): void {
    this.bind(bound);
    const consumedHere: Variable[] = [];
    for (const statement of statements) this.statement(statement, consumedHere);
    this.use(results);
    for (const array of consumedHere) this.consumed.delete(array);
    for (const { id } of bound) this.visible[id] = null;
    for (const statement of statements) for (const { id } of statement.results) this.visible[id] = null;
  }

  private statement(statement: Statement, consumedHere: Variable[]): void {
    const { operation, results } = statement;
    this.use(operandsOf(operation));
    if (operation.kind !== "primitive") {
      const targets = operation.kind === "sweep" || operation.kind === "kernel" ? operation.targets : [];
      this.placement(operation);
      for (const target of targets) this.writable.add(target);
      this.enclosing.push(operation);
      for (const { bound, block } of nestedIn(operation)) this.block(bound, block);
      this.enclosing.pop();
      for (const target of targets) this.writable.delete(target);
      for (const array of operation.kind === "update" ? [operation.array] : targets) {
        this.consumed.add(array);
        consumedHere.push(array);
      }
    }
    this.types((this.current = statement));
    this.bind(results);
  }

  private placement(operation: Operation): void {
    const inKernel = () => this.enclosing.some(({ kind }) => kind === "kernel");
    if (operation.kind === "kernel") this.require(this.stage === "kernels" && !inKernel(), "misplaced kernel");
    if (operation.kind === "sweep") {
      this.require(
        this.stage !== "kernels" || inKernel() || operation.sequential,
        "a parallel sweep outside any kernel",
      );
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
        if (!this.writable.has(target)) this.fail(`${printAtom(target)} is no target`);
    }
  }

  private operator({ neutral, body }: Operator, values: readonly Type[]): void {
    this.agree(body.results, neutral, "operator of ");
    this.agree(values, neutral, "operands of ");
  }

  private types({ operation: op, results }: Statement): void {
    switch (op.kind) {
      case "primitive": {
        const { name, args } = op;
        const types = args.map((arg) => arg.element);
        const isFree = (at: number) => name === "ldexp" || (name === "select" && at === 0);
        this.requireOf(
          "operands of ",
          args.every((arg, at) => isKind(arg, types[isFree(at) ? at : args.length - 1])),
        );
        if (name === "convert" || name === "bitcast") return;
        return this.requireOf("", isKind(results[0], resultType(name, types)));
      }
      case "assert":
        return this.requireOf("", kindOf(op.condition) === "bool");
      case "index":
        return this.requireOf("", op.indices.length === op.array.shape.length && areIndices(op.indices));
      case "slice":
        return this.requireOf("", op.selection.length === op.array.shape.length && areIndices(operandsOf(op).slice(1)));
      case "literal":
        return this.agree(op.rows, new Array<Type>(op.rows.length).fill(rowOf(results[0])));
      case "update":
        this.requireOf("", areIndices(operandsOf(op).slice(2)));
        return this.agree([op.value], [{ element: op.array.element, shape: selectedShape(op.selection) }]);
      case "branch":
        this.agree(op.whenTrue.results, results);
        return this.agree(op.whenFalse.results, results);
      case "loop":
        this.agree(op.initial, op.parameters);
        this.agree(op.body.results, op.parameters);
        return this.agree(results, op.parameters);
      case "sweep": {
        this.requireOf("", areIndices([op.width]));
        const reduced = op.reductions.flatMap((operator) => operator.neutral);
        for (const operator of op.reductions) this.operator(operator, operator.neutral);
        const rows = results.slice(op.targets.length + reduced.length).map((result) => rowOf(result));
        return this.agree(op.body.results, [...reduced, ...rows]);
      }
      case "prefix":
        return this.operator(op.operator, op.values);
      case "accumulate": {
        this.requireOf("", areIndices(op.indices));
        if (this.stage !== "parallel" && op.values[0].shape.length > 0) return;
        if (op.operator) this.operator(op.operator, op.values);
        const rows = op.targets.map((target) => rowOf(target, op.indices.length));
        return this.agree(op.values, rows);
      }
      default:
        return;
    }
  }
}
