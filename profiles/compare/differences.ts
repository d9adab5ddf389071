/** What, other than the program's text, keeps two runs from being like for like. */
import { basename } from "node:path";
import type { ResultPreview, Run } from "../run.ts";
import type { Difference } from "./shapes.ts";
import { stretchOf } from "./significance.ts";

const aspects: Readonly<Record<Difference, (run: Run) => string>> = {
  program: ({ path }) => path,
  entry: ({ entry }) => entry,
  compiler: ({ toolchain, compilerVersion }) => `${toolchain} ${compilerVersion}`,
  backend: ({ backend }) => backend,
  device: ({ device }) => device,
  input: ({ inputHash }) => inputHash,
  result: ({ resultHash }) => resultHash,
};

export const differencesOf = (before: Run, after: Run): Difference[] =>
  (Object.keys(aspects) as Difference[]).filter((name) => aspects[name](before) !== aspects[name](after));

const unequalLoad = 1.2;

/** Another compiler or back end is the point of a comparison, and no cause for caution. Nor, in a matrix, is a program, a device or rounding. */
export function cautionsOf(before: Run, after: Run, { isInMatrix = false } = {}): string[] {
  const differ = (what: string, of: (run: Run) => string) =>
    of(before) === of(after) ? `The ${what} differ.` : `The ${what} differ: ${of(before)} and ${of(after)}.`;
  const differences = differencesOf(before, after);
  const sentences: Partial<Record<Difference, string | false>> = {
    program: !isInMatrix && differ("programs", ({ path }) => basename(path)),
    entry: !isInMatrix && differ("entry points", ({ entry }) => entry),
    device: !isInMatrix && differ("devices", ({ device }) => device),
    input: differ("inputs", ({ inputLabel }) => inputLabel),
    result: !differences.includes("input") && describeResults(before.results, after.results, isInMatrix),
  };
  const stretches = [before, after].map(stretchOf);
  const [calmer, busier] = [Math.min(...stretches), Math.max(...stretches)];
  const { id } = busier === stretches[0] ? before : after;
  const load = `The machine was busier during #${id}: waiting for a processor stretched it ${busier.toFixed(1)}×, against ${calmer.toFixed(1)}×.`;
  const unfit = [before, after]
    .filter(({ captures }) => captures)
    .map((run) => `#${run.id} was built to capture values, and is unfit for timing.`);
  return [
    ...differences.flatMap((name) => sentences[name] || []),
    ...unfit,
    ...(busier > unequalLoad * calmer ? [load] : []),
  ];
}

/** Regrouping a sum, as compilers may, moves a float by less than this share. It is also the tolerance of tests. */
const rounding = 0.002;

function describeResults(
  before: readonly ResultPreview[],
  after: readonly ResultPreview[],
  allowsRounding: boolean,
): string {
  const gaps = before.map((result, at) => (result.type === after.at(at)?.type ? gapBetween(result, after[at]) : NaN));
  const gap = before.length > 0 && before.length === after.length ? Math.max(...gaps) : NaN;
  const where = before.some(({ truncated }) => truncated) ? " in the elements that were kept" : "";
  if (gap === 0 && where) return "The results differ, though not in the elements that were kept.";
  if (!(gap <= rounding)) return "The results differ.";
  if (allowsRounding) return "";
  return `The results differ, by no more than rounding${where} (${Number((100 * gap).toPrecision(1))}%).`;
}

/** The greatest difference between floats, as a share of the largest. Any other difference is infinite. */
function gapBetween(before: ResultPreview, after: ResultPreview): number {
  if (before.text === after.text) return 0;
  if (!before.element.startsWith("f")) return Infinity;
  const [was, is] = [before, after].map(({ text }) => text.split(/[\s,[\]]+/));
  const largest = Math.max(...was.map((word) => Math.abs(parseFloat(word)) || 0));
  return (
    Math.max(...was.map((word, at) => (word === is[at] ? 0 : Math.abs(parseFloat(word) - parseFloat(is[at]))))) /
    largest
  );
}
