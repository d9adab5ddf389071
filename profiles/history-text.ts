/** A step, as the command and the app both say it. */
import { formatFactor } from "./compare/words.ts";
import type { ProgramStep, Step } from "./history/shapes.ts";

export const describeChange = (speedup: number): string =>
  `${formatFactor(speedup)} ${speedup > 1 ? "faster" : "slower"}`;

export const describeCauses = ({ causes }: ProgramStep): string =>
  causes.length > 0 ? `new ${new Intl.ListFormat("en-GB").format(causes)}` : "same source, compiler and tuning";

export function describeStep(step: Step | ProgramStep): string {
  if (!("causes" in step)) return describeChange(step.speedup);
  return `${describeChange(step.speedup)}: ${describeCauses(step)}${step.kernel ? `; most in ${step.kernel}` : ""}`;
}
