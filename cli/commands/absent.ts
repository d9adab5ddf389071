/** What Futhark has and Kenaz lacks, and the nearest thing to each. */
import { RunError } from "../../profiles/failure.ts";
import type { Declaration } from "./declaration.ts";

const backEnds = new Map([
  ["hip", "opencl, which AMD's drivers run"],
  ["ispc", "multicore, whose loops the C compiler vectorises"],
  ["python", "c; with --library, Python can call it through cffi or ctypes"],
  ["pyopencl", "opencl; with --library, Python can call it through cffi or ctypes"],
  ["wasm", "c, which compiles for this machine"],
  ["wasm-multicore", "multicore, which compiles for this machine"],
]);

export const absentBackEnd = (name: string): string | undefined =>
  backEnds.has(name) ? `Kenaz has no ${name} back end. The nearest is ${backEnds.get(name)}.` : undefined;

export const absent: readonly Declaration[] = [...backEnds.keys()].map((name) => ({
  name,
  declare: (command) =>
    command
      .helpOption(false)
      .allowUnknownOption()
      .allowExcessArguments()
      .action(() => {
        throw new RunError("input", absentBackEnd(name)!);
      }),
}));
