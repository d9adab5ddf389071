/** Shell text for a remote host. A value gets into a script only through `sh`, which quotes it. */
import { RunError } from "../failure.ts";

export interface Script {
  readonly text: string;
}

type Word = string | number | Script;

/** One word, whatever it holds. */
export function quote(word: string): string {
  if (word.includes("\0")) throw new RunError("input", "A name or an argument cannot hold the NUL character.");
  return `'${word.replaceAll("'", "'\\''")}'`;
}

const spelt = (word: Word): string => (typeof word === "object" ? word.text : quote(String(word)));

/** A list becomes several words. */
export const sh = (parts: TemplateStringsArray, ...values: readonly (Word | readonly Word[])[]): Script => ({
  text: parts.reduce((text, part, at) => text + [values[at - 1]].flat().map(spelt).join(" ") + part),
});

export const lines = (scripts: readonly Script[]): Script => ({ text: scripts.map(({ text }) => text).join("\n") });

/** For a reader that evaluates a line at a time, and has a line break in the variable `newline`. */
export const asOneLine = ({ text }: Script): string => `eval ${quote(text).replaceAll("\n", `'"$newline"'`)}\n`;

/** Writes these texts into the working folder. */
export const archiveOf = (texts: Readonly<Record<string, string>>): Script =>
  lines(Object.entries(texts).map(([name, text]) => sh`printf %s ${text} > ${name}`));

/** One that is undefined is unset. */
export const exporting = (variables: NodeJS.ProcessEnv): Script =>
  lines(
    Object.entries(variables).map(([name, value]) =>
      value === undefined ? sh`unset ${name}` : sh`export ${`${name}=${value}`}`,
    ),
  );
