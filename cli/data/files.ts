/** What the data commands share: values from a file, with messages that name it. */
import { fstatSync, openSync } from "node:fs";
import { readerOf } from "../../compiler/driver/data-files.ts";
import type { PrimitiveType } from "../../compiler/syntax/primitive-types.ts";
import type { ValueReader } from "../../compiler/testing/read-values.ts";
import type { StreamedValue } from "../../compiler/testing/values.ts";
import { RunError } from "../../profiles/failure.ts";
import { reading } from "../reading.ts";

export function* valuesIn(
  name: string,
  reader: ValueReader,
  typeAt?: (position: number) => PrimitiveType | undefined,
): Generator<StreamedValue, undefined> {
  for (let position = 0; ; position++) {
    const value = reading(name, () => reader.next(() => typeAt?.(position)));
    if (!value) return;
    yield { ...value, read: (count) => reading(name, () => value.read(count)) };
  }
}

/** Unpacks a file whose name ends in `.gz`. */
export async function openValues(path: string, { wraps = false } = {}): Promise<ValueReader> {
  const descriptor = openSync(path, "r");
  if (fstatSync(descriptor).isDirectory()) throw new RunError("input", `${path} is a folder, not a file of values.`);
  if (!path.endsWith(".gz")) return readerOf(descriptor, { wraps });
  return readerOf(await (await import("./unpack.ts")).unpack(path, descriptor), { wraps, position: 0 });
}
