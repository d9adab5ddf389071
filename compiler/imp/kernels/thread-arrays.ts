/**
 * Where the arrays that a thread makes for itself live. Small ones are private: in registers, or on the thread's stack.
 * Those of unknown size are in global memory. In between, it depends on whether neighbouring threads use the same index.
 */
import { type Atom, is, type Kernel, type Loop, type Operation, type Statement, type Variable } from "../../core/ir.ts";
import { hasLoops } from "../../core/sweeps.ts";
import { dependents, forEachStatement, someStatement, usesAny } from "../../core/traverse.ts";
import { constantBytes, cudaWarp, isSmall, mostThreads } from "../../gpu/resources.ts";

export type Home = "private" | "shared" | "global";

export interface ThreadArrays {
  homeOf(array: Variable): Home;
  /** How many fit in a block. */
  readonly mostThreads: number;
}

/** A driver sets aside a whole stack for every thread that can run at once. */
const mostOnStack = { each: 1024, all: 4096 };
/** Choosing among fewer bytes of registers is quick. */
const leastShared = 64;
const blockBytes = 40 << 10;
const threadsThatFit = (bytes: number) => Math.min(mostThreads, 2 ** Math.floor(Math.log2(blockBytes / bytes)));

const bySize = (array: Variable): Home => (isSmall(array) ? "private" : "global");
const totalBytes = (arrays: readonly Variable[]) => arrays.reduce((all, array) => all + constantBytes(array), 0);

export const placedBySize: ThreadArrays = { homeOf: bySize, mostThreads };

export function placeThreadArrays(kernel: Kernel, backend: "opencl" | "cuda"): ThreadArrays {
  const { statements } = kernel.body;
  const arrays: Variable[] = [];
  forEachStatement(statements, (statement) => is(statement, "scratch") && arrays.push(statement.results[0]));
  if (arrays.length === 0 || kernel.schedule.kind !== "threads" || !hasLoops(statements)) return placedBySize;
  const moved = (chosen: readonly Variable[], home: Home): ThreadArrays => ({
    homeOf: (array) => (chosen.includes(array) ? home : bySize(array)),
    mostThreads: home === "shared" ? threadsThatFit(totalBytes(chosen)) : mostThreads,
  });
  if (!isScattered(statements, dependents(arrays, statements), varyingIn(kernel))) {
    const fitting = arrays.filter((array) => constantBytes(array) <= mostOnStack.each);
    return totalBytes(fitting) <= mostOnStack.all ? moved(fitting, "private") : placedBySize;
  }
  // Each thread has a bank to itself there, whereas a cache serves a warp's different indices one by one.
  const large = arrays.filter((array) => constantBytes(array) >= leastShared);
  return backend === "cuda" && threadsThatFit(totalBytes(large)) >= cudaWarp ? moved(large, "shared") : placedBySize;
}

/** What differs between threads. One that counts turns of a loop does not, although the threads may stop at different counts. */
function varyingIn({ space, body }: Kernel): Set<Variable> {
  const varying = new Set(space.map(({ index }) => index));
  const isCommon = (atom: Atom) => atom.kind === "constant" || !varying.has(atom);
  const counts = ({ parameters, initial, body }: Loop, at: number) => {
    const step = body.statements.find(({ results }) => results[0] === body.results[at])?.operation;
    const steps =
      step?.kind === "primitive" && step.args.every((arg) => arg === parameters[at] || arg.kind === "constant");
    return steps && isCommon(initial[at]);
  };
  forEachStatement(body.statements, (statement) => {
    if (!usesAny(statement, varying)) return;
    const { operation, results } = statement;
    results.forEach((result, at) => {
      if (operation.kind !== "loop") varying.add(result);
      else if (!counts(operation, at)) varying.add(result).add(operation.parameters[at]);
    });
  });
  return varying;
}

/** Whether one of the thread's `own` arrays is reached at a place that differs between threads. */
const isScattered = (statements: readonly Statement[], own: ReadonlySet<Atom>, varying: ReadonlySet<Atom>) =>
  someStatement(statements, ({ operation }) => {
    const [array, ...place] = accessOf(operation);
    return own.has(array) && place.some((atom) => varying.has(atom));
  });

function accessOf(operation: Operation): readonly Atom[] {
  if (operation.kind === "index") return [operation.array, ...operation.indices];
  if (operation.kind === "accumulate") return [operation.targets[0], ...operation.indices];
  if (operation.kind !== "slice" && operation.kind !== "update") return [];
  return [operation.array, ...operation.selection.map((part) => (part.kind === "range" ? part.start : part))];
}
