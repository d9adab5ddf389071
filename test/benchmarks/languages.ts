/**
 * Runs the four-language example on each back end that is here, and saves the runs and their comparison.
 *   node test/benchmarks/languages.ts FOLDER
 * It needs a built dist/kenaz. FOLDER is `examples/languages/saved`, to renew what is shipped.
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const root = join(import.meta.dirname, "../..");
const saved = resolve(process.argv[2]);
mkdirSync(saved, { recursive: true });

// Runs hold their sources' paths, so they are made of copies in a place that says nothing of this machine.
const folder = join(tmpdir(), "kenaz-languages");
rmSync(folder, { recursive: true, force: true });
cpSync(join(root, "examples/languages"), folder, { recursive: true });
// PoCL's binaries name its cache, which is under XDG_CACHE_HOME.
const env = {
  KENAZ_CEILINGS: "skip",
  ...process.env,
  KENAZ_STORE: join(folder, "runs.db"),
  XDG_CACHE_HOME: join(folder, "cache"),
};
const kenaz = (...args) =>
  spawnSync(join(root, "dist/kenaz"), args, { cwd: folder, env, encoding: "utf8", maxBuffer: 2 ** 28 });

const languages = { fut: "Futhark", cl: "OpenCL C", cu: "CUDA", cpp: "C++ AMP" };
const milliseconds = (us) => `${(us / 1000).toPrecision(3)} ms`;
const rows = [];
let crowding = 1;
for (const [backend, kernels] of [
  ["cuda", "cu"],
  ["opencl", "cl"],
]) {
  let first;
  for (const extension of ["fut", kernels, "cpp"]) {
    const { status, stdout, stderr } = kenaz(
      "profile",
      `matmul.${extension}`,
      "--backend",
      backend,
      "--json",
      ...(extension === "cpp" ? ["--runs", "5"] : []),
    );
    if (status !== 0) {
      console.error(`${languages[extension]} on ${backend}: ${stderr.trim()}`);
      if (first) continue;
      break;
    }
    const run = JSON.parse(stdout);
    first ??= run;
    crowding = Math.max(crowding, ...run.processes.map((it) => it.crowding));
    const name = `${extension}-${backend}.kenaz`;
    rmSync(join(saved, name), { force: true });
    kenaz("export", `${run.id}`, "-o", join(saved, name));
    const kernelUs = run.kernels.reduce((sum, { totalUs }) => sum + totalUs, 0);
    const compiler = run.language ? run.compilerVersion : "Kenaz";
    rows.push([
      languages[extension],
      `${run.device} (${backend})`,
      compiler,
      milliseconds(run.medianUs),
      milliseconds(kernelUs),
      `\`${name}\``,
    ]);
  }
}

const heading = ["Language", "Device", "Compiler", "Time", "Kernels", "Run"];
const table = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const text = `# One matrix product in four languages

The product of two 512 × 512 matrices, as \`test/benchmarks/languages.ts\` measured it. C++ AMP's time includes its copies.
A language that is not listed could not run on that machine. Other work there stretched a process by at most ${crowding.toFixed(1)}×.

${table}

Compare any two with \`kenaz compare fut-opencl.kenaz cl-opencl.kenaz\`, or import them into the app.
`;
writeFileSync(join(saved, "README.md"), text);
console.log(table);
rmSync(folder, { recursive: true });
