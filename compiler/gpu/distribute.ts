/**
 * Spreads a nest over its body, so that the parallelism inside becomes part of the nests that result.
 *
 *   map (\x -> let y = f x in g y) xs      =>    map g (map f xs)
 *   map (\x -> loop x for i < n do f x) xs  =>    loop xs for i < n do map f xs
 *   map (\x -> if c then f x else g x) xs   =>    if c then map f xs else map g xs
 *
 * What passes from one part to the next is stored for every iteration, unless it is cheap to compute again.
 */
import { Aliases } from "../core/aliases.ts";
import { asArray, type Atom, type Block, is, isArray, type Statement, type Variable } from "../core/ir.ts";
import type { Rewriter } from "../core/rewrite.ts";
import { hasParallelism, isLight, isRepeatable, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, contains, freeInBlock, freeVariables, nestedIn } from "../core/traverse.ts";
import type { Host, Version } from "./host.ts";
import { copierAt, enter, innerDimension, invariantIn, isDimension, makeNest, type Nest, widthsOf } from "./nest.ts";
import { Retargeter } from "./retarget.ts";

/** Gives nothing if the nest cannot be taken apart. */
export function distribution(host: Host, nest: Nest): Version | undefined {
  for (const isCoarse of [true, false]) {
    const plan = new Plan(nest, isCoarse);
    if (plan.makesProgress) return () => plan.run(host);
  }
  return interchange(host, nest);
}

export const isDeep = (statement: Statement): boolean =>
  nestedIn(statement.operation).some(({ block }) => hasParallelism(block.statements));

interface Part {
  readonly statements: readonly Statement[];
  /** What it stores for later parts, or as the nest's result. */
  readonly outputs: readonly Variable[];
}

class Plan {
  private readonly nest: Nest;
  private readonly aliases: Aliases;
  private readonly parts: readonly Part[];

  /** A coarse plan keeps neighbouring flat sweeps together, as a block can run them from shared memory. */
  constructor(nest: Nest, isCoarse: boolean) {
    this.nest = nest;
    this.aliases = new Aliases(nest.body.statements);
    const groups = grouped(nest.body.statements, isCoarse);
    const isInvariant = invariantIn(nest);
    const isRegular = ({ outputs }: Part) => outputs.every(({ shape }) => shape.every(isInvariant));
    let parts = this.partsOf(groups);
    for (let at; (at = parts.findIndex((part) => !isRegular(part))) >= 0 && at < groups.length - 1;) {
      groups.splice(at, 2, [...groups[at], ...groups[at + 1]]);
      parts = this.partsOf(groups);
    }
    this.parts = parts.every(isRegular) ? parts : [];
  }

  get makesProgress(): boolean {
    if (this.parts.length !== 1) return this.parts.length > 1;
    return !this.nest.body.results.every((result) => this.parts[0].outputs.some((output) => output === result));
  }

  private partsOf(groups: readonly Statement[][]): Part[] {
    const { statements, results } = this.nest.body;
    const repeatable = statements.filter((statement) => isRepeatable(statement, this.aliases));
    return groups.map((group, at) => {
      const direct = freeInBlock({ statements: groups.slice(at + 1).flat(), results });
      const needed = new Set([
        ...direct,
        ...backwardSlice(repeatable, direct).flatMap((each) => [...freeVariables(each)]),
      ]);
      const yieldsScalars = !group.some(isDimension);
      const isStored = (statement: Statement, result: Variable) =>
        repeatable.includes(statement)
          ? yieldsScalars && !isArray(result) && results.includes(result)
          : needed.has(result);
      return {
        statements: group,
        outputs: group.flatMap((each) => each.results.filter((result) => isStored(each, result))),
      };
    });
  }

  run(host: Host): readonly Atom[] {
    const { b } = host;
    const { nest } = this;
    const widths = widthsOf(nest);
    const stored = new Map<Atom, Variable>();
    let targets = nest.targets;
    const runPart = (block: Block): readonly Atom[] => {
      // A sweep that writes to a stored array does so directly, at the nest's indices.
      const heavy = block.statements.filter((statement) => !isLight(statement));
      const writer =
        heavy.length === 1 && is(heavy[0], "sweep") && heavy[0].operation.targets.every((target) => stored.has(target))
          ? heavy[0]
          : undefined;
      const rewritten = (writer?.operation.targets ?? []).flatMap((target) => stored.get(target) ?? []);
      const inPlace: readonly Atom[] = writer?.results.slice(0, rewritten.length) ?? [];
      const isDirect = !block.statements.some((statement) =>
        inPlace.some((array) => isArray(array) && freeVariables(statement).has(array)),
      );
      const [direct, arrays] = isDirect ? [inPlace, rewritten] : [[], []];
      const rows = block.results.filter((result) => !direct.includes(result));
      const part = makeNest(b, widths, [...targets, ...arrays], (indices) => {
        const copier = enter(new Retargeter(b), nest, indices, targets);
        if (writer && isDirect) copier.retarget(writer.operation.targets, arrays, indices);
        const repeated = backwardSlice(
          nest.body.statements.filter(
            (each) => isRepeatable(each, this.aliases) && !each.results.some((result) => stored.has(result)),
          ),
          freeInBlock(block),
        );
        const whole = { statements: [...repeated, ...block.statements], results: rows };
        for (const variable of freeInBlock(whole)) {
          const array = stored.get(variable);
          if (array) copier.bind([variable], [b.index(array, indices)]);
        }
        return copier.block(whole);
      });
      const { origin } = b;
      b.origin = (heavy.find((statement) => hasParallelism([statement])) ?? heavy[0])?.origin ?? origin;
      const results = host.extraction.parallelise({ ...part, fused: [origin, ...part.fused] });
      b.origin = origin;
      targets = results.slice(0, targets.length).map(asArray);
      const made = [...direct, ...rows];
      return block.results.map((result) => results[targets.length + made.indexOf(result)]);
    };
    for (const { statements, outputs } of this.parts) {
      const arrays = runPart({ statements, results: outputs });
      outputs.forEach((output, at) => stored.set(output, b.name(asArray(arrays[at]), output.hint)));
    }
    const asStored = (result: Atom): Atom | undefined => {
      const operation = b.definitions.operation(result);
      const array = stored.get(result) ?? (operation?.kind === "reshape" ? asStored(operation.array) : undefined);
      return (
        array && b.reshape(stored.has(result) ? array : host.extraction.dense([array])[0], [...widths, ...result.shape])
      );
    };
    const found = nest.body.results.map(asStored);
    const missing = nest.body.results.filter((_, at) => !found[at]);
    const computed = missing.length > 0 ? runPart({ statements: [], results: missing }) : [];
    return [...targets, ...nest.body.results.map((result, at) => found[at] ?? computed[missing.indexOf(result)])];
  }
}

