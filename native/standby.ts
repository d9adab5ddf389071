/** A process that has opened a GPU, and waits to run a later program. `compiler/runtime/standby.c` is its other half. */
import { constants } from "node:os";
import type { Child } from "./addon.ts";
import { settingsOf, startChild, variablesOf, type LaunchOptions, type Starter } from "./index.ts";

export class Standby {
  readonly #child: Child;
  readonly #ended = Promise.withResolvers<void>();
  #onNews: Parameters<Starter>[1] | undefined;
  #hasEnded = false;

  /** The executable is any of Kenaz's for CUDA. The later program inherits the folder and the limit on output. */
  constructor(options: Pick<LaunchOptions, "executable" | "args" | "outputLimit">) {
    this.#child = startChild({ ...options, env: { KENAZ_STAND_BY: "1" } }, null, (events, ending) => {
      this.#onNews?.(events, ending);
      this.#hasEnded = ending !== undefined;
      if (ending) this.#ended.resolve();
    });
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Stands in for starting an executable, of which `library` is the loadable form. Its input and output must be files. */
  starterFor(library: string): Starter {
    return (options, onNews) => {
      const { stdin, stdoutFile, args = [] } = options;
      if (!stdin || !("file" in stdin) || !stdoutFile) throw new Error("a standby reads and writes only files");
      this.#onNews = onNews;
      const request = [library, stdin.file, stdoutFile, ...settingsOf(variablesOf(options)), "", ...args];
      this.#child.finishInput(request.map((string) => `${string}\0`).join(""));
      return this.#child.kill;
    };
  }

  /** Resolves once it has let go of the device. */
  dismiss(): Promise<void> {
    this.#child.kill(constants.signals.SIGKILL);
    return this.#ended.promise;
  }
}
