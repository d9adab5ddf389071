import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { unpackEvents } from "../../profiles/event-table.ts";
import { openStore } from "../../profiles/store.ts";
import { Tally } from "../../profiles/tally.ts";
import { recordedRun, recordedRunNames } from "../fixtures/recorded-runs.ts";
import { temporaryFolder } from "./samples.ts";

const store = openStore(join(temporaryFolder(), "runs.db"));

for (const name of recordedRunNames()) {
  test(`the events of ${name} give its figures, and its code names its kernels`, () => {
    const recording = recordedRun(name);
    const run = store.get(store.add(recording));
    const [events, tally] = [unpackEvents(recording.events), new Tally()];
    for (let row = 0; row < events.count; row++) tally.add(events, row);
    const launches = (kernels) => Object.fromEntries(kernels.map(({ name, launches }) => [name, launches]));
    assert.deepEqual(launches(tally.kernels(recording.map)), launches(run.kernels));
    assert.deepEqual([tally.peakBytes, tally.waits(recording.map)], [run.peakBytes, run.waits]);
    assert.ok(run.kernels.length > 0);
    for (const dump of run.code.filter(({ kind, language }) => kind !== "host" && language !== "hex")) {
      for (const kernel of run.kernels)
        assert.ok(store.text(dump.hash).includes(kernel.name), `${dump.title}: ${kernel.name}`);
    }
  });
}
