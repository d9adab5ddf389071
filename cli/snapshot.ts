/**
 * Run by `node --build-snapshot`, with the folder of the bundle and a name from `preloads.ts`. A command that starts from
 * the heap that this leaves is spared most of Node.js's own start, and loading and compiling its code.
 */
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";
import "node:tty";
import { setFlagsFromString, startupSnapshot } from "node:v8";
import { compileFunction } from "node:vm";

const [, , folder, name] = process.argv;
const pieces = new Map<string, object>();

/** Node.js cannot start from a heap in which its own `require` has loaded a file. */
function load(path: string): unknown {
  if (isBuiltin(path)) return process.getBuiltinModule(path);
  if (!path.startsWith("./")) return createRequire(`${folder}/`)(path);
  if (!pieces.has(path)) {
    const [filename, exports] = [join(folder, path), {}];
    const names = ["exports", "require", "__filename", "__dirname"];
    pieces.set(path, exports);
    compileFunction(readFileSync(filename, "latin1"), names, { filename }).call({}, exports, load, filename, folder);
  }
  return pieces.get(path);
}

const { preloads } = load("./preloads.cjs") as typeof import("./preloads.ts");
void Promise.all([preloads.others.load(), preloads[name].load()]).then(() => setFlagsFromString("--lazy"));
startupSnapshot.setDeserializeMainFunction(() => load("./main.cjs"));
