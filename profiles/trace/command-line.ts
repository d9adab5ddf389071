/** Reads a command as it would be typed at a shell: `NAME=VALUE program "an argument" < input`. */
import { homedir } from "node:os";
import { RunError } from "../failure.ts";
import { splitAssignment, wordsOf } from "../shell-words.ts";
import type { Command } from "./request.ts";

/** `home` is what `~` stands for. */
export function readCommandLine(line: string, cwd: string, home = homedir()): Command {
  const withHome = (word: string) => word.replace(/^~(?=\/|$)/, () => home);
  const unquoted = line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, (quoted) => "_".repeat(quoted.length));
  const forShell = /[|&;>$`*()]|<.*</.exec(unquoted)?.[0][0];
  if (forShell) throw new RunError("input", `"${forShell}" needs a shell. Quote it, or write: sh -c 'your command'`);
  const at = unquoted.includes("<") ? unquoted.indexOf("<") : line.length;
  const [inputFile, ...rest] = wordsOf(line.slice(at + 1)).map(withHome);
  const words = [...wordsOf(line.slice(0, at)).map(withHome), ...rest];
  const first = words.findIndex((word) => !/^\w+=/.test(word));
  if (first < 0) throw new RunError("input", "Name a program to run.");
  const env = Object.fromEntries(words.slice(0, first).map(splitAssignment));
  return { program: words[first], args: words.slice(first + 1), cwd: withHome(cwd), env, inputFile };
}
