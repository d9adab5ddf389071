/** A user's changes to the pipeline: passes left out, or put in another order. */
import { BuildError } from "./build-error.ts";
import type { Stage } from "./core/verify.ts";
import { liftCaptures } from "./passes/lift-captures.ts";
import type { Pass } from "./passes/pass.ts";
import { scalariseOperators } from "./passes/scalarise-operators.ts";
import { pipelines } from "./pipeline.ts";
import { type Backend, backends } from "./program-map.ts";

export interface PassChoice {
  /** Takes the place of the optimiser's passes. Those that the back end needs are added if it lacks them. */
  readonly order?: readonly string[];
  readonly without?: readonly string[];
}

export const allPasses: ReadonlyMap<string, Pass> = new Map(
  backends.flatMap((backend) => pipelines[backend].map((pass) => [pass.name, pass])),
);

const backendsWith = (pass: Pass) => backends.filter((backend) => pipelines[backend].includes(pass));

/** The stage that a pass must be given. */
export function inputStage(pass: Pass): Stage {
  const pipeline = pipelines[backendsWith(pass)[0]];
  const at = pipeline.indexOf(pass);
  return at === 0 ? "parallel" : pipeline[at - 1].stage;
}

/** Memory and kernels can be made only of operators on scalars, and of sweeps that capture nothing. */
const preparations = [liftCaptures, scalariseOperators];
const isNeeded = (pass: Pass) => inputStage(pass) !== pass.stage || preparations.includes(pass);

/** The passes that a back end can do without, in the order in which they first run. */
export const optionalPasses = (backend: Backend): string[] => [
  ...new Set(pipelines[backend].filter((pass) => !isNeeded(pass)).map(({ name }) => name)),
];

export function passNamed(name: string): Pass {
  const pass = allPasses.get(name);
  if (!pass) throw new BuildError(`There is no pass "${name}". The passes are: ${[...allPasses.keys()].join(", ")}.`);
  return pass;
}

/** Refuses a pass that would meet the wrong stage or back end. */
export function checkOrder(passes: readonly Pass[], backend: Backend): void {
  let last: Pick<Pass, "name" | "stage"> = { name: "lower", stage: "parallel" };
  for (const pass of passes) {
    const needed = inputStage(pass);
    if (needed !== last.stage) {
      const remedy =
        needed === "parallel"
          ? `before ${passes.find(({ stage }) => stage !== needed)?.name}`
          : `after ${pipelines[backendsWith(pass)[0]].find(({ stage }) => stage === needed)?.name}`;
      throw new BuildError(
        `${pass.name} needs IR in the ${needed} stage, but after ${last.name} it is in the ${last.stage} stage. ` +
          `It can run only ${remedy}.`,
      );
    }
    if (pass.stage !== "parallel" && !pipelines[backend].includes(pass)) {
      throw new BuildError(`${pass.name} is for the back ends ${backendsWith(pass).join(" and ")}, not ${backend}.`);
    }
    last = pass;
  }
}

/** Passes that lead all the way to what the back end generates code from. */
export function choosePasses(backend: Backend, { order, without = [] }: PassChoice = {}): readonly Pass[] {
  const dropped = without.map(passNamed);
  const needed = dropped.find((pass) => isNeeded(pass) && pipelines[backend].includes(pass));
  if (needed) throw new BuildError(`${needed.name} cannot be left out: the ${backend} back end needs what it makes.`);
  const kept = (passes: readonly Pass[]) => passes.filter((pass) => !dropped.includes(pass));
  if (!order) return kept(pipelines[backend]);
  const given = order.map(passNamed);
  checkOrder(given, backend);
  const [early, late] = [true, false].map((isEarly) => given.filter(({ stage }) => (stage === "parallel") === isEarly));
  return kept([
    ...early,
    ...preparations.filter((pass) => !early.includes(pass)),
    ...(late.length > 0 ? late : pipelines[backend].filter(({ stage }) => stage !== "parallel")),
  ]);
}

/** As the command line says it. */
export const flagsOf = ({ order, without = [] }: PassChoice = {}): string[] => [
  ...(without.length > 0 ? [`--without=${without.join()}`] : []),
  ...(order ? [`--passes=${order.join()}`] : []),
];
