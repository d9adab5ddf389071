/** ImpCode for what one thread of a kernel does by itself. */
import {
  type Accumulate,
  type Atom,
  type Branch,
  type Definition,
  is,
  isArray,
  type Loop,
  type Origin,
  type Statement,
  type Sweep,
  type Variable,
} from "../../core/ir.ts";
import type { PrimitiveName } from "../../core/primitives.ts";
import { hasLoops } from "../../core/sweeps.ts";
import { contains, countStatements, freeVariables, nestedIn } from "../../core/traverse.ts";
import { constantBytes, isSmall } from "../../gpu/resources.ts";
import { byteSize, type PrimitiveType } from "../../syntax/primitive-types.ts";
import { Bindings } from "../bindings.ts";
import type { Element, Expression, FunctionCode, Memory, Scalar } from "../code.ts";
import { type Carrier, functionName, type Portion, SequentialGenerator } from "../sequential.ts";
import type { Tables } from "../tables.ts";
import { rowMajor, type View } from "../views.ts";
import { at, call, integer, truth, type Writer } from "../writer.ts";
import { combineAtomically } from "./atomics.ts";
import type { Divider } from "./division.ts";
import { placedBySize, type ThreadArrays } from "./thread-arrays.ts";

export const threadIndex = call("i32", "kz_thread");
export const blockSize = call("i32", "kz_block_size");
export const blockIndex = call("i64", "kz_block");
export const blockCount = call("i64", "kz_block_count");

/** The kernel's first parameter, which `kenaz.h` describes. */
export const failureRecord: Memory = { kind: "memory", name: "kz_failure", element: "i64", space: "global" };

/** What the host sets up for a kernel on request. */
export interface Provider {
  readonly backend: "opencl" | "cuda";
  readonly divider: Divider;
  /** How far ahead of its reads a kernel may ask for data. */
  prefetchBytes(): Expression;
  readonly arrays: ThreadArrays;
  /** A place of its own for every thread of the launch, or of a block. */
  threadArray(array: Variable, origin: Origin): View;
  sharedArray(array: Variable, w: Writer): View;
  /** One table for the whole kernel, whose code may hold several copies of the same write. */
  locks?: Memory;
  zeroed(hint: string, element: PrimitiveType, length: Expression, reason: string): Memory;
}

/** Limits on splitting a loop by its branches: the statements that each copy repeats, and the depth. */
const mostRepeated = 12;
const mostSides = 16;

export class ThreadGenerator extends SequentialGenerator {
  readonly provider: Provider | undefined;
  /** The global memory that the kernel writes to. */
  readonly written = new Set<Memory>();
  sharedLocks: Memory | undefined;
  /** Targets that no other thread writes to. */
  protected readonly exclusive = new Set<Variable>();
  private escape = () => this.w.add({ kind: "return" });

  constructor(bindings: Bindings, tables: Tables, provider: Provider | undefined) {
    super(bindings, tables);
    this.provider = provider;
  }

  get host(): Provider {
    if (!this.provider) throw new Error("a device function needs memory");
    return this.provider;
  }

  protected override primitive(
    name: PrimitiveName,
    args: readonly Atom[],
    type: PrimitiveType,
    origin: Origin,
  ): Expression {
    const quicker = name === "div" ? this.provider?.divider.quotient(args[0], args[1]) : undefined;
    if (quicker) this.tables.remark(origin, "divided in fewer steps on NVIDIA's GPUs, with the same result");
    return quicker ?? super.primitive(name, args, type, origin);
  }

  protected override fail(failure: number, args: readonly Expression[]): void {
    const { w } = this;
    w.if(call("bool", "kz_claim_failure"), () =>
      [integer(failure), ...args].forEach((value, position) => w.store(at(failureRecord, position + 1), value)),
    );
    this.leave();
  }

  /** Abandons the thread's work, as after a failure. */
  leave(): void {
    this.escape();
  }

  /** A failure within `write` sets `failed` and goes on after it, for a thread that others will wait for. */
  surviving(failed: Scalar, write: () => void): void {
    const { w, escape } = this;
    const label = w.names.fresh("failed");
    this.escape = () => {
      w.assign(failed, truth(true));
      w.add({ kind: "leave", label });
    };
    w.add({ kind: "region", label, body: w.collect(write) });
    this.escape = escape;
  }

  override write(element: Element, value: Expression, origin: Origin): void {
    this.written.add(element.memory);
    super.write(element, value, origin);
  }

