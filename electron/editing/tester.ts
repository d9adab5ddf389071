/** Tests one file at a time, and ends the test on demand. */
import type { Overlay } from "../../compiler/driver/sources.ts";
import type { Engine } from "../engine/engine.ts";
import type { TestReport, TestRequest } from "./shapes.ts";

export class Tester {
  readonly #engine: Engine;
  #current: { readonly controller: AbortController; readonly ended: Promise<unknown> } | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get isBusy(): boolean {
    return this.#current !== undefined;
  }

  async test(request: TestRequest, unsaved: Overlay): Promise<TestReport | undefined> {
    while (this.#current) await this.stop();
    const controller = new AbortController();
    const { signal } = controller;
    const report = this.#engine.run("test", [request, unsaved], { signal }).finally(() => (this.#current = undefined));
    this.#current = { controller, ended: Promise.allSettled([report]) };
    await this.#current.ended;
    return signal.aborted ? undefined : report;
  }

  async stop(): Promise<void> {
    this.#current?.controller.abort();
    await this.#current?.ended;
  }
}
