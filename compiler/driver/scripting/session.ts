/** A running server for the scripts of one program. */
import { join } from "node:path";
import { namesUsedBy, type Script } from "../../script/parse.ts";
import { requireNoErrors } from "../../syntax/diagnostics.ts";
import { possibleEntryPoints } from "../entry-points.ts";
import { withScratchFolder } from "../scratch.ts";
import type { Server, ServerOptions } from "../server.ts";
import { checkFile, type Overlay } from "../sources.ts";
import { buildServer, type RunnerOptions, startServer } from "../test-server.ts";

export interface SessionOptions extends RunnerOptions, ServerOptions {
  /** Runs the server that an earlier build has left beside the program. */
  readonly skipsCompilation?: boolean;
  readonly unsaved?: Overlay;
  /** Functions to make entry points, beside those that the scripts name. */
  readonly entryPoints?: readonly string[];
}

async function built(path: string, output: string, scripts: readonly Script[], options: SessionOptions) {
  const checked = checkFile(path, options.unsaved);
  requireNoErrors(checked.diagnostics);
  const entryPoints = possibleEntryPoints(checked, [...scripts.flatMap(namesUsedBy), ...(options.entryPoints ?? [])]);
  await buildServer(path, output, options, { checked, entryPoints });
  return output;
}

/** A path that does not end in `.fut` is that of a server. `start` may be called again after a crash. */
export function withServerFor<Result>(
  path: string,
  scripts: readonly Script[],
  options: SessionOptions,
  use: (start: () => Promise<Server>) => Promise<Result>,
): Promise<Result> {
  return withScratchFolder(async (scratch) => {
    const isBuilt = options.skipsCompilation || !path.endsWith(".fut");
    const executable = isBuilt
      ? path.replace(/\.fut$/, "")
      : await built(path, join(scratch, "server"), scripts, options);
    let server: Server | undefined;
    try {
      return await use(async () =>
        server?.isAlive ? server : (server = await startServer(path, executable, options)),
      );
    } finally {
      await server?.close();
    }
  });
}
