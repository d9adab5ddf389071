/** A bounded view of an executable's binary output, read from the file only where it is shown. */
import { createHash } from "node:crypto";
import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs";
import { byteSize, type PrimitiveType, type PrimitiveValue } from "../compiler/syntax/primitive-types.ts";
import * as binary from "../compiler/testing/binary-values.ts";
import { RunError } from "./failure.ts";
import { mostPreviewElements } from "./limits.ts";
import type { ResultPreview, Run } from "./run.ts";

type Read = (offset: number, bytes: number) => Buffer;

/** The hash is of the values alone, since compilers differ in the line breaks that they print between them. */
export async function describeOutput(path: string): Promise<Pick<Run, "results" | "resultHash">> {
  const [values, hash] = [valuesIn(path), createHash("sha256")];
  for (const { from, to } of values) {
    const chunks: AsyncIterable<Buffer> = createReadStream(path, { start: from, end: to - 1, highWaterMark: 2 ** 20 });
    for await (const chunk of chunks) hash.update(chunk);
  }
  return { results: values.map(({ shown }) => shown), resultHash: hash.digest("hex") };
}

export const previewResults = (path: string): ResultPreview[] => valuesIn(path).map(({ shown }) => shown);

function valuesIn(path: string) {
  const file = openSync(path, "r");
  const read: Read = (offset, bytes) => {
    const buffer = Buffer.alloc(bytes);
    return buffer.subarray(0, readSync(file, buffer, 0, bytes, offset));
  };
  try {
    const values: { shown: ResultPreview; from: number; to: number }[] = [];
    const { size } = fstatSync(file);
    for (let offset = 0; offset < size;) {
      const header = read(offset, binary.headerBytes(binary.mostDimensions));
      if (header[0] === "\n".charCodeAt(0)) {
        offset++;
        continue;
      }
      const type = binary.decodeHeader(header);
      const start = offset + binary.headerBytes(header[2]);
      if (!type || start + binary.dataBytes(type) > size) {
        throw new RunError("crash", `The program's output is not in Futhark's binary format at byte ${offset}.`);
      }
      const to = start + binary.dataBytes(type);
      values.push({ shown: preview(type, (at, bytes) => read(start + at, bytes)), from: offset, to });
      offset = to;
    }
    return values;
  } finally {
    closeSync(file);
  }
}

function preview({ element, shape }: binary.ValueType, read: Read): ResultPreview {
  const type = binary.typeText({ element, shape });
  if (shape.includes(0)) return { element, shape, type, text: `empty(${type})`, truncated: false };
  const shownCount = (most: number) => binary.elementCount(shape.map((size) => Math.min(size, most)));
  let most = mostPreviewElements;
  while (shownCount(most) > mostPreviewElements) most--;

  const size = byteSize[element];
  function show(axis: number, index: number): string {
    if (axis === shape.length) return formatElement(element, binary.decodeElement(element, read(index * size, size)));
    const length = Math.min(shape[axis], most);
    const parts = Array.from({ length }, (_, at) => show(axis + 1, index * shape[axis] + at));
    if (length < shape[axis]) parts.push("...");
    return `[${parts.join(axis === shape.length - 1 ? ", " : `,\n${" ".repeat(axis + 1)}`)}]`;
  }
  return { element, shape, type, text: show(0, 0), truncated: shape.some((length) => length > most) };
}

function formatElement(type: PrimitiveType, value: PrimitiveValue): string {
  if (typeof value !== "number") return typeof value === "boolean" ? String(value) : `${value}${type}`;
  if (Number.isNaN(value)) return `${type}.nan`;
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  if (!Number.isFinite(value)) return `${sign}${type}.inf`;
  const digits = String(shortest(type, Math.abs(value)));
  return `${sign}${digits}${/[.e]/.test(digits) ? "" : ".0"}${type}`;
}

/** A number with few digits that reads back as `value`. Five are always enough for an f16. */
function shortest(type: PrimitiveType, value: number): number {
  if (type === "f16") return Number(value.toPrecision(5));
  for (let digits = 1; type === "f32" && digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}
