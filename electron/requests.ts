/** The main process's side of the bridge. Nothing that the window sends is used before it is validated. */
import { readdir } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import type { BrowserWindow } from "electron";
import * as z from "zod";
import { runRequestSchema } from "../profiles/request.ts";
import type { Requests } from "./bridge.ts";
import { compareHandlers, compareSchemas } from "./compare-requests.ts";
import type { Engine } from "./engine/engine.ts";
import { exampleCopy, firstExample } from "./examples.ts";
import { fileDialogs } from "./file-dialogs.ts";
import type { Recorder } from "./recorder.ts";
import { replyOf } from "./reply.ts";
import { storedHandlers, storedSchemas } from "./stored-requests.ts";
import { timelineHandlers, timelineSchemas } from "./timeline-requests.ts";
import { isOwnPage, notify } from "./window.ts";
import type { Workspace } from "./workspace.ts";

export interface Services {
  readonly workspace: Workspace;
  readonly engine: Engine;
  readonly recorder: Recorder;
  /** The files on the command line. */
  readonly namedFiles: readonly string[];
}

export type Handlers = {
  readonly [Name in keyof Requests]: (
    ...args: Parameters<Requests[Name]>
  ) => ReturnType<Requests[Name]> | Promise<ReturnType<Requests[Name]>>;
};

const checkPatienceSeconds = 15;

const none = z.tuple([]);
const program = z.string().endsWith(".fut").refine(isAbsolute);
const positive = z.int().positive();
const dump = z.object({
  kind: z.enum(["host", "device", "ptx", "binary"]),
  title: z.string(),
  language: z.enum(["c", "ptx", "hex"]),
  bytes: z.int(),
  hash: z.string(),
});

const schemas: { readonly [Name in keyof Requests]: z.ZodType<Parameters<Requests[Name]>> } = {
  ...compareSchemas,
  ...timelineSchemas,
  ...storedSchemas,
  restore: none,
  open: z.tuple([program]),
  chooseFile: none,
  createFile: none,
  activate: z.tuple([program]),
  edit: z.tuple([program, z.string()]),
  save: z.tuple([program]),
  saveAs: z.tuple([program]),
  close: z.tuple([program]),
  reload: none,
  neighbours: z.tuple([program]),
  chooseInputFile: none,
  check: z.tuple([program]),
  devices: none,
  record: z.tuple([runRequestSchema]),
  cancel: none,
  runs: z.tuple([z.object({ path: program.optional(), search: z.string().optional(), limit: positive.optional() })]),
  details: z.tuple([positive]),
  code: z.tuple([dump]),
  strings: z.tuple([dump]),
};

const isRequest = (name: unknown): name is keyof Requests => typeof name === "string" && Object.hasOwn(schemas, name);

async function neighbours(path: string): Promise<string[]> {
  const names = await readdir(dirname(path)).catch(() => []);
  return names.filter((name) => name.endsWith(".fut")).map((name) => join(dirname(path), name));
}

function handlersFor(window: BrowserWindow, services: Services): Handlers {
  const { workspace, engine, recorder, namedFiles } = services;
  return {
    ...fileDialogs(window, workspace),
    ...compareHandlers(window, services),
    ...timelineHandlers(engine),
    ...storedHandlers(window, services),
    restore() {
      const { files, active } = workspace;
      return { files, active, toOpen: files.length + namedFiles.length > 0 ? namedFiles : [exampleCopy(firstExample)] };
    },
    open: (path) => workspace.open(path),
    activate: (path) => workspace.activate(path),
    edit: (path, text) => workspace.edit(path, text),
    reload: () => workspace.reload(),
    neighbours,

    async check(path) {
      const signal = AbortSignal.timeout(checkPatienceSeconds * 1000);
      return engine.run("check", [path, workspace.texts], { signal }).catch((error: unknown) => {
        throw signal.aborted ? new Error(`Checking was given up after ${checkPatienceSeconds} seconds.`) : error;
      });
    },
    devices: () => engine.run("devices", []),
    record: (request) =>
      recorder.record({ ...request, unsaved: workspace.texts }, (progress) =>
        notify(window, { kind: "progress", progress }),
      ),
    cancel: () => recorder.cancel(),

    runs: (...args) => engine.run("runs", args),
    details: (...args) => engine.run("details", args),
    code: (...args) => engine.run("code", args),
    strings: (...args) => engine.run("strings", args),
  };
}

export function answerRequests(window: BrowserWindow, services: Services): void {
  const handlers = handlersFor(window, services);
  window.webContents.ipc.handle("request", ({ senderFrame }, name: unknown, args: unknown) =>
    replyOf(() => {
      if (!isOwnPage(senderFrame) || !isRequest(name)) throw new Error("The request was refused.");
      const parsed = schemas[name].safeParse(args);
      if (!parsed.success) throw new Error(`The request "${name}" was refused: ${z.prettifyError(parsed.error)}`);
      return Reflect.apply(handlers[name], undefined, parsed.data);
    }),
  );
}
