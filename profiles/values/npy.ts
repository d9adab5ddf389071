/** NumPy's array files: the header, and reading elements from anywhere in them. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { byteSize, primitiveTypes } from "../../compiler/syntax/primitive-types.ts";
import { dataBytes, type ValueType } from "../../compiler/testing/binary-values.ts";
import { RunError } from "../failure.ts";

export class NpyFile implements ValueType {
  readonly element: ValueType["element"];
  readonly shape: readonly number[];
  /** For each dimension, how many elements lie between neighbours. */
  readonly strides: readonly number[];
  readonly isRowMajor: boolean;
  readonly #descriptor: number;
  readonly #start: number;
  readonly #isBigEndian: boolean;

  /** The file is open only during `use`. */
  static async with<T>(path: string, use: (file: NpyFile) => T | Promise<T>): Promise<T> {
    const descriptor = openSync(path, "r");
    try {
      return await use(new NpyFile(path, descriptor));
    } finally {
      closeSync(descriptor);
    }
  }

  private constructor(path: string, descriptor: number) {
    const refuse = (reason: string) => new RunError("input", `Cannot read ${path}: ${reason}.`);
    const head = Buffer.alloc(2 ** 16);
    readSync(descriptor, head, 0, head.length, 0);
    if (head.toString("latin1", 0, 6) !== "\x93NUMPY") throw refuse("it is not a NumPy file");
    this.#start = head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
    const header = head.toString("latin1", 10, this.#start);
    const [, order, kind, size] = /'descr':\s*'([<>|=])(\w)(\d+)'/.exec(header) ?? [];
    const element = primitiveTypes.find((type) => type[0] === kind && byteSize[type] === Number(size));
    const sizes = /'shape':\s*\(([\d,\sL]*)\)/.exec(header)?.[1];
    if (!element || sizes === undefined)
      throw refuse("its elements are not integers, floats or booleans of up to 64 bits");
    this.element = element;
    this.shape = (sizes.match(/\d+/g) ?? []).map(Number);
    this.isRowMajor = this.shape.length < 2 || !/'fortran_order':\s*True/.test(header);
    const within = (axis: number) => (this.isRowMajor ? this.shape.slice(axis + 1) : this.shape.slice(0, axis));
    this.strides = this.shape.map((_, axis) => within(axis).reduce((count, length) => count * length, 1));
    this.#descriptor = descriptor;
    this.#isBigEndian = order === ">";
    if (fstatSync(descriptor).size < this.#start + dataBytes(this)) throw refuse("it ends before its last element");
  }

  /** Elements that lie together in the file, as little-endian bytes. */
  read(first: number, count: number, room?: Buffer): Buffer {
    const size = byteSize[this.element];
    const bytes = room?.subarray(0, count * size) ?? Buffer.allocUnsafeSlow(count * size);
    readSync(this.#descriptor, bytes, 0, bytes.length, this.#start + first * size);
    if (!this.#isBigEndian || size === 1) return bytes;
    return size === 2 ? bytes.swap16() : size === 4 ? bytes.swap32() : bytes.swap64();
  }

  /** `count` elements, `step` apart. */
  readSpaced(first: number, step: number, count: number): Buffer {
    if (step === 1 || count === 0) return this.read(first, count);
    const size = byteSize[this.element];
    const bytes = Buffer.allocUnsafeSlow(count * size);
    const span = step * size <= 1024 ? this.read(first, (count - 1) * step + 1) : undefined;
    for (let at = 0; at < count; at++) {
      if (!span) this.read(first + at * step, 1, bytes.subarray(at * size));
      else for (let byte = 0; byte < size; byte++) bytes[at * size + byte] = span[at * step * size + byte];
    }
    return bytes;
  }

  indexOf(position: number): number[] {
    return this.shape.map((length, axis) => Math.floor(position / this.strides[axis]) % length);
  }
}
