/**
 * A thread that runs several neighbouring iterations reads and writes their neighbouring elements 16 bytes at a time.
 * Whether an address is aligned for that is tested when the kernel runs, so any view will do.
 */
import { type Atom, is, isArray, type Statement, type Variable } from "../../core/ir.ts";
import * as P from "../../core/polynomial.ts";
import { canFail, forEachStatement, usesAny } from "../../core/traverse.ts";
import { vectorBytes } from "../../gpu/resources.ts";
import { byteSize } from "../../syntax/primitive-types.ts";
import type { Expression, Memory } from "../code.ts";
import { offsetOf } from "../views.ts";
import { address, at, call, expression, infix, load, product, sum, truth, word } from "../writer.ts";
import type { ThreadGenerator } from "./thread.ts";

interface Access {
  readonly memory: Memory;
  /** Where the element for index 0 would be. */
  readonly start: P.Polynomial;
}

const lineBytes = 128;
const arithmetic = new Set(["add", "sub", "mul"]);

type Kind = "index" | "accumulate";

export class Strip {
  /** The statements that are the same in every iteration, and need nothing checked first. */
  readonly fixed: readonly Statement[];
  readonly varying: readonly Statement[];
  private readonly accesses = new Map<Statement, Access>();
  private readonly registers = new Map<Statement, Memory>();
  private readonly g: ThreadGenerator;
  private readonly index: Variable;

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
    const expanded = (atom: Atom): P.Polynomial => {
      const operation = atom.kind === "variable" && late.has(atom) ? bindings.definitions.operation(atom) : undefined;
      const isArithmetic = operation?.kind === "primitive" && atom.element === "i64" && arithmetic.has(operation.name);
      return (
        (isArithmetic && P.polynomialOfOperation(operation.name, operation.args.map(expanded))) || P.fromAtom(atom)
      );
    };
    const line = P.linearIn(offsetOf(view, indices.map(expanded)), this.index);
    if (!line || view.memory.space !== "global" || P.asInteger(line.slope) !== 1n) return undefined;
    const isShifted = line.rest.some(({ factors, coefficient }) => factors.length === 0 && coefficient % 4n !== 0n);
    return isShifted || P.variablesOf(line.rest).some((variable) => late.has(variable))
      ? undefined
      : { memory: view.memory, start: line.rest };
  }

  /** The iterations that one vector of the widest element covers, or 1 if some read is better off one to a thread. */
  get naturalLength(): number {
    let readsOnlyVectors = true;
    forEachStatement(this.varying, (each) => (readsOnlyVectors &&= !is(each, "index") || this.accesses.has(each)));
    const sizes = [...this.accesses.values()].map(({ memory }) => byteSize[memory.element]);
    return sizes.length === 0 || !readsOnlyVectors ? 1 : vectorBytes / Math.max(...sizes);
  }

  /** Whether strips of a length that start at an iteration can move by vectors. Only after the fixed statements. */
  isAligned(first: Expression, length: number, kind?: Kind): Expression {
    return this.of(kind)
      .map(([, { memory, start }]) => {
        const element = at(memory, sum(this.g.bindings.evaluate(start), first));
        return call("bool", "kz_is_aligned", address(element), lanesOf(memory, length) * byteSize[memory.element]);
      })
      .reduce((all, each) => infix(all, "&&", each), truth(true));
  }

  /** From here on, the reads or writes go through registers with room for so many iterations. */
  hold(kind: Kind, count: number): void {
    for (const [statement, { memory }] of this.of(kind))
      this.registers.set(statement, this.g.w.privateArray("strip", memory.element, count));
  }

  storesAmong(statements: readonly Statement[]): boolean {
    return this.of("accumulate").some(([statement]) => statements.includes(statement));
  }

  release(): void {
    this.registers.clear();
  }

  /** Moves the elements of `length` iterations from `first` on between memory and the registers from `slot` on. */
  moveVectors(kind: Kind, slot: Expression, first: Expression, length: number): void {
    const { w } = this.g;
    this.eachHeld(kind, (registers, memory, start) => {
      const lanes = lanesOf(memory, length);
      const type = word(memory.element === "bool" ? "u8" : memory.element === "f16" ? "u16" : memory.element);
      for (let done = 0; done < length; done += lanes) {
        const places = [at(registers, sum(slot, done)), at(memory, sum(start, first, done))];
        w.do(`kz_${kind === "index" ? "load" : "store"}_vector`, type, lanes, ...places.map((each) => address(each)));
      }
    });
  }

  moveElements(kind: Kind, slot: Expression, index: Expression): void {
    this.eachHeld(kind, (registers, memory, start) => {
      const [own, other] = [at(registers, slot), at(memory, sum(start, index))];
      this.g.w.store(kind === "index" ? own : other, load(kind === "index" ? other : own));
    });
  }

  /** Asks the cache for what `count` iterations from `first` on will read. Each of so many threads asks for a part. */
  prefetch(first: Expression, count: Expression, thread: Expression, threads: Expression): void {
    const { w, bindings } = this.g;
    for (const [, { memory, start }] of this.of("index")) {
      const perLine = lineBytes / byteSize[memory.element];
      w.for("ahead", { start: product(thread, perLine), end: count, step: product(threads, perLine) }, (offset) =>
        w.do("kz_prefetch", address(at(memory, sum(bindings.evaluate(start), first, offset)))),
      );
    }
  }

  /** How many bytes an iteration reads by vectors. */
  get readBytes(): number {
    return this.of("index").reduce((bytes, [, { memory }]) => bytes + byteSize[memory.element], 0);
  }

  /** Generates statements of the body for one iteration, whose reads and writes are at the given slots. */
  run(statements: readonly Statement[], index: Expression, readSlot: Expression, writeSlot = readSlot): void {
    const { w, bindings } = this.g;
    bindings.bind([this.index], [w.define(this.index.hint || "i", index)]);
    for (const statement of statements) {
      const registers = this.registers.get(statement);
      if (!registers) {
        this.g.statement(statement);
        continue;
      }
      const { results, origin } = statement;
      w.comesFrom(origin);
      if (is(statement, "accumulate")) w.store(at(registers, writeSlot), bindings.value(statement.operation.values[0]));
      else bindings.bind(results, [w.define(results[0].hint, load(at(registers, readSlot)))]);
    }
  }

  /** Runs `length` iterations from `first` on, which are aligned. `finish` follows each. */
  runVectors(first: Expression, length: number, finish: () => void = () => {}): void {
    const { w } = this.g;
    const start = expression(0);
    this.hold("index", length);
    this.hold("accumulate", length);
    this.moveVectors("index", start, first, length);
    w.unrolled("slot", length, (slot) => {
      this.run(this.varying, sum(first, slot), slot);
      finish();
    });
    this.moveVectors("accumulate", start, first, length);
    this.release();
  }

  private of(kind: Kind | undefined): [Statement, Access][] {
    return [...this.accesses].filter(([{ operation }]) => !kind || operation.kind === kind);
  }

  private eachHeld(kind: Kind, move: (registers: Memory, memory: Memory, start: Expression) => void): void {
    const { w, bindings, written } = this.g;
    for (const [statement, { memory, start }] of this.of(kind)) {
      const registers = this.registers.get(statement);
      if (!registers) continue;
      if (kind === "accumulate") written.add(memory);
      w.comesFrom(statement.origin);
      move(registers, memory, bindings.evaluate(start));
    }
  }
}

const lanesOf = ({ element }: Memory, length: number) => Math.min(length, vectorBytes / byteSize[element]);
