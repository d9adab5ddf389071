/**
 * The compiler alone, as `dev --gpu-mem` in a cold process. It needs the built CLI and GNU time.
 *
 *   node test/benchmarks/compiler.ts FILE...                   beside `futhark`
 *   node test/benchmarks/compiler.ts [--lines 1000,10000] [--only PATTERN]    on generated programs
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { generatedPrograms } from "../compiler/generated-programs.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { lines: { type: "string", default: "1000,10000,100000" }, only: { type: "string", default: "" } },
});
const kenaz = join(import.meta.dirname, "../../dist/kenaz");
const scratch = mkdtempSync(join(tmpdir(), "kenaz-compiler-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function measure(compiler, path) {
  const report = join(scratch, "report");
  execFileSync("time", ["-f", "%e %U %S %M", "-o", report, compiler, "dev", "--gpu-mem", "-w", path], {
    stdio: "ignore",
  });
  const [seconds, user, system, kilobytes] = readFileSync(report, "utf8").split(" ").map(Number);
  return {
    seconds,
    text: `${seconds.toFixed(2)} s (${(user + system).toFixed(2)} of CPU), ${Math.round(kilobytes / 1024)} MB`,
  };
}

for (const path of positionals) {
  const [theirs, ours] = ["futhark", kenaz].map((compiler) => measure(compiler, path));
  console.log(`| ${basename(path)} | ${theirs.text} | ${ours.text} | ${(theirs.seconds / ours.seconds).toFixed(1)} |`);
}

for (const [name, generate] of positionals.length > 0 ? [] : Object.entries(generatedPrograms)) {
  if (!new RegExp(values.only).test(name)) continue;
  const cells = values.lines.split(",").map((lines) => {
    writeFileSync(join(scratch, "generated.fut"), generate(Number(lines)));
    return measure(kenaz, join(scratch, "generated.fut")).text;
  });
  console.log(`| ${[name, ...cells].join(" | ")} |`);
}
