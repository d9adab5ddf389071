/** The commands that compile and check programs. */
import { Option } from "commander";
import { backends, type Backend } from "../../compiler/program-map.ts";
import type { CheckOptions } from "../check.ts";
import type { CompileOptions } from "../compile.ts";
import { type Declaration, repeated, withSource } from "./declaration.ts";
import { respellVerbose, withPassFlags } from "./passes.ts";

const products: Readonly<Record<Backend, string>> = {
  c: "an executable for one CPU core",
  multicore: "an executable for all CPU cores",
  opencl: "an executable for an OpenCL device",
  cuda: "an executable for an NVIDIA GPU",
};

const compileWith = (backend: Backend): Declaration => ({
  name: backend,
  description: `compile to ${products[backend]}`,
  example: `kenaz ${backend} dot.fut && echo '[1.0, 2.0] [3.0, 4.0]' | ./dot`,
  respell: respellVerbose,
  declare: (command) =>
    withPassFlags(withSource(command))
      .option("-o <name>", "where to write it (default: the program's name without .fut)")
      .addOption(new Option("--executable", "make an executable (the default)").conflicts(["library", "server"]))
      .addOption(
        new Option("--library", "write NAME.c, NAME.h and NAME.json, with Futhark's C API").conflicts("server"),
      )
      .option("--server", "make an executable that speaks Futhark's server protocol")
      .option("--entry-point <name>", "make this function an entry point too", repeated)
      .option("--capture <name>", "treat the bindings NAME or FUNCTION.NAME as #[debug_to_file]", repeated)
      .option("--safe", "keep the checks that #[unsafe] would drop")
      .option("--map <file>", "build for profiling, and write the program map and generated code as JSON")
      .action(async (path: string, options: CompileOptions) =>
        (await import("../compile.ts")).compile(path, backend, options),
      ),
});

export const compiling: readonly Declaration[] = [
  ...backends.map(compileWith),
  {
    name: "check",
    description: "report a program's errors and warnings",
    example: "kenaz check dot.fut",
    declare: (command) =>
      withSource(command).action(async (path: string, options: CheckOptions) => {
        (await import("../check.ts")).check(path, options);
      }),
  },
  {
    name: "dev",
    description: "run chosen passes of the compiler, and show the result",
    example: "kenaz dev --inline -e --fuse dot.fut",
    respell: respellVerbose,
    declare: async (command) => (await import("../dev.ts")).declareDev(command),
  },
];
