/** `kenaz test`. */
import { fork, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { emptyOutcome, testProgram, type TestOptions, type TestOutcome } from "../compiler/driver/test-program.ts";
import { programsIn } from "./programs.ts";
import { type ServerFlags, serverOptions } from "./server-flags.ts";
import { TestProgress } from "./test-progress.ts";

export interface TestFlags
  extends ServerFlags, Partial<Record<"c" | "C" | "i" | "I" | "t" | "s" | "strictWording", true>> {
  readonly concurrency?: number;
  readonly entryPoint?: string;
  readonly exclude?: string[];
  readonly runner?: string;
  readonly tuning?: string | false;
  readonly cacheExtension?: string;
  readonly timeout?: number;
  readonly seed?: number;
  readonly terminal: boolean;
}

const modes = { t: "check", I: "generate", C: "compile", i: "interpret", s: "structure" } as const;

function optionsOf(flags: TestFlags): TestOptions {
  const { entryPoint, exclude, runner, cacheExtension, strictWording } = flags;
  return {
    ...serverOptions(flags),
    ...{ entryPoint, exclude, runner, cacheExtension, strictWording },
    mode: Object.entries(modes).find(([flag]) => flag in flags)?.[1] ?? "run",
    tuning: flags.tuning === false ? undefined : (flags.tuning ?? "tuning"),
    timeoutSeconds: flags.timeout,
    seed: flags.seed ?? randomInt(2 ** 31),
  };
}

export async function test(paths: readonly string[], flags: TestFlags): Promise<void> {
  const waiting = programsIn(paths).reverse();
  const options = optionsOf(flags);
  const progress = new TestProgress(waiting.length, flags.terminal && process.stderr.isTTY);
  const jobs = Math.min(flags.concurrency ?? availableParallelism(), waiting.length);
  async function work() {
    const worker = jobs > 1 ? new TestWorker() : undefined;
    for (let path; (path = waiting.pop());) {
      progress.start(path);
      progress.finish(await (worker ? worker.test(path, options) : testProgram(path, options)));
    }
    worker?.close();
  }
  await Promise.all(Array.from({ length: jobs }, work));
  if (!progress.conclude()) process.exitCode = 2;
}

/** Another process that tests one program at a time. It is replaced if it dies. */
class TestWorker {
  #child: ChildProcess | undefined;

  test(path: string, options: TestOptions): Promise<TestOutcome> {
    const child = (this.#child ??= fork(process.argv[1], ["test-worker"]));
    return new Promise((resolve) => {
      const onExit = (status: number | null, signal: string | null) => {
        this.#child = undefined;
        resolve({ ...emptyOutcome(path), failures: [`its test process ended with ${signal ?? `status ${status}`}`] });
      };
      child.once("exit", onExit).once("message", (outcome: TestOutcome) => {
        child.off("exit", onExit);
        resolve(outcome);
      });
      child.send([path, options]);
    });
  }

  close(): void {
    this.#child?.disconnect();
  }
}

export function serveTests(): void {
  process.on("message", (job: Parameters<typeof testProgram>) => {
    void testProgram(...job).then((outcome) => process.connected && process.send?.(outcome));
  });
}
