/** `dist/kenaz` in its own place starts from the snapshots of the build. A copy makes its own. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { environment, file, folder, kenaz } from "./kenaz.ts";

const inPlace = (args, env = {}) =>
  spawnSync(join(import.meta.dirname, "../../dist/kenaz"), args, {
    cwd: folder,
    env: { ...environment, NODE_OPTIONS: "", ...env },
    encoding: "utf8",
  });

for (const name of ["one", "two"])
  file(`cases/${name}.fut`, "-- ==\n-- input { 2 } output { 6 }\ndef main x = x * 3i32\n");

test("a command gives from its snapshot what it gives without", () => {
  for (const args of [
    ["--version"],
    ["hash", "cases/one.fut"],
    ["eval", "1 + 2"],
    ["dev", "cases/one.fut"],
    ["runs"],
  ]) {
    const [{ stdout, status }, without] = [inPlace(args), kenaz(args, { env: { NODE_OPTIONS: "--no-warnings" } })];
    assert.deepEqual([stdout, status], [without.stdout, 0], args[0]);
  }
});

test("snapshots see the present surroundings, and can start workers and load addons", () => {
  assert.equal(inPlace(["test", "--concurrency=2", "cases"]).status, 0);
  assert.equal(inPlace(["script", "cases/one.fut", "main 5"]).stdout, "15i32\n");
  const store = { KENAZ_STORE: join(folder, "other.db") };
  assert.equal(inPlace(["profile", "--backend=c", "--runs=1", "cases/one.fut"], store).status, 0);
  assert.match(inPlace(["runs"], store).stdout, /one\.fut/);
});
