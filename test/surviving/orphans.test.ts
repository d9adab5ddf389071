import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { command, environment, file, folder } from "../cli/kenaz.ts";
import { descendantLike, descendantsOf, endlessProgram, expectEnded, isAlive, isWaiting, until } from "./processes.ts";

const stubborn = "trap '' TERM; sleep 1000 & sleep 1001; exit";
const slowCompiler = join(folder, file("slow-cc", `#!/bin/sh\n${stubborn}`));
chmodSync(slowCompiler, 0o755);
file("a.fut", endlessProgram);

for (const [what, args, busy, variables] of [
  ["a measured program", ["profile", "a.fut", "--backend=c"], /program -b/],
  ["a test's server", ["test", "--backend=c", "a.fut"], /^\/.*\/server$/],
  ["a traced program and its children", ["trace", "--", "sh", "-c", stubborn], /^sleep 1001/],
  ["the C compiler and its children", ["c", "a.fut"], /^sleep 1001/, { CC: "./slow-cc" }],
]) {
  test(`killing the command ends ${what}, and removes its scratch folders`, async (t) => {
    const TMPDIR = mkdtempSync(join(folder, "tmp-"));
    const env = { ...environment, TMPDIR, ...variables };
    const kenaz = spawn(command, args, { cwd: folder, env, stdio: "ignore" });
    t.after(() => kenaz.kill("SIGKILL"));
    await descendantLike(kenaz.pid, busy);
    // It has told the guardian by the time it is waiting again.
    await until(() => isWaiting(kenaz.pid));
    const started = descendantsOf(kenaz.pid);
    kenaz.kill("SIGKILL");
    await expectEnded(started);
    await until(() => !readdirSync(TMPDIR).some((name) => name.startsWith("kenaz-")));
  });
}

const guardian = JSON.stringify(import.meta.resolve("../../compiler/driver/guardian.ts"));

/** Runs `code` in a guarded thread, once `child` has started there and has children of its own. */
async function inThread(options, code) {
  const worker = new Worker(
    `const { parentPort } = require("node:worker_threads");
    import(${guardian}).then(({ guardThisThread, disown }) => {
      guardThisThread();
      const child = require("node:child_process").spawn("sh", ["-c", ${JSON.stringify(stubborn)}], ${options});
      child.on("spawn", () => parentPort.postMessage(child.pid));
      parentPort.on("message", () => { ${code}; parentPort.postMessage("done"); });
    })`,
    { eval: true },
  );
  const [pid] = await once(worker, "message");
  await descendantLike(pid, /^sleep 1001/);
  const started = [pid, ...descendantsOf(pid)];
  worker.postMessage("go");
  await once(worker, "message");
  return { worker, started };
}

test("a thread that is stopped leaves no process, but for one that it has disowned", async () => {
  const [owner, other] = [
    await inThread("{ detached: true }", ""),
    await inThread("{ detached: true }", "disown(child)"),
  ];
  await other.worker.terminate();
  await owner.worker.terminate();
  await expectEnded(owner.started);
  assert.ok(other.started.every(isAlive));
  process.kill(-other.started[0], "SIGKILL");
});

test("a signal to a child reaches its children", async () => {
  const { worker, started } = await inThread("{}", "child.kill('SIGKILL')");
  await expectEnded(started);
  await worker.terminate();
});
