/** What can be tuned in an executable, and the values worth trying. */
import type { ProgramMap } from "../../compiler/program-map.ts";
import type { Parameter } from "./search.ts";

const powers = (base: number, from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, at) => base ** (from + at));

/** 0 would mean the default, and no array has more elements than the last. */
const thresholds = { fine: powers(2, 0, 40), coarse: powers(16, 0, 10) };

/** By part of a class's name, for a size whose default is not known. */
const usualSizes: readonly (readonly [RegExp, number[]])[] = [
  [/block_size|group_size/, powers(2, 5, 10)],
  [/reg_tile/, powers(2, 0, 3)],
  [/tile/, powers(2, 3, 6)],
];

function sizesOf(kind: string, initial = 0): number[] {
  const around = powers(2, -2, 2).map((factor) => factor * initial);
  return initial > 0 ? around.filter(Number.isInteger) : (usualSizes.find(([name]) => name.test(kind))?.[1] ?? []);
}

/** The program's own settings, made with `#[param]`, may change what it computes. */
export const isUsers = ({ kind }: Parameter): boolean => kind === "user";

/**
 * From the lines of `--print-params`. Only an executable that writes events shows where a threshold takes effect, so
 * the others get fewer values.
 */
export function parametersOf(listing: string, map: ProgramMap | undefined, writesEvents: boolean): Parameter[] {
  return [...listing.matchAll(/^(\S+) \((\w+)/gm)].map(([, name, kind]) => {
    const { initial, candidates } = map?.tunables?.find((tunable) => tunable.name === name) ?? {};
    const kernels = map?.kernels.flatMap(({ tunables }, kernel) => (tunables.includes(name) ? kernel : []));
    const usual = kind === "threshold" ? thresholds[writesEvents ? "fine" : "coarse"] : sizesOf(kind, initial);
    return { name, kind, initial, candidates: candidates ?? usual, kernels: kernels?.length ? kernels : undefined };
  });
}
