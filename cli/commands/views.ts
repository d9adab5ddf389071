/** The option that chooses what is printed of a run's kernels. */
import { InvalidArgumentError, Option } from "commander";

// prettier-ignore
export const views = [
  "kernels", "time", "launch", "throughput", "details", "functions", "kinds", "lines", "flame", "advice",
] as const;

export type View = (typeof views)[number];

function viewNamed(name: string): readonly View[] {
  const view = views.find((known) => known === name.trim());
  if (view || name === "all") return view ? [view] : views.slice(1);
  throw new InvalidArgumentError(`There is no view "${name}". Choose among ${views.join(", ")} and all.`);
}

export const showOption = () =>
  new Option("--show <views>", `any of ${views.join(", ")}, with commas, or all (default: kernels,advice)`)
    .argParser((text) => text.split(",").flatMap(viewNamed))
    .conflicts("json");
