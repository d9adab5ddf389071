/** Reads a command as it would be typed at a shell: `NAME=VALUE program "an argument" < input`. */
import { homedir } from "node:os";
import { split } from "shlex";
import { RunError } from "../failure.ts";
import type { Command } from "./request.ts";

const withHome = (word: string) => word.replace(/^~(?=\/|$)/, homedir);

function wordsOf(line: string): string[] {
  try {
    return split(line).map(withHome);
  } catch {
    throw new RunError("input", "The command has a quotation mark that is not closed.");
  }
}

export function readCommandLine(line: string, cwd: string): Command {
  const unquoted = line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, (quoted) => "_".repeat(quoted.length));
  const forShell = /[|&;>$`*()]|<.*</.exec(unquoted)?.[0][0];
  if (forShell) throw new RunError("input", `"${forShell}" needs a shell. Quote it, or write: sh -c 'your command'`);
  const at = unquoted.includes("<") ? unquoted.indexOf("<") : line.length;
  const [inputFile, ...rest] = wordsOf(line.slice(at + 1));
  const words = [...wordsOf(line.slice(0, at)), ...rest];
  const first = words.findIndex((word) => !/^\w+=/.test(word));
  if (first < 0) throw new RunError("input", "Name a program to run.");
  const env = Object.fromEntries(words.slice(0, first).map((word) => word.split(/=(.*)/s, 2) as [string, string]));
  return { program: words[first], args: words.slice(first + 1), cwd: withHome(cwd), env, inputFile };
}
