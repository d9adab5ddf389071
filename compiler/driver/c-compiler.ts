/** Runs the user's C compiler. */
import { execFile } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { BuildError } from "../build-error.ts";

const words = (text = ""): string[] => text.split(/\s+/).filter(Boolean);

/** The command line for `flags`. `CFLAGS` comes after them, so it wins. */
export function compilerCommand(flags: readonly string[]): string[] {
  const chosen = words(process.env.CC);
  return [...(chosen.length > 0 ? chosen : ["cc"]), ...flags, ...words(process.env.CFLAGS)];
}

/** Changes when another C compiler is installed or chosen, or other flags are. */
export function compilerIdentity(): unknown {
  const command = compilerCommand([]);
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, command[0]));
  const file = (command[0].includes("/") ? [command[0]] : paths).find((path) => existsSync(path));
  return [command, file && [realpathSync(file), statSync(file).mtimeMs]];
}

export function runCompiler(flags: readonly string[], files: readonly string[], signal?: AbortSignal): Promise<void> {
  const [program, ...args] = [...compilerCommand(flags), ...files];
  return new Promise((resolve, reject) => {
    execFile(program, args, { signal, maxBuffer: 2 ** 26 }, (error, _, stderr) => {
      if (!error) resolve();
      else if (signal?.aborted) reject(signal.reason as Error);
      else if (error.code === "ENOENT") {
        reject(new BuildError(`The C compiler "${program}" was not found. Install gcc or clang, or set CC to one.`));
      } else reject(new BuildError(`The C compiler failed:\n${stderr.trim().slice(0, 4000) || error.message}`));
    });
  });
}
