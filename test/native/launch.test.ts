import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { launch } from "../../native/index.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-test-"));
after(() => rmSync(folder, { recursive: true }));

const shell = (script, options = {}) => launch({ executable: "/bin/sh", args: ["-c", script], ...options });
const text = ({ bytes }) => Buffer.from(bytes).toString();

function contentsOf(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 3000, `gave up waiting for ${condition}`);
    await setTimeout(10);
  }
}

async function processIdIn(file) {
  await until(() => contentsOf(file).endsWith("\n"));
  return Number(contentsOf(file));
}

const hasEnded = (id) => !/\) [^Z]/.test(contentsOf(`/proc/${id}/stat`));

test("passes arguments, environment, folder and input, and gives both outputs and the status", async () => {
  const options = { env: { WORD: "é" }, cwd: folder, stdin: Buffer.from("..input").subarray(2) };
  const { status, signal, stdout, stderr } = await shell('cat; echo " $WORD"; pwd >&2; exit 3', options);
  assert.deepEqual([status, signal, text(stdout), text(stderr)], [3, null, "input é\n", `${folder}\n`]);
});

test("reads and writes files", async () => {
  const [input, output] = [join(folder, "in"), join(folder, "out")];
  writeFileSync(input, "from a file");
  const { stdout } = await shell("cat", { stdin: { file: input }, stdoutFile: output });
  assert.deepEqual([stdout.totalBytes, contentsOf(output)], [0, "from a file"]);
});

test("keeps the start of the output and the end of the errors", async () => {
  const { stdout, stderr } = await shell("seq 500000; seq 500000 >&2", { outputLimit: 7 });
  assert.deepEqual([text(stdout), text(stderr), stdout.totalBytes], ["1\n2\n3\n4", "500000\n", 3388895]);
});

test("names the signal that ended the process", async () => {
  const { status, signal, cancelled } = await shell("kill -PIPE $$");
  assert.deepEqual([status, signal, cancelled], [null, "SIGPIPE", false]);
});

test("says why a process cannot start", async () => {
  await assert.rejects(launch({ executable: join(folder, "absent") }), /Cannot run .*absent: No such file/);
  await assert.rejects(shell("", { stdin: { file: join(folder, "absent") } }), /Cannot read .*absent: No such file/);
});

test("ends a process that writes something other than events", async () => {
  await assert.rejects(shell("seq 100 >&3; sleep 1000"), /not a Kenaz event stream/);
});

test("cancelling ends the whole group", async () => {
  const controller = new AbortController();
  const running = shell("sleep 1000 & echo $! > cancelled; wait", { cwd: folder, signal: controller.signal });
  const grandchild = await processIdIn(join(folder, "cancelled"));
  controller.abort();
  assert.equal((await running).cancelled, true);
  await until(() => hasEnded(grandchild));
  assert.equal((await shell("sleep 1000", { signal: controller.signal })).cancelled, true);
});

test("what a process leaves running is ended, and not waited for", async () => {
  const { stdout } = await shell("sleep 1000 & echo $!");
  await until(() => hasEnded(Number(text(stdout))));
});

const sleeper = (file) =>
  `import(${JSON.stringify(join(import.meta.dirname, "../../native/index.ts"))}).then(({ launch }) =>
     launch({ executable: "/bin/sh", args: ["-c", "echo $$ > ${file}; exec sleep 1000"], cwd: ${JSON.stringify(folder)} }))`;

test("a process does not outlive the worker that launched it", async () => {
  const worker = new Worker(sleeper("worker"), { eval: true });
  const child = await processIdIn(join(folder, "worker"));
  await worker.terminate();
  await until(() => hasEnded(child));
});

test("a process does not outlive a launcher that is killed", async () => {
  const launcher = spawn(process.execPath, ["-e", sleeper("killed")]);
  const child = await processIdIn(join(folder, "killed"));
  launcher.kill("SIGKILL");
  await once(launcher, "close");
  await until(() => hasEnded(child));
});

test("no descriptor leaks, to the process or from it", async () => {
  const before = readdirSync("/proc/self/fd").length;
  const results = await Promise.all(Array.from({ length: 20 }, () => shell("ls /proc/$$/fd; true")));
  await assert.rejects(launch({ executable: folder }));
  assert.deepEqual(new Set(results.map(({ stdout }) => text(stdout))), new Set(["0\n1\n2\n3\n"]));
  assert.ok(readdirSync("/proc/self/fd").length <= before);
});
