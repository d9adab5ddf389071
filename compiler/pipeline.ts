/** The passes over the core IR, in order. */
import { multiplyByReciprocals } from "./cpu/divisors.ts";
import { readEarly } from "./cpu/early-reads.ts";
import { separateInteriors } from "./cpu/interiors.ts";
import { contractInPanels } from "./cpu/panels.ts";
import { gatherSums } from "./differentiate/gather-sums.ts";
import { keepScalarsOnDevice } from "./gpu/device-scalars.ts";
import { extractKernels } from "./gpu/extract.ts";
import { allocate } from "./memory/allocate.ts";
import { copyViews } from "./passes/copy-views.ts";
import { forwardCopies } from "./passes/forward-copies.ts";
import { fuse } from "./passes/fuse.ts";
import { hoistInvariants } from "./passes/hoist.ts";
import { inline } from "./passes/inline.ts";
import { liftCaptures } from "./passes/lift-captures.ts";
import type { Pass } from "./passes/pass.ts";
import { scalariseOperators } from "./passes/scalarise-operators.ts";
import { simplify } from "./passes/simplify.ts";
import { splitScatters } from "./passes/split-scatters.ts";
import { splitSweeps } from "./passes/split-sweeps.ts";
import type { Backend } from "./program-map.ts";

const optimise: readonly Pass[] = [
  inline,
  liftCaptures,
  copyViews,
  simplify,
  splitScatters,
  fuse,
  scalariseOperators,
  hoistInvariants,
  gatherSums,
  fuse,
  splitSweeps,
  forwardCopies,
  simplify,
  hoistInvariants,
];

const forCpu = [...optimise, contractInPanels, multiplyByReciprocals, separateInteriors, readEarly, allocate];
const forGpu = [...optimise, extractKernels, keepScalarsOnDevice];

export const pipelines: Readonly<Record<Backend, readonly Pass[]>> = {
  c: forCpu,
  multicore: forCpu,
  opencl: forGpu,
  cuda: forGpu,
};
