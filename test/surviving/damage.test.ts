import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import * as fc from "fast-check";
import { deleteRuns } from "../../profiles/history/deletion.ts";
import { openStore } from "../../profiles/store.ts";
import { newPath } from "../exchange/stores.ts";
import { rounds } from "../fuzz/settings.ts";
import { sampleRecording } from "../profiles/samples.ts";

const [pageBytes, count, deleted] = [4096, 60, 7];
const noise = (seed, outputLength) => createHash("shake256", { outputLength }).update(`${seed}`).digest();
const recordingOf = (id) => ({
  ...sampleRecording({ name: `run ${id}`, tags: ["a"], samplesUs: [id] }),
  events: noise(id, id % 10 === 0 ? 20_000 : 500),
});

const sound = newPath(".db");
{
  const store = openStore(sound);
  store.atomically(() => Array.from({ length: count }, (_, at) => store.add(recordingOf(at + 1))));
  deleteRuns(store, [deleted]);
  store.execute("INSERT INTO toolchains VALUES ('mine', 'futhark')");
  store.compact();
  store.close();
}
const bytes = fs.readFileSync(sound);
const pages = new Sqlite(sound).prepare("SELECT * FROM dbstat").all();
const pagesOf = (table, type) => pages.filter(({ name, pagetype }) => name === table && pagetype === type);
const zeroed = ({ pageno }) => Buffer.from(bytes).fill(0, (pageno - 1) * pageBytes, pageno * pageBytes);

/** With one bit changed in the events of a run that has many. */
function flipped(id) {
  const at = bytes.indexOf(recordingOf(id).events.subarray(10_000, 10_016));
  assert.ok(at > 0);
  return Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
}

function storeOf(content) {
  const path = join(newPath(), "runs.db");
  fs.mkdirSync(dirname(path));
  fs.writeFileSync(path, content);
  return path;
}

const filesBeside = (path) => fs.readdirSync(dirname(path)).filter((name) => !/-(wal|shm)$/.test(name));
const unlabelled = ({ run: { name: _name, tags: _tags, ...run }, ...rest }) => ({ run, ...rest });

