/** The main process's handle on the engine. An engine that died is started again by the next job. */
import { join } from "node:path";
import { utilityProcess, type UtilityProcess } from "electron";
import type { TrustQuestion } from "../../profiles/failure.ts";
import type { Reply } from "../bridge.ts";
import type { JobControl, Jobs, ResultOf } from "./jobs.ts";
import type { Notice, Order, Report, ThreadName } from "./messages.ts";

const on = <Name extends keyof Jobs>(thread: ThreadName, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, thread])) as Record<Name, ThreadName>;

const threadOf: Readonly<Record<keyof Jobs, ThreadName>> = {
  ...on("checker", "check", "ask"),
  ...on("tester", "test"),
  ...on("recorder", "devices", "addTarget", "record", "recordEdited", "trace", "sanitize", "tune"),
  ...on("recorder", "capture", "debug", "reduce", "planMatrix", "runMatrix"),
  ...on("reader", "listProject", "search", "tests", "toolchains", "addToolchain", "removeToolchain"),
  ...on("reader", "runs", "details", "panes", "history", "relabel", "deleteRuns", "restoreRuns"),
  ...on("reader", "compare", "diff", "matrices", "matrix", "matrixKernels", "memoryChart", "allocations"),
  ...on("reader", "timelineOutline", "timelineView", "timelineStatistics", "timelineSlice", "findSlice"),
  ...on("converter", "listing", "editableCode", "importFile", "exportFile", "syncPackages"),
  ...on("explainer", "compilerDiagnostics", "remarks", "passes", "irAfter", "fusion"),
  ...on("viewer", "describeArray", "windowTexts", "windowNumbers", "arrayStatistics", "findOddElement"),
};

export class Engine {
  onNotice: (text: string) => void = () => {};
  #process: UtilityProcess | undefined;
  #lastId = 0;
  readonly #listeners = new Map<number, (report: Report) => void>();
  readonly #askForTrust: (question: TrustQuestion) => Promise<boolean>;

  constructor(askForTrust: (question: TrustQuestion) => Promise<boolean>) {
    this.#askForTrust = askForTrust;
  }

  /** A job that meets an untrusted folder starts again if the user then trusts it. */
  async run<Name extends keyof Jobs>(
    job: Name,
    args: Parameters<Jobs[Name]>,
    control: Partial<JobControl> = {},
  ): Promise<ResultOf<Name>> {
    for (;;) {
      const reply = await this.#attempt(job, args, control);
      if ("value" in reply) return reply.value as ResultOf<Name>;
      const isNowTrusted = reply.question !== undefined && (await this.#askForTrust(reply.question));
      if (!isNowTrusted || control.signal?.aborted) throw new Error(reply.error);
    }
  }

  /** For a job that may never end. `what` names it to the user. */
  async runWithin<Name extends keyof Jobs>(
    seconds: number,
    what: string,
    job: Name,
    args: Parameters<Jobs[Name]>,
  ): Promise<ResultOf<Name>> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), 1000 * seconds);
    try {
      return await this.run(job, args, { signal: controller.signal });
    } catch (error) {
      throw controller.signal.aborted ? new Error(`${what} was given up after ${seconds} seconds.`) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Handlers for the requests that are jobs of the same name. */
  forward<Name extends keyof Jobs>(...names: Name[]) {
    const handlers = names.map((name) => [name, (...args: Parameters<Jobs[Name]>) => this.run(name, args)]);
    return Object.fromEntries(handlers) as {
      [Each in Name]: (...args: Parameters<Jobs[Each]>) => Promise<ResultOf<Each>>;
    };
  }

  #attempt(job: keyof Jobs, args: readonly unknown[], { signal, onProgress }: Partial<JobControl>): Promise<Reply> {
    const address = { id: ++this.#lastId, thread: threadOf[job] };
    const abort = () => this.#send({ ...address, kind: "abort" });
    signal?.addEventListener("abort", abort);
    this.#send({ ...address, kind: "start", job, args });
    return new Promise((resolve) => {
      this.#listeners.set(address.id, (report) => {
        if (report.kind === "progress") return onProgress?.(report.progress);
        this.#listeners.delete(address.id);
        signal?.removeEventListener("abort", abort);
        resolve(report.reply);
      });
    });
  }

  #send(order: Order): void {
    this.#process ??= this.#start();
    this.#process.postMessage(order);
  }

  #start(): UtilityProcess {
    const child = utilityProcess.fork(join(__dirname, "host.cjs"), [], { serviceName: "Kenaz engine" });
    child.on("message", (message: Report | Notice) =>
      message.kind === "notice" ? this.onNotice(message.text) : this.#listeners.get(message.id)?.(message),
    );
    // A fatal error of V8 would be thrown here if nothing listened. The exit follows it.
    child.on("error", () => {});
    child.on("exit", () => {
      this.#process = undefined;
      const error = "The compiler's process crashed, perhaps for lack of memory. Edits and stored runs are intact.";
      for (const [id, listener] of this.#listeners) listener({ id, kind: "reply", reply: { error } });
    });
    return child;
  }
}
