/** A client of Futhark's server protocol. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BuildError } from "../build-error.ts";
import { debuggingLevel } from "../debugging.ts";
import { readValues } from "../testing/read-values.ts";
import { type DataValue, encodeValues, typeName } from "../testing/values.ts";
import { guardFolder } from "./guardian.ts";

/** The server refused a command, or the program failed in it. The server goes on. */
export class ServerFailure extends BuildError {}

export interface ServerOptions {
  /** Receives what the server logs and traces, a line at a time. */
  readonly onLog?: (line: string) => void;
  /** Ends the server. Commands then reject with the signal's reason. */
  readonly signal?: AbortSignal;
  /** As those of Futhark before 0.26.1 do: each part of a result has its own variable. */
  readonly unpacksTuples?: boolean;
}

export interface Typed {
  readonly type: string;
  readonly consumed: boolean;
}

export interface Field {
  readonly name: string;
  readonly type: string;
}

export type Word = string | number | bigint;

/** Ends each answer, and a server's start. */
export const done = "%%% OK";
const failed = "%%% FAILURE";
const keptMessageLines = 40;

/** A program may trace without end. Earlier lines of an answer are then logged at once. */
const keptAnswerLines = 2 ** 16;

function spelt(word: Word): string {
  const text = String(word);
  if (/["\n]/.test(text)) throw new BuildError(`A server cannot be given a name with a quote or line break: ${text}`);
  return /^\S+$/.test(text) ? text : `"${text}"`;
}

const reasons: Readonly<Record<string, string>> = {
  ENOENT: "there is no such program",
  EACCES: "it is not executable",
};

export const cannotRun = (program: string, code?: string | number | null) =>
  new BuildError(`Cannot run ${program}: ${reasons[code ?? ""] ?? code}.`);

/** Commands may be sent before earlier ones are answered. A server that dies rejects them all with a `BuildError`. */
export class Server {
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #onLog: (line: string) => void;
  readonly #unpacksTuples: boolean;
  readonly #waiting: PromiseWithResolvers<string[]>[] = [];
  readonly #described = new Map<string, Promise<string[]>>();
  readonly #ended = Promise.withResolvers<Error>();
  readonly #folder = mkdtempSync(join(tmpdir(), "kenaz-"));
  readonly #forgetFolder = guardFolder(this.#folder);
  #lines: string[] = [];
  #messages: string[] = [];
  #death: Error | undefined;
  #names = 0;

  static async start(command: readonly string[], options: ServerOptions = {}): Promise<Server> {
    const server = new Server(command, options);
    for (const line of await server.#answer()) options.onLog?.(line);
    return server;
  }

  private constructor([program, ...args]: readonly string[], options: ServerOptions) {
    const { onLog = () => {}, signal, unpacksTuples = false } = options;
    this.#unpacksTuples = unpacksTuples;
    this.#onLog = onLog;
    const child = (this.#process = spawn(program, args, { signal, killSignal: "SIGKILL" }));
    child.stdin.on("error", () => {});
    createInterface(child.stdout).on("line", (line) => this.#receive(line));
    createInterface(child.stderr).on("line", (line) => {
      this.#messages = [...this.#messages.slice(-keptMessageLines), line];
      onLog(line);
    });
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      this.#end(signal?.aborted ? (signal.reason as Error) : cannotRun(program, code)),
    );
    child.on("close", (status, cause) => {
      const messages = [`The server ended with ${cause ?? `status ${status}`}.`, ...this.#messages];
      this.#end(new BuildError(messages.join("\n")));
    });
  }

  get isAlive(): boolean {
    return !this.#death;
  }

  #end(reason: Error): void {
    this.#death ??= reason;
    rmSync(this.#folder, { recursive: true, force: true });
    this.#forgetFolder();
    for (const { reject } of this.#waiting.splice(0)) reject(this.#death);
    this.#ended.resolve(this.#death);
  }

  #receive(line: string): void {
    if (debuggingLevel() > 0) console.error(`<<< ${line}`);
    if (this.#lines.length === 2 * keptAnswerLines)
      this.#lines.splice(0, keptAnswerLines).forEach((it) => this.#onLog(it));
    if (line !== done) return void this.#lines.push(line);
    const [lines, waiter] = [this.#lines, this.#waiting.shift()];
    this.#lines = [];
    const failure = lines.indexOf(failed);
    if (failure < 0) return waiter?.resolve(lines);
    lines.slice(0, failure).forEach((logged) => this.#onLog(logged));
    const message = lines.slice(failure + 1).join("\n");
    waiter?.reject(new ServerFailure(message.trim()));
  }

  #answer(): Promise<string[]> {
    if (this.#death) return Promise.reject(this.#death);
    return this.#waiting[this.#waiting.push(Promise.withResolvers()) - 1].promise;
  }

  /** The lines that the command prints. */
  async send(...words: readonly Word[]): Promise<string[]> {
    return this.sendAll(words);
  }

  /** As `send`, for more words than a call can take as arguments. */
  async sendAll(words: readonly Word[]): Promise<string[]> {
    const command = words.map(spelt).join(" ");
    if (debuggingLevel() > 0) console.error(`>>> ${command}`);
    this.#process.stdin.write(`${command}\n`);
    return this.#answer();
  }

  /** For a question about the program, whose answer never changes. */
  describe(...words: readonly string[]): Promise<string[]> {
    const key = words.join(" ");
    if (!this.#described.has(key)) this.#described.set(key, this.send(...words));
    return this.#described.get(key)!;
  }

  /** An unused name for a variable. */
  fresh(): string {
    return `v${this.#names++}`;
  }

  /** Sends a command whose first argument is a new variable, and gives that. */
  async make(command: string, words: readonly Word[]): Promise<string> {
    const variable = this.fresh();
    await this.sendAll([command, variable, ...words]);
    return variable;
  }

  async inputs(entry: string): Promise<Typed[]> {
    const lines = await this.describe("inputs", entry);
    return lines.map((line) => ({ type: line.replace(/^\*/, ""), consumed: line.startsWith("*") }));
  }

  async kind(type: string): Promise<string> {
    return (await this.describe("kind", type))[0];
  }

  /** Nothing, unless the type is a record. */
  async fields(type: string): Promise<Field[] | undefined> {
    if ((await this.kind(type)) !== "record") return undefined;
    const lines = await this.describe("fields", type);
    return lines.map((line) => ({ name: line.split(" ", 1)[0], type: line.slice(line.indexOf(" ") + 1) }));
  }

  async typeOf(variable: string): Promise<string> {
    return (await this.send("type", variable)).at(-1)!;
  }

  async call(entry: string, inputs: readonly string[]) {
    const outputs = await this.describe(this.#unpacksTuples ? "outputs" : "output", entry);
    const variables = outputs.map(() => this.fresh());
    const log = await this.send("call", entry, ...variables, ...inputs);
    const microseconds = Number(log.pop()?.replace("runtime: ", ""));
    log.forEach((line) => this.#onLog(line));
    return { variable: variables[0], variables, microseconds, log };
  }

  async free(...variables: readonly string[]): Promise<void> {
    if (variables.length > 0) await this.send("free", ...new Set(variables));
  }

  /** The file is in Futhark's text or binary format. */
  async restore(file: string, types: readonly string[]): Promise<string[]> {
    const variables = types.map(() => this.fresh());
    if (types.length > 0) await this.send("restore", file, ...variables.flatMap((name, at) => [name, types[at]]));
    return variables;
  }

  /** Lends the name of a file through which values can pass. */
  async withFile<Result>(use: (file: string) => Promise<Result>): Promise<Result> {
    if (this.#death) throw this.#death;
    const file = join(this.#folder, this.fresh());
    try {
      return await use(file);
    } finally {
      rmSync(file, { force: true });
    }
  }

  /** By default each value is one variable, of its own type. */
  put(values: readonly DataValue[], types = values.map(typeName)): Promise<string[]> {
    return this.withFile((file) => {
      writeFileSync(file, encodeValues(values));
      return this.restore(file, types);
    });
  }

  /** A value of a type that is not in the data format gives its parts. */
  get(...variables: readonly string[]): Promise<DataValue[]> {
    return this.withFile(async (file) => {
      await this.send("store", file, ...variables);
      return readValues(readFileSync(file));
    });
  }

  copy(variable: string, type: string): Promise<string> {
    return this.withFile(async (file) => {
      await this.send("store", file, variable);
      return (await this.restore(file, [type]))[0];
    });
  }

  /** Rejects if a server that was well until now ends badly, as it does under a runner that has found an error. */
  async close(): Promise<void> {
    const wasAlive = this.isAlive;
    this.#process.stdin.end();
    const cause = await this.#ended.promise;
    if (wasAlive && this.#process.exitCode !== 0) throw cause;
  }
}
