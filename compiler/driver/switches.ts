/** Reads the compiler's switches from the environment. */
import { BuildError } from "../build-error.ts";
import { type Switches, switchVariables } from "../switches.ts";

function isOn(variable: string): boolean {
  const value = process.env[variable] || "1";
  if (value !== "0" && value !== "1") throw new BuildError(`${variable} must be 0 or 1, not ${JSON.stringify(value)}.`);
  return value === "1";
}

export const chosenSwitches = (): Switches => ({
  inPlaceLowering: isOn(switchVariables.inPlaceLowering),
  coalescing: isOn(switchVariables.coalescing),
  reuse: isOn(switchVariables.reuse),
});
