/** The commands that run test blocks. */
import { type Command, Option } from "commander";
import type { TestFlags } from "../test.ts";
import { type Declaration, repeated, wholeNumber } from "./declaration.ts";
import { backendOption } from "./run-options.ts";

const testModes = {
  c: "compile and run (the default)",
  i: "run in the interpreter",
  C: "only compile",
  I: "only generate code, without the C compiler",
  t: "only check types",
  s: "only check `structure` stanzas",
};

/** Which programs to take, and how their servers are built and started. */
export const withServerOptions = (command: Command) =>
  command
    .argument("<files or folders...>")
    .addOption(backendOption("the back end").default("c"))
    .option("-p, --pass-option <option>", "give executables this option", repeated)
    .option("--pass-compiler-option <option>", "give the compiler this option", repeated)
    .option("--runner <program>", "run executables through this program")
    .option("--futhark <program>", "build with this compiler")
    .option("--tuning <extension>", "take parameters from PROGRAM.fut.EXTENSION (default: tuning)")
    .option("--no-tuning", "ignore tuning files")
    .option("--cache-extension <extension>", "keep compiled kernels in PROGRAM.fut.EXTENSION");

function declareTest(test: Command): void {
  for (const [mode, description] of Object.entries(testModes)) {
    test.addOption(
      new Option(`-${mode}`, description).conflicts(Object.keys(testModes).filter((other) => other !== mode)),
    );
  }
  withServerOptions(test)
    .option("--concurrency <count>", "programs to test at once (default: one for each core)", wholeNumber(1, 1024))
    .option("--entry-point <name>", "run only this entry point's cases")
    .option("--exclude <tag>", "skip programs and cases with this tag", repeated)
    .option("--timeout <seconds>", "fail a case that takes longer", wholeNumber(1, 2 ** 21))
    .option("--seed <number>", "for the candidates of properties (default: a random one)", wholeNumber(0, 2 ** 53))
    .option("--strict-wording", "require compile-time errors and warnings to match their patterns")
    .option("--no-terminal", "report progress once a minute")
    .action(async (paths: string[], flags: TestFlags) => (await import("../test.ts")).test(paths, flags));
}

export const testing: readonly Declaration[] = [
  {
    name: "test",
    description: "run the test blocks of programs",
    example: "kenaz test --backend=opencl tests/",
    declare: declareTest,
  },
  { name: "test-worker", declare: (command) => command.action(async () => (await import("../test.ts")).serveTests()) },
];
