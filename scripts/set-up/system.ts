/** System packages: installed when running as root, and otherwise named in the one command to run. */
import { spawnSync } from "node:child_process";
import { existsSync, globSync, readdirSync } from "node:fs";
import { isOnPath, run, SetUpError } from "./tools.ts";

export interface Need {
  readonly name: string;
  readonly isMet: () => boolean;
  /** In the notation of Debian's dependencies. */
  readonly packages: string;
  /** Kenaz is of use without it. */
  readonly isOptional?: boolean;
}

const isLinux = process.platform === "linux";

function hasLibraries(...names: string[]): boolean {
  const listing = String(spawnSync("/sbin/ldconfig", ["-p"]).stdout);
  return names.every((name) => listing.includes(name));
}

const openclDrivers = (): string[] => (existsSync("/etc/OpenCL/vendors") ? readdirSync("/etc/OpenCL/vendors") : []);

export const compilers: Need = {
  name: "a C and C++ compiler",
  isMet: () => isOnPath("cc") && isOnPath("c++"),
  packages: "gcc, g++, libc6-dev",
};

export const pocl: Need = {
  name: "PoCL",
  isMet: () => hasLibraries("libOpenCL.so.1") && openclDrivers().includes("pocl.icd"),
  packages: "pocl-opencl-icd, ocl-icd-libopencl1",
};

/** Kenaz's executables open the loader as they run, but Futhark's and hand-written ones are linked with it. */
export const openclLinking: Need = {
  name: "OpenCL's development library",
  isMet: () => hasLibraries("libOpenCL.so ("),
  packages: "ocl-icd-opencl-dev",
};

export const anyOpenclDriver: Need = {
  name: "an OpenCL driver",
  isMet: () => !isLinux || "OCL_ICD_VENDORS" in process.env || openclDrivers().length > 0,
  packages: pocl.packages,
  isOptional: true,
};

export const desktopLibraries: Need = {
  name: "the libraries that Electron loads",
  isMet: () =>
    !isLinux || hasLibraries("libgtk-3.so.0", "libnss3.so", "libgbm.so.1", "libasound.so.2", "libX11-xcb.so.1"),
  packages: "libgtk-3-0t64 | libgtk-3-0, libnss3, libgbm1, libasound2t64 | libasound2, libx11-xcb1",
};

export const xvfb: Need = {
  name: "Xvfb",
  isMet: () => isOnPath("xvfb-run") && isOnPath("xauth"),
  packages: "xvfb, xauth",
};

export const oclgrind: Need = { name: "Oclgrind", isMet: () => isOnPath("oclgrind"), packages: "oclgrind" };

export const arrayReaders: Need = {
  name: "NumPy, SciPy and tifffile",
  isMet: () => spawnSync("/usr/bin/python3", ["-c", "import scipy, tifffile"]).status === 0,
  packages: "python3-scipy, python3-tifffile",
};

export const neovim: Need = { name: "Neovim", isMet: () => isOnPath("nvim"), packages: "neovim" };

export const codeTools: Need = {
  name: "the tools that read machine code and access patterns",
  isMet: () =>
    [
      "include/oclgrind",
      "include/CL",
      "include/llvm-*",
      "bin/clang-*",
      "bin/spirv-as",
      "lib/{*,llvm-*/lib/clang/*}/amdgcn",
    ].every((pattern) => globSync(`/usr/${pattern}`).length > 0),
  packages:
    "clang (>= 1:15) | clang-15, llvm (>= 1:15) | llvm-15, llvm-dev, rocm-device-libs, spirv-tools, liboclgrind-dev, opencl-c-headers",
};

export const ampTools: Need = {
  name: "clang 19, for C++ AMP",
  isMet: () => ["clang-19", "opt-19", "ld.lld-19"].every((name) => isOnPath(name)),
  packages: "clang-19, llvm-19, lld-19",
};

export const ps: Need = { name: "ps", isMet: () => isOnPath("ps"), packages: "procps" };

export const desktopTools: Need = {
  name: "the tools that register and open desktop entries",
  isMet: () => ["update-mime-database", "desktop-file-validate", "gio"].every(isOnPath),
  packages: "shared-mime-info, desktop-file-utils, libglib2.0-bin",
};

/** npm runs node-gyp for better-sqlite3, though that finds nothing to compile. */
export const installingFromGit: Need = {
  name: "git, make and Python",
  isMet: () => ["git", "make", "python3"].every(isOnPath),
  packages: "git, make, python3",
};

/** A service manager would start these for all to reach, so they are installed only where there is none, as in a container. */
export const servers: Need = {
  name: "OpenSSH and Slurm",
  isMet: () =>
    existsSync("/run/systemd/system") ||
    spawnSync("/sbin/runlevel").status === 0 ||
    ["bin/ssh", "bin/srun", "sbin/sshd", "sbin/munged", "sbin/slurmd", "sbin/slurmctld"].every((it) =>
      existsSync(`/usr/${it}`),
    ),
  packages: "openssh-client, openssh-server, munge, slurm-client, slurmd, slurmctld",
  isOptional: true,
};

export function meetNeeds(needs: readonly Need[]): void {
  const unmet = needs.filter((need) => !need.isMet());
  if (unmet.length === 0) return;
  const names = new Intl.ListFormat("en").format(unmet.map((need) => need.name));
  const packages = unmet.map((need) => need.packages).join(", ");
  const hasApt = isOnPath("apt-get");
  try {
    if (!hasApt || process.getuid?.() !== 0) {
      const advice = hasApt ? "Run:" : "On Debian or Ubuntu the command would be:";
      throw new SetUpError(`This machine lacks ${names}. ${advice}\n\n  sudo apt-get satisfy "${packages}"\n`);
    }
    console.error(`Installing ${names}`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update", "-qq"], { env });
    run("apt-get", ["satisfy", "-qq", "--no-install-recommends", packages], { env });
  } catch (error) {
    if (!(error instanceof SetUpError && unmet.every((need) => need.isOptional))) throw error;
    console.error(error.message);
  }
}