/** Uses every run as a user would, and checks that each is whole or absent. */
function use(content) {
  const [path, news] = [storeOf(content), []];
  const store = openStore(path, (text) => news.push(text));
  for (let id = 1; id <= count; id++) store.recording(id);
  const ids = store.list().map(({ id }) => id);
  for (const id of ids) assert.deepEqual(unlabelled(store.recording(id)), unlabelled(recordingOf(id)));
  if (news.length > 0) {
    const [, aside] = /is now (.*)\.$/.exec(news[0]);
    assert.deepEqual(filesBeside(path), ["runs.db", aside.slice(dirname(path).length + 1)]);
    assert.ok(fs.readFileSync(aside).equals(content), "the damaged file is kept as it was");
    assert.deepEqual(store.query("PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
    assert.deepEqual(store.query("PRAGMA foreign_key_check"), []);
  }
  return { store, ids, news };
}

for (const [what, content] of [
  ["its first page", zeroed({ pageno: 1 })],
  ["its header", Buffer.concat([Buffer.from("Some stray words of a log\n"), bytes.subarray(26)])],
  ["the index of its blobs", zeroed(pagesOf("sqlite_autoindex_blobs_1", "internal")[0])],
  ["a page of tags", zeroed(pagesOf("tags", "leaf")[0])],
]) {
  test(`a store that has lost ${what} keeps every run`, () => {
    const { store, ids, news } = use(content);
    assert.equal(ids.length, count - 1);
    assert.match(news.join(), /^The store was damaged\. Kenaz recovered 60 runs\. The damaged file is now /);
    assert.deepEqual([store.get(3).name, store.list({ isDeleted: true })[0].id], ["run 3", deleted]);
    assert.deepEqual(store.query("SELECT name FROM toolchains"), [{ name: "mine" }]);
  });
}

test("runs whose summaries are lost are listed again from their parts", () => {
  assert.equal(use(zeroed(pagesOf("runs", "internal")[0])).ids.length, count);
});

test("one changed bit costs only its run, which is named, and whose number is not given again", () => {
  const { store, ids, news } = use(flipped(count));
  assert.equal(ids.length, count - 2);
  assert.match(news.join(), /recovered 59 runs, but not #60\./);
  assert.equal(store.add(recordingOf(0)), count + 1);
});

test("a new run does not come to share a damaged blob", () => {
  const store = openStore(storeOf(flipped(10)), () => {});
  assert.deepEqual(store.recording(store.add(recordingOf(10))), recordingOf(10));
});

test("the runs on both sides of a lost page are kept", () => {
  const { ids } = use(zeroed(pagesOf("blobs", "leaf")[8]));
  assert.ok(ids.includes(1) && ids.includes(count) && ids.length >= count - 6 && ids.length < count - 1, `${ids}`);
});

test("a store that was cut short keeps its earlier runs", () => {
  const store = openStore(storeOf(""));
  for (let id = 1; id <= count; id++) store.add(recordingOf(id));
  store.close();
  const { ids } = use(fs.readFileSync(store.path).subarray(0, -3.5 * pageBytes));
  assert.ok(ids.includes(1) && !ids.includes(count) && ids.length > count / 2, `${ids}`);
});

test("whatever pages are overwritten, each run is whole or absent, and new ones can be added", () => {
  const page = fc.noBias(fc.integer({ min: 1, max: bytes.length / pageBytes - 1 }));
  const property = fc.property(fc.array(fc.tuple(page, fc.nat(3)), { minLength: 1, maxLength: 3 }), (spoilt) => {
    const content = Buffer.from(bytes);
    for (const [at, seed] of spoilt)
      content.set(seed ? noise(seed, pageBytes) : Buffer.alloc(pageBytes), at * pageBytes);
    const { store } = use(content);
    assert.deepEqual(store.recording(store.add(recordingOf(0))), recordingOf(0));
    store.close();
  });
  for (const seed of rounds()) fc.assert(property, { seed, numRuns: 8 });
});

test("pages that hold no run are refused untouched", () => {
  const path = storeOf(noise(1, 40 * pageBytes));
  assert.throws(() => openStore(path), { name: "RunError", message: /not a database/ });
  assert.deepEqual([fs.readdirSync(dirname(path)), fs.readFileSync(path)], [["runs.db"], noise(1, 40 * pageBytes)]);
});

test("a connection goes on with the file that has taken the store's name, or with a new one", () => {
  const path = storeOf(zeroed(pagesOf("tags", "leaf")[0]));
  const [idle, finder] = [openStore(path, assert.fail), openStore(path, () => {})];
  assert.equal(finder.list().length, count - 1);
  const added = [idle.add(recordingOf(0)), finder.add(recordingOf(0))];
  assert.deepEqual(finder.list({ limit: 2 }), idle.list({ limit: 2 }));
  assert.deepEqual(added, [count + 1, count + 2]);

  fs.rmSync(path);
  assert.deepEqual([idle.add(recordingOf(0)), finder.add(recordingOf(0)), openStore(path).list().length], [1, 2, 2]);
});

test("a recovery that was killed between its renamings is finished", () => {
  const path = storeOf(bytes);
  fs.renameSync(path, `${path}-recovered`);
  assert.equal(openStore(path).list().length, count - 1);
});

test("processes that meet the damage together recover it once, and lose none of their own runs", async () => {
  const path = storeOf(flipped(10));
  const script = `
    import { openStore } from ${JSON.stringify(import.meta.resolve("../../profiles/store.ts"))};
    const store = openStore();
    for (let round = 0; round < 12; round++) {
      store.add(store.recording(2));
      if (round === 6) store.recording(10);
    }`;
  const options = { env: { ...process.env, KENAZ_STORE: path } };
  const run = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options);
  const said = (await Promise.all([run(), run(), run()])).map(({ stderr }) => stderr).join("");
  assert.match(said, /^warning: The store was damaged\..*\n$/);
  assert.equal(openStore(path).list().length, count - 2 + 3 * 12);
});
