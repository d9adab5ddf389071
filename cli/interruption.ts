/** Lets Ctrl-C end the measured program and clean up, before it ends this one. */
import { constants } from "node:os";

export class Interruption {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #isListening = false;

  /** A handler cannot run while the compiler does, so until this is called a signal keeps its power to end the process. */
  listen(): void {
    if (this.#isListening) return;
    this.#isListening = true;
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      process.once(name, () => {
        process.once("exit", () => (process.exitCode = 128 + constants.signals[name]));
        this.#controller.abort();
      });
    }
  }
}
