/** What was run, where and when, for one run or for two side by side. */
import { basename } from "node:path";
import { describeCompiler } from "../../compare/words.ts";
import type { Run } from "../../run.ts";
import type { Markup } from "./markup.ts";
import { table } from "./page.ts";

type Fact = readonly [title: string, text: (run: Run) => string | undefined];

const facts: readonly Fact[] = [
  ["Program", ({ path, command }) => command?.join(" ") ?? basename(path)],
  ["Entry point", ({ entry }) => entry],
  ["Input", ({ inputLabel }) => inputLabel],
  ["Device", ({ device, backend, origin }) => (origin === "imported" ? device : `${device} (${backend})`)],
  ["Compiler", describeCompiler],
  ["Commit", ({ commit }) => commit?.replace("+", ", with changes")],
  [
    "Tuning",
    ({ tuning = {} }) =>
      Object.entries(tuning)
        .map((setting) => setting.join("="))
        .join(", "),
  ],
  ["Recorded", ({ startedAt }) => `${startedAt.slice(0, 16).replace("T", " ")} UTC`],
  ["Tags", ({ tags }) => tags?.join(", ")],
];

export const nameOf = ({ id, name }: Run): string => (name ? `${name} (#${id})` : `Run #${id}`);

export const titleOf = ({ path, entry }: Run): string =>
  basename(path) + (entry && entry !== "main" ? `: ${entry}` : "");

export const factTable = (...runs: readonly Run[]): Markup =>
  table<Fact>(
    [
      { title: "", cell: ([title]) => title },
      ...runs.map((run) => ({ title: nameOf(run), cell: ([, text]: Fact) => text(run) })),
    ],
    facts.filter(([, text]) => runs.some(text)),
  );
