/**
 * ImpCode for a body that a team of threads runs. Every thread runs the scalar code, and so takes the same path to
 * every barrier. The threads share out the sweeps, and arrays are in shared memory.
 */
import { firstVersion } from "../../core/aliases.ts";
import {
  type Accumulate,
  type Atom,
  type Branch,
  is,
  isArray,
  type Loop,
  type Origin,
  type Statement,
  type Sweep,
  type Variable,
} from "../../core/ir.ts";
import { hasParallelism, writesOutside } from "../../core/sweeps.ts";
import { canFail, contains, freeVariables, nestedIn } from "../../core/traverse.ts";
import type { Bindings } from "../bindings.ts";
import type { Element, Expression, Memory, Scalar } from "../code.ts";
import type { Carrier } from "../sequential.ts";
import type { Tables } from "../tables.ts";
import { rowMajor } from "../views.ts";
import { truth } from "../writer.ts";
import type { Chain } from "./chain.ts";
import { SharedSweep } from "./shared-sweep.ts";
import type { Team } from "./team.ts";
import { type Provider, ThreadGenerator } from "./thread.ts";

/** What a kernel sets up before its body is generated. */
export interface Setting {
  readonly team: Team;
  /** Makes room in the team's shared memory, and gives the offset in bytes. */
  reserve(array: Variable): Expression;
}

export class BlockGenerator extends ThreadGenerator {
  setting: Setting | undefined;
  chain: Chain | undefined;
  private readonly hostValues: ReadonlySet<Atom>;
  private readonly sharedOffsets = new Map<Memory, Expression>();
  private isInThread = false;
  private isSynchronised = false;
  /** How many sequential sweeps the whole team is inside. */
  private turns = 0;

  constructor(bindings: Bindings, tables: Tables, provider: Provider, kernel: Statement) {
    super(bindings, tables, provider);
    this.hostValues = freeVariables(kernel);
  }

  get team(): Team {
    return this.ready.team;
  }

  private get ready(): Setting {
    if (!this.setting) throw new Error("a kernel has no team");
    return this.setting;
  }

  /** A width, or the host's bound on it, which unlike the width itself may be known when the kernel is compiled. */
  boundOf(width: Atom): Expression {
    const limits = this.bindings.definitions.argumentsOf(width, "min") ?? [];
    return this.bindings.value([width, ...limits].find((each) => this.isCommon(each)) ?? width);
  }

  private isCommon(atom: Atom | undefined): boolean {
    return atom !== undefined && (atom.kind === "constant" || this.hostValues.has(atom));
  }

  /** Whether every iteration of the kernel meets the same barriers in the same order. */
  keepsStep(statements: readonly Statement[]): boolean {
    return statements.every((statement) => {
      const { operation } = statement;
      if (canFail([statement])) return false;
      if (!contains([statement], "sweep", "update") || onlyUpdatesArrays(statement, this.bindings)) return true;
      if (operation.kind === "sweep")
        return this.isCommon(operation.width) && (!operation.sequential || this.keepsStep(operation.body.statements));
      if (operation.kind !== "branch" && operation.kind !== "loop") return true;
      const deciding = operation.kind === "branch" ? operation.condition : operation.counter?.count;
      return this.isCommon(deciding) && nestedIn(operation).every(({ block }) => this.keepsStep(block.statements));
    });
  }

  override statement(statement: Statement): void {
    const wasSynchronised = this.isSynchronised;
    this.isSynchronised = false;
    if (this.isInThread) return super.statement(statement);
    const { operation } = statement;
    const isShared = is(statement, "sweep") && !statement.operation.sequential;
    const isSolo = onlyUpdatesArrays(statement, this.bindings);
    // The iterations of a sequential sweep may read what earlier ones wrote to its targets.
    const writesInTurn =
      this.turns > 0 && (isShared || operation.kind === "accumulate") && writesOutside([statement]).length > 0;
    const overwrites =
      operation.kind === "update" || (isShared && statement.operation.targets.length > 0) || writesInTurn || isSolo;
    if (overwrites && !wasSynchronised) this.team.barrier();
    if (isShared) this.apart(statement, (failed) => new SharedSweep(this, statement, failed).write());
    else if (isSolo) this.apart(statement, (failed) => this.inFirstThread(statement, failed));
    else super.statement(statement);
    if (overwrites) this.team.barrier();
    const touchesNothing = ["primitive", "scratch", "slice", "reshape", "permute", "opaque"].includes(operation.kind);
    this.isSynchronised = overwrites || (wasSynchronised && touchesNothing);
  }

