/** Kills parts of the real app at seeded moments while it is typed in and measures, and checks what is left each time. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { unlessGone } from "../../compiler/driver/guardian.ts";
import { openStore } from "../../profiles/store.ts";
import { launchApp, storeIn } from "../app/launch.ts";
import { commandOf, descendantsOf, endlessProgram, engineOf, expectEnded, until } from "./processes.ts";

export const victims = ["program", "engine", "page", "app"];

const editor = `document.querySelector("[aria-label^='Source of']")`;

class Trial {
  /** For each key that a kill of the app lost, how long before the kill it was typed. */
  lostAgesMs = [];
  /** The times of the runs that the app has said are stored, by number. */
  runs = new Map();
  keys = 0;
  #text = `-- \n${endlessProgram}`;
  #isTyping = false;
  #folder;
  #path;
  #app;

  constructor(folder) {
    [this.#folder, this.#path] = [folder, join(folder, "program.fut")];
    writeFileSync(this.#path, this.#text);
    mkdirSync(join(folder, "tmp"));
  }

  /** Playwright's page does not outlast a crash, so this goes through the main process. */
  #inPage(code) {
    const evaluate = ({ BrowserWindow }, code) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(code);
    return this.#app.electron.evaluate(evaluate, code);
  }

  #request = (name, ...args) => this.#inPage(`kenaz.request(...${JSON.stringify([name, args])})`);

  /** With the cursor at the end of its first line, which is a comment. */
  #shownText() {
    const code = `[...(${editor}?.children ?? [])].filter((it) => it.matches(".cm-line"))[0]?.textContent`;
    return until(() => this.#inPage(code));
  }

  async start() {
    const env = { TMPDIR: join(this.#folder, "tmp"), XDG_CACHE_HOME: join(this.#folder, "cache") };
    this.#app = await launchApp(this.#folder, [this.#path], env);
    return this.#shownText();
  }

  /** Gives when each key was in the editor, and the main process had heard of it. */
  async #type(typed) {
    // An editor that has just opened may still move its cursor.
    const toEnd = `${editor}.focus(); getSelection().selectAllChildren(${editor}.querySelector(".cm-line")); getSelection().collapseToEnd()`;
    while (this.#isTyping) {
      const key = String.fromCharCode(97 + (this.keys++ % 26));
      await this.#inPage(`${toEnd}; document.execCommand("insertText", false, "${key}")`);
      await this.#request("diskChanges");
      if (this.#isTyping) typed.push({ key, at: performance.now() });
      await setTimeout(40);
    }
  }

  async #record(text) {
    const request = { path: this.#path, backend: "c", repetitions: 1, input: { kind: "values", text } };
    const { value, error } = await this.#request("record", request);
    assert.equal(error, undefined);
    if (value.run) this.runs.set(value.run.id, value.run.samplesUs);
    return value;
  }

  /** Gives the time that a run takes, which must work whatever went before. */
  async finishRun() {
    const started = performance.now();
    assert.equal((await this.#record("0")).failure, undefined);
    return performance.now() - started;
  }

  /** Each goes on until it is ended. */
  #work = {
    runs: async () => {
      while (this.#isTyping) await this.#record("0");
    },
    "an endless run": () => this.#record("3"),
    "an endless test": () => this.#request("test", { path: this.#path, backend: "c", device: "" }),
    "an endless trace": () => {
      const commandLine = `sh -c 'tail -f "$0" & tail -f "$0"' ${JSON.stringify(this.#path)}`;
      return this.#request("trace", { commandLine, folder: "/", isSynchronous: false, counters: false });
    },
  };

  async #pidOf(victim, draw) {
    const { electron } = this.#app;
    if (victim === "app") return electron.evaluate(() => process.pid);
    if (victim === "engine") return engineOf(electron);
    if (victim === "page")
      return electron.evaluate((it) => it.BrowserWindow.getAllWindows()[0].webContents.getOSProcessId());
    const engine = await engineOf(electron);
    const started = await until(() => descendantsOf(engine).length > 0 && descendantsOf(engine));
    return started[Math.floor(draw * started.length)];
  }

  /** Those that name this trial's folder, whoever their parent has become. */
  #processes(pattern) {
    const isOurs = (command) => command.includes(this.#folder) && pattern.test(command);
    return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && isOurs(commandOf(name)) ? Number(name) : []));
  }

  async kill(victim, [which, when, whom], runMs) {
    const works = [...Object.keys(this.#work), "runs", "runs"];
    const [before, typed] = [await this.#shownText(), []];
    const fixed = victim !== "program" && (await this.#pidOf(victim));
    const main = await this.#pidOf("app");
    await this.#inPage("window.isOld = true");
    this.#isTyping = true;
    // What was asked of a page that has died is never answered.
    const busy = Promise.allSettled([this.#type(typed), this.#work[works[Math.floor(which * works.length)]]()]);
    await setTimeout(when * 2 * runMs);
    // A program may end before the signal comes.
    const strike = async () =>
      unlessGone(process.kill.bind(process, fixed || (await this.#pidOf(victim, whom)), "SIGKILL"));
    const family = descendantsOf(main);
    await until(strike);
    const killedAt = performance.now();
    this.#isTyping = false;

    if (victim === "app") {
      await expectEnded([main, ...family, ...this.#processes(/./)]);
      await this.start();
    } else if (victim === "page") {
      await until(() => Promise.race([this.#inPage("!window.isOld").catch(() => false), setTimeout(500)]));
    } else {
      // To kill a child of the traced shell does not end the trace.
      if (victim === "program") await Promise.all([this.#request("cancel"), this.#request("stopTests")]);
      await busy;
    }
    await expectEnded(this.#processes(/^(?!.*--user-data-dir)/));

    const added = (await this.#shownText()).slice(before.length);
    const wanted = typed.map(({ key }) => key).join("");
    assert.equal((await this.#shownText()).slice(0, before.length), before);
    assert.equal(added.slice(0, wanted.length), victim === "app" ? wanted.slice(0, added.length) : wanted);
    this.lostAgesMs.push(...typed.slice(added.length).map(({ at }) => killedAt - at));
    await this.#expectBackedUp(before + added);
  }

  async #expectBackedUp(line) {
    const session = join(this.#folder, "user-data/session.json");
    await until(() => line === "-- " || readFileSync(session, "utf8").includes(line));
  }

  checkStore() {
    const store = openStore(storeIn(this.#folder), assert.fail);
    assert.deepEqual(store.query("PRAGMA integrity_check"), [{ integrity_check: "ok" }]);
    for (const [id, samplesUs] of this.runs) assert.deepEqual(store.recording(id)?.run.samplesUs, samplesUs);
    for (const { id } of store.list()) assert.ok(store.recording(id).map);
    store.close();
  }

  async close() {
    await this.#app.electron.close();
    await expectEnded(this.#processes(/./));
  }
}

/** The victims take turns. Each moment is a share of the time that two runs take, so it suits any machine. */
export async function killRepeatedly(folder, count, seed, onKill = () => {}) {
  const trial = new Trial(folder);
  await trial.start();
  try {
    let runMs = Infinity;
    for (let round = 0; round < count; round++) {
      if (round % victims.length === 0) runMs = Math.min(runMs, await trial.finishRun());
      const draws = [...createHash("sha256").update(`${seed} ${round}`).digest().subarray(0, 3)].map(
        (byte) => byte / 256,
      );
      await trial.kill(victims[round % victims.length], draws, runMs);
      trial.checkStore();
      onKill(round, trial);
    }
    await trial.finishRun();
  } finally {
    await trial.close();
  }
  return trial;
}
