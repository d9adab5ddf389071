/**
 * One `ssh` process, with `session.sh` at its far end, which runs one job at a time. Orders go up as lines. A job's
 * output and errors come down as they are, each between marks. Closing the input is all it takes to end everything
 * there, so that happens however this process ends.
 */
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { RunError } from "../failure.ts";
import { splitAtMarks } from "./marked-stream.ts";
import { openingOf, patienceSeconds, sshArguments } from "./route.ts";
import type { TargetDefinition } from "./shapes.ts";
import { asOneLine, sh, type Script } from "./shell.ts";

export interface JobOptions {
  /** The script starts another section by calling `next`. If this throws, the connection is closed. */
  readonly onOutput?: (bytes: Buffer, section: number) => void;
  readonly onErrors?: (bytes: Buffer) => void;
  /** Closes the connection, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface Answer {
  readonly status: number;
  readonly sections: readonly string[];
  readonly errors: string;
}

interface Job extends JobOptions {
  readonly number: number;
  /** The streams that have begun and not ended, and how many have ended. */
  readonly open: Set<"stdout" | "stderr">;
  ended: number;
  section: number;
  isReceiving: boolean;
  readonly resolve: (status: number) => void;
}

const mostLastWords = 2000;

export class Connection {
  /** Told what `ssh` and `srun` say on the way, such as that a job waits in the queue. */
  onNotice: ((line: string) => void) | undefined;
  readonly mark = `@${randomBytes(16).toString("hex")}`;
  readonly #ssh: ChildProcessWithoutNullStreams;
  readonly #loss = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #job: Job | undefined;
  #jobCount = 0;
  #hasAnswered = false;
  #lastWords = "";

  constructor(target: TargetDefinition) {
    const opening = openingOf(target, this.mark);
    // On a terminal `ssh` may ask for a passphrase. It must not hear Ctrl+C, which would cut off a program's last events.
    const detached = !process.stdout.isTTY && !process.stderr.isTTY;
    this.#ssh = spawn("/bin/sh", ["-c", 'trap "" INT; exec ssh "$@"', "sh", ...sshArguments(target)], { detached });
    this.#ssh.stdin.on("error", () => {}).write(opening);
    const nudge = target.slurm === undefined ? undefined : setTimeout(() => this.#nudge(), 2).unref();
    for (const stream of ["stdout", "stderr"] as const) {
      const onBytes = (bytes: Buffer) => this.#hear(stream, bytes);
      this.#ssh[stream].on("data", splitAtMarks(this.mark, { onBytes, onMark: (it) => this.#heed(stream, it) }));
      this.#ssh[stream].on("data", () => nudge?.refresh());
    }
    const pulse = setInterval(() => this.#order(sh`:`), (1000 * patienceSeconds) / 8).unref();
    this.#loss.signal.addEventListener("abort", () => clearInterval(pulse));
    this.#ssh.on("error", (error) => this.close(error));
    // A master that `ssh` leaves in the background may hold its streams open.
    this.#ssh.on("exit", () => setTimeout(() => this.close(this.#explainLoss(target)), 100));
  }

  /** Aborted once no job can run, with the reason. */
  get loss(): AbortSignal {
    return this.#loss.signal;
  }

  /** Gives the script's exit status. Rejects with a `RunError` if the connection is lost. */
  run(script: Script, options: JobOptions = {}): Promise<number> {
    return this.#enqueue(options, (job) => this.#order(sh`run ${job.number} ${script.text}`));
  }

  /** For a script that says little. */
  async ask(script: Script, signal?: AbortSignal): Promise<Answer> {
    const [sections, errors]: [(Buffer[] | undefined)[], Buffer[]] = [[], []];
    const onOutput = (bytes: Buffer, section: number) => void (sections[section] ??= []).push(bytes);
    const status = await this.run(script, { signal, onOutput, onErrors: (bytes) => errors.push(bytes) });
    const textOf = (chunks: Buffer[] = []) => Buffer.concat(chunks).toString();
    return { status, sections: Array.from(sections, textOf), errors: textOf(errors).trim() };
  }

  /** `content` must have exactly that many bytes, or throw. Gives the name that they have in the store's `files`. */
  async upload(bytes: number, content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>, signal?: AbortSignal) {
    let name = "";
    await this.#enqueue({ signal }, (job) => {
      name = `${this.mark}-${job.number}`;
      this.#order(sh`receive ${job.number} ${bytes}`);
      job.isReceiving = true;
      pipeline(content, this.#ssh.stdin, { end: false }).catch((error: unknown) => {
        if (this.#ssh.stdin.writable) this.close(error);
      });
    });
    return name;
  }

