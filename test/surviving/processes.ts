/** Finds the processes that a test has caused, and waits for things to happen. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { descendantsOf, unlessGone } from "../../compiler/driver/guardian.ts";

export { descendantsOf };

const read = (pid, name) => unlessGone(() => readFileSync(`/proc/${pid}/${name}`, "utf8")) ?? "";

export const commandOf = (pid) => read(pid, "cmdline").replaceAll("\0", " ").trim();
export const isAlive = (pid) => /\) [^ZX]/.test(read(pid, "stat"));

/** Gives the first value that is true. */
export async function until(find, seconds = 90) {
  for (const deadline = Date.now() + 1000 * seconds; ; await setTimeout(20)) {
    const found = await find();
    if (found) return found;
    assert.ok(Date.now() < deadline, `gave up waiting for ${find}`);
  }
}

export const descendantLike = (pid, pattern) =>
  until(() => descendantsOf(pid).find((child) => pattern.test(commandOf(child))));

/** Any that stay are named in the failure, and ended. */
export async function expectEnded(pids) {
  await until(() => !pids.some(isAlive), 20).catch(() => {});
  const orphans = pids.filter(isAlive);
  const commands = orphans.map(commandOf);
  for (const pid of orphans) unlessGone(() => process.kill(pid, "SIGKILL"));
  assert.deepEqual(commands, [], "these were orphaned");
}

/** Whether a Node.js process has nothing left to do for now. */
export const isWaiting = (pid) => /ep(oll)?_(poll|wait)/.test(read(pid, "wchan"));

export const engineOf = (electron) =>
  until(() => electron.evaluate(({ app }) => app.getAppMetrics().find(({ name }) => name === "Kenaz engine")?.pid));

/** It ends at once on 0, and never on 3, which is its test's input. */
export const endlessProgram = `def main (n: i64) = loop x = n while x != 0 do (x * x + 1) % 1000003 | 1

-- ==
-- input { 3i64 } output { 0i64 }
`;
