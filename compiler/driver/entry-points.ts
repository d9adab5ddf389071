/** Makes entry points of functions that the source does not mark as such. */
import { BuildError } from "../build-error.ts";
import type { CheckedProgram } from "../check.ts";
import { ProgramError } from "../syntax/diagnostics.ts";
import { describeEntry } from "../types/entry-points.ts";

/** Throws `BuildError` for a name that the file does not define, and `ProgramError` for one of the wrong type. */
export function withEntryPoints<Checked extends CheckedProgram>(checked: Checked, names: readonly string[]): Checked {
  const { source, definitions } = checked.files.at(-1)!;
  const wanted = [...new Set(names)].filter((name) => !checked.entryPoints.some((entry) => entry.name === name));
  const added = wanted.map((name) => {
    const found = definitions.findLast(({ variable, naming }) => naming && variable.name === name);
    if (!found) throw new BuildError(`${source.path} does not define ${name} at its top level.`);
    return found;
  });
  return {
    ...checked,
    entryPoints: [...checked.entryPoints, ...added.map(describeEntry)],
    entryDefinitions: [...checked.entryDefinitions, ...added],
  };
}

/** Those of the names that are entry points, or can be made so. */
export const possibleEntryPoints = (checked: CheckedProgram, names: Iterable<string>): string[] =>
  [...new Set(names)].filter((name) => {
    try {
      return Boolean(withEntryPoints(checked, [name]));
    } catch (error) {
      if (error instanceof BuildError || error instanceof ProgramError) return false;
      throw error;
    }
  });
