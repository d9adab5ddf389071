/**
 * Gives each thread a patch of neighbouring elements, where these share reads or work, as in a stencil or a window.
 *
 * Patches cover only the interior, which keeps a margin from the edges. Tests for the edges are known to fail there, so
 * they fall away. In the same launch, further threads compute what is left, an element each.
 */
import { type Atom, type Block, i64, is, isArray, type Statement, type Variable } from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { isSlow } from "../core/primitives.ts";
import { hasLoops, unravel, writesOutside } from "../core/sweeps.ts";
import { countStatements, dependents, forEachStatement } from "../core/traverse.ts";
import { withoutDeadCode } from "../passes/dead-code.ts";
import { assumeInterior, bestMargin, IndexWidener, mostWidened, widestMargin } from "../passes/interiors.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import type { Host, Version } from "./host.ts";
import { inLockstep, runsInStep } from "./lockstep.ts";
import { copierAt, enter, indicesOf, makeNest, type Nest, widthsOf } from "./nest.ts";
import { cudaWarp, vectorBytes } from "./resources.ts";

/** A size for each of the nest's last one or two dimensions. */
type Patch = readonly number[];

/** In statements: of the body as it is, and of all its copies in a patch. */
const largestBody = 600;
const largestPatch = 700;
/** By default, patches are used if there are this many. */
const leastPatches = 49152;

export function inPatches(host: Host, nest: Nest, otherwise: Version): readonly Atom[] {
  const patcher = Patcher.of(host, nest);
  const patches = patcher?.patches() ?? [];
  if (!patcher || patches.length === 0) return otherwise();
  host.remark("each thread computes a patch of neighbouring elements, which share their reads");
  const [first, second] = patches.map((patch) => () => patcher.launch(patch));
  return host.choose(
    host.cooperative,
    second ? () => host.choose(patcher.isAligned(patches[0]), first, second) : first,
    otherwise,
  );
}

class Patcher {
  private readonly host: Host;
  private readonly nest: Nest;
  /** The widths of the dimensions that are cut into patches. */
  private readonly widths: readonly Atom[];
  private readonly varying: ReadonlySet<Atom>;
  private margin = 0;
  /** The sizes of the rows that neighbouring columns read. */
  private readonly rowSizes = new Set<Atom>();

  private constructor(host: Host, nest: Nest) {
    this.host = host;
    this.nest = nest;
    this.widths = widthsOf(nest).slice(-2);
    this.varying = dependents(indicesOf(nest).slice(-2), nest.body.statements);
  }

  static of(host: Host, nest: Nest): Patcher | undefined {
    const { statements, results } = nest.body;
    const isNarrow = (width: Atom) => width.kind === "constant" && BigInt(width.value) < 4 * widestMargin;
    if (results.some(isArray) || widthsOf(nest).slice(-2).some(isNarrow) || countStatements(statements) > largestBody)
      return undefined;
    const patcher = new Patcher(host, nest);
    const writes: Statement[] = writesOutside(statements).filter(({ operation }) => !operation.operator);
    const others = statements.filter((statement) => !writes.includes(statement));
    return runsInStep(others, patcher.varying) ? patcher : undefined;
  }

