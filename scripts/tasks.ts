/** What npm's scripts do. Until the packages are installed, only Node.js's own load. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { build, type Parts } from "./build.ts";
import { checkNames, onDisplay, runChecks } from "./checks.ts";
import { copyCli } from "./copy-cli.ts";
import { electronExecutable } from "./set-up/electron.ts";
import { installPackages } from "./set-up/packages.ts";
import * as system from "./set-up/system.ts";
import { installTestTools, testNeeds } from "./set-up/test-tools.ts";
import { reportSetUpError, root, run, runPackage, SetUpError } from "./set-up/tools.ts";

/** Where the user called npm. */
const cwd = process.env.INIT_CWD ?? root;

async function prepare(parts: Parts, needs: readonly system.Need[]): Promise<void> {
  system.meetNeeds([system.compilers, ...needs]);
  installPackages();
  await build(parts);
}

async function start(args: readonly string[]): Promise<void> {
  await prepare("all", [system.anyOpenclDriver, system.desktopLibraries]);
  run(join(root, "dist/kenaz"), ["app", ...args], { cwd });
}

/** Runs the named checks, or all. */
async function test(names: readonly string[]): Promise<void> {
  const unknown = names.find((name) => !checkNames.some((known) => known === name));
  if (unknown) throw new SetUpError(`There is no check "${unknown}". Choose among: ${checkNames.join(", ")}.`);
  system.meetNeeds(testNeeds);
  // The tools are downloaded beside the build. What fails there is tried again, and reported, below.
  const downloads = once(
    spawn(process.execPath, [join(root, "scripts/set-up/test-tools.ts")], { stdio: "ignore" }),
    "exit",
  );
  await prepare("all", []);
  await downloads;
  electronExecutable();
  installTestTools();

  const scratch = mkdtempSync(join(tmpdir(), "kenaz-tests-"));
  process.env.KENAZ_STORE = join(scratch, "runs.db");
  const shared = (process.env.KENAZ_TEST_SHARED = join(scratch, "tëst's copy"));
  copyCli(join(shared, "installed"));
  mkdirSync(join(shared, "starts"));
  const failed = await runChecks(names.length > 0 ? names : checkNames);
  rmSync(scratch, { recursive: true });
  if (failed.length > 0) throw new SetUpError(`Failed: ${failed.join(", ")}`);
}

async function bench(names: readonly string[]): Promise<void> {
  await prepare("all", testNeeds);
  installTestTools();
  const PATH = [process.env.KENAZ_TEST_FUTHARK, process.env.PATH].filter(Boolean).join(delimiter);
  const [program, ...args] = onDisplay([process.execPath, "test/benchmarks/all.ts", ...names]);
  run(program, args, { env: { ...process.env, PATH } });
}

const tasks: Readonly<Record<string, (args: readonly string[]) => unknown>> = {
  build: () => prepare("all", [system.anyOpenclDriver]),
  "build-cli": () => prepare("cli", [system.anyOpenclDriver]),
  start,
  test,
  bench,
  /** npm calls this to pack, and to install from git. */
  prepare: () => prepare("portable", []),
  async package(args) {
    await prepare("portable", []);
    (await import("./package.ts")).packageApp(args);
  },
  async "api-docs"(folders) {
    installPackages();
    await (await import("./api-docs.ts")).writeApiDocs(folders);
  },
  "check-staged"() {
    installPackages();
    runPackage("lint-staged", []);
  },
  async "profile-compiler"(args) {
    installPackages();
    (await import("./profile-compiler.ts")).profileCompiler(args, cwd);
  },
};

// It is meant for this process alone: `dist/kenaz` keeps its own cache.
delete process.env.NODE_COMPILE_CACHE;

try {
  const [task, ...args] = process.argv.slice(2);
  await tasks[task](args);
} catch (error) {
  reportSetUpError(error);
}
