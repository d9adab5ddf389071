/** A damaged trace, dump or import is refused with a reason and changes nothing, or gives what every view can show. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { runText } from "../../cli/show-run.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { EventKind } from "../../native/events.ts";
import { readTraceFile, traceFiles } from "../../native/tracers/trace-files.ts";
import { readAssembly } from "../../profiles/code/assembly.ts";
import { codeOfFile } from "../../profiles/code/code-set.ts";
import { embeddedElfs, symbolsOf } from "../../profiles/code/elf.ts";
import { listingOf, offeredPanes } from "../../profiles/code/panes.ts";
import { Collector } from "../../profiles/collector.ts";
import { exportRun } from "../../profiles/exchange/export.ts";
import { importFile } from "../../profiles/exchange/import.ts";
import { encodeRun } from "../../profiles/exchange/run-file-writer.ts";
import { RunError } from "../../profiles/failure.ts";
import { openStore } from "../../profiles/store.ts";
import { openTimeline } from "../../profiles/timeline/timeline.ts";
import { mergeProcesses } from "../../profiles/trace/merge.ts";
import { convertInput } from "../../profiles/values/foreign-input.ts";
import { statisticsOf } from "../../profiles/values/viewing.ts";
import { fileOf, newPath } from "../exchange/stores.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { damagedBytes, damagedJson, fuzz } from "./damage.ts";

const share = 1 / 7;
const isRefusal = (error) => error instanceof RunError && error.failure.kind !== "store";
const path = newPath();
const saved = (content, extension = "") => (writeFileSync(path + extension, content), path + extension);
const fixture = (name) => readFileSync(join(import.meta.dirname, "../fixtures/imports", name));

async function textOf(store, run, format) {
  const pieces = [];
  await exportRun(store, run, new Writable({ write: (piece, _, done) => done(void pieces.push(piece)) }), { format });
  return Buffer.concat(pieces);
}

/** Also moves it to another store. */
async function show(store, id) {
  const run = store.get(id);
  assert.doesNotMatch(runText(store, run, {}), /NaN|Infinity/);
  const timeline = openTimeline(store, run);
  const { span } = timeline.outline;
  timeline.view({ ...span, bucketUs: (span.toUs - span.fromUs) / 100 || 1, lit: [] });
  timeline.statistics(span);
  JSON.parse(await textOf(store, run, "perfetto"));
  await textOf(store, run, "html");
  const file = saved(await textOf(store, run, "kenaz"));
  assert.doesNotThrow(() => importFile(store, file));
}

async function withNewStore(use) {
  const store = openStore(":memory:");
  try {
    await use(store);
  } finally {
    store.close();
  }
}

const importing = (content, then) =>
  withNewStore(async (store) => {
    let imported;
    try {
      imported = importFile(store, saved(content));
    } catch (error) {
      assert.deepEqual(store.query("SELECT 1 FROM blobs"), []);
      throw error;
    }
    await then(store, imported[0].id);
  });

const pytorch = JSON.parse(gunzipSync(fixture("pytorch-h100.json.gz")));
const kinds = Map.groupBy(pytorch.traceEvents, ({ ph, cat, name }) => (/[Mi]/.test(ph) ? name : `${ph} ${cat}`));
const pairs = [1, 2, 3, 4].map((ts) => ({ ph: ts < 3 ? "B" : "E", name: "step", pid: 1, tid: 1, ts, args: { n: ts } }));
const traceEvents = [...kinds.values()].flatMap((alike) => alike.slice(0, 2));

test("trace-event JSON", (context) => {
  const device = traceEvents.filter(({ cat, name }) => /kernel|gpu_/.test(cat) || name === "[memory]");
  const inputs = damagedJson([{ traceEvents, deviceProperties: pytorch.deviceProperties }, device, device, pairs]);
  return fuzz(context, inputs, { count: 80, share, isRefusal }, (json) => importing(JSON.stringify(json), show));
});

test("the JSON of futhark bench", (context) => {
  const names = ["0.25.27", "0.25.32", "multicore", "plain"];
  const inputs = damagedJson(names.map((name) => JSON.parse(fixture(`futhark-${name}.json`))));
  return fuzz(context, inputs, { count: 80, share, isRefusal }, (json) => importing(JSON.stringify(json), show));
});

const recorded = recordedRun("tutorial/3");

test("run files that were changed and given new hashes", (context) => {
  const inputs = damagedJson([recorded.run]).filter((run) => run instanceof Object);
  const list = (store, id) => assert.equal(store.get(id).id, store.list()[0].id);
  return fuzz(context, inputs, { count: 60, share, isRefusal }, (run) =>
    importing(encodeRun({ ...recorded, run, code: [] }), list),
  );
});

test("packed events", (context) =>
  fuzz(context, damagedBytes([recorded.events], Infinity), { count: 30, share, isRefusal }, (events) =>
    importing(encodeRun({ ...recorded, events, code: [] }), show),
  ));

