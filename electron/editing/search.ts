/** Finds text in files, a line at a time. */
import type { Match, Matches, Query } from "./shapes.ts";

const mostMatches = 5000;

function patternOf({ pattern, matchesCase, isWholeWord, isRegular }: Query): RegExp {
  const core = isRegular ? new RegExp(pattern).source : pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(isWholeWord ? `(?<![\\w'])(?:${core})(?![\\w'])` : core, matchesCase ? "g" : "gi");
}

export function search(query: Query, files: readonly string[], read: (path: string) => string): Matches {
  const pattern = patternOf(query);
  const anchored = new RegExp(pattern, pattern.flags.replace("g", "y"));
  /** Made in the match's own line, where groups and lookarounds mean what they did. */
  function replacementAt(line: string, start: number, end: number): string {
    anchored.lastIndex = start;
    const replaced = line.replace(anchored, query.replacement);
    return replaced.slice(start, replaced.length - (line.length - end));
  }

  const matches: Match[] = [];
  for (const file of files.toSorted()) {
    for (const [position, excerpt] of read(file).split("\n").entries()) {
      for (const { 0: found, index } of excerpt.matchAll(pattern)) {
        if (found === "") continue;
        if (matches.length === mostMatches) return { matches, isComplete: false };
        const [line, end] = [position + 1, index + found.length];
        const range = { file, line, column: index + 1, endLine: line, endColumn: end + 1 };
        const replacement = query.isRegular ? replacementAt(excerpt, index, end) : query.replacement;
        matches.push({ range, excerpt, replacement });
      }
    }
  }
  return { matches, isComplete: true };
}
