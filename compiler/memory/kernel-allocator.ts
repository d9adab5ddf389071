/**
 * Allocation inside a kernel, where nothing can be allocated at run time. Every array has one fixed place, whose size
 * the host knows before the launch, so that the host can make room for all threads at once.
 *
 * A loop that makes a new array in each iteration is double buffered: the new array is copied over the old one.
 * Both sides of a branch build their result in the same place.
 */
import { firstVersion, previousVersion } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  type Block,
  type Branch,
  i64,
  is,
  isArray,
  type Loop,
  range,
  type Statement,
  type Type,
  type Variable,
} from "../core/ir.ts";
import { isSmall } from "../gpu/resources.ts";
import type { PassContext } from "../passes/pass.ts";
import { Allocator, type Destination } from "./allocate.ts";

export class KernelAllocator extends Allocator {
  /** False once an array turns up whose size has no bound that the host knows. */
  isRegular = true;
  private body: Block | undefined;
  private readonly context: PassContext;
  private readonly hostDepth: number;
  private readonly bounds: readonly Atom[];

  /** Copies IR that `b` made. `bounds` are the host's integers, which may bound sizes that vary. */
  constructor(b: Builder, hostDepth: number, bounds: readonly Atom[], context: PassContext) {
    super(b, b.definitions, context.switches.coalescing);
    this.context = context;
    this.hostDepth = hostDepth;
    this.bounds = bounds;
  }

  run(body: Block, destinations: readonly Destination[]): void {
    this.body = body;
    this.deliver(body, body.results, destinations, () => this.block(body));
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    if (op.kind === "trace") return [];
    if (op.kind === "loop") return this.doubleBuffered(op);
    if (is(statement, "branch")) return this.joined(statement);
    if (op.kind !== "literal") return super.rewrite(statement);
    return [
      op.rows.reduce(
        (array: Variable, row, at) => this.b.update(array, [i64(at)], this.atom(row)),
        this.memoryFor(results[0]),
      ),
    ];
  }

  /** Whether a row that a loop works on is better off where it is made than in its place in the result. */
  protected staysClose(row: Atom): boolean {
    return isSmall(row);
  }

  protected override makerOf(array: Atom, block: Block): Atom | undefined {
    const isWorkedOn = block === this.body && this.definitions.operation(array)?.kind === "loop";
    return isWorkedOn && this.staysClose(array) ? undefined : super.makerOf(array, block);
  }

  protected remark(message: string): void {
    this.context.remark(this.b.origin, true, message);
  }

  protected isKnown(size: Atom): boolean {
    return this.b.depthOf(size) <= this.hostDepth;
  }

  protected override scratch(type: Type, hint: string, reason?: string): Variable {
    const { b } = this;
    const isKnown = (size: Atom) => this.isKnown(size);
    if (type.shape.every(isKnown)) return super.scratch(type, hint, reason);
    const bounds = type.shape.map((size) =>
      isKnown(size) ? size : this.bounds.find((bound) => b.facts.provesGap(size, bound, 0n)),
    );
    if (!bounds.every((bound) => bound !== undefined)) {
      this.isRegular = false;
      return b.scratch(type);
    }
    const most = b.multiply(...bounds);
    const room = super.scratch({ element: type.element, shape: [most] }, hint, reason);
    return asArray(b.reshape(b.slice(room, [range(i64(0), b.multiply(...type.shape))]), type.shape));
  }

  protected doubleBuffered(loop: Loop): readonly Atom[] {
    const { b } = this;
    const { parameters, body } = loop;
    if (parameters.some(({ shape }) => shape.some((size) => parameters.some((other) => other === size)))) {
      this.isRegular = false;
      return this.loop(loop);
    }
    const reason = "the array that a loop carries";
    const initial = this.atoms(loop.initial).map((value, at) =>
      isArray(value) && firstVersion(this.definitions, body.results[at]) !== parameters[at]
        ? this.copied(value, reason)
        : value,
    );
    return this.loop({ ...loop, initial }, parameters, () => {
      const own = this.atoms(parameters);
      own.forEach((parameter, at) => this.initials.set(parameter, initial[at]));
      const buffers = own.map((parameter) => (isArray(parameter) ? b.opaque(parameter) : undefined));
      const isInPlace = (value: Atom, at: number) => !isArray(value) || firstVersion(b.definitions, value) === own[at];
      const isNew = (value: Atom) => b.definitions.operation(this.memoryOf(value))?.kind === "scratch";
      const next = this.block(body).map((value, at) =>
        isInPlace(value, at) || isNew(value) ? value : this.copied(asArray(value), reason),
      );
      return next.map((value, at) => {
        const buffer = buffers[at];
        return !buffer || isInPlace(value, at) ? value : this.overwrite(buffer, value);
      });
    });
  }

  private joined(statement: Statement<Branch>): readonly Atom[] {
    const { results, operation } = statement;
    const moved = [...results.keys()].filter(
      (at) => isArray(results[at]) && !previousVersion(this.definitions, results[at]),
    );
    if (moved.some((at) => results[at].shape.some((size) => results.some((other) => other === size)))) {
      this.isRegular = false;
      return this.copy(statement);
    }
    const places = moved.map((at) => this.memoryFor(results[at], "the result of a branch"));
    const side = (block: Block) => () => {
      let values: Atom[] = [];
      const ofMoved = (atoms: readonly Atom[]) => moved.map((at) => atoms[at]);
      const views = places.map((place) => () => place);
      const built = this.builtIn(block, ofMoved(block.results), views, () =>
        ofMoved((values = [...this.block(block)])),
      );
      moved.forEach((at, position) => (values[at] = built[position]));
      return values;
    };
    return this.b.branch(this.atom(operation.condition), side(operation.whenTrue), side(operation.whenFalse));
  }
}
