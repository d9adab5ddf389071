import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { csvLines } from "../../profiles/exchange/csv.ts";
import { exportRun } from "../../profiles/exchange/export.ts";
import { tableNames } from "../../profiles/exchange/formats.ts";
import { importFile, readRuns } from "../../profiles/exchange/import.ts";
import { formatDuration } from "../../profiles/format.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { sampleRecording } from "../profiles/samples.ts";
import { addHistory } from "./histories.ts";
import { exported, fileOf, folder, newStore } from "./stores.ts";

const textOf = async (...args) => (await exported(...args)).toString();

test("CSV quotes what needs it, and keeps formulas as text and numbers as numbers", () => {
  const row = ["=1+1", "+a", "-b", "@c", " =d", "\t=e", 'say "x", y\n', -1.5, undefined, "é"];
  assert.deepEqual(
    [...csvLines(["a"], [row])],
    ["a\r\n", `'=1+1,'+a,'-b,'@c,' =d,"'\t=e","say ""x"", y\n",-1.5,,é\r\n`],
  );
});

test("each table has a row for each of its items", async () => {
  const store = newStore();
  const run = store.get(store.add(recordedRun("kmeans-h100-cuda")));
  const { kernels, copies, waits, allocations, samplesUs: samples } = run;
  for (const table of tableNames) {
    const lines = (await textOf(store, 1, { format: "csv", table })).trimEnd().split("\r\n");
    if (table === "events") assert.ok(lines.some((line) => line.startsWith(`launch,${kernels[0].name},`)));
    else assert.equal(lines.length, 1 + { kernels, copies, waits, allocations, samples }[table].length, table);
  }
});

test("a report has its charts, its kernels and its source, and refers to nothing outside", async () => {
  const store = newStore();
  const { kernels } = addHistory(store, [
    { runs: 1, factor: 3 },
    { runs: 1, factor: 1 },
  ]);
  const chartsOf = (html) => [...html.matchAll(/<svg role="img" aria-label="([^"]+)"/g)].map(([, label]) => label);
  const report = await textOf(store, 2, { format: "html" });
  assert.deepEqual(chartsOf(report), ["Time in each kernel", "Timeline", "The times of the repetitions"]);
  for (const text of [formatDuration(store.get(2).medianUs), kernels[0].name, "def nearest"])
    assert.ok(report.includes(text), text);

  const comparison = await textOf(store, 2, { format: "html", before: store.get(1) });
  assert.deepEqual(chartsOf(comparison), ["Waterfall", "Each kernel before and after", "The times of the repetitions"]);
  assert.match(comparison, /× faster/);
  assert.doesNotMatch(report + comparison, /<script|src=|href=|url\(|NaN|undefined/);
});

test("names stay text in a report", async () => {
  const hostile = `</title></style><script>alert(1)</script>"'><img src=x>`;
  const store = newStore();
  const events = [
    { ph: "X", name: hostile, cat: "kernel", ts: 0, dur: 5 },
    { ph: "X", name: hostile, ts: 0, dur: 9 },
  ];
  const [imported] = readRuns(fileOf(JSON.stringify(events)));
  const facts = { name: hostile, entry: hostile, device: hostile, inputLabel: hostile, toolchain: hostile };
  store.add({ ...imported, run: { ...imported.run, ...facts }, sources: [{ path: "/<b>.fut", text: hostile }] });
  store.add(sampleRecording({ failure: { kind: "run", message: hostile }, status: "crashed", samplesUs: [] }));
  store.add(sampleRecording());
  for (const [id, before] of [[1], [2], [1, store.get(3)]]) {
    const html = await textOf(store, id, { format: "html", before });
    assert.ok(html.includes("&#60;script&#62;"));
    assert.doesNotMatch(html, /<script|<img|<b>\.fut|NaN/);
  }
});

test("an export never replaces the store or a program, and a failure leaves what was there", async () => {
  const store = newStore();
  const run = store.get(store.add({ ...sampleRecording(), events: Buffer.of(1) }));
  const [program, earlier] = [fileOf("def main = 1", ".fut"), fileOf("earlier")];
  for (const path of [store.path, `${store.path}-wal`, program, folder, `${earlier}/below`]) {
    await assert.rejects(exportRun(store, run, path, { format: "csv" }), {
      name: "RunError",
      message: /^Cannot write/,
    });
  }
  await assert.rejects(exportRun(store, run, earlier, { format: "perfetto" }), /damaged/);
  assert.deepEqual(
    [program, earlier].map((path) => readFileSync(path, "utf8")),
    ["def main = 1", "earlier"],
  );
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.endsWith(".partial")),
    [],
  );
});

test("slices that overlap without nesting go on different threads of a trace", async () => {
  const store = newStore();
  const spans = [
    [0, 10],
    [2, 3],
    [8, 10],
    [10, 2],
    [18, 1],
  ];
  importFile(store, fileOf(JSON.stringify(spans.map(([ts, dur]) => ({ ph: "X", name: "k", cat: "kernel", ts, dur })))));
  const { traceEvents } = JSON.parse(await textOf(store, 1, { format: "perfetto" }));
  assert.deepEqual(
    traceEvents.filter(({ ph }) => ph === "X").map(({ tid }) => tid),
    [1, 1, 2, 1, 1],
  );
  assert.deepEqual(
    traceEvents.filter(({ name }) => name === "thread_name").map(({ tid }) => tid),
    [1, 2],
  );
});
