import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { codeOfFile, codeOfRun } from "../../profiles/code/code-set.ts";
import { assemblePtx } from "../../profiles/code/disassemble.ts";
import { collectCode } from "../../profiles/code/dumps.ts";
import { editableCode, editedRequest } from "../../profiles/code/edits.ts";
import { listingOf, offeredPanes } from "../../profiles/code/panes.ts";
import { findTool } from "../../profiles/external-tools.ts";
import { recordRun } from "../../profiles/record.ts";
import { openStore } from "../../profiles/store.ts";
import { focusedLines } from "../../renderer/inspect/lighting.ts";
import { environment, file, folder, kenaz } from "../cli/kenaz.ts";
import { lacksCuda, mockCuda } from "../runtime/harness.ts";

process.env.CUDA_HOME ??= process.env.KENAZ_TEST_CUDA ?? "";
const lacksPtxas = lacksCuda || (!existsSync("/usr/local/cuda/bin/ptxas") && "needs the CUDA toolkit's ptxas");

const path = join(
  folder,
  file("my roots.fut", "def main (xs: []f32) =\n  let ys = map (\\x -> f32.sqrt x) xs\n  in map (* 3) ys\n"),
);
const store = openStore(environment.KENAZ_STORE);
const record = async (request) => {
  const { run, failure } = await recordRun({ ...request, repetitions: 1 }, { store });
  assert.equal(failure, undefined);
  return run;
};
const input = { kind: "values", text: "[4, 9]" };
const run = await record({ path, backend: "opencl", input });

/** The lines that are lit when the cursor is in `sqrt`. */
function litBySqrt(listing) {
  const source = { file: path, line: 2, column: 28, endLine: 2, endColumn: 28 };
  const lines = listing.text.split("\n");
  return focusedLines(listing, { source })
    .map((at) => lines[at])
    .join("\n");
}
const countOf = ({ kernels }, name) => kernels[0].mix.find((it) => it.name === name)?.count ?? 0;

