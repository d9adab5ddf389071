/** Marks values to be written to files while the program runs. */
import type { Builder } from "../core/builder.ts";
import type { Variable } from "../types/tree.ts";
import type { Frame } from "./frames.ts";
import type { Lowering } from "./lowering.ts";
import { isAtom, isRecord, tagField, type Value } from "./values.ts";

/** Each part of a record is captured under a name of its own. */
export function capture(b: Builder, label: string, value: Value): void {
  if (isAtom(value)) b.append([], { kind: "trace", label, value, toFile: true });
  else if (isRecord(value))
    for (const [key, part] of value) capture(b, `${label}.${key === tagField ? "tag" : key}`, part);
}

export function captureIfAsked(lowering: Lowering, variable: Variable, value: Value, frame: Frame): void {
  const { b, captures } = lowering;
  const label = captures.find((it) => it === variable.name || it === `${frame.definition}.${variable.name}`);
  if (label === undefined || variable.span.file.isPrelude) return;
  const { origin } = b;
  capture(lowering.at(variable, frame), label, value);
  b.origin = origin;
}
