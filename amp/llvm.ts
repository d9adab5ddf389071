/** Finds and runs clang and the programs that come with it. */
import { execFile } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { BuildError } from "../compiler/build-error.ts";

export const includeFolder = join(import.meta.dirname, "include");
export const ampRuntimeFolder = join(import.meta.dirname, "runtime");

export const neededTools = ["clang", "opt", "llvm-objcopy", "ld.lld"] as const;
type Tool = (typeof neededTools)[number] | "llvm-spirv";

export const howToInstall = "On Debian or Ubuntu: sudo apt-get install clang-19 llvm-19 lld-19";

export interface Output {
  readonly succeeded: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export const usualClang = "clang-19";

export interface LlvmChoice {
  /** A name or a path. The other programs are those of the same version. */
  readonly clang?: string;
  readonly signal?: AbortSignal;
}

export class Llvm {
  readonly #clang: string;
  readonly #signal: AbortSignal | undefined;

  constructor({ clang = usualClang, signal }: LlvmChoice = {}) {
    this.#clang = clang;
    this.#signal = signal;
  }

  nameOf(tool: Tool): string {
    return basename(this.#clang).replace(/clang(\+\+)?/, tool);
  }

  find(tool: Tool): string | undefined {
    const beside = this.#clang.includes("/") ? [dirname(this.#clang)] : [];
    const folders = [...beside, ...(process.env.PATH ?? "").split(delimiter).filter(Boolean)];
    return folders.map((folder) => join(folder, this.nameOf(tool))).find((path) => existsSync(path));
  }

  /** Tells one clang from another, and from itself before an upgrade. */
  get identity(): string {
    const path = realpathSync(this.#require("clang"));
    return `${path} ${statSync(path).mtimeMs}`;
  }

  attempt(tool: Tool, args: readonly string[], input: string | Buffer = ""): Promise<Output> {
    const [signal, program] = [this.#signal, this.#require(tool)];
    return new Promise((resolve, reject) => {
      const child = execFile(
        program,
        args,
        { signal, encoding: "buffer", maxBuffer: 2 ** 29 },
        (error, stdout, stderr) => {
          if (signal?.aborted) reject(signal.reason as Error);
          else resolve({ succeeded: !error, stdout, stderr: String(stderr) || (error?.message ?? "") });
        },
      );
      // A program that fails early leaves its input unread, and says why itself.
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  async run(tool: Tool, args: readonly string[], input?: string | Buffer): Promise<Buffer> {
    const { succeeded, stdout, stderr } = await this.attempt(tool, args, input);
    if (!succeeded) throw new BuildError(`${this.nameOf(tool)} failed:\n${stderr.trim().slice(0, 4000)}`);
    return stdout;
  }

  #require(tool: Tool): string {
    const path = this.find(tool);
    if (!path) throw new BuildError(`C++ AMP needs ${this.nameOf(tool)}, which is not installed. ${howToInstall}`);
    return path;
  }
}
