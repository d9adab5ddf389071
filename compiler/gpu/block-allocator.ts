/** Allocation in a body that a team of threads runs, whose arrays are in shared memory. */
import { firstVersion, previousVersion } from "../core/aliases.ts";
import {
  asArray,
  type Atom,
  type Block,
  i64,
  isArray,
  type Loop,
  range,
  type Statement,
  type Sweep,
  type Type,
  type Variable,
} from "../core/ir.ts";
import { unravel } from "../core/sweeps.ts";
import { someStatement } from "../core/traverse.ts";
import type { Destination } from "../memory/allocate.ts";
import { KernelAllocator } from "../memory/kernel-allocator.ts";
import { deepened, indicesOf, isDimension, widthsOf } from "./nest.ts";

export class BlockAllocator extends KernelAllocator {
  private isInThread = false;
  private padsRows = false;

  override run(body: Block, destinations: readonly Destination[]): void {
    const needsDenseArrays = ({ operation, results }: Statement) =>
      operation.kind === "reshape"
        ? operation.shape.length !== operation.array.shape.length
        : operation.kind === "loop" &&
          results.some((each) => isArray(each) && !previousVersion(this.definitions, each));
    this.padsRows = !someStatement(body.statements, needsDenseArrays);
    super.run(body, destinations);
  }

  protected override staysClose(): boolean {
    return true;
  }

  /** With rows of an odd length, the elements of a column are in different banks. */
  protected override scratch(type: Type, hint: string, reason?: string): Variable {
    const { element, shape } = type;
    const [length] = shape.slice(1).slice(-1);
    if (!this.padsRows || this.isInThread || length?.kind !== "constant" || BigInt(length.value) % 16n !== 0n)
      return super.scratch(type, hint, reason);
    this.remark("its rows are padded in shared memory, so that columns are quick too");
    const padded = super.scratch({ element, shape: shape.with(-1, i64(BigInt(length.value) + 1n)) }, hint, reason);
    return asArray(
      this.b.slice(
        padded,
        shape.map((size) => range(i64(0), size)),
      ),
    );
  }

  /** Arrays that only trade places from one iteration to the next are not copied. */
  protected override doubleBuffered(loop: Loop): readonly Atom[] {
    const { parameters, body } = loop;
    const sources = body.results.map((result) => firstVersion(this.definitions, result));
    const trades = parameters.every(
      (parameter) =>
        !isArray(parameter) ||
        (sources.includes(parameter) && !parameter.shape.some((size) => parameters.some((other) => other === size))),
    );
    const isKnown = (size: Atom) => this.isKnown(this.atom(size));
    if (this.isInThread || !trades || !parameters.every(({ shape }) => shape.every(isKnown)))
      return super.doubleBuffered(loop);
    if (parameters.some((parameter, at) => isArray(parameter) && sources[at] !== parameter))
      this.remark("its arrays trade places, and are not copied");
    const isShared = (value: Atom) => {
      const first = firstVersion(this.b.definitions, value);
      return !this.isKnown(first) && this.b.definitions.operation(first)?.kind === "scratch";
    };
    const initial = this.atoms(loop.initial).map((value, at) =>
      isArray(value) && sources[at] !== parameters[at] && !isShared(value)
        ? this.copied(asArray(value), "the array that a loop carries")
        : value,
    );
    return this.loop({ ...loop, initial }, parameters, () => {
      this.atoms(parameters).forEach((parameter, at) => this.initials.set(parameter, initial[at]));
      return this.block(body);
    });
  }

  protected override sweep(statement: Statement<Sweep>): readonly Atom[] {
    if (this.isInThread || statement.operation.sequential) return super.sweep(statement);
    const flat = this.collapsed(statement);
    this.isInThread = true;
    const results = flat ?? super.sweep(statement);
    this.isInThread = false;
    return results;
  }

  /** Collapses a nest of maps into one sweep, so that the team shares out all of it. */
  private collapsed(statement: Statement<Sweep>): readonly Atom[] | undefined {
    const { b } = this;
    const { targets, body, fused } = statement.operation;
    const nest = isDimension(statement) ? deepened({ space: [statement.operation], targets, body, fused }) : undefined;
    if (!nest || nest.space.length === 1 || nest.body.results.some(isArray)) return undefined;
    const widths = this.atoms(widthsOf(nest));
    const arrays = statement.results.slice(targets.length).map((array) => this.memoryFor(array));
    return b.sweep({ width: b.multiply(...widths), targets: [...this.arrays(targets), ...arrays] }, (position) => {
      const indices = unravel(b, position, widths);
      b.noteFused(nest.fused);
      this.bind(indicesOf(nest), indices);
      this.isInThread = true;
      this.block(nest.body).forEach((value, at) => b.accumulate([arrays[at]], indices, [value]));
      return [];
    });
  }
}