function event(kind, { reference = 0, detail = 0, queue = 1, start = 0, bytes = 64, address = 4096, payload = "" }) {
  const record = Buffer.alloc(64, 0)
    .fill(Buffer.of(kind, detail, queue), 0, 3)
    .fill(Buffer.of(2, 0, 0, 0), 40, 58);
  record.writeInt32LE(reference, 4);
  [start, start + 900, bytes, address].forEach((value, at) => record.writeBigInt64LE(BigInt(value), 8 + 8 * at));
  record.writeUInt32LE(payload.length, 60);
  return Buffer.concat([record, Buffer.from(payload)]);
}

const { name, device, kernelResources, allocate, copyToDevice, launch, range, wait, free } = EventKind;
const events = Buffer.concat([
  event(name, { payload: "scale" }),
  event(name, { detail: 1, payload: "step" }),
  event(name, { detail: 2, reference: 1, payload: "Queue" }),
  event(device, { payload: JSON.stringify(recorded.run.deviceDescription) }),
  event(kernelResources, { payload: '{"kernel":0,"registers":8,"staticSharedBytes":0,"privateBytes":0}' }),
  ...[allocate, copyToDevice, launch, launch, range, wait, free].map((kind, at) => event(kind, { start: 1000 * at })),
]);
const opening = event(EventKind.stream, { reference: 1, bytes: 64 + events.length, address: 0x5a414e454b });

test("the files that a tracer leaves", (context) => {
  const folder = newPath();
  mkdirSync(folder);
  const inputs = damagedBytes([Buffer.concat([opening, events])], Infinity);
  const refuses = (error) => isRefusal(error) || error.name === "EventsError";
  return fuzz(context, inputs, { count: 100, share, isRefusal: refuses }, (bytes) => {
    writeFileSync(join(folder, "events-1"), bytes);
    const files = traceFiles(folder);
    const collector = new Collector({ whole: "timeline" });
    for (const batch of mergeProcesses(files)) collector.add(batch);
    for (const file of files) for (const batch of readTraceFile(file, file.start)) assert.ok(batch.count <= 32);
    const traced = { cwd: "/", output: "", problems: [] };
    return withNewStore((store) =>
      show(store, store.add(collector.recording({ origin: "traced", path: "/a", traced }))),
    );
  });
});

test("dumps of code", (context) => {
  const object = newPath(".o");
  execFileSync("cc", ["-c", fileOf("int twice(int x) { return 2 * x; }", ".c"), "-o", object]);
  const pocl = Buffer.concat([Buffer.from("poclbin".padEnd(20, "\0")), Buffer.of(1, 0, 0, 0), readFileSync(object)]);
  const texts = recorded.code.filter(({ kind }) => kind === "ptx" || kind === "device").map(({ content }) => content);
  const spirv = Buffer.from(`03022307${"0".repeat(32)}110002000400000038000100`, "hex");
  const inputs = damagedBytes([readFileSync(object), pocl, spirv, ...texts.map((text) => text.subarray(0, 2 ** 14))]);
  return fuzz(context, inputs, { count: 300, share, isRefusal }, async (bytes) => {
    embeddedElfs(bytes).forEach(symbolsOf);
    for (const set of ["sass", "amd", "x86"]) readAssembly(bytes.toString("latin1", 0, 2000), set);
    const code = codeOfFile(saved(bytes));
    // The other panes are the work of other makers' tools.
    for (const { pane } of offeredPanes(code))
      if (pane === "ptx" || pane === "kernels") await listingOf(code, { pane });
  });
});

test("NumPy and CSV files", (context) => {
  const npy = (fields) =>
    Buffer.concat([Buffer.from(`\x93NUMPY\x01\0\x46\0${`{${fields}}`.padEnd(69)}\n`, "latin1"), Buffer.alloc(48, 1)]);
  const inputs = damagedBytes([
    npy("'descr': '<f4', 'fortran_order': False, 'shape': (3, 4)"),
    npy("'descr': '>i8', 'fortran_order': True, 'shape': (2, 3)"),
    ...['x,y\n1,2.5\n"3",-4e2\n', "1,5;2\r\n3;nan\r\n"].map((text) => Buffer.from(text)),
  ]);
  const entry = { name: "main", parameters: [{ name: "m", type: "[][]f32", element: "f32", shape: ["n", "m"] }] };
  const isFault = ({ message }) =>
    /Cannot read properties|out of range|is not a function|Invalid (array|typed)/.test(message);
  return fuzz(
    context,
    inputs,
    { count: 200, share, isRefusal: (it) => isRefusal(it) && !isFault(it) },
    async (bytes) => {
      const [file, output] = [saved(bytes, bytes.length > 60 ? ".npy" : ".csv"), `${path}.out`];
      rmSync(output, { force: true });
      if (file.endsWith(".npy")) await statisticsOf({ path: file });
      await convertInput(file, entry, output);
      assert.equal(readValues(readFileSync(output)).length, 1);
    },
  );
});
