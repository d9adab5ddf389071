/**
 * A thread that runs several neighbouring iterations reads and writes their neighbouring elements 16 bytes at a time.
 * Whether an address is aligned for that is tested when the kernel runs, so any view will do.
 */
import { type Atom, is, isArray, type Statement, type Variable } from "../../core/ir.ts";
import * as P from "../../core/polynomial.ts";
import { canFail, forEachStatement, usesAny } from "../../core/traverse.ts";
import { byteSize } from "../../syntax/primitive-types.ts";
import type { Element, Expression, Memory } from "../code.ts";
import { offsetOf } from "../views.ts";
import { address, at, call, convert, infix, load, sum, truth, word } from "../writer.ts";
import type { ThreadGenerator } from "./thread.ts";

const vectorBytes = 16;

interface Access {
  readonly memory: Memory;
  /** Where the element for index 0 would be. */
  readonly start: P.Polynomial;
}

export class Strip {
  /** The statements that differ from one iteration to the next. */
  readonly varying: readonly Statement[];
  private readonly accesses = new Map<Statement, Access>();
  private readonly registers = new Map<Statement, Memory>();
  private readonly g: ThreadGenerator;
  private readonly index: Variable;
  private readonly fixed: readonly Statement[];
  private length = 1;
  private first: Expression = truth(false);
  private count: Expression = truth(false);

  constructor(g: ThreadGenerator, index: Variable, statements: readonly Statement[]) {
    this.g = g;
    this.index = index;
    const failing = statements.findIndex((statement) => canFail([statement]));
    const unguarded = failing < 0 ? statements : statements.slice(0, failing);
    const late = new Set([index]);
    this.fixed = unguarded.filter((statement) => {
      const isFixed = (is(statement, "primitive") || is(statement, "index")) && !usesAny(statement, late);
      if (!isFixed) for (const result of statement.results) late.add(result);
      return isFixed;
    });
    this.varying = statements.filter((statement) => !this.fixed.includes(statement));
    for (const statement of this.varying) for (const result of statement.results) late.add(result);
    for (const statement of this.varying) {
      const { operation: op } = statement;
      const isRead = op.kind === "index" && unguarded.includes(statement);
      const isWrite = op.kind === "accumulate" && !op.operator && !op.values.some(isArray);
      const access = isRead
        ? this.accessOf(op.array, op.indices, late)
        : isWrite
          ? this.accessOf(op.targets[0], op.indices, late)
          : undefined;
      if (access) this.accesses.set(statement, access);
    }
  }

  private accessOf(array: Variable, indices: readonly Atom[], late: ReadonlySet<Variable>): Access | undefined {
    if (late.has(array)) return undefined;
    const { bindings } = this.g;
    const view = bindings.view(array);
    const line = P.linearIn(
      offsetOf(
        view,
        indices.map((index) => bindings.definitions.polynomial(index)),
      ),
      this.index,
    );
    if (!line || view.memory.space !== "global" || P.asInteger(line.slope) !== 1n) return undefined;
    const isShifted = line.rest.some(({ factors, coefficient }) => factors.length === 0 && coefficient % 4n !== 0n);
    return isShifted || P.variablesOf(line.rest).some((variable) => late.has(variable))
      ? undefined
      : { memory: view.memory, start: line.rest };
  }

  /** The iterations that one vector of the widest element covers, or 1 if there is nothing to move so. */
  get naturalLength(): number {
    const sizes = [...this.accesses.values()].map(({ memory }) => byteSize[memory.element]);
    return sizes.length === 0 ? 1 : vectorBytes / Math.max(...sizes);
  }

  /** Whether every read that differs between iterations is by vector. Any other is better off one to a thread. */
  get readsOnlyVectors(): boolean {
    let isSo = true;
    forEachStatement(this.varying, (statement) => (isSo &&= !is(statement, "index") || this.accesses.has(statement)));
    return isSo;
  }

  /** Begins the iterations from `first` on. There are `count` of them, at least 0 and at most `length`. */
  open(length: number, first: Expression, count: Expression): void {
    const { g } = this;
    [this.length, this.first, this.count] = [length, first, count];
    this.registers.clear();
    if (length > 1)
      for (const [statement, { memory }] of this.accesses)
        this.registers.set(statement, g.w.privateArray("strip", memory.element, length));
  }

  /** Only where `count` is positive. */
  load(): void {
    this.g.statements(this.fixed);
    for (const [statement, registers] of this.registers)
      if (is(statement, "index")) this.move("load", statement, registers);
  }

  store(): void {
    for (const [statement, registers] of this.registers)
      if (is(statement, "accumulate")) this.move("store", statement, registers);
  }

  /** Results that `load` defines. */
  get fixedResults(): Variable[] {
    return this.fixed.flatMap(({ results }) => results);
  }

  /** Writes code for each iteration. `run` generates statements of the body there. */
  each(write: (slot: Expression, run: (statements: readonly Statement[]) => void) => void): void {
    const { g } = this;
    const { w, bindings } = g;
    w.unrolled("slot", this.length, (slot) =>
      w.if(this.length === 1 ? truth(true) : infix(slot, "<", this.count), () => {
        bindings.bind([this.index], [w.define(this.index.hint || "i", convert("i64", sum(this.first, slot)))]);
        write(slot, (statements) => statements.forEach((statement) => this.statement(statement, slot)));
      }),
    );
  }

  private statement(statement: Statement, slot: Expression): void {
    const { w, bindings } = this.g;
    const registers = this.registers.get(statement);
    if (!registers) return this.g.statement(statement);
    w.comesFrom(statement.origin);
    if (is(statement, "accumulate")) w.store(at(registers, slot), bindings.value(statement.operation.values[0]));
    else bindings.bind(statement.results, [w.define(statement.results[0].hint, load(at(registers, slot)))]);
  }

  private move(direction: "load" | "store", statement: Statement, registers: Memory): void {
    const { g, length, count } = this;
    const { w } = g;
    const access = this.accesses.get(statement);
    if (!access) return;
    const { memory } = access;
    if (direction === "store") g.written.add(memory);
    w.comesFrom(statement.origin);
    const start = w.define("start", sum(g.bindings.evaluate(access.start), this.first));
    const lanes = Math.min(length, vectorBytes / byteSize[memory.element]);
    const inMemory = (slot: Expression): Element => at(memory, sum(start, slot));
    const isAligned = call("bool", "kz_is_aligned", address(at(memory, start)), lanes * byteSize[memory.element]);
    const byVectors = () =>
      w.for("slot", { end: length, step: lanes, hint: "unroll" }, (slot) =>
        w.do(
          `kz_${direction}_vector`,
          word(storageType(memory)),
          lanes,
          address(at(registers, slot)),
          address(inMemory(slot)),
        ),
      );
    const byElements = () =>
      w.unrolled("slot", length, (slot) =>
        w.if(infix(slot, "<", count), () => {
          const [to, from] =
            direction === "load" ? [at(registers, slot), inMemory(slot)] : [inMemory(slot), at(registers, slot)];
          w.store(to, load(from));
        }),
      );
    w.if(infix(infix(count, "==", length), "&&", isAligned), byVectors, byElements);
  }
}

const storageType = ({ element }: Memory) => (element === "bool" ? "u8" : element === "f16" ? "u16" : element);