test("every pane of an OpenCL run leads from an expression to its code, and not to the loads beside it", async () => {
  const set = codeOfRun(store, run);
  assert.deepEqual(
    offeredPanes(set).map(({ pane }) => pane),
    ["ir", "kernels", "machine", "amd", "host"],
  );
  for (const [pane, wanted] of Object.entries({ ir: /sqrt\(/, kernels: /sqrt_f32/, amd: /v_sqrt_f32/ })) {
    const lit = litBySqrt(await listingOf(set, { pane }));
    assert.match(lit, wanted);
    assert.doesNotMatch(lit, /xs_|global_load/);
  }
  const machine = await listingOf(set, { pane: "machine" });
  assert.equal(machine.kernels[0].name, run.kernels[0].name);
  assert.ok(countOf(machine, "scalar float") + countOf(machine, "vector float") > 0);
  await assert.rejects(listingOf(set, { pane: "amd", card: "-o/x" }), /There is no AMD card/);
});

test("on a CPU, a kernel's assembly is found inside the host's functions", async () => {
  for (const backend of ["c", "multicore"]) {
    const own = await record({ path, backend, input });
    const listing = await listingOf(codeOfRun(store, own), { pane: "machine" });
    assert.match(litBySqrt(listing), /sqrtps/);
    assert.deepEqual(
      listing.kernels.map(({ name }) => name),
      [own.kernels[0].name],
    );
    assert.ok(countOf(listing, "vector float") > 0);
  }
});

test("PTX and SASS lead back to the source", { skip: lacksPtxas }, async () => {
  kenaz(["cuda", path, "-o", "roots"]);
  const dump = (option, name) => {
    execFileSync(join(folder, "roots"), [option, join(folder, name)], { env: { ...process.env, ...mockCuda() } });
    return readFileSync(join(folder, name));
  };
  const [source, ptx] = [dump("--dump-cuda", "roots.cu"), dump("--dump-ptx", "roots.ptx")];
  const cubin = await assemblePtx(ptx.toString());
  const dumps = [
    { kind: "ptx", bytes: ptx },
    { kind: "cubin", bytes: cubin },
  ];
  const recording = store.recording(run.id);
  const code = collectCode("cuda", "", source.toString(), dumps);
  const set = codeOfRun(
    store,
    store.get(store.add({ ...recording, code, run: { ...recording.run, backend: "cuda" } })),
  );
  const [virtual, real] = [await listingOf(set, { pane: "ptx" }), await listingOf(set, { pane: "machine" })];
  assert.match(litBySqrt(virtual), /sqrt\.rn\.f32/);
  assert.match(litBySqrt(real), /MUFU\.RSQ/);
  assert.doesNotMatch(litBySqrt(virtual), /ld\.global/);
  assert.deepEqual(
    real.kernels.map(({ name }) => name),
    [run.kernels[0].name],
  );
  assert.equal(countOf(real, "global memory"), real.text.match(/ (LDG|STG)\./g).length);
  assert.throws(
    () => codeOfFile(join(folder, file("cut", cubin.subarray(0, -1)))),
    /cut is a cubin that was cut short/,
  );
});

test("an edited kernel runs on the same input, and one that does not compile says where", async () => {
  const source = await editableCode(store, run, "kernels");
  const edited = await record(editedRequest(store, run, source.replaceAll("* 3.0f", "* 5.0f")));
  assert.deepEqual(
    [edited.results[0].text, edited.editedKernels, edited.tags],
    ["[10.0f32, 15.0f32]", "source", ["edited"]],
  );
  assert.match(await editableCode(store, edited, "kernels"), /\* 5\.0f/);

  const line = source.slice(0, source.indexOf("* 3.0f")).split("\n").length;
  const { failure } = await recordRun(editedRequest(store, run, source.replace("* 3.0f", "* three")), { store });
  assert.match(failure.message, new RegExp(`:${line}:\\d+.*three`));
  assert.throws(() => editedRequest(store, { ...run, compilerVersion: "0" }, source), /Run the program again first/);
});

test("dumped files open by their contents, and each is refused when cut short", async () => {
  const kernel = "kernel void twice(global float *xs) { *xs *= 2; }";
  const clang = (...flags) =>
    execFileSync(findTool("clang"), ["-xcl", "-O2", "-c", ...flags, "-o", "-", "-"], { input: kernel });
  const spirv =
    "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical64 OpenCL\n" +
    "%v = OpTypeVoid\n%t = OpTypeFunction %v\n%f = OpFunction %v None %t\n" +
    "%l = OpLabel\nOpReturn\nOpFunctionEnd";
  const files = [
    ["\uFEFF.version 8.0\r\n.target sm_90\r\n.entry idle()\r\n{\r\n\tret;\r\n\tret;\r\n\tret;\r\n}\r\n\0", /^\tret;$/m],
    [clang("--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"), /<twice>:[^]*v_add_f32/],
    [clang("--target=spir64", "-emit-llvm"), /spir_kernel void @twice/],
    [execFileSync("spirv-as", ["-o", "-", "-"], { input: spirv }), /OpReturn/],
    [store.bytes(run.code.find(({ kind }) => kind === "binary").hash), /sqrt/],
  ];
  const open = async (content) => {
    const set = codeOfFile(join(folder, file("dump", content)));
    return (await listingOf(set, offeredPanes(set)[0])).text;
  };
  for (const [content, wanted] of files) {
    assert.match(await open(content), wanted);
    for (const share of [0.7, 0.85]) {
      await assert.rejects(
        open(content.slice(0, Math.floor(share * content.length))),
        /cut short|llvm-dis cannot read/,
      );
    }
  }
  await assert.rejects(open("\x89PNG\r\n"), /^RunError: dump is not code that Kenaz can read/);
  await assert.rejects(open(""), /dump is empty/);
});

test("kenaz code prints lines with their sources, and mixes, as text and JSON", () => {
  const { lines } = JSON.parse(kenaz(["code", `${run.id}`, "--line", "2", "--json"]).stdout);
  assert.ok(lines.some(({ text, kernel }) => text.includes("sqrt_f32") && kernel === run.kernels[0].name));
  assert.ok(lines.every(({ sources }) => sources.some(({ line }) => line === 2)));
  assert.match(kenaz(["code", `${run.id}`, "--mix"]).stdout, /^main_\w+: \d+ instructions\n +Class +Count +Share/);
  assert.match(kenaz(["code", `${run.id}`, "--pane", "ptx"]).stderr, /There is no "ptx" here, only: ir, kernels/);
});
