/** What the program map says about a kernel. */
import { is, type Kernel, type Origin, type Statement, type Sweep } from "../core/ir.ts";
import { rangeText, sourceExpression, userFrame, userFrames } from "../core/origins.ts";
import { writesOutside } from "../core/sweeps.ts";
import { contains, dependents, forEachStatement, someStatement } from "../core/traverse.ts";
import type { KernelDescription, KernelKind, SourceExpression } from "../program-map.ts";
import type { Span } from "../syntax/source.ts";

export type KernelTraits = Omit<KernelDescription, "name" | "identity">;

export function describe(statement: Statement<Kernel | Sweep>, strategy: string): KernelTraits {
  const { operation } = statement;
  const tunables = operation.kind === "kernel" ? operation.tunables : [];
  return { kind: kindOf(statement), strategy, sources: sourcesOf(statement), tunables };
}

function kindOf(statement: Statement<Kernel | Sweep>): KernelKind {
  const { statements } = statement.operation.body;
  const writes = writesOutside([statement], true).map(({ operation }) => operation);
  const reads: Statement[] = [];
  forEachStatement(statements, (inner) => is(inner, "index") && reads.push(inner));
  const loaded: ReadonlySet<unknown> = dependents(
    reads.flatMap(({ results }) => results),
    statements,
  );
  if (contains(statements, "prefix")) return "scan";
  if (writes.some(({ operator }) => operator)) return "histogram";
  if (writes.some(({ indices }) => indices.some((index) => loaded.has(index)))) return "scatter";
  if (someStatement([statement], (inner) => is(inner, "sweep") && inner.operation.reductions.length > 0))
    return "reduce";
  const [{ width }, ...others] =
    statement.operation.kind === "kernel" ? statement.operation.space : [statement.operation];
  if (others.length === 0 && width.kind === "constant" && width.value === 1n && contains(statements, "loop"))
    return "sequential";
  const computes = someStatement(statements, (inner) => is(inner, "primitive") && loaded.has(inner.results[0]));
  return reads.length > 0 && !computes ? "copy" : "map";
}

/** A nest that was taken apart hands all its origins to every part, so only those with work in this one are kept. */
function sourcesOf(statement: Statement<Kernel | Sweep>): SourceExpression[] {
  const candidates: Origin[] = [];
  const worked = new Set<Span>();
  forEachStatement([statement], (inner) => {
    const { operation, origin } = inner;
    if (operation.kind === "kernel" || operation.kind === "sweep") candidates.push(origin, ...operation.fused);
    if (inner !== statement) for (const { span } of userFrames(origin)) worked.add(span);
  });
  const isWorkedOn = (origin: Origin) => {
    const whole = userFrame(origin).span;
    if (worked.has(whole)) return true;
    return [...worked].some(({ file, start, end }) => file === whole.file && start >= whole.start && end <= whole.end);
  };
  const origins = [statement.origin, ...candidates.filter(isWorkedOn)];
  const distinct = new Map<string, SourceExpression>();
  for (const source of origins.map(sourceExpression))
    if (!distinct.has(rangeText(source))) distinct.set(rangeText(source), source);
  return [...distinct.values()];
}
