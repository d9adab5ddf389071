/** What the test command checks, and in which order. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { root } from "./set-up/tools.ts";

type Command = readonly string[];

const fromPackage = (name: string, ...args: string[]): Command => [`node_modules/.bin/${name}`, ...args];
export const onDisplay = (command: Command): Command => ["xvfb-run", "-a", "-s", "-screen 0 1920x1200x24", ...command];

const checks = {
  format: [fromPackage("prettier", "--check", "--log-level=warn", ".")],
  lint: [fromPackage("eslint", "--max-warnings=0")],
  types: [
    fromPackage("tsc"),
    fromPackage("svelte-check", "--tsconfig", "renderer/tsconfig.json", "--fail-on-warnings"),
  ],
  unit: [
    [
      ...[process.execPath, "--stack-size=7000", "--import=./test/cached-code.ts"],
      ...["--test", `--test-concurrency=${availableParallelism()}`, "--test-timeout=600000", "test/**/*.test.ts"],
    ],
  ],
  app: [onDisplay(fromPackage("playwright", "test", "--project=app"))],
  install: [onDisplay(fromPackage("playwright", "test", "--project=install"))],
} satisfies Record<string, readonly Command[]>;

export type Check = keyof typeof checks;
export const checkNames = Object.keys(checks) as Check[];

/**
 * Stages follow each other, and the lanes of one run side by side. The app's tests leave a core idle, which the second
 * lane takes.
 */
const stages: readonly (readonly (readonly Check[])[])[] = [
  [["app"], ["format", "lint", "types"]],
  [["unit"], ["install"]],
];

/** The output of a command in the background is held until it ends. */
async function succeeds([program, ...args]: Command, isInBackground: boolean): Promise<boolean> {
  const child = spawn(program, args, { cwd: root, stdio: isInBackground ? ["ignore", "pipe", "pipe"] : "inherit" });
  const held: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk: Buffer) => held.push(chunk));
  await once(child, "close");
  process.stdout.write(Buffer.concat(held));
  return child.exitCode === 0;
}

/** Goes on after a failure, and gives the checks that failed. */
export async function runChecks(wanted: readonly string[]): Promise<Check[]> {
  const failed: Check[] = [];
  const verdicts: string[] = [];
  async function runLane(lane: readonly Check[], position: number): Promise<void> {
    for (const name of lane) {
      const started = performance.now();
      let passes = true;
      for (const command of checks[name]) passes = (await succeeds(command, position > 0)) && passes;
      if (!passes) failed.push(name);
      verdicts.push(
        `${name}: ${passes ? "passed" : "FAILED"} in ${Math.round((performance.now() - started) / 1000)} s`,
      );
    }
  }
  for (const stage of stages) {
    const lanes = stage.map((lane) => lane.filter((name) => wanted.includes(name)));
    await Promise.all(lanes.filter((lane) => lane.length > 0).map(runLane));
  }
  console.error(verdicts.join("\n"));
  return failed;
}
