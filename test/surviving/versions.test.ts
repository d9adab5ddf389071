import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { analyse } from "../../profiles/analysis/analyse.ts";
import { compareRuns } from "../../profiles/compare/comparison.ts";
import { openDatabase } from "../../profiles/database/open.ts";
import { migrations } from "../../profiles/database/schema.ts";
import { answer } from "../../profiles/exchange/sql.ts";
import { deleteRuns, eraseDeleted, restoreRuns } from "../../profiles/history/deletion.ts";
import { openStore } from "../../profiles/store.ts";
import { openTimeline } from "../../profiles/timeline/timeline.ts";
import { fileOf, newPath, newStore } from "../exchange/stores.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { sampleRecording } from "../profiles/samples.ts";

const fixture = (version = migrations.length) =>
  fileOf(gunzipSync(readFileSync(join(import.meta.dirname, `../fixtures/stores/${version}.db.gz`))), ".db");
const schemaOf = (store) => store.query("SELECT name, sql FROM sqlite_schema ORDER BY name");
const ask = (path, query) => new Sqlite(path).prepare(query).pluck().get();

for (let version = 1; version <= migrations.length; version++) {
  test(`the stored fixture of schema ${version} opens whole`, () => {
    const store = openStore(fixture(version), assert.fail);
    assert.deepEqual(schemaOf(store), schemaOf(newStore()), "a migration has changed since the fixture was made");
    assert.deepEqual(store.recording(2), recordedRun("tutorial/1"));
    const [first, second] = [store.get(1), store.get(2)];
    assert.deepEqual([first.name, first.tags, first.isPinned], ["première", ["nightly", "slow"], true]);
    assert.equal(compareRuns(first, second, store).verdict, "same");
    assert.ok(analyse(second).advice.length > 0 && openTimeline(store, second).outline.subjects.length > 0);
    assert.deepEqual(store.query("SELECT name FROM toolchains"), [{ name: "old" }]);
    assert.deepEqual([restoreRuns(store), store.add(sampleRecording())], [[3], 4]);
  });
}

const rebuildRuns = `CREATE TABLE next (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO next SELECT id, name FROM runs;
  DROP TABLE runs; ALTER TABLE next RENAME TO runs`;

test("a migration backs the store up first, and may rebuild a table without losing what refers to it", () => {
  const path = fixture();
  const parts = ask(path, "SELECT count(*) FROM parts");
  openDatabase(path, [...migrations, rebuildRuns]).database.close();
  assert.deepEqual(
    [ask(path, "PRAGMA user_version"), ask(path, "SELECT count(*) FROM parts")],
    [migrations.length + 1, parts],
  );
  const backUp = `${path}.schema-${migrations.length}`;
  assert.equal(statSync(backUp).mode & 0o077, 0);
  assert.deepEqual(openStore(backUp).recording(2), recordedRun("tutorial/1"));
});

test("a migration that fails, or leaves rows without their run, changes nothing", () => {
  for (const migration of ["DELETE FROM tags; nonsense", "DELETE FROM runs WHERE id = 1"]) {
    const path = fixture();
    assert.throws(() => openDatabase(path, [...migrations, migration]), /syntax error|brought up to date/);
    assert.deepEqual(openStore(path).get(1).tags, ["nightly", "slow"]);
  }
});

test("a new store needs no copy", () => assert.ok(!existsSync(`${newStore().path}.schema-0`)));

test("a store that a newer Kenaz has migrated meanwhile is no longer written", () => {
  const store = openStore(fixture());
  openDatabase(store.path, [...migrations, "CREATE TABLE later (x)"]).database.close();
  assert.throws(() => store.add(sampleRecording()), /a newer Kenaz wrote it/);
  assert.throws(() => store.execute("DELETE FROM toolchains"), /a newer Kenaz wrote it/);
});

test("a newer store is refused untouched, with the log that a crash left it", () => {
  const [newer, path] = [new Sqlite(fixture()), newPath(".db")];
  newer.pragma("user_version = 999");
  for (const suffix of ["", "-wal"]) copyFileSync(newer.name + suffix, path + suffix);
  const contents = () => ["", "-wal"].map((suffix) => readFileSync(path + suffix));
  const before = contents();
  assert.throws(() => openStore(path), { name: "RunError", message: /a newer Kenaz wrote it \(schema 999/ });
  assert.deepEqual(contents(), before);
});

test("a copy of the file alone, made while it is open, has every run", () => {
  const [store, copy] = [newStore(), newPath(".db")];
  store.add(sampleRecording());
  copyFileSync(store.path, copy);
  assert.equal(openStore(copy).list().length, 1);
});

test("erasing gives the room back while another connection is open", () => {
  const store = openStore(fixture());
  const [other, size] = [openStore(store.path), statSync(store.path).size];
  deleteRuns(store, [1, 2]);
  eraseDeleted(store);
  store.compact();
  assert.deepEqual([statSync(store.path).size < size, statSync(`${store.path}-wal`).size, other.list()], [true, 0, []]);
});

test("a query's integers are not rounded", () => {
  assert.deepEqual(answer(newStore(), "SELECT 9007199254740993, 7").rows, [["9007199254740993", 7]]);
});
