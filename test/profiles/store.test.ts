import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { openStore } from "../../profiles/store.ts";
import { sampleRecording, temporaryFolder } from "./samples.ts";

const folder = temporaryFolder();
let stores = 0;
const newPath = () => join(folder, `${stores++}.db`);

function withSql(path, use) {
  const database = new Sqlite(path);
  try {
    return use(database);
  } finally {
    database.close();
  }
}
const blobCount = (path) => withSql(path, (sql) => sql.prepare("SELECT count(*) FROM blobs").pluck().get());

test("a run comes back whole after reopening", () => {
  const path = join(folder, "new", "folders", "runs.db");
  const recording = sampleRecording({ path: "/p/'; DROP TABLE runs; --.fut" });
  const first = openStore(path);
  const id = first.add(recording);
  first.close();

  const store = openStore(path);
  assert.deepEqual(store.recording(id), recording);
  assert.equal(store.text(store.get(id).sources[0].hash), "def main = 'é'");
  assert.equal(store.text(store.get(id).code[0].hash), "poclbin\0\x01");
  assert.deepEqual(
    store.list({ path: recording.run.path }).map((run) => run.id),
    [id],
  );
  assert.equal(store.get(id + 1), undefined);
  assert.equal(
    withSql(path, (sql) => sql.pragma("journal_mode", { simple: true })),
    "wal",
  );
});

test("equal contents are stored once", () => {
  const store = openStore(newPath());
  store.add(sampleRecording());
  const count = blobCount(store.path);
  store.add(sampleRecording({ samplesUs: [5] }));
  assert.equal(blobCount(store.path), count + 1);
});

test("a run that cannot be written leaves nothing behind", () => {
  const store = openStore(newPath());
  assert.throws(() => store.add(sampleRecording({ device: null })), { name: "RunError", message: /NOT NULL/ });
  assert.deepEqual([store.list(), blobCount(store.path)], [[], 0]);
});

test("the previous run is of the same entry point, and the most alike", () => {
  const store = openStore(newPath());
  const add = (run) => store.add(sampleRecording(run));
  const alike = add({});
  const otherDevice = add({ device: "Other" });
  const otherInput = add({ inputHash: "other" });
  const otherEntry = add({ entry: "other" });
  add({ path: "/p/b.fut" });
  const latest = add({});
  assert.deepEqual(
    [alike, otherDevice, otherInput, otherEntry, latest].map((id) => store.previous(id)?.id),
    [undefined, alike, alike, undefined, alike],
  );
  assert.deepEqual(
    store.list({ limit: 2 }).map(({ id }) => id),
    [latest, latest - 1],
  );
});

for (const [name, spoil, message] of [
  [
    "a newer store",
    (path) => {
      openStore(path).close();
      withSql(path, (sql) => sql.pragma("user_version = 999"));
    },
    /a newer Kenaz wrote it/,
  ],
  ["another program's database", (path) => withSql(path, (sql) => sql.exec("CREATE TABLE t (x)")), /another program's/],
  ["a file of text", (path) => writeFileSync(path, "notes ".repeat(100)), /not a database/],
]) {
  test(`${name} is refused untouched`, () => {
    const path = newPath();
    spoil(path);
    const before = readFileSync(path);
    assert.throws(() => openStore(path), { name: "RunError", message });
    assert.deepEqual(readFileSync(path), before);
  });
}

test("processes that create and write one store together lose no run", async () => {
  const path = newPath();
  const script = `
    import { openStore } from ${JSON.stringify(import.meta.resolve("../../profiles/store.ts"))};
    import { sampleRecording } from ${JSON.stringify(import.meta.resolve("./samples.ts"))};
    const store = openStore();
    for (let run = 0; run < 10; run++) store.add(sampleRecording({ samplesUs: [process.pid, run] }));`;
  const options = { env: { ...process.env, KENAZ_STORE: path } };
  await Promise.all(
    [1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options)),
  );
  const store = openStore(path);
  assert.equal(new Set(store.list().map(({ id }) => store.get(id).samplesUs.join())).size, 40);
});
