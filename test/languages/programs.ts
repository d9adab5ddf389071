/** A folder and a store for programs in OpenCL C, CUDA and C. */
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { codeOfRun } from "../../profiles/code/code-set.ts";
import { listingOf } from "../../profiles/code/panes.ts";
import { recordRun } from "../../profiles/record.ts";
import { openStore } from "../../profiles/store.ts";
import { temporaryFolder } from "../profiles/samples.ts";

export const folder = temporaryFolder();
process.env.XDG_CONFIG_HOME = join(folder, "config");
export const store = openStore(join(folder, "runs.db"));
after(() => store.close());

/** Gives its path. */
export function write(name, text, form) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  if (form) writeFileSync(`${path}.launch.json`, JSON.stringify(form));
  return path;
}

export const attempt = (path, request = {}) => recordRun({ path, repetitions: 1, ...request }, { store });

export async function run(path, request) {
  const outcome = await attempt(path, request);
  assert.ok(outcome.ok, outcome.failure?.message);
  return outcome.run;
}

/** The lines of the source that the instructions which match are linked with. */
export async function linesBehind(run, pane, instruction) {
  const { text, sources, sourceOf } = await listingOf(codeOfRun(store, run), { pane });
  const lines = text.split("\n").flatMap((row, at) => (instruction.test(row) ? [sources[sourceOf[at]]?.[0].line] : []));
  return [...new Set(lines)];
}
