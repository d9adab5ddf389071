/** The main process's handle on the engine. An engine that died is started again by the next job. */
import { join } from "node:path";
import { utilityProcess, type UtilityProcess } from "electron";
import type { TrustQuestion } from "../../profiles/failure.ts";
import type { Reply } from "../bridge.ts";
import type { JobControl, Jobs } from "./jobs.ts";
import type { Notice, Order, Report, ThreadName } from "./messages.ts";

const threadOf: Readonly<Record<keyof Jobs, ThreadName>> = {
  ...{ check: "checker", ask: "checker", listProject: "reader", search: "reader", tests: "reader", test: "tester" },
  ...{ devices: "recorder", addTarget: "recorder" },
  record: "recorder",
  runs: "reader",
  details: "reader",
  ...{ panes: "reader", listing: "converter", editableCode: "converter" },
  ...{ recordEdited: "recorder", trace: "recorder", sanitize: "recorder" },
  ...{ compare: "reader", diff: "reader", matrices: "reader", matrix: "reader", matrixKernels: "reader" },
  ...{ toolchains: "reader", addToolchain: "reader", removeToolchain: "reader" },
  compilerDiagnostics: "explainer",
  ...{ remarks: "explainer", passes: "explainer", irAfter: "explainer", fusion: "explainer" },
  ...{ capture: "recorder", debug: "recorder", reduce: "recorder", describeArray: "viewer", windowTexts: "viewer" },
  ...{ windowNumbers: "viewer", arrayStatistics: "viewer", findOddElement: "viewer" },
  ...{ planMatrix: "recorder", runMatrix: "recorder" },
  ...{ timelineOutline: "reader", timelineView: "reader", timelineStatistics: "reader", timelineSlice: "reader" },
  ...{ findSlice: "reader", memoryChart: "reader", allocations: "reader" },
  ...{ history: "reader", relabel: "reader", deleteRuns: "reader", restoreRuns: "reader" },
  ...{ importFile: "converter", exportFile: "converter", syncPackages: "converter", tune: "recorder" },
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
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    for (;;) {
      const reply = await this.#attempt(job, args, control);
      if ("value" in reply) return reply.value as Awaited<ReturnType<Jobs[Name]>>;
      const isNowTrusted = reply.question !== undefined && (await this.#askForTrust(reply.question));
      if (!isNowTrusted || control.signal?.aborted) throw new Error(reply.error);
    }
  }

  /** Handlers for the requests that are jobs of the same name. */
  forward<Name extends keyof Jobs>(...names: Name[]) {
    const handlers = names.map((name) => [name, (...args: Parameters<Jobs[Name]>) => this.run(name, args)]);
    return Object.fromEntries(handlers) as {
      [Each in Name]: (...args: Parameters<Jobs[Each]>) => Promise<Awaited<ReturnType<Jobs[Each]>>>;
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
    child.on("exit", () => {
      this.#process = undefined;
      const error = "The compiler's process crashed, perhaps for lack of memory. Edits and stored runs are intact.";
      for (const [id, listener] of this.#listeners) listener({ id, kind: "reply", reply: { error } });
    });
    return child;
  }
}
