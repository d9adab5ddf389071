/** FutharkScript's procedures, which read and write files. */
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { BuildError } from "../../build-error.ts";
import { readValues } from "../../testing/read-values.ts";
import { encodeValues } from "../../testing/values.ts";
import { asOne, type Builtin, bytesAsData, dataOf, type Evaluator, type ScriptValue } from "./evaluator.ts";

export function readDataFile(path: string): Buffer {
  const bytes = readFileSync(path);
  try {
    return path.endsWith(".gz") ? gunzipSync(bytes) : bytes;
  } catch (error) {
    throw new BuildError(`Cannot unpack ${path}: ${(error as Error).message}.`);
  }
}

/** `usage` has a word for each argument, after the name. */
const procedure =
  (usage: string, run: Builtin): Builtin =>
  async (evaluator, args) => {
    if (args.length !== usage.split(" ").length - 1) throw new BuildError(`Usage: ${usage}`);
    return run(evaluator, args);
  };

/** Files are found from `folder`. */
export function builtinsIn(folder: string) {
  const pathOf = async (evaluator: Evaluator, name: ScriptValue) => resolve(folder, await evaluator.string(name));
  const loader = (name: string, load: (path: string) => ScriptValue | Promise<ScriptValue>) =>
    procedure(`$${name} "FILE"`, async (evaluator, [file]) => load(await pathOf(evaluator, file)));
  const forTests = {
    loaddata: loader("loaddata", (path) => asOne(readValues(readDataFile(path)).map(dataOf))),
    loadbytes: loader("loadbytes", (path) => bytesAsData(readFileSync(path))),
  };
  const forReading = {
    ...forTests,
    loadimg: loader("loadimg", async (path) => dataOf(await (await import("./images.ts")).loadImage(path))),
    loadaudio: loader("loadaudio", async (path) => dataOf(await (await import("./sounds.ts")).loadSound(path))),
    restore: procedure('$restore "TYPE" "FILE"', async (evaluator, [type, file]) => {
      const [variable] = await evaluator.server.restore(await pathOf(evaluator, file), [await evaluator.string(type)]);
      return evaluator.adopt(variable);
    }),
  };
  const store = procedure('$store "FILE" VALUE', async (evaluator, [file, value]) => {
    await storeValue(evaluator, value, await pathOf(evaluator, file));
    return asOne([]);
  });
  return { forTests, forReading, all: { ...forReading, store } };
}

/** In the binary data format. A record is stored as its fields. */
export async function storeValue(evaluator: Evaluator, value: ScriptValue, path: string): Promise<void> {
  if (value.kind === "variable") return void (await evaluator.server.send("store", path, value.name));
  async function leaves(part: ScriptValue): Promise<Parameters<typeof encodeValues>[0]> {
    if (part.kind === "record") return (await Promise.all([...part.fields.values()].map(leaves))).flat();
    return part.kind === "variable" ? evaluator.server.get(part.name) : [await evaluator.data(part)];
  }
  writeFileSync(path, encodeValues(await leaves(value)));
}
