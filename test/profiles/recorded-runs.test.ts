import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { EventKind } from "../../native/events.ts";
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
    const [events, tally] = [unpackEvents(recording.events), new Tally(recording.map)];
    for (let row = 0; row < events.count; row++) tally.add(events, row);
    assert.deepEqual([tally.kernels, tally.copies, tally.allocations], [run.kernels, run.copies, run.allocations]);
    assert.deepEqual([events.kind.at(-1), events.bytes.at(-1)], [EventKind.endRepetition, run.peakBytes]);
    assert.ok(run.kernels.length > 0);
    for (const dump of run.code.filter(({ kind, language }) => kind !== "host" && language !== "hex")) {
      for (const kernel of run.kernels)
        assert.ok(store.code(dump).includes(kernel.name), `${dump.title}: ${kernel.name}`);
    }
  });
}
