import assert from "node:assert/strict";
import { readFileSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { mostImportedBytes } from "../../profiles/limits.ts";
import { importFile } from "../../profiles/exchange/import.ts";
import { encodeRun } from "../../profiles/exchange/run-file-writer.ts";
import { relabel } from "../../profiles/history/labels.ts";
import { recordedRun, recordedRunNames } from "../fixtures/recorded-runs.ts";
import { sampleRecording } from "../profiles/samples.ts";
import { noise } from "./histories.ts";
import { exported, fileOf, newStore } from "./stores.ts";

for (const name of recordedRunNames()) {
  test(`${name} reaches another store without loss, and only once`, async () => {
    const [here, there] = [newStore(), newStore()];
    const recording = recordedRun(name);
    const labels = { name: "naïve", tags: ["a", "b"], isPinned: true };
    relabel(here, here.add(recording), labels);
    const file = fileOf(await exported(here, 1, { format: "kenaz" }));
    assert.deepEqual(
      [...importFile(there, file), ...importFile(there, file)],
      [
        { id: 1, isNew: true },
        { id: 1, isNew: false },
      ],
    );
    assert.deepEqual(there.recording(1), { ...recording, run: { ...recording.run, ...labels } });
    assert.deepEqual(there.list(), here.list());
  });
}

test("fields that the store has never heard of are carried", async () => {
  const [here, there] = [newStore(), newStore()];
  const recording = { ...sampleRecording({ novel: [1] }), bytes: Buffer.of(0, 255), json: { a: null } };
  here.add(recording);
  importFile(there, fileOf(await exported(here, 1, { format: "kenaz" })));
  assert.deepEqual(there.recording(1), recording);
});

test("an imported pin does not displace the user's own", () => {
  const store = newStore();
  store.add(sampleRecording({ isPinned: true }));
  importFile(store, fileOf(encodeRun(sampleRecording({ isPinned: true, medianUs: 5 }))));
  assert.deepEqual(
    store.list().map(({ isPinned }) => isPinned),
    [undefined, true],
  );
});

const good = encodeRun(sampleRecording());
const edited = (from, to) => gzipSync(Buffer.from(gunzipSync(good).toString("latin1").replace(from, to), "latin1"));

function huge() {
  const path = fileOf("[");
  truncateSync(path, mostImportedBytes + 1);
  return path;
}

const refusals = [
  ["newer", () => fileOf(edited('"version":1', '"version":2')), /a newer Kenaz wrote it \(format 2/],
  ["cut short", () => fileOf(good.subarray(0, -9)), /damaged or cut short/],
  ["edited", () => fileOf(edited('"medianUs":100', '"medianUs":999')), /its part "run" is not as it was written/],
  ["wrongly shaped", () => fileOf(encodeRun(sampleRecording({ kernels: [{}] }))), /run\.kernels\[0\]\.name is absent/],
  ["wrongly typed", () => fileOf(encodeRun(sampleRecording({ medianUs: "slow" }))), /damaged/],
  ["eventless", () => fileOf(encodeRun({ ...sampleRecording(), events: Buffer.of(9) })), /events are damaged/],
  ["oversized", huge, /more than the 400 MB/],
  ["empty", () => fileOf(""), /it is empty/],
  ["foreign", () => fileOf('{"name": "package"}'), /not a Kenaz run, the JSON of `futhark bench`, or a trace/],
  ["UTF-16", () => fileOf(Buffer.from("\uFEFF[]", "utf16le")), /UTF-16/],
  ["broken JSON", () => fileOf('{"traceEvents": [{"ph": "X"'), /JSON is damaged or cut short/],
  ["half-good", () => fileOf('{"a.fut": {"datasets": {"x": {"runtimes": [1]}, "y": {}}}}'), /datasets\.y\.runtimes/],
  ["missing", () => `${fileOf("")}.absent`, /no such file/],
];

for (const [name, make, message] of refusals) {
  test(`a file that is ${name} is refused with the reason, and changes nothing`, () => {
    const store = newStore();
    const contents = () => ["", "-wal"].map((suffix) => readFileSync(store.path + suffix));
    const before = contents();
    assert.throws(() => importFile(store, make()), { name: "RunError", message });
    assert.deepEqual(contents(), before);
  });
}

test("no changed byte passes for another run", () => {
  const [store, next] = [newStore(), noise(5)];
  importFile(store, fileOf(good));
  for (let round = 0; round < 200; round++) {
    const bytes = Buffer.from(good);
    bytes[Math.floor(Math.abs(next()) * bytes.length)] ^= 1 << (round % 8);
    try {
      importFile(store, fileOf(bytes));
    } catch (error) {
      assert.match(error.message, /^Cannot import/);
    }
  }
  assert.equal(store.list().length, 1);
});
