/** Keeps the end of a stream. */
export class Tail {
  bytes: Buffer = Buffer.alloc(0);
  totalBytes = 0;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  readonly add = (chunk: Buffer): void => {
    this.bytes = Buffer.concat([this.bytes, chunk]).subarray(-this.#limit);
    this.totalBytes += chunk.length;
  };
}
