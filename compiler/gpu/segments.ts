/**
 * A nest whose body is one reduction or scan. Each iteration of the nest is a segment, and there may be just one.
 *
 * Short segments get a thread each, and longer ones a block. When segments are too few to fill the device, each is
 * cut into chunks: a reduction then reduces the chunks' results, and a scan first finds what each chunk starts from.
 * On CUDA such a scan takes one pass, in which each chunk waits for the total of those before it.
 */
import {
  asArray,
  type Atom,
  bool,
  i64,
  is,
  isArray,
  isConstant,
  type Operator,
  type Prefix,
  type Schedule,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import type { Rewriter } from "../core/rewrite.ts";
import { hasLoops, isIndependent, isLight, prefixOf, writeElements, writesOutside } from "../core/sweeps.ts";
import { contains, someStatement, usesAny } from "../core/traverse.ts";
import { accessOf, readsInCommon } from "./access.ts";
import { type Chunks, chunksOf, chunksOfSize } from "./chunks.ts";
import type { Host } from "./host.ts";
import { inLanes } from "./lanes.ts";
import { sharedBytes } from "./launch.ts";
import { copierAt, invariantIn, makeNest, type Nest, widthsOf } from "./nest.ts";
import { inPatches } from "./patches.ts";
import { mostThreads } from "./resources.ts";
import { scanShape } from "./scans.ts";
import { narrowTeams, teamsFor, wholeBlocks } from "./teams.ts";
import { plainThreads } from "./threads.ts";

export interface Segments {
  readonly nest: Nest;
  readonly before: readonly Statement[];
  readonly sweep: Statement<Sweep>;
  readonly after: readonly Statement[];
}

export function segmentsOf(nest: Nest): Segments | undefined {
  const { statements, results } = nest.body;
  const at = statements.findIndex((statement) => !isLight(statement));
  const sweep = statements[at];
  if (!sweep || !is(sweep, "sweep")) return undefined;
  const { operation } = sweep;
  if (isIndependent(operation) || operation.sequential || operation.targets.length > 0) return undefined;
  const after = statements.slice(at + 1);
  const mapped = new Set(sweepParts(sweep).mapped);
  const isInvariant = invariantIn(nest);
  const isSimple =
    isInvariant(operation.width) &&
    !contains(after, "sweep", "loop", "scratch", "literal") &&
    !after.some((statement) => usesAny(statement, mapped)) &&
    [...mapped].every(({ shape }) => shape.every(isInvariant)) &&
    results.every((result) => !isArray(result) || mapped.has(result));
  return isSimple ? { nest, before: statements.slice(0, at), sweep, after } : undefined;
}

/** A block needs about this many elements to be worth starting. */
const shortSegment = 32;
const shortRow = 5;
const leastBlockChunk = 2048;
const leastThreadChunk = 32;
/** Every GPU gives a block this much: OpenCL 1.2 promises twice as much. */
const leastSharedBytes = 16384n;

export function runSegments(host: Host, segments: Segments): readonly Atom[] {
  const { nest, sweep } = segments;
  const { mapped } = sweepParts(sweep);
  const makesColumns =
    mapped.length > 0 &&
    mapped.every(({ shape }) => shape.length === 1) &&
    accessOf(host.b.definitions, nest, sweep.operation) === "columns";
  return makesColumns ? withRowsInterleaved(host, segments) : chooseVersion(host, segments);
}

/** Segments that read neighbouring elements write neighbouring ones too, and the results are transposed views. */
function withRowsInterleaved(host: Host, { nest, before, sweep, after }: Segments): readonly Atom[] {
  const { b } = host;
  const { mapped, reduced } = sweepParts(sweep);
  const { width, reductions } = sweep.operation;
  const widths = widthsOf(nest);
  const placed = <Item>(segment: readonly Item[], step: Item) => segment.toSpliced(-1, 0, step);
  const arrays = mapped.map(({ element, hint }) => b.name(b.scratch({ element, shape: placed(widths, width) }), hint));
  const scalars = nest.body.results.filter((result) => !isArray(result));
  const writing = makeNest(b, widths, [...nest.targets, ...arrays], (segment) => {
    const copier = copierAt(b, nest, segment);
    copier.statements(before);
    b.noteFused([sweep.origin]);
    const totals = b.sweep({ width, reductions: reductions.map((operator) => copier.operator(operator)) }, (index) => {
      const { operands, rows } = copier.iteration(sweep, index);
      rows.forEach((row, at) => b.accumulate([arrays[at]], placed<Atom>(segment, index), [row]));
      return operands;
    });
    copier.bind(reduced, totals);
    return copier.block({ statements: after, results: scalars });
  });
  host.remark("its results are stored transposed, so that neighbouring threads write neighbouring elements");
  const results = [...host.extraction.parallelise(writing)];
  const [targets, filled] = [results.splice(0, nest.targets.length), results.splice(0, arrays.length)];
  const order = placed([...widths.keys()], widths.length);
  const result = (atom: Atom) =>
    isArray(atom) ? b.permute(asArray(filled[mapped.indexOf(atom)]), order) : results[scalars.indexOf(atom)];
  return [...targets, ...nest.body.results.map(result)];
}

function chooseVersion(host: Host, segments: Segments): readonly Atom[] {
  const { b } = host;
  const { nest, sweep } = segments;
  const { width } = sweep.operation;
  const count = b.multiply(...widthsOf(nest));
  const isSingle = isConstant(count, 1n);
  const bytes = sharedBytes(host, nest);
  const isInvariant = invariantIn(nest);
  const variesInSize = (statement: Statement) =>
    !isLight(statement) && statement.results.some(({ shape }) => !shape.every(isInvariant));
  // The bounds on such sizes may rest on that of the index, which is not known once it is an offset in a chunk.
  if (someStatement([sweep], variesInSize)) {
    const inThreads = () => plainThreads(host, nest);
    if (!bytes) return inThreads();
    return host.choose(host.fits(bytes), () => host.launch(nest, teamsFor(host, count, width, bytes)), inThreads);
  }
  const prefix = prefixOf(sweep.operation);
  const alwaysFits = bytes?.kind === "constant" && BigInt(bytes.value) <= leastSharedBytes;
  const chained =
    alwaysFits && prefix && host.context.backend === "cuda" ? () => inOnePass(host, segments, prefix) : undefined;
  if (isSingle && chained) return chained();
  const access = isSingle ? "rows" : accessOf(b.definitions, nest, sweep.operation);
  const plenty = b.primitive(
    "select",
    host.cooperative,
    isSingle ? host.perUnit(256) : host.threshold("threads_enough", 32768),
    host.perUnit(8),
  );
  const wanted = b.primitive("select", host.cooperative, b.multiply(plenty, i64(8)), plenty);
  const whole = () => inPatches(host, nest, () => plainThreads(host, nest));
  const byThreads = () => {
    // With threads enough to occupy the device, cutting still hides latency, but only long chunks repay their partial results.
    const least = b.primitive("select", host.below(count, plenty), i64(leastThreadChunk), i64(16 * leastThreadChunk));
    // Finer chunks even out the load, but a sweep down columns is bound by memory, to which their results add.
    const finer = i64(access === "columns" ? 1 : 4);
    const chunks = () => chunksOf(host, width, least, b.divideUp(b.multiply(wanted, finer), count));
    const isCut = b.all(
      host.atLeast(count, 1),
      host.below(count, wanted),
      host.atLeast(width, b.multiply(least, i64(8))),
    );
    return host.choose(
      isCut,
      () => new Chunking(host, segments, chunks(), { kind: "threads" }).run(),
      () => (access === "rows" ? inLanes(host, segments, whole) : whole()),
    );
  };
  if (!bytes) return byThreads();
  const isCommon =
    !isSingle &&
    !prefix &&
    sweep.operation.reductions.every(({ commutative }) => commutative) &&
    readsInCommon(b.definitions, nest, sweep.operation);
  const byBlocks = () => {
    const chunks = () => chunksOf(host, width, i64(leastBlockChunk), b.divideUp(host.perUnit(16), count));
    const isCut = b.all(
      host.atLeast(count, 1),
      host.below(count, host.perUnit(4)),
      host.atLeast(width, 4 * leastBlockChunk),
    );
    return host.choose(isCut, chained ?? (() => new Chunking(host, segments, chunks(), wholeBlocks(host)).run()), () =>
      host.launch(nest, (isCommon ? narrowTeams : teamsFor)(host, count, width, bytes)),
    );
  };
  // Part of a warp for each segment hides latency as chunks do, and leaves no partial results in memory.
  const suitsParts = b.all(bool(isCommon), host.hasWarps, host.atLeast(width, 128 * leastThreadChunk));
  const neither = b.primitive("select", suitsParts, wanted, plenty);
  const fewerThan = { rows: undefined, columns: i64(8), neither }[access];
  // A thread that writes a row of its own does so an element at a time, which costs more than reading one.
  const writesRows = access === "rows" && sweepParts(sweep).mapped.length > 0;
  const shortest = b.primitive("select", b.all(host.hasWarps, bool(writesRows)), i64(shortRow), i64(shortSegment));
  const suitsBlocks = isSingle
    ? []
    : [host.atLeast(width, shortest), ...(fewerThan ? [host.below(count, fewerThan)] : [])];
  const fits = alwaysFits ? host.cooperative : host.fits(bytes);
  // Where blocks take every long segment, threads get only short ones, and need no version that cuts them.
  const threadsGetLong = fewerThan !== undefined || fits.kind !== "constant";
  return host.choose(
    b.all(fits, ...suitsBlocks),
    byBlocks,
    threadsGetLong ? byThreads : () => plainThreads(host, nest),
  );
}

/** Tiles are as large as registers allow, but smaller where that would leave compute units without one. */
function inOnePass(host: Host, segments: Segments, prefix: Statement<Prefix>): readonly Atom[] {
  const { b } = host;
  const { operation } = segments.sweep;
  host.remark("scanned in one pass, with look-back between blocks");
  const shape = scanShape(b.definitions, operation, prefix, true);
  const round = i64(mostThreads * shape.length);
  const total = b.multiply(...widthsOf(segments.nest), operation.width);
  // Every tile lengthens the chain, so a thread takes a few iterations unless they are long.
  const fewest = i64(hasLoops(operation.body.statements) ? 1 : Math.ceil(4 / shape.length));
  const wanted = b.primitive("max", b.primitive("quot", total, b.multiply(host.perUnit(3), round)), fewest);
  const candidates = [1, 2, 4, 6, 8, 12].filter((rounds) => rounds <= shape.rounds);
  const most = b.primitive("min", host.size("scan_rounds", shape.rounds, candidates), i64(shape.rounds));
  const size = b.name(b.multiply(round, b.primitive("min", wanted, most)), "tile_size");
  return new Chunking(host, segments, chunksOfSize(host, operation.width, size), { kind: "chained", ...shape }).run();
}

class Chunking {
  private readonly host: Host;
  private readonly segments: Segments;
  private readonly chunks: Chunks;
  private readonly schedule: Schedule;
  private readonly by: Schedule["kind"];
  /** For threads the chunk is the outermost dimension, so that neighbouring threads stay on neighbouring segments. */
  private readonly space: readonly Atom[];

  constructor(host: Host, segments: Segments, chunks: Chunks, schedule: Schedule) {
    this.host = host;
    this.segments = segments;
    this.chunks = chunks;
    this.schedule = schedule;
    this.by = schedule.kind;
    this.space = this.position(widthsOf(segments.nest), chunks.count);
  }

  private position(segment: readonly Atom[], chunk: Atom): Atom[] {
    return this.by === "threads" ? [chunk, ...segment] : [...segment, chunk];
  }

  run(): readonly Atom[] {
    const { b } = this.host;
    const { nest, sweep, after } = this.segments;
    const { mapped, reduced } = sweepParts(sweep);
    const starts = this.by === "chained" ? undefined : this.starts();
    const arrays = mapped.map(({ element, shape, hint }) =>
      b.name(b.scratch({ element, shape: [...widthsOf(nest), ...shape] }), hint),
    );
    const results = this.overChunks([...nest.targets, ...arrays], (copier, segment, chunk) =>
      this.chunk(copier, segment, chunk, arrays, starts),
    );
    const targets = results.slice(0, nest.targets.length).filter(isArray);
    const filled = results.slice(targets.length, targets.length + arrays.length);
    const partials = results.slice(targets.length + arrays.length);
    const scalars = nest.body.results.filter((result) => !isArray(result));
    const finish = () =>
      this.overSegments(targets, (copier, segment) => {
        const reductions = sweep.operation.reductions.map((operator) => copier.operator(operator));
        copier.bind(
          reduced,
          b.sweep({ width: this.chunks.count, reductions }, (chunk) => this.read(partials, segment, chunk)),
        );
        return copier.block({ statements: after, results: scalars });
      });
    const finished = after.length + scalars.length > 0 ? finish() : targets;
    const result = (atom: Atom) =>
      isArray(atom) ? filled[mapped.indexOf(atom)] : finished[targets.length + scalars.indexOf(atom)];
    return [...finished.slice(0, targets.length), ...nest.body.results.map(result)];
  }

  private read(arrays: readonly Atom[], segment: readonly Atom[], chunk: Atom): Atom[] {
    return arrays.map((array) => this.host.b.index(array, this.position(segment, chunk)));
  }

  private enter(segment: readonly Atom[], targets?: readonly Variable[]): Rewriter {
    const copier = copierAt(this.host.b, this.segments.nest, segment, targets);
    copier.statements(this.segments.before);
    this.host.b.noteFused([this.segments.sweep.origin]);
    return copier;
  }

  private overChunks(
    targets: readonly Variable[],
    build: (copier: Rewriter, segment: Atom[], chunk: Atom) => readonly Atom[],
  ) {
    const { host, by } = this;
    const nest = makeNest(host.b, this.space, targets, (indices) => {
      const [chunk] = indices.splice(by === "threads" ? 0 : -1, 1);
      return build(this.enter(indices), indices, chunk);
    });
    return host.launch(nest, this.schedule, { reason: "partial results" });
  }

  private overSegments(targets: readonly Variable[], build: (copier: Rewriter, segment: Atom[]) => readonly Atom[]) {
    const { host } = this;
    const widths = widthsOf(this.segments.nest);
    const nest = makeNest(host.b, widths, targets, (segment) =>
      build(this.enter(segment, targets.length > 0 ? targets : undefined), segment),
    );
    const bytes = sharedBytes(host, nest);
    const inBlocks = () =>
      host.launch(nest, teamsFor(host, host.b.multiply(...widths), this.chunks.count, bytes ?? i64(0)));
    if (this.by !== "threads") return inBlocks();
    const inThreads = () => plainThreads(host, nest);
    return bytes
      ? host.choose(host.b.all(host.fits(bytes), host.atLeast(this.chunks.count, shortSegment)), inBlocks, inThreads)
      : inThreads();
  }

  /** For a scan: the total of each chunk and those before it, indexed by segment and then chunk. */
  private starts(): readonly Atom[] | undefined {
    const { b } = this.host;
    const { index, body } = this.segments.sweep.operation;
    const prefix = prefixOf(this.segments.sweep.operation);
    if (!prefix) return undefined;
    const { operator, values } = prefix.operation;
    const scanned = body.statements
      .slice(0, body.statements.indexOf(prefix))
      .filter((each) => writesOutside([each]).length === 0);
    const totals = this.overChunks([], (copier, _, chunk) => {
      const { start, width } = this.chunks.rangeOf(chunk);
      return b.sweep({ width, reductions: [copier.operator(operator)] }, (offset) => {
        copier.bind([index], [b.add(start, offset)]);
        return copier.block({ statements: scanned, results: values });
      });
    });
    return this.overSegments([], (copier, segment) =>
      b.sweep({ width: this.chunks.count }, (chunk) =>
        b.prefix(copier.operator(operator), this.read(totals, segment, chunk)),
      ),
    );
  }

  private chunk(
    copier: Rewriter,
    segment: Atom[],
    chunk: Atom,
    arrays: readonly Variable[],
    starts: readonly Atom[] | undefined,
  ) {
    const { b } = this.host;
    const { sweep } = this.segments;
    const startOf = ({ neutral }: Operator, totals: readonly Atom[]) =>
      b.branch(
        b.primitive("lt", i64(0), chunk),
        () => totals.map((array) => b.index(array, [...segment, b.subtract(chunk, i64(1))])),
        () => copier.atoms(neutral),
      );
    const statements = sweep.operation.body.statements.map((statement) =>
      starts && is(statement, "prefix")
        ? {
            ...statement,
            operation: { ...statement.operation, initial: startOf(statement.operation.operator, starts) },
          }
        : statement,
    );
    const part = { ...sweep, operation: { ...sweep.operation, body: { ...sweep.operation.body, statements } } };
    const { start, width } = this.chunks.rangeOf(chunk);
    const reductions = sweep.operation.reductions.map((operator) => copier.operator(operator));
    return b.sweep({ width, reductions }, (offset) => {
      const index = b.add(start, offset);
      const { operands, rows } = copier.iteration(part, index);
      rows.forEach((row, at) => writeElements(b, arrays[at], [...segment, index], row));
      return operands;
    });
  }
}
