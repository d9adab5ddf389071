/** Which stored runs to list, as a condition in SQL. */

export interface RunFilter {
  readonly id?: number;
  readonly path?: string;
  /** Words that must all match: `#12`, `tag:NAME`, `is:pinned`, or part of any text that describes the run. */
  readonly search?: string;
  /** Lists deleted runs in place of the others. */
  readonly isDeleted?: boolean;
  readonly limit?: number;
}

type Condition = readonly [sql: string, ...values: unknown[]];

const description = `concat_ws(char(10), name, path, entry, backend, device, input_label, toolchain, compiler_version,
  git_commit, nullif(status, 'finished'), (SELECT group_concat(tag, char(10)) FROM tags WHERE tags.run = run.id))`;

/** SQLite folds the case only of ASCII, so a word becomes a pattern with both cases of each letter. */
function patternOf(word: string): string {
  const letters = [...word.normalize()].map((letter) => {
    const cases = new Set([letter, letter.toLowerCase(), letter.toUpperCase()]);
    const single = [...cases].filter((form) => [...form].length === 1);
    return single.length > 1 || "*?[".includes(letter) ? `[${single.join("")}]` : letter;
  });
  return `*${letters.join("")}*`;
}

function conditionOf(word: string): Condition {
  if (/^#\d+$/.test(word)) return ["id = ?", Number(word.slice(1))];
  if (word === "is:pinned") return ["is_pinned"];
  if (word.startsWith("tag:")) return ["id IN (SELECT run FROM tags WHERE tag = ?)", word.slice(4).normalize()];
  return [`${description} GLOB ?`, patternOf(word)];
}

/** For a query that calls the table `run`. */
export function conditionsOf({ id, path, search = "", isDeleted }: RunFilter): {
  condition: string;
  values: unknown[];
} {
  const conditions: Condition[] = [[isDeleted ? "deleted_at IS NOT NULL" : "deleted_at IS NULL"]];
  if (id !== undefined) conditions.push(["id = ?", id]);
  if (path !== undefined) conditions.push(["path = ?", path]);
  for (const [word] of search.matchAll(/\S+/g)) conditions.push(conditionOf(word));
  return {
    condition: conditions.map(([sql]) => sql).join(" AND "),
    values: conditions.flatMap(([, ...values]) => values),
  };
}
