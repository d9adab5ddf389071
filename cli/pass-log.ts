/** What `-v` prints: each pass with its time, and the IR if the compiler goes wrong. */
import { writeFileSync } from "node:fs";
import type { Observer } from "../compiler/compile.ts";
import type { Program } from "../compiler/core/ir.ts";
import { printProgram } from "../compiler/core/print.ts";
import { countStatements } from "../compiler/core/traverse.ts";
import { checkFile } from "../compiler/driver/sources.ts";
import { verifyPass } from "../compiler/verify-pass.ts";
import { failureOf } from "../profiles/failure.ts";
import type { PassFlags } from "./commands/passes.ts";

/** Without `-v`, the work gets no observer. It may tell how long the C compiler took. */
export async function watchingPasses(
  path: string,
  { verbose, verboseFile }: PassFlags,
  work: (observe: Observer | undefined) => void | Promise<{ readonly linkMs: number }>,
): Promise<void> {
  const log = verbose ? new PassLog(path, verboseFile) : undefined;
  try {
    const timings = await work(log?.observe);
    log?.conclude(timings?.linkMs);
  } catch (error) {
    log?.explain(error);
    throw error;
  }
}

class PassLog {
  readonly #file: string | undefined;
  #latest: { readonly pass: string; readonly program: Program } | undefined;
  #since = performance.now();
  #totalMs = 0;

  /** Checks the program, which the compiler then finds done, to time that apart from lowering. */
  constructor(path: string, file?: string) {
    this.#file = file;
    checkFile(path);
    this.#report("check", performance.now() - this.#since);
  }

  /** Verification is in no pass's time. */
  readonly observe: Observer = (pass, program) => {
    const ms = performance.now() - this.#since;
    const statements = program.definitions.reduce((sum, { body }) => sum + countStatements(body.statements), 0);
    this.#latest = { pass: pass.name, program };
    this.#report(pass.name, ms, `${statements} statements, ${pass.stage} stage`);
    verifyPass(pass, program);
    this.#since = performance.now();
  };

  conclude(linkMs?: number): void {
    this.#report("output", performance.now() - this.#since - (linkMs ?? 0));
    if (linkMs !== undefined) this.#report("C compiler", linkMs);
    this.#report("total", this.#totalMs);
  }

  /** After a fault in the compiler, gives the IR that failed verification, or that the failing pass was given. */
  explain(error: unknown): void {
    if (!this.#latest || failureOf(error)) return;
    const { pass, program } = this.#latest;
    if (this.#file) writeFileSync(this.#file, printProgram(program));
    console.error(`The IR after ${pass}${this.#file ? ` is in ${this.#file}.` : `:\n${printProgram(program)}`}`);
  }

  #report(step: string, ms: number, detail = ""): void {
    console.error(`${step.padEnd(24)}${ms.toFixed(1).padStart(9)} ms  ${detail}`.trimEnd());
    this.#totalMs += ms;
    this.#since = performance.now();
  }
}
