/**
 * Chooses how a nest runs. Where the best way depends on sizes, it emits several versions and the tests between them:
 * a thread for each iteration, a block for each iteration, or the nest distributed over its body.
 */
import { type Atom, bool, i64, is, isArray, isConstant, type Statement, type Sweep } from "../core/ir.ts";
import { hasParallelism, writesOutside } from "../core/sweeps.ts";
import { nestedIn, someStatement } from "../core/traverse.ts";
import { flattening } from "../flatten/flatten.ts";
import { accessOf } from "./access.ts";
import { inTiles } from "./contraction.ts";
import { distribution, isDeep } from "./distribute.ts";
import { needsFission, withFission } from "./fission.ts";
import type { Host, Version } from "./host.ts";
import { runsInThreads, sharedBytes } from "./launch.ts";
import { deepened, invariantIn, type Nest, widthsOf } from "./nest.ts";
import { runSegments, segmentsOf } from "./segments.ts";
import { teamsFor } from "./teams.ts";
import { inThreads, plainThreads, withRowsShared } from "./threads.ts";

/** `onHost` is the last resort, for a nest that no kernel can run. */
export function versions(host: Host, shallow: Nest, onHost: (nest: Nest) => readonly Atom[]): readonly Atom[] {
  const { b } = host;
  const nest = deepened(shallow);
  const unshared = hasParallelism(nest.body.statements) ? withTwinsCopied(host, nest, onHost) : undefined;
  if (unshared) return unshared;
  const fitsThreads = runsInThreads(host, nest);
  const isSingle = widthsOf(nest).every((width) => isConstant(width, 1n));
  const { wishes = [] } = b.origin;
  const staysInThreads = fitsThreads && wishes.includes("sequentialise_nonuniform");
  const flatten = isSingle || staysInThreads ? undefined : flattening(b, nest);
  const flattened =
    flatten &&
    (() => {
      host.remark("flattened to segmented operations, as its iterations differ in size");
      return host.extraction.emit(flatten);
    });
  if (!hasParallelism(nest.body.statements))
    return fitsThreads ? inThreads(host, nest) : (flattened?.() ?? onHost(nest));
  const isCut = needsFission(nest);
  const segments = fitsThreads && !isCut ? segmentsOf(nest) : undefined;
  if (segments) return inTiles(host, nest, () => runSegments(host, segments));

  // A histogram does best in a kernel of its own, where its bins can be private.
  const apart = writesOutside(nest.body.statements).some(({ operation }) => operation.operator)
    ? distribution(host, nest)
    : undefined;
  if (apart) return apart();
  const spread =
    (isCut ? distribution(host, withFission(b, nest)) : undefined) ?? distribution(host, nest) ?? flattened;
  if (spread && isCut && isSingle) return spread();
  const shape = new NestShape(host, nest);
  // Threads that only ever get a few elements each gain nothing from having their rows transposed.
  const onlySmall = spread !== undefined && shape.sweepsAlongRows && !shape.hasSerialLoop;
  const alone = () => (onlySmall ? plainThreads : inThreads)(host, nest);
  const mayShare = shape.hasSerialLoop && !wishes.includes("no_intra");
  const threads = fitsThreads ? () => (mayShare ? withRowsShared(host, nest, alone) : alone()) : undefined;
  if (threads && staysInThreads && shape.isIrregular) return threads();
  const flat = spread ?? threads ?? (() => onHost(nest));
  // Even where the source wants only blocks, another version stands by for sizes that blocks cannot hold.
  const onlyBlocks = wishes.includes("only_intra");
  const shunsBlocks =
    wishes.includes("no_intra") || wishes.includes("only_inner") || (shape.hasSerialLoop && threads && !onlyBlocks);
  const bytes = shunsBlocks ? undefined : sharedBytes(host, nest);
  const blocks: Version = () => {
    if (!bytes) return flat();
    const suits = spread && !onlyBlocks ? shape.suitsBlocks() : bool(true);
    return host.choose(
      b.all(host.fits(bytes), suits),
      () => host.launch(nest, teamsFor(host, shape.count, shape.widest, bytes)),
      flat,
    );
  };
  const shunsThreads = onlyBlocks || wishes.includes("no_outer") || wishes.includes("only_inner");
  if (!threads || (!spread && !bytes)) return blocks();
  host.remark("runs by threads, by blocks or in parts, whichever suits its sizes");
  return host.choose(shunsThreads ? host.not(host.cooperative) : shape.suitsThreads(), threads, blocks);
}

