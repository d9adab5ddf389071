/** Bytes that wait until they can be used, such as the elements of a text array, whose shape shows only at its end. */

export interface Spool {
  /** Keeps a copy. */
  write(bytes: Uint8Array): void;
  /** The next bytes, once all are written. They are valid until the next read. */
  read(count: number): Uint8Array;
  clear(): void;
}

export class MemorySpool implements Spool {
  #parts: Uint8Array[] = [];
  #at = 0;

  write(bytes: Uint8Array): void {
    this.#parts.push(new Uint8Array(bytes));
  }

  read(count: number): Uint8Array {
    if (this.#parts.length !== 1) this.#parts = [Buffer.concat(this.#parts)];
    return this.#parts[0].subarray(this.#at, (this.#at += count));
  }

  clear(): void {
    this.#parts = [];
    this.#at = 0;
  }
}
