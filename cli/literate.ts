/** `kenaz literate`. */
import { writeLiterate } from "../compiler/driver/scripting/literate.ts";
import { RunError } from "../profiles/failure.ts";
import { type ServerFlags, serverOptions } from "./server-flags.ts";
import { showStatus } from "./status.ts";

export interface LiterateFlags
  extends ServerFlags, Partial<Record<"stopOnError" | "verbose" | "skipCompilation", true>> {
  readonly output?: string;
}

export async function literate(path: string, flags: LiterateFlags): Promise<void> {
  const { output = `${path.replace(/\.fut$/, "")}.md`, stopOnError, verbose, skipCompilation } = flags;
  try {
    showStatus(`Compiling ${path}`);
    await writeLiterate(path, {
      ...serverOptions(flags),
      output,
      skipsCompilation: skipCompilation,
      onLog: verbose && console.error,
      onDirective: ({ line, text }) =>
        (verbose ? console.error : showStatus)(`${path}:${line}: >${text.split("\n")[0]}`),
      onFailure({ line }, message) {
        if (stopOnError) throw new RunError("input", `${path}:${line}: ${message}`);
        showStatus();
        console.error(`${path}:${line}: ${message}`);
      },
    });
  } finally {
    showStatus();
  }
}
