/** The `kenaz` command. Each subcommand's code is loaded only when it is the one that runs. */
import { Command, InvalidArgumentError, Option } from "commander";
import { backends, type Backend } from "../compiler/program-map.ts";
import manifest from "../package.json" with { type: "json" };
import { mostRepetitions } from "../profiles/limits.ts";
import type { CompileOptions } from "./compile.ts";
import type { EvalOptions } from "./eval.ts";
import type { ProfileOptions } from "./profile.ts";
import { endQuietlyOnClosedPipe, reportError } from "./report.ts";
import type { RunOptions } from "./run.ts";
import type { RunsOptions } from "./runs.ts";
import type { TestFlags } from "./test.ts";

const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

const kenaz = new Command("kenaz")
  .description("Compile Futhark programs and profile their GPU kernels.")
  .version(manifest.version);

const command = (name: string, description: string, example: string) =>
  kenaz.command(name).description(description).addHelpText("after", `\nExample:\n  ${example}`);

const withSource = (subcommand: Command) =>
  subcommand
    .argument("<program.fut>")
    .option("-w", "print no warnings")
    .addOption(new Option("-W").implies({ w: true }).hideHelp())
    .option("--Werror", "treat warnings as errors");

const products: Readonly<Record<Backend, string>> = {
  c: "an executable for one CPU core",
  multicore: "an executable for all CPU cores",
  opencl: "an executable for an OpenCL device",
  cuda: "an executable for an NVIDIA GPU",
};

for (const backend of backends) {
  const example = `kenaz ${backend} dot.fut && echo '[1.0, 2.0] [3.0, 4.0]' | ./dot`;
  withSource(command(backend, `compile to ${products[backend]}`, example))
    .option("-o <executable>", "where to write it (default: the program's name without .fut)")
    .action(async (path: string, options: CompileOptions) =>
      (await import("./compile.ts")).compile(path, backend, options),
    );
}

withSource(command("check", "report a program's errors and warnings", "kenaz check dot.fut")).action(
  async (path: string, options: CompileOptions) => (await import("./check.ts")).check(path, options),
);

const repeated = (value: string, earlier: readonly string[] = []) => [...earlier, value];
const testModes = {
  c: "compile and run (the default)",
  i: "run in the interpreter",
  C: "only compile",
  I: "only generate code, without the C compiler",
  t: "only check types",
  s: "only check `structure` stanzas",
};
const test = command("test", "run the test blocks of programs", "kenaz test --backend=opencl tests/");
for (const [mode, description] of Object.entries(testModes)) {
  test.addOption(
    new Option(`-${mode}`, description).conflicts(Object.keys(testModes).filter((other) => other !== mode)),
  );
}
test
  .argument("<files or folders...>")
  .addOption(new Option("--backend <name>", "the back end").choices(backends).default("c"))
  .option("--concurrency <count>", "programs to test at once (default: one for each core)", wholeNumber(1, 1024))
  .option("--entry-point <name>", "run only this entry point's cases")
  .option("--exclude <tag>", "skip programs and cases with this tag", repeated)
  .option("--pass-option <option>", "give executables this option", repeated)
  .option("--pass-compiler-option <option>", "give the compiler this option", repeated)
  .option("--runner <program>", "run executables through this program")
  .option("--futhark <program>", "build with this compiler")
  .option("--tuning <extension>", "take parameters from PROGRAM.fut.EXTENSION (default: tuning)")
  .option("--no-tuning", "ignore tuning files")
  .option("--cache-extension <extension>", "keep compiled kernels in PROGRAM.fut.EXTENSION")
  .option("--timeout <seconds>", "fail a case that takes longer", wholeNumber(1, 2 ** 21))
  .option("--seed <number>", "for the candidates of properties (default: a random one)", wholeNumber(0, 2 ** 53))
  .option("--strict-wording", "require compile-time errors and warnings to match their patterns")
  .option("--no-terminal", "report progress once a minute")
  .action(async (paths: string[], flags: TestFlags) => (await import("./test.ts")).test(paths, flags));
kenaz.command("test-worker", { hidden: true }).action(async () => (await import("./test.ts")).serveTests());

withSource(command("run", "run a program in the interpreter", "echo '[1.0, 2.0] [3.0, 4.0]' | kenaz run dot.fut"))
  .addOption(new Option("--no-warnings").hideHelp())
  .option("-e, --entry-point <name>", "the entry point", "main")
  .action(async (path: string, options: RunOptions) => (await import("./run.ts")).run(path, options));

command("eval", "evaluate expressions in the interpreter", "kenaz eval 'scan (+) 0 (iota 5)'")
  .argument("<expressions...>")
  .option("-f <program.fut>", "make this file's definitions available")
  .option("-w", "print no warnings")
  .action(async (texts: string[], options: EvalOptions) => (await import("./eval.ts")).evaluate(texts, options));

command("repl", "enter definitions and expressions one at a time", "kenaz repl dot.fut")
  .argument("[program.fut]", "a file to load")
  .action(async (path: string | undefined) => (await import("./repl.ts")).repl(path));

const inputOptions = ["input", "values", "random"];
const inputOption = (name: string, argument: string, description: string) =>
  new Option(`--${name} <${argument}>`, description).conflicts(inputOptions.filter((other) => other !== name));

command(
  "profile",
  "run a program, show its kernels and store the run",
  "kenaz profile dot.fut --random '[1000000]f64 [1000000]f64'",
)
  .argument("<program.fut>")
  .addOption(new Option("--backend <name>", "the back end (default: that of the best device)").choices(backends))
  .option("--device <name>", "part of a device's name")
  .option("--entry <name>", "the entry point (default: main, or else the first)")
  .addOption(inputOption("input", "file", "read arguments from a file, or - for standard input"))
  .addOption(inputOption("values", "text", "arguments in Futhark's text format"))
  .addOption(inputOption("random", "shapes", "random arguments, such as '[1000][3]f32 16i64'"))
  .option("--runs <count>", "timed repetitions (default: up to 100, within a second)", wholeNumber(1, mostRepetitions))
  .option("--json", "print the run as JSON")
  .addHelpText(
    "after",
    "\nWith no input given, a test block's is used, or else random values of the entry point's types.",
  )
  .action(async (path: string, options: ProfileOptions) => (await import("./profile.ts")).profile(path, options));

command("runs", "list stored runs, newest first", "kenaz runs dot.fut --limit 5")
  .argument("[program.fut]", "list only this program's")
  .option("--limit <count>", "list at most this many", wholeNumber(1, 2 ** 31))
  .option("--json", "print the list as JSON")
  .action(async (path: string | undefined, options: RunsOptions) => (await import("./runs.ts")).runs(path, options));

command("doctor", "list devices and tools, and say how to get what is missing", "kenaz doctor").action(async () =>
  (await import("./doctor.ts")).doctor(),
);

endQuietlyOnClosedPipe();
kenaz.parseAsync().catch(reportError);
