/** Evaluates a script once, before anything is measured, and keeps the arguments that it makes in a file. */
import { dirname } from "node:path";
import { possibleEntryPoints } from "../compiler/driver/entry-points.ts";
import { withScratchFolder } from "../compiler/driver/scratch.ts";
import { builtinsIn } from "../compiler/driver/scripting/builtins.ts";
import { Evaluator } from "../compiler/driver/scripting/evaluator.ts";
import { Server } from "../compiler/driver/server.ts";
import { checkFile } from "../compiler/driver/sources.ts";
import { buildServer } from "../compiler/driver/test-server.ts";
import { namesUsedBy, parseScript, type Script } from "../compiler/script/parse.ts";
import { cached } from "./build-cache.ts";
import { compilerVersion } from "./compiler-version.ts";
import { failureOf, RunError } from "./failure.ts";
import type { Subject } from "./subject.ts";

/** Always on one CPU core, so that every device is given the same values. */
async function serverFor({ path, sources }: Subject, script: Script, scratch: string, signal?: AbortSignal) {
  const checked = checkFile(path, Object.fromEntries(sources.map(({ path, text }) => [path, text])));
  const entryPoints = possibleEntryPoints(checked, namesUsedBy(script));
  const { executable } = await cached(["server", compilerVersion(), sources, entryPoints], scratch, async (output) => {
    await buildServer(path, output, { backend: "c", signal }, { checked, entryPoints });
    return {};
  });
  return Server.start([executable], { signal });
}

async function evaluateInto(file: string, subject: Subject, script: Script, server: Server): Promise<void> {
  try {
    const evaluator = new Evaluator(server, builtinsIn(dirname(subject.path)).forReading);
    const variables = await evaluator.argumentsFor(subject.entry.name, [await evaluator.evaluate(script)]);
    await server.send("store", file, ...variables);
  } finally {
    await server.close();
  }
}

export function writeScriptInput(subject: Subject, text: string, file: string, signal?: AbortSignal): Promise<void> {
  return withScratchFolder(async (scratch) => {
    try {
      const script = parseScript(text);
      await evaluateInto(file, subject, script, await serverFor(subject, script, scratch, signal));
    } catch (error) {
      const message = error instanceof SyntaxError ? error.message : failureOf(error)?.message;
      throw message === undefined ? error : new RunError("input", message.replace(/^Error: /, "The script failed: "));
    }
  });
}