/** Scalar work goes with the heavy statement after it, and what is left at the end goes with the last. */
function grouped(statements: readonly Statement[], isCoarse: boolean): Statement[][] {
  const groups: Statement[][] = [];
  let waiting: Statement[] = [];
  let previous: string | undefined;
  for (const statement of statements) {
    waiting.push(statement);
    const isScalar = !contains([statement], "sweep", "loop", "call") && !statement.results.some(isArray);
    if (isLight(statement) || isScalar) continue;
    const kind = !hasParallelism([statement]) ? "serial" : isCoarse && !isDeep(statement) ? "flat" : undefined;
    if (kind && kind === previous) groups[groups.length - 1].push(...waiting);
    else groups.push(waiting);
    [waiting, previous] = [[], kind];
  }
  const last = groups.at(-1);
  if (last && !innerDimension(last[last.length - 1])) last.push(...waiting);
  else if (waiting.some((statement) => !isLight(statement) || contains([statement], "assert"))) groups.push(waiting);
  // A map under scalar work that writes is no perfect nest, so that work becomes a part of its own.
  return groups.flatMap((group) => {
    const end = 1 + group.slice(0, -1).findLastIndex((statement) => !isLight(statement));
    const isBlocked = end > 0 && !hasParallelism(group.slice(0, end)) && hasParallelism(group.slice(end));
    return isBlocked ? [group.slice(0, end), group.slice(end)] : [group];
  });
}

function interchange(host: Host, nest: Nest): Version | undefined {
  const { b } = host;
  const { statements, results } = nest.body;
  const statement = statements.at(-1);
  const before = statements.slice(0, -1);
  const isInvariant = invariantIn(nest);
  if (!statement || !before.every(isLight) || !isDeep(statement)) return undefined;
  const positions = results.map((result) => statement.results.findIndex((own) => own === result));
  if (positions.includes(-1) || !statement.results.every(({ shape }) => shape.every(isInvariant))) return undefined;
  const count = nest.targets.length;
  const run = (targets: readonly Atom[], build: (copier: Rewriter, indices: Atom[]) => readonly Atom[]) => {
    const part = makeNest(b, widthsOf(nest), targets.map(asArray), (indices) => {
      const copier = copierAt(b, nest, indices, targets.map(asArray));
      copier.statements(before);
      return build(copier, indices).map((row, at) => b.reshape(row, statement.results[at].shape));
    });
    return host.extraction.parallelise(part);
  };
  const ordered = (all: readonly Atom[]) => [...all.slice(0, count), ...positions.map((at) => all[count + at])];
  const { operation: op } = statement;
  if (op.kind === "branch" && isInvariant(op.condition)) {
    const side = (block: Block) => () => run(nest.targets, (copier) => copier.block(block));
    return () => ordered(host.choose(op.condition, side(op.whenTrue), side(op.whenFalse)));
  }
  const counter = op.kind === "loop" ? op.counter : undefined;
  if (op.kind !== "loop" || !counter || !isInvariant(counter.count)) return undefined;
  if (
    writesOutside([statement]).some(({ operation }) =>
      operation.targets.some((target) => !nest.targets.includes(target)),
    )
  )
    return undefined;
  return () => {
    const initial = host.extraction.dense(run(nest.targets, (copier) => copier.atoms(op.initial)));
    const final = b.loop({ initial, count: counter.count }, (parameters, index) => {
      const next = run(parameters.slice(0, count), (copier, indices) => {
        copier.bind(
          op.parameters,
          parameters.slice(count).map((array) => b.index(array, indices)),
        );
        if (index) copier.bind([counter.index], [index]);
        return copier.block(op.body);
      });
      return host.extraction.dense(next);
    });
    return ordered(final);
  };
}
