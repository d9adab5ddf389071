/** What can be tuned in an executable, and the values worth trying. */
import type { ProgramMap } from "../../compiler/program-map.ts";
import type { Parameter } from "./search.ts";

const powers = (base: number, from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, at) => base ** (from + at));

/** 0 would mean the default, and no array has more elements than the last. */
const thresholds = { fine: powers(2, 0, 40), coarse: powers(16, 0, 10) };

const sizesAround = (initial = 0) =>
  powers(2, -2, 2)
    .map((factor) => factor * initial)
    .filter((size) => size > 0 && Number.isInteger(size));

/** The program's own settings, made with `#[param]`, may change what it computes. */
export const isUsers = ({ kind }: Parameter): boolean => kind === "user";

/**
 * From the lines of `--print-params`. Only an executable that writes events shows where a threshold takes effect, so
 * the others get fewer values. Only the program map gives sizes' defaults, so without it there are none to try.
 */
export function parametersOf(listing: string, map: ProgramMap | undefined, writesEvents: boolean): Parameter[] {
  return [...listing.matchAll(/^(\S+) \((\w+)/gm)].map(([, name, kind]) => {
    const { initial, candidates } = map?.tunables?.find((tunable) => tunable.name === name) ?? {};
    const kernels = map?.kernels.flatMap(({ tunables }, kernel) => (tunables.includes(name) ? kernel : []));
    const usual = kind === "threshold" ? thresholds[writesEvents ? "fine" : "coarse"] : sizesAround(initial);
    return { name, kind, initial, candidates: candidates ?? usual, kernels: kernels?.length ? kernels : undefined };
  });
}
