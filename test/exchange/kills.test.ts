import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { openStore } from "../../profiles/store.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { fileOf, newPath } from "./stores.ts";

const [lanes, killsMidWrite] = [3, 100];

test("killing writers in mid-write, 100 times, loses no finished run and leaves no part of another", async () => {
  const { run, sources, map } = recordedRun("kmeans-h100-cuda");
  const template = fileOf(JSON.stringify({ run, sources, map }));
  const env = {
    LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    KENAZ_STORE: newPath(".db"),
    NODE_COMPILE_CACHE: newPath(),
  };
  const finished = new Map();
  let [writers, kills] = [0, 0];

  async function startAndKill(writer) {
    const child = spawn(process.execPath, [join(import.meta.dirname, "writer.ts"), template, `w${writer}`], {
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    let said = "";
    child.stdout.on("data", (text) => (said += text));
    const closed = once(child, "close");
    await Promise.race([once(child.stdout, "data"), closed]);
    await setTimeout(writer % 25);
    child.kill("SIGKILL");
    assert.deepEqual(await closed, [null, "SIGKILL"]);
    for (const [, id, name] of said.matchAll(/^(\d+) (.+)$/gm)) finished.set(Number(id), name);
    if (said.endsWith("begin\n")) kills++;
  }
  await Promise.all(
    Array.from({ length: lanes }, async () => {
      while (kills < killsMidWrite || finished.size < 20) await startAndKill(writers++);
    }),
  );

  const store = openStore(env.KENAZ_STORE);
  assert.deepEqual(store.query("PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
  assert.deepEqual(store.query("PRAGMA foreign_key_check"), []);
  for (const [id, name] of finished) assert.equal(store.get(id)?.name, name);
  for (const { id, name } of store.list()) {
    assert.deepEqual(store.recording(id), {
      run: { ...run, name },
      sources,
      map,
      code: [],
      events: Buffer.alloc(100_000, name),
    });
    assert.equal(store.query("SELECT 1 FROM kernels WHERE run = ?", id).length, run.kernels.length);
  }
});
