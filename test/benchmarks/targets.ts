/**
 * What a warm remote run adds to a local one, on loopback. Each takes five processes of a program that does little.
 *
 *   node --stack-size=7000 test/benchmarks/targets.ts [ROUNDS]      after npm run build:cli
 */
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { recordRun } from "../../profiles/record.ts";
import { quartiles } from "../../profiles/statistics.ts";
import { openStore } from "../../profiles/store.ts";
import { remember } from "../../profiles/targets/registry.ts";
import { startSlurm, startSshd } from "../targets/servers.ts";
import { record } from "./figures.ts";

const rounds = Number(process.argv[2] ?? 9);
const folder = mkdtempSync(join(tmpdir(), "kenaz-targets-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
Object.assign(process.env, { XDG_CONFIG_HOME: folder, KENAZ_STORE: join(folder, "runs.db"), KENAZ_CEILINGS: "skip" });
const [server, slurm, store] = [await startSshd(), await startSlurm(), openStore()];
remember({ name: "ssh", host: "box", ssh: server.options }, []);
remember({ name: "slurm", host: "box", ssh: server.options, slurm: "", setup: slurm.setup }, []);

const [path, shapes] = [join(import.meta.dirname, "../../examples/dot.fut"), "[10000]f64 [10000]f64"];
const run = promisify(execFile);
const ways = {
  "a command, which logs in": (target) =>
    run(join(import.meta.dirname, "../../dist/kenaz"), [
      "profile",
      path,
      "--backend=c",
      "--runs=5",
      "--random",
      shapes,
      "--target",
      target,
    ]),
  "a kept connection, as in the app": async (target) => {
    const outcome = await recordRun(
      { path, target, backend: "c", repetitions: 5, input: { kind: "random", shapes } },
      { store },
    );
    if (!outcome.ok) throw new Error(outcome.failure.message);
  },
};

async function timeOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

for (const [name, way] of Object.entries(ways)) {
  const times = { local: [], ssh: [], slurm: [] };
  for (let round = 0; round <= rounds; round++)
    for (const target of Object.keys(times)) times[target].push(await timeOf(() => way(target)));
  const [local, ssh, job] = Object.values(times).map((all) => Math.round(quartiles(all.slice(1)).median));
  record("what ssh adds to a run", name, ssh - local, 300);
  console.log(`${name}: local ${local} ms, ssh adds ${ssh - local} ms, Slurm adds ${job - local} ms`);
}
const logins = [];
for (let round = 0; round < rounds; round++)
  logins.push(await timeOf(() => run("sh", ["-c", `ssh ${server.options} box true`])));
console.log(`ssh alone logs in and out in ${Math.round(quartiles(logins).median)} ms`);