  /** The patches worth having: one along the rows, for vector reads, and one down the columns. */
  patches(): Patch[] {
    const ones = this.widths.map(() => 1);
    const sizeAt = (margin: number) => {
      this.margin = margin;
      return countStatements(this.trial(ones).block.statements);
    };
    this.margin = bestMargin(sizeAt);
    const { block, firsts } = this.trial(ones);
    const elementBytes = this.steppedBytes(block, firsts[firsts.length - 1]);
    if (elementBytes === undefined) return [];
    const columns = Math.min(8, vectorBytes / elementBytes);
    const gains = (patch: Patch) =>
      costOf(block) > 0 && 8 * costOf(this.trial(patch).block) <= 7 * patch.reduce(times) * costOf(block);
    const fits = (patch: Patch) => patch.reduce(times) * countStatements(block.statements) <= largestPatch;
    const isLooped = hasLoops(block.statements);
    const flat = this.widths.length === 1;
    const along = (
      flat
        ? [[columns]]
        : [
            [2, columns],
            [1, columns],
            [1, 2],
          ]
    ).find(fits);
    const down =
      flat || isLooped
        ? undefined
        : [
            [4, 1],
            [2, 1],
          ].find(fits);
    const isStencil = this.margin > 0 || (along !== undefined && gains(along) && (isLooped || gains(down ?? along)));
    // Without a margin or a loop, what only the columns share is found when the kernel is generated.
    if (!isStencil || (flat && !isLooped && this.margin === 0)) return [];
    return [along, down].filter((patch) => patch !== undefined);
  }

  isAligned(patch: Patch): Atom {
    const { b } = this.host;
    const columns = i64(patch[patch.length - 1]);
    return b.all(...[...this.rowSizes].map((size) => b.primitive("eq", b.primitive("rem", size, columns), i64(0))));
  }

  /** The size of the widest element that the columns read, or nothing if they do not read neighbouring ones. */
  private steppedBytes({ statements }: Block, column: Variable): number | undefined {
    const { definitions } = this.host.b;
    const stepping: ReadonlySet<Atom> = dependents([column], statements);
    const sizes = this.nest.body.results.map(({ element }) => byteSize[element]);
    let isContiguous = true;
    forEachStatement(statements, (statement) => {
      if (!is(statement, "index") || !statement.operation.indices.some((index) => stepping.has(index))) return;
      const { array, indices } = statement.operation;
      const line = P.linearIn(definitions.polynomial(indices[indices.length - 1]), column);
      const others = [...indices.slice(0, -1), ...P.variablesOf(line?.rest ?? [])];
      isContiguous &&= !!line && P.asInteger(line.slope) === 1n && !others.some((each) => stepping.has(each));
      sizes.push(byteSize[array.element]);
      const [rowSize] = array.shape.slice(1).slice(-1);
      if (rowSize && this.host.b.depthOf(rowSize) <= this.host.b.depth) this.rowSizes.add(rowSize);
    });
    return isContiguous && sizes.length > 0 ? Math.max(...sizes) : undefined;
  }

  private trial(patch: Patch): { block: Block; firsts: Variable[] } {
    const { b } = this.host;
    let firsts: Variable[] = [];
    const { body } = b.iterations(widthsOf(this.nest), (indices) => {
      firsts = indices.slice(-patch.length);
      return this.interior(indices.slice(0, -patch.length), firsts, patch).flatMap(({ values }) => values);
    });
    return { block: withoutDeadCode(body), firsts };
  }

  /** Emits the patch that starts at `firsts`. */
  private interior(outer: readonly Atom[], firsts: readonly Variable[], patch: Patch) {
    const { nest, widths, margin } = this;
    const { b } = this.host;
    firsts.forEach((first, at) => assumeInterior(b, first, patch[at], widths[at], margin));
    const places = firsts.reduce(
      (all: Atom[][], first, at) =>
        all.flatMap((place) => Array.from({ length: patch[at] }, (_, step) => [...place, b.add(first, i64(step))])),
      [[...outer]],
    );
    const small = new Set([...widths, ...places.flatMap((place) => place.slice(outer.length))]);
    const copiers = places.map((place) => enter(new IndexWidener(b, small), nest, place));
    return inLockstep(b, copiers, nest.body, this.varying).map((values, at) => ({ place: places[at], values }));
  }

