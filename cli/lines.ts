/** Lines of standard input for the REPL. A paused program is still on the stack, so some must be read synchronously. */
import { openSync } from "node:fs";
import { createInterface } from "node:readline";
import { readWaiting } from "../compiler/driver/data-files.ts";

export class Lines {
  readonly #isTerminal = process.stdin.isTTY;
  /** Node.js makes its own descriptor for a terminal non-blocking. */
  readonly #descriptor = this.#isTerminal ? openSync("/dev/tty", "r") : 0;
  #history: string[] = [];

  /** Nothing at the end of the input. */
  read(prompt: string): string | undefined {
    if (this.#isTerminal) process.stdout.write(prompt);
    const [line, byte]: [number[], Buffer] = [[], Buffer.alloc(1)];
    while (readWaiting(this.#descriptor, byte) > 0) {
      if (byte[0] === 10) return Buffer.from(line).toString();
      line.push(byte[0]);
    }
    return line.length > 0 ? Buffer.from(line).toString() : undefined;
  }

  /** As `read`, but with editing and history on a terminal. */
  edit(prompt: string): Promise<string | undefined> {
    if (!this.#isTerminal) return Promise.resolve(this.read(prompt));
    const editor = createInterface({ input: process.stdin, output: process.stdout, history: this.#history });
    return new Promise((resolve) => {
      const finish = (line?: string) => {
        resolve(line);
        editor.close();
      };
      editor.on("history", (history) => (this.#history = history));
      editor.on("close", finish).on("SIGINT", () => (console.log(), finish("")));
      editor.question(prompt, finish);
    });
  }
}
