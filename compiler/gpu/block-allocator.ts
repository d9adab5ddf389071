/** Allocation in a body that a team of threads runs, whose arrays are in shared memory. */
import { firstVersion } from "../core/aliases.ts";
import { asArray, type Atom, type Block, is, isArray, type Loop, type Statement, type Sweep } from "../core/ir.ts";
import { unravel } from "../core/sweeps.ts";
import { KernelAllocator } from "../memory/kernel-allocator.ts";
import { deepened, indicesOf, isDimension, widthsOf } from "./nest.ts";

export class BlockAllocator extends KernelAllocator {
  private isInThread = false;

  /** A row that a loop works on stays in shared memory until it is done. */
  protected override makerOf(array: Atom, block: Block): Atom | undefined {
    const statement = this.definitions.statement(array);
    const isWorkedOn = statement && is(statement, "loop") && !this.isInThread && block === this.body;
    return isWorkedOn ? undefined : super.makerOf(array, block);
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
    const initial = this.atoms(loop.initial).map((value, at) =>
      isArray(value) && sources[at] !== parameters[at]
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
