/** `kenaz script`. */
import { createReadStream, readFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { builtinsIn, storeValue } from "../compiler/driver/scripting/builtins.ts";
import { Evaluator, type ScriptValue } from "../compiler/driver/scripting/evaluator.ts";
import { withServerFor } from "../compiler/driver/scripting/session.ts";
import { showValue } from "../compiler/driver/scripting/show.ts";
import { ServerFailure } from "../compiler/driver/server.ts";
import { parseScript } from "../compiler/script/parse.ts";
import { RunError } from "../profiles/failure.ts";
import { type ServerFlags, serverOptions } from "./server-flags.ts";

export interface ScriptSource {
  readonly kind: "text" | "file";
  /** The script, or its file's name. */
  readonly text: string;
}

export interface ScriptFlags
  extends ServerFlags, Partial<Record<"binary" | "debug" | "log" | "verbose" | "skipCompilation", true>> {}

async function print(evaluator: Evaluator, value: ScriptValue, isBinary: boolean): Promise<void> {
  if (!isBinary) return pipeline(showValue(evaluator, value), process.stdout, { end: false }).then(() => console.log());
  await evaluator.server.withFile(async (file) => {
    await storeValue(evaluator, value, file);
    await pipeline(createReadStream(file, { highWaterMark: 2 ** 20 }), process.stdout, { end: false });
  });
}

export async function script(path: string, sources: readonly ScriptSource[], flags: ScriptFlags): Promise<void> {
  if (sources.length === 0) throw new RunError("input", "Give an expression after the program, or with -e or -f.");
  const { binary = false, debug, log, verbose, skipCompilation, passOption = [] } = flags;
  const options = {
    ...serverOptions({ ...flags, passOption: [...passOption, ...(debug ? ["-D"] : log ? ["-L"] : [])] }),
    skipsCompilation: skipCompilation,
    onLog: debug || log || verbose ? console.error : undefined,
  };
  try {
    const texts = sources.map(({ kind, text }) => (kind === "file" ? readFileSync(text, "utf8") : text));
    const scripts = texts.map(parseScript);
    await withServerFor(path, scripts, options, async (start) => {
      const evaluator = new Evaluator(await start(), builtinsIn(".").all);
      for (const [at, each] of scripts.entries()) {
        if (verbose) console.error(`> ${texts[at].trim()}`);
        const value = await evaluator.evaluate(each);
        await (at === scripts.length - 1 ? print(evaluator, value, binary) : evaluator.freeAllBut());
      }
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EPIPE") return;
    const isUsers = error instanceof SyntaxError || error instanceof ServerFailure;
    throw isUsers ? new RunError("input", error.message.replace(/^Error: /, "")) : error;
  }
}