  launch(patch: Patch): readonly Atom[] {
    const { host, nest, widths, margin } = this;
    const { b } = host;
    const all = widthsOf(nest);
    const starts = patch.map((size, at) => i64(at === patch.length - 1 ? Math.ceil(margin / size) * size : margin));
    const isWorthIt = b.all(
      host.atLeast(b.multiply(...all), host.threshold("patches_enough", leastPatches * patch.reduce(times))),
      ...widths.map((width, at) =>
        b.all(host.atLeast(width, b.add(starts[at], i64(margin))), host.below(width, mostWidened)),
      ),
    );
    const counts = widths.map((width, at) => {
      const room = b.subtract(width, b.add(starts[at], i64(margin)));
      return b.name(b.primitive("select", isWorthIt, b.primitive("quot", room, i64(patch[at])), i64(0)), "patches");
    });
    const covered = counts.map((count, at) => b.multiply(count, i64(patch[at])));
    const rest = b.name(b.subtract(b.multiply(...widths), b.multiply(...covered)), "edge_elements");
    // The edges come first, as they take longer. Patches start at a new warp, unless that would idle many threads.
    const warp = i64(cudaWarp);
    const edges = b.primitive("select", host.below(rest, 4 * cudaWarp), rest, b.multiply(b.divideUp(rest, warp), warp));
    const arrays = nest.body.results.map(({ element }) => b.scratch({ element, shape: all }));
    const store = (place: readonly Atom[], values: readonly Atom[]) =>
      values.forEach((value, at) => b.accumulate([arrays[at]], place, [value]));
    const space = [...all.slice(0, -widths.length), b.add(edges, b.multiply(...counts))];
    const patched = makeNest(b, space, [...nest.targets, ...arrays], (indices) => {
      const [outer, [position]] = [indices.slice(0, -1), indices.slice(-1)];
      const inPatch = () => {
        const own = unravel(b, b.subtract(b.opaque(position), edges), counts);
        const firsts = own.map((index, at) => b.opaque(b.add(starts[at], b.multiply(index, i64(patch[at])))));
        for (const { place, values } of this.interior(outer, firsts, patch)) store(place, values);
        return [];
      };
      const atEdge = () => {
        b.when(host.below(position, rest), () => {
          const place = [...outer, ...this.edgePlace(b.opaque(position), starts, covered)];
          store(place, copierAt(b, nest, place).block(nest.body));
        });
        return [];
      };
      return b.branch(host.below(position, edges), atEdge, inPatch);
    });
    return host.launch(patched, { kind: "threads", patch });
  }

  /** Numbers the elements outside the interior: first the whole rows above and below it, then those beside it. */
  private edgePlace(position: Atom, starts: readonly Atom[], covered: readonly Atom[]): readonly Atom[] {
    const { host, widths } = this;
    const { b } = host;
    const around = (index: Atom, at: number) =>
      b.primitive("select", host.below(index, starts[at]), index, b.add(index, covered[at]));
    if (widths.length === 1) return [around(position, 0)];
    const [rows, columns] = widths.map((width, at) => b.subtract(width, covered[at]));
    const inRows = b.multiply(rows, widths[1]);
    const aboveOrBelow = () => {
      const [row, column] = unravel(b, b.opaque(position), [rows, widths[1]]);
      return [around(row, 0), column];
    };
    const beside = () => {
      const [row, column] = unravel(b, b.subtract(b.opaque(position), inRows), [covered[0], columns]);
      return [b.add(starts[0], row), around(column, 1)];
    };
    return b.branch(host.below(position, inRows), aboveOrBelow, beside);
  }
}

const times = (product: number, factor: number) => product * factor;

/** Counts reads and slow operations, which are what sharing saves. One in a loop counts many times. */
function costOf({ statements }: Block): number {
  return statements.reduce((cost, { operation }) => {
    if (operation.kind === "index") return cost + 1;
    if (operation.kind === "primitive") return cost + (isSlow(operation.name) ? 1 : 0);
    if (operation.kind === "branch") return cost + costOf(operation.whenTrue) + costOf(operation.whenFalse);
    return "body" in operation ? cost + 16 * costOf(operation.body) : cost;
  }, 0);
}
