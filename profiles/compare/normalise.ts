/**
 * Renumbers two pieces of generated code, so that only real changes are left for a diff to find.
 *
 * Numbering each on its own would let one new variable shift all later ones. So lines are first paired with their
 * numbers hidden, and names that stand in the same place in paired lines get the same number.
 */
import { diffArrays } from "diff";

/** A PTX register or label, or a variable that ends in an underscore and a number. The first group is its stem. */
const numbered = /(%(?:p|r[sd]?|fd?|hh?)|\$L__BB\d*_|\b(?:[A-Za-z_][\w']*)?(?<!_param)_)\d+\b(?!\()/g;

/** Lines that only say where code came from, which changes whenever a line is inserted. */
const provenance = /^\s*(\.loc\b|\.file\b|#line\b|\/\/|$)/;

const patienceMs = 500;

const stemOf = (stem: string) => stem.replace(/^\$L__BB.*/, "$L_");

/** `kernels` are the names of the kernels in the code, which become `kernel`, `kernel2` and so on. */
function linesOf(code: string, kernels: readonly string[]): string[] {
  const plain = (word: string) => {
    const [name, parameter = ""] = word.split(/(?=_param_\d+$)/);
    const at = kernels.indexOf(name);
    return at < 0 ? word : `kernel${at > 0 ? at + 1 : ""}${parameter}`;
  };
  return code
    .split("\n")
    .filter((line) => !provenance.test(line))
    .map((line) =>
      line
        .replace(/ \/\/ [^"]*$/, "")
        .replace(/\w+/g, plain)
        .replace(/(%[a-z]+)<\d+>/, "$1<…>")
        .replace(/(kz_assume\(\w+), \d+, \d+/, "$1, …")
        .replace(/[ \t]*\t/g, "  ")
        .trimEnd(),
    );
}

export interface Piece {
  readonly code: string;
  readonly kernels: readonly string[];
}

export function normalisePair(before: Piece, after: Piece): [before: string, after: string] {
  const [old, recent] = [before, after].map(({ code, kernels }) => linesOf(code, kernels));
  const blind = (lines: string[]) => lines.map((line) => line.replace(numbered, (_, stem: string) => stemOf(stem)));
  const namesIn = (line: string) => line.match(numbered) ?? [];

  const twins = new Map<string, string>();
  const taken = new Set<string>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(blind(old), blind(recent), { timeout: patienceMs }) ?? []) {
    for (let at = 0; !added && !removed && at < count; at++) {
      const oldNames = namesIn(old[from + at]);
      for (const [position, name] of namesIn(recent[to + at]).entries()) {
        if (twins.has(name) || taken.has(oldNames[position])) continue;
        twins.set(name, oldNames[position]);
        taken.add(oldNames[position]);
      }
    }
    if (!added) from += count;
    if (!removed) to += count;
  }

  const counts = new Map<string, number>();
  const newNames = new Map<string, string>();
  function rename(key: string, stem: string): string {
    if (!newNames.has(key)) {
      counts.set(stem, (counts.get(stem) ?? 0) + 1);
      newNames.set(key, stem + counts.get(stem));
    }
    return newNames.get(key)!;
  }
  const renumber = (lines: string[], keyOf: (name: string) => string) =>
    lines.join("\n").replace(numbered, (name, stem: string) => rename(keyOf(name), stemOf(stem)));
  return [renumber(old, (name) => name), renumber(recent, (name) => twins.get(name) ?? `new ${name}`)];
}
