import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { recordRun } from "../../profiles/record.ts";
import { openStore } from "../../profiles/store.ts";
import { openTimeline } from "../../profiles/timeline/timeline.ts";
import { temporaryFolder } from "./samples.ts";

const folder = temporaryFolder();
const store = openStore(join(folder, "runs.db"));
const path = join(folder, "endless.fut");
const text = `def main (xs: []i32) =
  let ys = scan (+) 0 xs
  in map (\\y -> loop x = ys[0] + y while x != 0 do (x * 3) | 1) ys`;

/** Cancels the run some time after its first call has begun. */
async function cancelledAfter(ms, backend) {
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "tracing" && setTimeout(ms).then(() => controller.abort());
  const request = { path, unsaved: { [path]: text }, backend, input: { kind: "values", text: "[1, 2]" } };
  const { run } = await recordRun(request, { store, signal: controller.signal, onProgress });
  const timeline = openTimeline(store, run);
  const { span, subjects } = timeline.outline;
  const slices = timeline.slices(
    span,
    subjects.map(({ activity }) => activity === "kernel"),
  );
  return {
    run,
    kernels: [...slices].map(({ subject, isUnfinished }) => [subjects[subject].source.line, isUnfinished]),
  };
}

for (const backend of ["multicore", "opencl"]) {
  test(`a run that is cancelled on ${backend} is stored with the kernel that never ended`, async () => {
    // On a busy machine the program may not have come so far, and gets longer.
    let found;
    for (let ms = 100; ms < 30_000 && found?.kernels.at(-1)?.[0] !== 3; ms *= 4)
      found = await cancelledAfter(ms, backend);
    assert.deepEqual([found.run.status, found.run.failure.kind], ["cancelled", "cancelled"]);
    assert.deepEqual([found.kernels[0][0], found.kernels.at(-1)], [2, [3, true]]);
  });
}