  /** Runs code that only this thread takes part in. */
  private alone(write: () => void): void {
    const { isInThread } = this;
    this.isInThread = true;
    write();
    this.isInThread = isInThread;
  }

  /** For a statement in which the threads go their own ways. If any fails in it, all leave afterwards. */
  private apart(statement: Statement, write: (failed: Scalar | undefined) => void): void {
    const { w } = this;
    w.comesFrom(statement.origin);
    const failed = canFail([statement]) ? w.variable("failed", "bool", truth(false)) : undefined;
    this.alone(() => write(failed));
    if (failed) w.if(this.team.any(failed), () => this.leave());
  }

  private inFirstThread(statement: Statement, failed: Scalar | undefined): void {
    const write = () => this.statement(statement);
    this.w.if(this.team.isFirst, () => (failed ? this.surviving(failed, write) : write()));
  }

  override write(element: Element, value: Expression, origin: Origin): void {
    if (this.isInThread) return super.write(element, value, origin);
    this.w.if(this.team.isFirst, () => super.write(element, value, origin));
  }

  protected override accumulate(write: Accumulate, origin: Origin): void {
    if (this.isInThread) return super.accumulate(write, origin);
    this.w.if(this.team.isFirst, () => this.alone(() => super.accumulate(write, origin)));
  }

  protected override sweep(statement: Statement<Sweep>): void {
    if (this.isInThread) return super.sweep(statement);
    this.team.barrier();
    this.turns++;
    this.inTurn(statement);
    this.turns--;
    this.team.barrier();
  }

  protected override special(statement: Statement): void {
    if (this.isInThread || !is(statement, "scratch")) return super.special(statement);
    const [array] = statement.results;
    this.placeShared(array, this.ready.reserve(array));
  }

  private placeShared(array: Variable, offset: Expression): void {
    const memory = this.w.memory(array.hint, array.element, "shared");
    this.w.add({ kind: "shared", memory, offset });
    this.sharedOffsets.set(memory, offset);
    this.bindings.place(array, rowMajor(memory, array.shape));
  }

  /** A loop's arrays that trade places are whole arrays in shared memory, so only their offsets need to. */
  protected override carrier(statement: Statement<Loop | Branch>, initial: readonly Atom[]): Carrier {
    const { w, bindings } = this;
    const { operation } = statement;
    const moves = (parameter: Variable, at: number) =>
      isArray(parameter) &&
      operation.kind === "loop" &&
      firstVersion(bindings.definitions, operation.body.results[at]) !== parameter;
    const moving = operation.kind === "loop" ? operation.parameters.map(moves) : [];
    if (this.isInThread || !moving.includes(true)) return super.carrier(statement, initial);
    const those = <A extends Atom>(values: readonly A[], that: boolean) =>
      values.filter((_, at) => moving[at] === that);
    const offsetsOf = (values: readonly Atom[]) =>
      those(values, true).map((array) => {
        const offset = this.sharedOffsets.get(bindings.view(array).memory);
        if (!offset) throw new Error("an array moves outside shared memory");
        return offset;
      });
    const offsets = w.variables("offset", offsetsOf(initial));
    const staying = super.carrier(statement, those(initial, false));
    return {
      receive: (values) => {
        staying.receive(those(values, false));
        w.assignAll(offsets, offsetsOf(values));
      },
      settle: () => {},
      expose: (variables) => {
        staying.expose(those(variables, false));
        those(variables, true).forEach((array, at) => this.placeShared(array, w.define("offset", offsets[at])));
      },
    };
  }
}

/** Whether a statement is a loop that one thread can run while the others wait, as they need nothing else from it. */
const onlyUpdatesArrays = (statement: Statement, { definitions }: Bindings): boolean =>
  is(statement, "loop") &&
  statement.results.length > 0 &&
  statement.results.every((result) => isArray(result) && firstVersion(definitions, result) !== result) &&
  !hasParallelism([statement]) &&
  !contains([statement], "scratch");
