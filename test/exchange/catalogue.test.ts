import assert from "node:assert/strict";
import { test } from "node:test";
import { answer } from "../../profiles/exchange/sql.ts";
import { deleteRuns, eraseDeleted, restoreRuns } from "../../profiles/history/deletion.ts";
import { relabel } from "../../profiles/history/labels.ts";
import { findRun } from "../../profiles/history/references.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { sampleRecording } from "../profiles/samples.ts";
import { newStore } from "./stores.ts";

function storeOf(...runs) {
  const store = newStore();
  for (const run of runs) store.add(sampleRecording(run));
  return store;
}
const idsOf = (store, filter = {}) => store.list(filter).map(({ id }) => id);

test("search takes words as text, in any case", () => {
  const store = storeOf(
    { name: "Größe 100%", tags: ["v2"] },
    { name: "it's [x]*", tags: ["v21"], commit: "abc123" },
    {},
  );
  const searches = {
    ...{ GRÖßE: [1], "%": [1], "'s": [2], "[x]*": [2], _: [], "?": [], "'OR(1)--": [] },
    ...{ v2: [2, 1], "tag:v2": [1], "card  abc1": [2], "#3": [3], " ": [3, 2, 1] },
  };
  for (const [search, ids] of Object.entries(searches)) assert.deepEqual(idsOf(store, { search }), ids, search);
});

test("a run is found by its number, place, name or tag", () => {
  const store = storeOf({ name: "first try", isPinned: true }, { tags: ["good"] }, { tags: ["good"] }, {});
  const words = { 2: 2, "#2": 2, latest: 4, "latest~2": 2, baseline: 1, "first try": 1, good: 3 };
  for (const [word, id] of Object.entries(words)) assert.equal(findRun(store, word).id, id, word);
  assert.throws(() => findRun(store, "bad"), /no run "bad"/);
  assert.throws(() => findRun(store, "latest~4"), /no run/);
});

test("a label that is refused changes none", () => {
  const store = storeOf({ name: "kept", tags: ["a"] });
  for (const labels of [
    { name: "12" },
    { name: "new", tags: ["latest"] },
    { tags: ["a b"] },
    { name: "x".repeat(201) },
  ]) {
    assert.throws(() => relabel(store, 1, labels), /cannot/);
  }
  assert.deepEqual([store.get(1).name, store.get(1).tags], ["kept", ["a"]]);
  relabel(store, 1, { name: " ", tags: [""] });
  assert.deepEqual([store.get(1).name, store.get(1).tags], [undefined, undefined]);
});

test("a pinned run is the baseline of earlier and later runs of its input", () => {
  const store = storeOf({}, {}, {}, { device: "Other" }, { inputHash: "b" }, { inputHash: "b" }, { status: "crashed" });
  for (const id of [1, 5, 2]) relabel(store, id, { isPinned: true });
  assert.deepEqual(idsOf(store, { search: "is:pinned" }), [5, 2]);
  assert.deepEqual(
    [1, 2, 3, 4, 6].map((id) => store.previous(id).id),
    [2, 1, 2, 2, 5],
  );
  assert.throws(() => relabel(store, 7, { isPinned: true }), /did not finish/);
});

test("a deleted run is hidden everywhere, and comes back whole", () => {
  const store = storeOf({}, { name: "b", tags: ["t"] }, {});
  const before = store.recording(2);
  deleteRuns(store, [3], new Date(Date.now() - 1000));
  deleteRuns(store, [2]);
  assert.deepEqual([idsOf(store), idsOf(store, { isDeleted: true })], [[1], [3, 2]]);
  assert.deepEqual(answer(store, "SELECT count(*) FROM runs UNION ALL SELECT count(*) FROM tags").rows, [[1], [0]]);
  assert.throws(() => findRun(store, "2"), /kenaz restore 2/);
  assert.deepEqual(restoreRuns(store), [2]);
  assert.deepEqual(store.recording(2), before);
});

test("erasing removes only what no other run shares, and numbers are not used again", () => {
  const store = storeOf({});
  const blobs = () => store.query("SELECT hash FROM blobs ORDER BY hash");
  const [alone, first] = [blobs(), store.recording(1)];
  store.add(sampleRecording({ samplesUs: [7] }));
  store.add(recordedRun("kmeans-h100-cuda"));
  deleteRuns(store, [2], new Date(Date.now() - 31 * 86_400_000));
  deleteRuns(store, [3]);
  assert.deepEqual(idsOf(store, { isDeleted: true }), [3]);
  assert.equal(eraseDeleted(store), 1);
  assert.deepEqual([blobs(), store.recording(1), store.query("SELECT * FROM kernels")], [alone, first, []]);
  assert.equal(store.add(sampleRecording()), 4);
});

test("SQL reads a run's tables, and takes values as text", () => {
  const store = storeOf({ name: "'; DROP TABLE runs; --" });
  const { run, sources } = recordedRun("kmeans-h100-cuda");
  store.add(recordedRun("kmeans-h100-cuda"));
  const one = (query, ...values) => answer(store, query, values).rows.flat();
  const launches = run.kernels.reduce((sum, { launches }) => sum + launches, 0);
  assert.deepEqual(one("SELECT id FROM runs WHERE name = ?", "'; DROP TABLE runs; --"), [1]);
  assert.deepEqual(one("-- all\nSELECT sum(launches) FROM kernels"), [launches]);
  assert.deepEqual(one("SELECT count(*) FROM events(2) WHERE kind = 'launch'"), [launches]);
  assert.deepEqual(one("SELECT time_us FROM samples WHERE run = 1"), [99, 100, 101]);
  assert.deepEqual(one("SELECT blob_text(hash) FROM parts WHERE run = 2 AND name = 'sources/0'"), [sources[0].text]);
});

test("SQL cannot write", () => {
  const store = storeOf({});
  const writes = [
    ...["DELETE FROM main.runs", "WITH a AS (SELECT 1) DELETE FROM main.runs RETURNING id", "PRAGMA user_version = 9"],
    ...["SELECT 1; DELETE FROM main.runs", `VACUUM INTO '${store.path.replaceAll("'", "''")}.copy'`],
  ];
  for (const query of writes) assert.throws(() => answer(store, query), { name: "RunError" }, query);
  assert.deepEqual(idsOf(store), [1]);
});
