/** What the tests need beyond a build. Run as a program, this file installs the part that is downloaded. */
import { join } from "node:path";
import * as system from "./system.ts";
import { installCondaPackages, installedTool, isOnPath, reportSetUpError, root, run, SetUpError } from "./tools.ts";

export const testNeeds: readonly system.Need[] = [
  system.compilers,
  system.pocl,
  system.openclLinking,
  system.oclgrind,
  system.codeTools,
  system.ampTools,
  system.desktopLibraries,
  system.xvfb,
  system.neovim,
  system.servers,
  system.arrayReaders,
  system.ps,
  system.installingFromGit,
  system.desktopTools,
];

/** Tests that need one of these are skipped where it cannot be had. */
const condaTools = {
  KENAZ_TEST_CUDA: [
    "cuda-13",
    "cuda-cudart-dev",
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

/** Names each tool in this process's environment. */
export function installTestTools(): void {
  installFuthark();
  for (const [variable, [name, ...packages]] of Object.entries(condaTools)) {
    if (isOnPath("micromamba"))
      process.env[variable] ??= installedTool(name, (folder) => installCondaPackages(folder, packages));
    else if (!process.env[variable])
      console.error(`Without micromamba or ${variable}, tests that need ${name} are skipped.`);
  }
}

try {
  if (process.argv[1] === import.meta.filename) installTestTools();
} catch (error) {
  reportSetUpError(error);
}