/** A nest that is taken apart stores each value once, but results may be updated, so no two may share memory. */
function withTwinsCopied(host: Host, nest: Nest, onHost: (nest: Nest) => readonly Atom[]): readonly Atom[] | undefined {
  const { b } = host;
  const { targets, body } = nest;
  const beforeReshaping = (value: Atom): Atom => {
    const operation = b.definitions.operation(value);
    return operation?.kind === "reshape" ? beforeReshaping(operation.array) : value;
  };
  const values = body.results.map(beforeReshaping);
  const firsts = values.map((value) => values.indexOf(value));
  const kept = [...new Set(firsts)];
  if (kept.length === values.length) return undefined;
  const distinct = { ...nest, body: { ...body, results: kept.map((at) => body.results[at]) } };
  const yielded = versions(host, distinct, (stuck) => {
    const all = onHost({ ...stuck, body: { ...stuck.body, results: body.results } });
    return [...all.slice(0, targets.length), ...kept.map((at) => all[targets.length + at])];
  });
  const arrays = firsts.map((first, at) => {
    const array = yielded[targets.length + kept.indexOf(first)];
    const shape = [...widthsOf(nest), ...body.results[at].shape];
    return first === at ? array : host.extraction.emit(() => [b.copy(b.reshape(array, shape))])[0];
  });
  return [...yielded.slice(0, targets.length), ...arrays];
}

/** The sizes and traits of a nest that decide between its versions. */
class NestShape {
  readonly count: Atom;
  /** The most iterations that one sweep at the top of the body has, taking in the maps directly inside it. */
  readonly widest: Atom;
  /** As `widest`, through every level. */
  private readonly span: Atom;
  /** Whether the body has a loop that the threads of a block cannot share. */
  readonly hasSerialLoop: boolean;
  readonly isIrregular: boolean;
  /** Whether each iteration reads or writes rows of its own, which a block does coalesced and a thread does not. */
  readonly sweepsAlongRows: boolean;
  private readonly sweeps: readonly Statement<Sweep>[];
  private readonly host: Host;
  private readonly nest: Nest;

  constructor(host: Host, nest: Nest) {
    const { b } = host;
    this.host = host;
    this.nest = nest;
    this.count = b.multiply(...widthsOf(nest));
    this.sweeps = outermostSweeps(nest.body.statements);
    const isInvariant = invariantIn(nest);
    const known = (width: Atom) => (isInvariant(width) ? width : i64(typicalWidth));
    const largest = (sizes: Atom[]) => sizes.reduce((most, size) => b.primitive("max", most, size), i64(1));
    const spanOf = (sweeps: readonly Statement<Sweep>[]): Atom =>
      largest(
        sweeps.map(({ operation }) =>
          b.multiply(known(operation.width), spanOf(outermostSweeps(operation.body.statements))),
        ),
      );
    this.span = spanOf(this.sweeps);
    this.widest = largest(
      this.sweeps.map(({ operation }) =>
        b.multiply(...widthsOf(deepened({ ...operation, space: [operation] })).map(known)),
      ),
    );
    this.hasSerialLoop = hasSerialLoop(nest.body.statements);
    this.sweepsAlongRows = this.sweeps.some(
      ({ operation, results }) => results.some(isArray) || accessOf(b.definitions, nest, operation) === "rows",
    );
    this.isIrregular = this.sweeps.some(({ operation }) => !isInvariant(operation.width));
  }

  suitsThreads(): Atom {
    const { host, count } = this;
    const { b } = host;
    const isSmall = host.below(this.span, smallBody);
    const fillsProcessor = b.all(host.not(host.cooperative), host.atLeast(count, host.perUnit(2)));
    if (this.hasSerialLoop)
      return host.any(isSmall, fillsProcessor, host.atLeast(count, 256), host.below(this.span, 256));
    if (this.sweepsAlongRows) return host.any(isSmall, fillsProcessor);
    return host.any(isSmall, fillsProcessor, host.atLeast(count, host.threshold("threads_enough", 32768)));
  }

  /** Against distribution, which finds all the parallelism but stores everything in between. */
  suitsBlocks(): Atom {
    const { host } = this;
    const isModest = this.isIrregular ? bool(false) : host.below(this.span, host.threshold("block_most", 8192));
    const hasContraction = this.sweeps.some(
      (sweep) =>
        isDeep(sweep) &&
        this.nest.body.statements.includes(sweep) &&
        someStatement(
          sweep.operation.body.statements,
          (inner) => is(inner, "sweep") && inner.operation.reductions.length > 0,
        ),
    );
    return hasContraction && !this.isIrregular
      ? isModest
      : host.any(isModest, host.atLeast(this.count, host.perUnit(1)));
  }
}

/** Stands in for a width that differs between iterations. */
const typicalWidth = 64;
/** With fewer inner iterations than this, most of a block would be idle. */
const smallBody = 32;

function outermostSweeps(statements: readonly Statement[]): Statement<Sweep>[] {
  return statements.flatMap((statement) =>
    is(statement, "sweep") && !statement.operation.sequential
      ? [statement]
      : nestedIn(statement.operation).flatMap(({ block }) => outermostSweeps(block.statements)),
  );
}

function hasSerialLoop(statements: readonly Statement[]): boolean {
  return statements.some((statement) => {
    const { operation } = statement;
    if (operation.kind === "sweep" && !operation.sequential) return false;
    if ((operation.kind === "loop" || operation.kind === "sweep") && !hasParallelism([statement])) return true;
    return nestedIn(operation).some(({ block }) => hasSerialLoop(block.statements));
  });
}
