/**
 * A file for a program to append its output to, of which only the end is kept. Node.js would give it a socket for a
 * pipe, which it could not open again as `/dev/stdout`.
 */
import { closeSync, fstatSync, ftruncateSync, openSync, readSync } from "node:fs";
import { mostKeptOutputBytes } from "../limits.ts";

const [checkMs, mostFileBytes] = [50, 2 ** 22];

export class Tail {
  readonly #file: number;
  readonly #timer: NodeJS.Timeout;
  #earlier: Buffer = Buffer.alloc(0);

  constructor(path: string) {
    this.#file = openSync(path, "w+");
    this.#timer = setInterval(() => this.#empty(), checkMs);
  }

  get text(): string {
    return this.#end().toString();
  }

  close(): void {
    clearInterval(this.#timer);
    closeSync(this.#file);
  }

  #end(): Buffer {
    const [room, { size }] = [Buffer.alloc(mostKeptOutputBytes), fstatSync(this.#file)];
    const count = readSync(this.#file, room, 0, room.length, Math.max(0, size - room.length));
    return Buffer.concat([this.#earlier, room.subarray(0, count)]).subarray(-room.length);
  }

  #empty(): void {
    if (fstatSync(this.#file).size <= mostFileBytes) return;
    this.#earlier = this.#end();
    ftruncateSync(this.#file);
  }
}
