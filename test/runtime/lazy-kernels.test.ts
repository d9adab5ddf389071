import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, statSync, truncateSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { EventKind, launch } from "../../native/index.ts";
import { collectCode } from "../../profiles/code/dumps.ts";
import { buildProgram, lacksCuda, scratch } from "./harness.ts";

// Kernels that take shared memory are never compiled ahead of need. The mock driver knows these by their names.
const host = `#include "kenaz.h"
  #define ENTRY(name) static void name(kz_context *context, kz_value *results, const kz_value *arguments)
  ENTRY(add) { kz_launch(context, 0, 1, 1, 4, (kz_argument[3]){0}); }
  ENTRY(pick) {
    kz_buffer *xs = NULL;
    kz_allocate(context, &xs, 4, -1);
    kz_launch(context, 2, 1, 1, 4, (kz_argument[]){{.buffer = xs}, {.buffer = xs}, {.i64 = 1}, {.i64 = 0}});
    kz_release(context, &xs);
  }
  ENTRY(both) { add(context, 0, 0), pick(context, 0, 0); }
  ENTRY(broken) { kz_launch(context, 1, 1, 1, 4, NULL); }
  const kz_program kz_the_program = {4, 3, 0, 0,
    (kz_entry_point[]){{"add", .run = add}, {"pick", .run = pick}, {"both", .run = both}, {"broken", .run = broken}},
    (kz_kernel[]){{"add", "b81", 0, true}, {"broken", "", 0, true}, {"pick", "bb88", KZ_CAN_FAIL, true}}};`;

function kernelsFor(backend) {
  const [kernel, global, shared] =
    backend === "cuda" ? ['extern "C" __global__', "", ""] : ["__kernel", "__global", ", __local int *shared"];
  return [
    `add(${global} i32 *xs, i64 n, i8 step${shared}) {}`,
    "broken() {\n  misspelt;\n}",
    `pick(${global} i64 *failure, i32 launch, ${global} i32 *to, ${global} i32 *xs, i64 n, i64 at${shared}) {}`,
  ]
    .map((text, position) => `// begin kernel ${position}\n${kernel} void ${text}\n// end kernel\n`)
    .join("");
}

for (const backend of ["opencl", "cuda"]) {
  describe(backend, { skip: backend === "cuda" && lacksCuda }, async () => {
    const { executable, env, deviceCode, run } = await buildProgram(backend, { host, kernels: kernelsFor(backend) });

    test("a kernel is compiled when it is launched, with the line numbers of the whole source", () => {
      assert.equal(run(["-e", "both"]).status, 0);
      const line = deviceCode.split("\n").indexOf("  misspelt;") + 1;
      assert.match(run(["-e", "broken"]).stderr, new RegExp(`rejected the kernels[^]*[(:]${line}[):].*misspelt`));
    });

    test("compilation is reported apart from the run, and the code of all that ran is kept", async () => {
      const events = [];
      const onEvents = ({ kind, reference, start, end }) =>
        kind.forEach((_, row) =>
          events.push({ kind: kind[row], of: reference[row], start: start[row], end: end[row] }),
        );
      const { dumps } = await launch({ executable, env, args: ["-e", "both"], repetitions: ["synchronous"], onEvents });
      const find = (wanted) => events.filter(({ kind, of }) => kind === wanted && of >= 0);
      const compilations = find(EventKind.deviceCompile);
      assert.deepEqual(new Set(compilations.map(({ of }) => of)), new Set([0, 2]));
      const compiling = compilations.reduce((sum, { start, end }) => sum + end - start, 0);
      assert.ok(find(EventKind.endRepetition)[0].start >= find(EventKind.beginRepetition)[0].start + compiling);
      const code = Buffer.concat(collectCode(backend, "", "", dumps).map(({ content }) => content));
      const names = ["add", "pick", "broken"].map((name) =>
        backend === "cuda" ? `.entry ${name}(` : `_kernel_${name}`,
      );
      assert.deepEqual(
        names.map((name) => code.includes(name)),
        [true, true, false],
      );
    });

    test(
      "kernels that no wait separates compile side by side",
      { skip: backend !== "cuda" || cpus().length < 2 },
      () => {
        assert.match(
          run(["-e", "both", "-L"]).stderr,
          /^Began to compile add\.\n(?:(?!.*add).*\n)*Began to compile pick\./m,
        );
      },
    );

    test("after an edit, the cache file still serves the kernels whose text is the same", async () => {
      const cache = join(scratch, `${backend}.edited`);
      const kernels = kernelsFor(backend).replace("i64 at", "const i64 at");
      const edited = await buildProgram(backend, { host, kernels });
      const taken = (runner, entry) =>
        runner(["-e", entry, "-L", "--cache-file", cache]).stderr.match(/^Took kernels/gm)?.length ?? 0;
      const own = backend === "cuda" ? 1 : 0;
      assert.deepEqual([taken(run, "add"), taken(run, "pick")], [0, own]);
      assert.deepEqual(
        [taken(edited.run, "add"), taken(edited.run, "pick"), taken(run, "both")],
        [own + 1, own, own + 2],
      );
    });

    test("runs at the same time all add to the cache file, which outlives a torn end", async () => {
      const cache = join(scratch, `${backend}.growing`);
      const argsFor = (entry) => ["-e", entry, "-L", "--cache-file", cache];
      const start = (entry) => promisify(execFile)(executable, argsFor(entry), { env: { ...process.env, ...env } });
      const runs = ["add", "pick", "add"].map(start);
      for (const { child } of runs) child.stdin.end();
      await Promise.all(runs);
      const taken = () => run(argsFor("both")).stderr.match(/^Took kernels/gm).length;
      const modules = backend === "cuda" ? 3 : 2;
      const whole = readFileSync(cache);
      assert.equal(taken(), modules);
      assert.ok(readFileSync(cache).equals(whole));
      truncateSync(cache, statSync(cache).size - 9);
      assert.deepEqual([taken(), taken()], [modules - 1, modules]);
    });
  });
}
