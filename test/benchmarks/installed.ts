/**
 * How fast installed copies start, beside the checkout's. Prints the first call, and the least of the later ones.
 *
 *   node test/benchmarks/installed.ts      after npm run build and npm run package
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at } from "../../scripts/set-up/tools.ts";

const scratch = mkdtempSync(join(tmpdir(), "kenaz-installed-"));
const [link, withoutNode] = [join(scratch, "kenaz"), join(scratch, "bin")];
symlinkSync(at("release/linux-unpacked/resources/app/dist/kenaz"), link);
mkdirSync(withoutNode);
for (const tool of readdirSync("/usr/bin"))
  if (!tool.startsWith("node")) symlinkSync(`/usr/bin/${tool}`, join(withoutNode, tool));

const copies = {
  checkout: [at("dist/kenaz"), { XDG_CACHE_HOME: join(scratch, "0") }],
  installed: [link, { XDG_CACHE_HOME: join(scratch, "1") }],
  "without Node.js": [link, { XDG_CACHE_HOME: join(scratch, "2"), PATH: withoutNode }],
};

for (const args of [["--version"], ["check", at("examples/kmeans.fut")], ["dev", "--gpu", at("examples/kmeans.fut")]]) {
  const times = Object.fromEntries(Object.keys(copies).map((name) => [name, []]));
  for (let round = 0; round < 11; round++) {
    for (const [name, [command, env]] of Object.entries(copies)) {
      const started = performance.now();
      execFileSync(command, args, { env: { ...process.env, ...env } });
      times[name].push(Math.round(performance.now() - started));
    }
  }
  for (const [name, [first, ...later]] of Object.entries(times)) {
    console.log(`${args[0].padEnd(10)} ${name.padEnd(16)} first ${first} ms, then ${Math.min(...later)} ms`);
  }
}
rmSync(scratch, { recursive: true });
