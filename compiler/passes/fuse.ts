/** Fusion. Each step can open the way for another, so they are tried in order of preference until none applies. */
import type { Definition } from "../core/ir.ts";
import { fuseElements } from "./fuse-elements.ts";
import { fuseSweeps } from "./fuse-sweeps.ts";
import { eachDefinition, type Pass, type PassContext } from "./pass.ts";
import { reduceScanTotals } from "./scan-totals.ts";

/** A chain shrinks many times over in each round, so this limits only how deep fusion goes into nests. */
const mostRounds = 16;

export const fuse: Pass = {
  name: "fuse",
  stage: "parallel",
  run: (program, context) => eachDefinition(program, (definition) => fuseAll(definition, context)),
};

function fuseAll(definition: Definition, context: PassContext): Definition {
  let current = definition;
  for (let round = 0; round < mostRounds; round++) {
    const inlined = fuseElements(current, context);
    const next =
      fuseSweeps(inlined ?? current, "vertical", context) ??
      inlined ??
      reduceScanTotals(current, context) ??
      fuseSweeps(current, "horizontal", context);
    if (!next) break;
    current = next;
  }
  return current;
}
