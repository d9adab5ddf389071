/** A compiler that can build runs, and the command line that starts it. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as shlex from "shlex";
import { RunError } from "../failure.ts";
import { splitAssignment, wordsOf } from "../shell-words.ts";

export interface Toolchain {
  readonly name: string;
  /** As a shell would read it, but for expansions: variables, the program, and flags. */
  readonly command: string;
  readonly origin: "built in" | "on PATH" | "registered";
  /** What it says of itself, or why it does not start. */
  readonly version: string;
  readonly isUsable: boolean;
}

/** As a name, this Kenaz. As a command's program, this Kenaz too, whatever is on `PATH`. */
export const ownName = "kenaz";

export interface Invocation {
  readonly variables: Readonly<Record<string, string>>;
  /** The words before the subcommand. */
  readonly program: readonly string[];
  /** The words after it. */
  readonly flags: readonly string[];
}

const isAssignment = (word: string) => /^[A-Za-z_]\w*=/.test(word);
const isPath = (word: string) => !word.startsWith("-") && !isAssignment(word) && word.includes("/") && existsSync(word);

/** Makes paths absolute, so that the command means the same in every folder. */
export function anchored(command: string): string {
  const words = wordsOf(existsSync(command) ? shlex.quote(command) : command);
  return shlex.join(
    words.map((word) => word.replace(/^~(?=\/)/, homedir())).map((word) => (isPath(word) ? resolve(word) : word)),
  );
}

/** Flags start at the first dash that no path follows, which leaves `node --some-flag ./main.js` whole. */
export function parseCommand(command: string): Invocation {
  const words = wordsOf(command);
  const start = words.findIndex((word) => !isAssignment(word));
  if (start < 0) throw new RunError("input", "The command names no program.");
  const firstFlag = words.findIndex((word, at) => at > start && word.startsWith("-") && !words.slice(at).some(isPath));
  const end = firstFlag < 0 ? words.length : firstFlag;
  const variables = Object.fromEntries(words.slice(0, start).map(splitAssignment));
  const [program, flags] = [words.slice(start, end), words.slice(end)];
  if (program[0] !== ownName) return { variables, program, flags };
  return {
    variables: { ...variables, ELECTRON_RUN_AS_NODE: "1" },
    program: [...ownProgram(), ...program.slice(1)],
    flags,
  };
}

function ownProgram(): string[] {
  const root = join(import.meta.dirname, "../..");
  const bundled = join(root, "start.cjs");
  return [process.execPath, "--stack-size=7000", existsSync(bundled) ? bundled : join(root, "cli/main.ts")];
}

interface Surroundings {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  readonly timeout?: number;
}

/** Gives what the compiler printed, or rejects with a `RunError` that holds its complaint. */
export function invoke(
  { variables, program }: Invocation,
  args: readonly string[],
  options: Surroundings,
): Promise<string> {
  const env = { ...process.env, ...variables, ...options.env };
  return new Promise((resolve, reject) => {
    execFile(
      program[0],
      [...program.slice(1), ...args],
      { ...options, env, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout + stderr);
        const complaint = (stderr.trim() || stdout.trim()).slice(0, 4000) || error.message.trim();
        reject(new RunError("tool", error.code === "ENOENT" ? `There is no program ${program[0]}.` : complaint));
      },
    ).stdin?.end();
  });
}

const patienceMs = 10_000;

/** How each maker's compiler gives its release. */
const versionPatterns = {
  Futhark: /^Futhark (\d+\.\d+\.\d+)/,
  Kenaz: /^(?:[Kk]enaz )?(\d+\.\d+\.\d+)/,
  nvcc: /^Cuda compilation tools.* V([\d.]+)/m,
  clang: /clang version ([\d.]+)/,
  gcc: /^\S*(?:cc|\+\+)\S* \(.*\) ([\d.]+)/,
};

/** Such as `Futhark 0.25.32`, `Kenaz 0.1.0` or `nvcc 13.0.88`. */
export async function versionOf(invocation: Invocation, signal?: AbortSignal): Promise<string> {
  const answer = await invoke(invocation, ["--version"], { signal, timeout: patienceMs });
  for (const [maker, pattern] of Object.entries(versionPatterns)) {
    const release = pattern.exec(answer)?.[1];
    if (release) return `${maker} ${release}`;
  }
  const said = answer.trim().split("\n")[0].slice(0, 80);
  throw new RunError(
    "tool",
    `${invocation.program.join(" ")} is not a compiler that Kenaz knows: to --version it answers "${said}".`,
  );
}
