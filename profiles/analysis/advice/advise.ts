/** Applies every rule to a run, and ranks what they find. */
import type { Run } from "../../run.ts";
import { chainOf } from "../attribution.ts";
import type { Advice, Rule } from "../shapes.ts";
import { total } from "../sums.ts";
import { Budget } from "./budget.ts";
import { hostRules } from "./host-rules.ts";
import { memoryRules } from "./memory-rules.ts";
import { parallelism } from "./parallelism.ts";
import { subjectOf } from "./subject.ts";
import { threadRules } from "./thread-rules.ts";

const kernelRules = [parallelism, ...memoryRules, ...threadRules];

/** Smaller savings are not worth a reader's attention. */
const leastShare = 0.05;

/** The rules' own remedies speak of Futhark, and a traced executable may be written in anything. */
const generalRemedies: Partial<Record<Rule, string>> = {
  parallelism: "Launch more blocks, by splitting the work more finely or by taking several inputs at once.",
  spills: "Keep fewer values alive in a thread, and index its arrays only by constants.",
  launches: "Join these kernels, or give each launch more data.",
  reads: "Leave the value on the device, or read it only after every so many steps.",
  copies: "Compute the data where it is to end up.",
};

export function adviceOn(run: Run): Advice[] {
  const budget = new Budget(run);
  const onKernels = run.kernels.flatMap((kernel, position) => {
    const subject = subjectOf(kernel, run);
    return kernelRules.flatMap((rule) => {
      const found = rule(subject);
      if (!found) return [];
      return [{ source: kernel.sources.at(0), ...found, savingUs: budget.scale * found.savingUs, kernels: [position] }];
    });
  });
  const all = [...onKernels, ...hostRules.flatMap((rule) => rule(run, budget))]
    .map((found) => ({
      ...found,
      remedy: ((run.origin === "traced" || run.language) && generalRemedies[found.rule]) || found.remedy,
      source: found.source && chainOf(found.source)[0],
    }))
    .sort((a, b) => b.savingUs - a.savingUs);
  const alike = Map.groupBy(all, ({ rule, source, kernels }) =>
    [rule, source?.file, source?.line ?? kernels[0]].join(),
  );
  return [...alike.values()]
    .map((group) => {
      const savingUs = Math.min(
        budget.wholeUs,
        total(group, (each) => each.savingUs),
      );
      return {
        ...group[0],
        savingUs,
        share: savingUs / budget.wholeUs,
        kernels: group.flatMap(({ kernels }) => kernels),
      };
    })
    .filter(({ share }) => share >= leastShare)
    .sort((a, b) => b.savingUs - a.savingUs);
}
