/** Runs a program with kernels that the user has changed. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { type Backend, isCpu } from "../../compiler/program-map.ts";
import { cached, cachedBuild, type Program } from "../build-cache.ts";
import { compilerVersion } from "../compiler-version.ts";
import type { Target } from "../devices.ts";
import { explainExit } from "../exit.ts";
import { RunError } from "../failure.ts";
import type { Run, RunRequest } from "../run.ts";
import type { Store } from "../store.ts";
import { withMachine } from "../targets/machine.ts";
import { codeOfRun } from "./code-set.ts";
import { asText, formatOf } from "./formats.ts";
import type { Pane } from "./listing.ts";

/** NVIDIA's OpenCL binary is PTX. */
const ptxOption = (backend: Backend, verb: "load" | "dump") =>
  `--${verb}-${backend === "cuda" ? "ptx" : "opencl-binary"}`;

/** `kernels` is the whole of their source, or of their PTX. The host code stays as it is. */
export async function withEditedKernels(
  program: Program,
  { backend, machine }: Pick<Target, "backend" | "machine">,
  kernels: string,
  scratch: string,
  signal?: AbortSignal,
): Promise<Program> {
  const format = formatOf(Buffer.from(kernels));
  if (isCpu(backend)) throw new RunError("input", "Only the kernels of the CUDA and OpenCL back ends can be replaced.");
  if (format === "ptx") {
    const file = join(scratch, "edited.ptx");
    writeFileSync(file, kernels);
    return {
      ...program,
      edit: "ptx",
      loading: { options: [`${ptxOption(backend, "load")}=${file}`], files: [file] },
    };
  }
  if (format !== backend) {
    throw new RunError(
      "input",
      `The edited kernels must be PTX or ${backend === "cuda" ? "CUDA" : "OpenCL C"}, and are neither.`,
    );
  }
  const { hostCode } = program;
  const files = await cached(
    [compilerVersion(), backend, hostCode, kernels, machine.target],
    scratch,
    async (output) => {
      await machine.link({ backend, hostCode, deviceCode: kernels, output, signal });
      return {};
    },
  );
  return { ...program, ...files, deviceCode: kernels, edit: "source" };
}

/** A run's kernels fit only the host code of the compiler that made them. */
function requireRepeatable(run: Run): void {
  if (run.origin !== "compiled" || run.language || run.compilerVersion !== compilerVersion() || isCpu(run.backend)) {
    const wanted = "a Futhark run on CUDA or OpenCL that this version of Kenaz compiled";
    throw new RunError("input", `Kernels can be edited only in ${wanted}. Run the program again first.`);
  }
}

const deviceOf = (run: Run) => run.deviceDescription?.name ?? run.device;

/** What a change starts from. A run has its PTX in pieces, so that is compiled afresh as one module. */
export async function editableCode(store: Store, run: Run, pane: Pane): Promise<string> {
  requireRepeatable(run);
  const set = codeOfRun(store, run);
  const stored = (kind: string) =>
    set.dumps
      .find((dump) => dump.kind === kind)
      ?.read()
      .toString();
  const [source = "", ptx] = [stored("device"), stored("ptx")];
  if (pane === "kernels") return source;
  if (pane !== "ptx" || !ptx) throw new RunError("input", "Only a run's kernel source and its PTX can be edited.");
  if (run.editedKernels === "ptx") return ptx;
  return withMachine(run.target?.name, {}, (machine) =>
    withScratchFolder(async (scratch) => {
      const built = await cachedBuild(set.sources(), run.backend, scratch, undefined, { only: run.entry, machine });
      const program = run.editedKernels
        ? await withEditedKernels(built, { backend: run.backend, machine }, source, scratch)
        : built;
      const file = join(scratch, "whole.ptx");
      const args = [`${ptxOption(run.backend, "dump")}=${file}`, "-d", deviceOf(run)];
      const exit = await machine.launch({ executable: program.executable, args, writes: [file] });
      if (exit.status !== 0) throw explainExit(exit, false);
      return asText(readFileSync(file)) ?? "";
    }),
  );
}

/** The same program, input and device as a stored run's. */
export function editedRequest(store: Store, run: Run, kernels: string): RunRequest {
  requireRepeatable(run);
  const { path, entry, backend, input } = run;
  const unsaved = Object.fromEntries(run.sources.map((source) => [source.path, store.text(source.hash)]));
  return { path, unsaved, entry, target: run.target?.name, backend, device: deviceOf(run), input, kernels };
}
