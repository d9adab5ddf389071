/** What `npm start`, `npm test` and `npm run build` do. Until the packages are installed, only Node.js's own load. */
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { build } from "./build.ts";
import { electronExecutable, electronFlags } from "./set-up/electron.ts";
import { installPackages } from "./set-up/packages.ts";
import * as system from "./set-up/system.ts";
import { installCondaPackages, installedTool, isOnPath, root, run, SetUpError } from "./set-up/tools.ts";

const runPackage = (name: string, args: readonly string[]) => run(join(root, "node_modules", ".bin", name), args);

async function prepare(parts: "cli" | "all", needs: readonly system.Need[]): Promise<void> {
  system.meetNeeds([system.compilers, ...needs]);
  installPackages();
  await build(parts);
}

async function start(files: readonly string[]): Promise<void> {
  await prepare("all", [system.anyOpenclDriver, system.desktopLibraries]);
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new SetUpError("There is no display to open the app on. From a terminal, use: dist/kenaz --help");
  }
  const paths = files.map((file) => (file.startsWith("-") ? file : resolve(process.env.INIT_CWD ?? "", file)));
  // Editors built on Electron set this for their terminals, and it would start a bare Node.js.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  run(electronExecutable(), [...electronFlags, root, ...paths], { env });
}

/** Tests that need one of these are skipped where it cannot be had. */
const condaTools = {
  KENAZ_TEST_CUDA: [
    "cuda-13.0",
    "cuda-nvrtc",
    "cuda-nvrtc-dev",
    "cuda-nvdisasm",
    "cuda-cuobjdump",
    "cuda-version=13.0",
  ],
  KENAZ_TEST_POCL7: ["pocl-7.1", "pocl-cpu=7.1"],
};

/** Two releases of the reference compiler, from Debian. Tests that need them are skipped where they cannot be had. */
function installFuthark(): void {
  const install = (folder: string) => {
    if (process.getuid?.() === 0) run("apt-get", ["update", "-qq"]);
    run(join(root, "scripts/get-futhark"), [folder]);
  };
  try {
    process.env.KENAZ_TEST_FUTHARK ??= join(installedTool("futhark", install), "bin");
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error;
    console.error(`${error.message}. Without KENAZ_TEST_FUTHARK, tests that need Futhark's releases are skipped.`);
  }
}

function installTestTools(): void {
  installFuthark();
  for (const [variable, [name, ...packages]] of Object.entries(condaTools)) {
    if (isOnPath("micromamba"))
      process.env[variable] ??= installedTool(name, (folder) => installCondaPackages(folder, packages));
    else if (!process.env[variable])
      console.error(`Without micromamba or ${variable}, tests that need ${name} are skipped.`);
  }
}

const checks: Readonly<Record<string, () => void>> = {
  format: () => runPackage("prettier", ["--check", "--log-level=warn", "."]),
  lint: () => runPackage("eslint", ["--max-warnings=0"]),
  types() {
    runPackage("tsc", []);
    runPackage("svelte-check", ["--tsconfig", "renderer/tsconfig.json", "--fail-on-warnings"]);
  },
  unit: () =>
    run(process.execPath, [
      "--stack-size=7000",
      "--test",
      `--test-concurrency=${availableParallelism()}`,
      "--test-timeout=600000",
      "test/**/*.test.ts",
    ]),
  app: () => run("xvfb-run", ["-a", "-s", "-screen 0 1920x1200x24", "node_modules/.bin/playwright", "test"]),
};

/** Runs the named checks, or all, and goes on after a failure. */
async function test(names: readonly string[]): Promise<void> {
  const unknown = names.find((name) => !Object.hasOwn(checks, name));
  if (unknown) throw new SetUpError(`There is no check "${unknown}". Choose among: ${Object.keys(checks).join(", ")}.`);
  await prepare("all", [
    system.pocl,
    system.oclgrind,
    system.codeTools,
    system.desktopLibraries,
    system.xvfb,
    system.neovim,
    system.arrayReaders,
    system.ps,
    system.git,
  ]);
  electronExecutable();
  installTestTools();

  const scratch = mkdtempSync(join(tmpdir(), "kenaz-tests-"));
  process.env.KENAZ_STORE = join(scratch, "runs.db");
  const failed = (names.length > 0 ? names : Object.keys(checks)).filter((name) => !passes(name));
  rmSync(scratch, { recursive: true });
  if (failed.length > 0) throw new SetUpError(`Failed: ${failed.join(", ")}`);
}

function passes(name: string): boolean {
  const started = performance.now();
  let verdict = "passed";
  try {
    checks[name]();
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error;
    verdict = "FAILED";
  }
  console.error(`${name}: ${verdict} in ${Math.round((performance.now() - started) / 1000)} s`);
  return verdict === "passed";
}

async function packageApp(): Promise<void> {
  await prepare("all", []);
  const runtime = process.platform === "linux" ? [`--config.electronDist=${dirname(electronExecutable())}`] : [];
  runPackage("electron-builder", ["--dir", ...runtime]);
}

const tasks: Readonly<Record<string, (args: readonly string[]) => Promise<void>>> = {
  build: () => prepare("all", [system.anyOpenclDriver]),
  "build-cli": () => prepare("cli", [system.anyOpenclDriver]),
  start,
  test,
  package: packageApp,
};

// It is meant for this process alone: `dist/kenaz` keeps its own cache.
delete process.env.NODE_COMPILE_CACHE;

try {
  const [task, ...args] = process.argv.slice(2);
  await tasks[task](args);
} catch (error) {
  if (!(error instanceof SetUpError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
