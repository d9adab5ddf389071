/** Runs a `kenaz` command from the sources under V8's profiler, and says where its time went. */
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import type { Profiler, Runtime } from "node:inspector";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { root, SetUpError } from "./set-up/tools.ts";

const fileOf = ({ url }: Runtime.CallFrame) =>
  url.startsWith("file:") ? relative(root, fileURLToPath(url)) : undefined;

function folderOf(frame: Runtime.CallFrame): string {
  const file = fileOf(frame);
  if (file) return dirname(file);
  return /^\((idle|garbage)/.test(frame.functionName) ? frame.functionName : "(Node.js, and loading the sources)";
}

function functionOf(frame: Runtime.CallFrame): string | undefined {
  const file = fileOf(frame);
  return file && `${frame.functionName || "(anonymous)"}  ${file}:${frame.lineNumber + 1}`;
}

function printCostliest(
  title: string,
  profile: Profiler.Profile,
  nameOf: (frame: Runtime.CallFrame) => string | undefined,
): void {
  const { nodes, samples = [], timeDeltas = [] } = profile;
  const names = new Map(nodes.map(({ id, callFrame }) => [id, nameOf(callFrame)]));
  const totalsUs = new Map<string, number>();
  samples.forEach((id, at) => {
    const name = names.get(id);
    if (name) totalsUs.set(name, (totalsUs.get(name) ?? 0) + timeDeltas[at]);
  });
  console.log(`\n${title}`);
  for (const [name, us] of [...totalsUs].sort((a, b) => b[1] - a[1]).slice(0, 15)) {
    console.log(`${(us / 1000).toFixed(1).padStart(9)} ms  ${name}`);
  }
}

export function profileCompiler(args: readonly string[], cwd: string): void {
  if (args.length === 0)
    throw new SetUpError("Name a command, as in: npm run profile-compiler -- dev --gpu examples/kmeans.fut");
  const name = "kenaz.cpuprofile";
  rmSync(join(cwd, name), { force: true });
  const flags = ["--stack-size=7000", "--cpu-prof", "--cpu-prof-interval=250", `--cpu-prof-name=${name}`];
  const { status } = spawnSync(process.execPath, [...flags, join(root, "cli/main.ts"), ...args], {
    cwd,
    env: { ...process.env, NODE_COMPILE_CACHE: join(root, "node_modules/.cache/node") },
    stdio: ["inherit", "ignore", "inherit"],
  });
  if (status !== 0) throw new SetUpError("The command failed.");
  const profile = JSON.parse(readFileSync(join(cwd, name), "utf8")) as Profiler.Profile;
  printCostliest("Own time, by folder", profile, folderOf);
  printCostliest("Own time, by function", profile, functionOf);
  console.log(`\nFor a flame graph, load ${name} in the Performance tab of Chromium's developer tools.`);
}
