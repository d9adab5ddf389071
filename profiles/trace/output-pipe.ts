/**
 * A named pipe for a program's output, of which only the end is kept. What Node.js calls a pipe is a socket, which the
 * program could not open again as `/dev/stdout`.
 */
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { constants, openSync, readSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { resolve } from "node:path";
import { unlessGone } from "../../compiler/driver/guardian.ts";
import { mostKeptOutputBytes } from "../limits.ts";
import { Tail } from "../tail.ts";

const largestPipeBytes = 2 ** 20;

export class OutputPipe {
  readonly path: string;
  readonly #descriptor: number;
  readonly #reader: Socket;
  readonly #tail = new Tail(mostKeptOutputBytes);

  constructor(folder: string) {
    this.path = resolve(folder, `output-${randomUUID()}`);
    execFileSync("/bin/sh", ["-c", 'command -p mkfifo "$0"', this.path]);
    // Open for writing too, it never seems to have ended.
    this.#descriptor = openSync(this.path, constants.O_RDWR | constants.O_NONBLOCK);
    this.#reader = new Socket({ fd: this.#descriptor, writable: false }).on("data", this.#tail.add);
  }

  /** With what still waits in the pipe. */
  text(): string {
    const room = Buffer.allocUnsafe(largestPipeBytes);
    this.#tail.add(room.subarray(0, unlessGone(() => readSync(this.#descriptor, room)) ?? 0));
    return this.#tail.bytes.toString();
  }

  close(): void {
    this.#reader.destroy();
    rmSync(this.path);
  }
}