  /** Signals the process group of the job that is running. */
  signal(name: "TERM" | "KILL"): void {
    if (this.#job) this.#order(sh`signal ${name}`);
  }

  /** Whether the connection keeps this process alive. */
  hold(isHeld: boolean): void {
    const { stdin, stdout, stderr } = this.#ssh;
    for (const handle of [this.#ssh, ...([stdin, stdout, stderr] as Socket[])]) handle[isHeld ? "ref" : "unref"]();
  }

  close(reason?: unknown): void {
    this.#loss.abort(reason);
    for (const stream of this.#ssh.stdio) stream?.destroy();
    this.#ssh.kill();
  }

  #enqueue(options: JobOptions, start: (job: Job) => void): Promise<number> {
    const { signal } = options;
    const ending = this.#queue.then(async () => {
      signal?.throwIfAborted();
      this.loss.throwIfAborted();
      const { promise, resolve, reject } = Promise.withResolvers<number>();
      const done = new AbortController();
      signal?.addEventListener("abort", () => this.close(signal.reason), done);
      this.loss.addEventListener("abort", () => reject(this.loss.reason), done);
      const number = ++this.#jobCount;
      try {
        start((this.#job = { ...options, number, open: new Set(), ended: 0, section: 0, isReceiving: false, resolve }));
        return await promise;
      } finally {
        this.#job = undefined;
        done.abort();
      }
    });
    this.#queue = ending.catch(() => {});
    return ending;
  }

  #order(order: Script): void {
    if (!this.#job?.isReceiving) this.#ssh.stdin.write(`${this.mark} ${asOneLine(order)}`);
  }

  /** Slurm holds back a short message until the last is acknowledged, which takes 40 ms unless something goes the other way. */
  #nudge(): void {
    if (this.#job?.open.size && !this.#job.isReceiving) this.#ssh.stdin.write(" ");
  }

  #hear(stream: "stdout" | "stderr", bytes: Buffer): void {
    const job = this.#job?.open.has(stream) ? this.#job : undefined;
    if (stream === "stderr") this.#lastWords = (this.#lastWords + bytes.toString()).slice(-mostLastWords);
    try {
      if (stream === "stdout") job?.onOutput?.(bytes, job.section);
      else if (job) job.onErrors?.(bytes);
      else if (!this.#hasAnswered) this.onNotice?.(this.#lastWords.trim().split("\n").at(-1)!);
    } catch (error) {
      this.close(error);
    }
  }

  #heed(stream: "stdout" | "stderr", text: string): void {
    const [[number, word], job] = [text.split(" "), this.#job];
    this.#hasAnswered = true;
    if (Number(number) !== job?.number) return;
    if (stream === "stderr" && word === "begin") this.#lastWords = "";
    if (word === "begin") job.open.add(stream);
    else if (word === "next") job.section++;
    else if (job.open.delete(stream) && ++job.ended === 2) job.resolve(Number(word));
  }

  #explainLoss({ name }: TargetDefinition): RunError {
    const opening = this.#hasAnswered ? `The connection to ${name} was lost.` : `Cannot reach ${name}.`;
    return new RunError("disconnected", `${opening}\n${this.#lastWords.replaceAll("\r", "")}`.trim());
  }
}
