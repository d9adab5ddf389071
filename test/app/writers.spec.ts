import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { encodeRun } from "../../profiles/exchange/run-file-writer.ts";
import { openStore } from "../../profiles/store.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { engineOf } from "../surviving/processes.ts";
import { storeIn } from "./launch.ts";
import { expect, test } from "./session.ts";

const [commandLanes, killsMidWrite, killsOfTheApp] = [3, 100, 4];

/** SQLite's lock for writing is on this byte of the log's index. */
const isWriting = (pid) => new RegExp(`WRITE +${pid} \\S+ 120 12`).test(readFileSync("/proc/locks", "latin1"));

test("killing commands and the app in mid-write, 100 times, loses no finished run and leaves no part of another", async ({
  kenaz,
}) => {
  test.slow();
  const { run, sources, map, events } = recordedRun("kmeans-h100-cuda");
  const template = kenaz.write("template.json", JSON.stringify({ run, sources, map }));
  const env = {
    LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    KENAZ_STORE: storeIn(kenaz.folder),
    NODE_COMPILE_CACHE: join(kenaz.folder, "cache"),
  };
  const [finished, imported] = [new Map(), new Map()];
  const kills = { commands: 0, app: 0 };
  let writers = 0;
  const isDone = () => kills.commands + kills.app >= killsMidWrite && finished.size >= 20 && kills.app >= killsOfTheApp;

  async function killCommand(writer) {
    const args = [join(import.meta.dirname, "../surviving/writer.ts"), template, `w${writer}`];
    const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    let said = "";
    child.stdout.on("data", (text) => (said += text));
    const closed = once(child, "close");
    await Promise.race([once(child.stdout, "data"), closed]);
    await setTimeout(writer % 25);
    child.kill("SIGKILL");
    expect(await closed).toEqual([null, "SIGKILL"]);
    for (const [, id, name] of said.matchAll(/^(\d+) (.+)$/gm)) finished.set(Number(id), name);
    if (said.endsWith("begin\n")) kills.commands++;
  }

  /** The app's engine is the process that writes. Every other import is left to finish. */
  async function importInApp(writer, isKilled) {
    const name = `app${writer}`;
    const recording = {
      run: { ...run, name, inputLabel: name },
      sources,
      map,
      events,
      code: [],
      ir: randomBytes(2 ** 17).toString("hex"),
    };
    imported.set(name, recording);
    await kenaz.answerDialogs({ path: kenaz.write(`${name}.kenaz`, encodeRun(recording)) });
    const engine = isKilled && (await engineOf(kenaz.app.electron));
    let reply;
    const asked = kenaz.page.evaluate(() => window.kenaz.request("importRuns", [])).then((given) => (reply = given));
    while (engine && !reply && !isWriting(engine)) await setTimeout(2);
    if (engine && !reply) kills.app += Number(process.kill(engine, "SIGKILL"));
    await asked;
    if (reply.value) finished.set(reply.value[0].id, name);
    else expect(reply.error).toContain("process crashed");
  }

  await kenaz.start(kenaz.write("a.fut", "def main = 1"));
  await expect(kenaz.page.getByRole("combobox", { name: "Device" })).toContainText("C ·");
  async function commands() {
    while (!isDone()) await killCommand(writers++);
  }
  async function app() {
    while (!isDone()) {
      await importInApp(writers++, false);
      if (kills.app < killsOfTheApp) await importInApp(writers++, true);
      else await setTimeout(500);
    }
  }
  await Promise.all([app(), ...Array.from({ length: commandLanes }, commands)]);

  const store = openStore(env.KENAZ_STORE, (news) => kenaz.faults.push(news));
  expect(store.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(store.query("PRAGMA foreign_key_check")).toEqual([]);
  for (const [id, name] of finished) assert.equal(store.get(id)?.name, name);
  for (const { id, name } of store.list()) {
    const written = { run: { ...run, name }, sources, map, code: [], events: Buffer.alloc(100_000, name) };
    assert.deepEqual(store.recording(id), imported.get(name) ?? written);
    assert.equal(store.query("SELECT 1 FROM kernels WHERE run = ?", id).length, run.kernels.length);
  }
});