  protected override accumulate(write: Accumulate, origin: Origin): void {
    const { targets, indices, values, operator } = write;
    if (!operator || this.exclusive.has(targets[0])) return super.accumulate(write, origin);
    const elements = targets.map((target) => this.bindings.element(target, indices));
    for (const { memory } of elements) this.written.add(memory);
    combineAtomically(this, operator, elements, this.bindings.values(values));
  }

  protected override sweep(statement: Statement<Sweep>): void {
    for (const target of statement.operation.targets) this.exclusive.add(target);
    super.sweep(statement);
    for (const target of statement.operation.targets) this.exclusive.delete(target);
  }

  /** A short loop that is mostly a branch on something outside it is written once for each side. GPU compilers do not do that. */
  protected override runPortion(statement: Statement<Sweep>, portion: Portion, totals: readonly Scalar[][]): void {
    const { w, bindings } = this;
    const outside = freeVariables(statement);
    const { statements } = statement.operation.body;
    const split = (block: readonly Statement[], repeated: number, depth: number): void => {
      const branch = block.find((each) => is(each, "branch") && contains([each], "index"));
      const condition = branch && is(branch, "branch") ? branch.operation.condition : undefined;
      const others = branch ? repeated + countStatements(block) - countStatements([branch]) : Infinity;
      if (!branch || condition?.kind !== "variable" || !outside.has(condition) || others > mostRepeated || depth === 0)
        return super.runPortion(statement, portion, totals);
      this.tables.remark(statement.origin, "a branch that is the same in every iteration is taken before the loop");
      const value = bindings.value(condition);
      const [yes, no] = nestedIn(branch.operation).map(({ block: side }, position) => () => {
        bindings.bind([condition], [truth(position === 0)]);
        split(side.statements, others, depth - 1);
      });
      w.if(value, yes, no);
      bindings.bind([condition], [value]);
    };
    split(hasLoops(statements) ? [] : statements, 0, mostSides);
  }

  protected override special(statement: Statement): void {
    const { results, origin } = statement;
    if (is(statement, "call"))
      return this.callScalars(statement.operation.callee.name, results, statement.operation.args);
    if (!is(statement, "scratch")) throw new Error(`a kernel cannot hold a ${statement.operation.kind}`);
    const [array] = results;
    this.bindings.place(array, this.ownArray(array, origin));
  }

  private ownArray(array: Variable, origin: Origin): View {
    const { hint, element, shape } = array;
    switch ((this.provider?.arrays ?? placedBySize).homeOf(array)) {
      case "private":
        if (!isSmall(array)) this.tables.remark(origin, "kept on the thread's stack, as all threads index it alike");
        return rowMajor(this.w.privateArray(hint, element, constantBytes(array) / byteSize[element]), shape);
      case "shared":
        this.tables.remark(origin, "kept in shared memory, as each thread indexes its own copy differently");
        return this.host.sharedArray(array, this.w);
      case "global":
        return this.host.threadArray(array, origin);
    }
  }

  /** Allocation has seen to it that loops and branches leave each array in one place. */
  protected override carrier(_: Statement<Loop | Branch>, initial: readonly Atom[]): Carrier {
    const viewsOf = (values: readonly Atom[]) =>
      values.map((value) => (isArray(value) ? this.bindings.view(value) : undefined));
    let views = viewsOf(initial);
    return {
      receive: (values) => {
        if (views.length === 0) views = viewsOf(values);
        if (viewsOf(values).some((view, position) => view?.memory !== views[position]?.memory))
          throw new Error("an array moves within a kernel");
      },
      settle: () => {},
      expose: (variables) => views.forEach((view, position) => view && this.bindings.place(variables[position], view)),
    };
  }
}

/** A function on scalars that kernels call. */
export function generateDeviceFunction(definition: Definition, tables: Tables): FunctionCode {
  const generator = new ThreadGenerator(new Bindings(definition), tables, undefined);
  const { w, bindings } = generator;
  const { signature, body: block } = definition;
  const parameters = definition.parameters.map(({ hint, element }) => w.scalar(hint, element));
  bindings.bind(definition.parameters, parameters);
  const body = w.collect(() =>
    generator.block(block, () => w.add({ kind: "yield", values: bindings.values(block.results) })),
  );
  const results = block.results.map(({ element }) => ({ element, isArray: false }));
  return { name: functionName(signature.name), parameters, results, buffers: [], body };
}
