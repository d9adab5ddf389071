/**
 * A recording as named strings of bytes, which is how both the store and a run file hold it. No field is listed here
 * unless it is treated apart, so a new one is carried with no change.
 */
import { hash } from "node:crypto";
import type { Labels, Run } from "./run.ts";
import type { Recording } from "./store.ts";

export interface Part {
  readonly name: string;
  readonly isJson: boolean;
  readonly content: Uint8Array;
}

/** Gives the value of the part of that name. */
export type PartReader = (name: string) => unknown;

export const hashOf = (content: string | Uint8Array): string => hash("sha256", content);

export const valueOf = ({ isJson, content }: Omit<Part, "name">): unknown =>
  isJson ? JSON.parse(new TextDecoder().decode(content)) : content;

const partOf = (name: string, value: unknown): Part =>
  value instanceof Uint8Array
    ? { name, isJson: false, content: value }
    : { name, isJson: true, content: Buffer.from(JSON.stringify(value)) };

/** What many runs have in common gets a part of its own, to be stored once. Labels change, and are left out. */
export function partsOf({ run, sources, code, ...others }: Recording): Part[] {
  const { name: _name, tags: _tags, isPinned: _isPinned, input, remarks, ...fields } = run;
  const details = {
    ...fields,
    sources: sources.map(({ path, text }) => ({ path, hash: hashOf(text) })),
    code: code.map(({ content, ...dump }) => ({ ...dump, bytes: content.length, hash: hashOf(content) })),
  };
  const values: [string, unknown][] = Object.entries({
    ...others,
    run: details,
    "run/input": input,
    "run/remarks": remarks,
  });
  return [
    ...values.flatMap(([name, value]) => (value === undefined ? [] : partOf(name, value))),
    ...sources.map(({ text }, at) => partOf(`sources/${at}`, Buffer.from(text))),
    ...code.map(({ content }, at) => partOf(`code/${at}`, content)),
  ];
}

export const runOf = (read: PartReader) =>
  ({ ...(read("run") as object), input: read("run/input"), remarks: read("run/remarks") }) as Omit<Run, "id">;

/** The reverse of `partsOf`. */
export function recordingOf(names: readonly string[], read: PartReader, labels: Labels): Recording {
  const { sources, code, ...run } = runOf(read);
  const others = names.filter((name) => !name.includes("/") && name !== "run").map((name) => [name, read(name)]);
  return {
    ...(Object.fromEntries(others) as Recording),
    run: { ...run, ...labels },
    sources: sources.map(({ path }, at) => ({ path, text: (read(`sources/${at}`) as Buffer).toString() })),
    code: code.map(({ bytes: _bytes, hash: _hash, ...dump }, at) => ({
      ...dump,
      content: read(`code/${at}`) as Buffer,
    })),
  };
}
