/** The main process's side of the bridge. Nothing that the window sends is used before it is validated. */
import { isAbsolute } from "node:path";
import type { BrowserWindow } from "electron";
import * as z from "zod";
import { isProgram } from "../profiles/language-text.ts";
import { runRequestSchema } from "../profiles/request.ts";
import type { FailureKind, RunOutcome } from "../profiles/run.ts";
import type { Requests } from "./bridge.ts";
import { compareHandlers, compareSchemas } from "./compare-requests.ts";
import type { ProjectFolder } from "./editing/folder.ts";
import { editingHandlers, editingSchemas } from "./editing/requests.ts";
import type { Tester } from "./editing/tester.ts";
import type { Engine } from "./engine/engine.ts";
import { exploreHandlers, exploreSchemas } from "./explore-requests.ts";
import { chooseInputFile } from "./file-dialogs.ts";
import { inspectHandlers, inspectSchemas } from "./inspect-requests.ts";
import { launchHandlers, launchSchemas } from "./launch-requests.ts";
import type { Recorder } from "./recorder.ts";
import { messageOf, replyOf } from "./reply.ts";
import { storedHandlers, storedSchemas } from "./stored-requests.ts";
import { targetHandlers, targetSchemas } from "./target-requests.ts";
import { timelineHandlers, timelineSchemas } from "./timeline-requests.ts";
import { isOwnPage } from "./walls.ts";
import type { Workspace } from "./workspace.ts";

export interface Services {
  readonly workspace: Workspace;
  readonly engine: Engine;
  readonly recorder: Recorder;
  readonly folder: ProjectFolder;
  readonly tester: Tester;
  /** The files on the command line that are still to be opened. */
  readonly namedFiles: string[];
  /** The run files on it that are still to be imported. */
  readonly namedRunFiles: string[];
}

type Functions<Shape> = { readonly [Name in keyof Shape]: (...args: never[]) => unknown };

export type HandlersOf<Shape extends Functions<Shape>> = {
  readonly [Name in keyof Shape]: (
    ...args: Parameters<Shape[Name]>
  ) => ReturnType<Shape[Name]> | Promise<ReturnType<Shape[Name]>>;
};

export type SchemasOf<Shape extends Functions<Shape>> = {
  readonly [Name in keyof Shape]: z.ZodType<Parameters<Shape[Name]>>;
};

const none = z.tuple([]);
const program = z.string().refine(isProgram).refine(isAbsolute);
const positive = z.int().positive();

const schemas: SchemasOf<Requests> = {
  ...compareSchemas,
  ...targetSchemas,
  ...timelineSchemas,
  ...storedSchemas,
  ...inspectSchemas,
  ...exploreSchemas,
  ...launchSchemas,
  ...editingSchemas,
  chooseInputFile: none,
  check: z.tuple([program]),
  devices: none,
  record: z.tuple([runRequestSchema]),
  cancel: none,
  runs: z.tuple([z.object({ path: program.optional(), search: z.string().optional(), limit: positive.optional() })]),
  details: z.tuple([positive]),
};

const isRequest = (name: unknown): name is keyof Requests => typeof name === "string" && Object.hasOwn(schemas, name);

const failed = (kind: FailureKind, message: string): RunOutcome => ({ ok: false, failure: { kind, message } });

function handlersFor(window: BrowserWindow, services: Services): HandlersOf<Requests> {
  const { workspace, engine, recorder } = services;
  return {
    ...compareHandlers(services),
    ...targetHandlers(services),
    ...timelineHandlers(engine),
    ...inspectHandlers(window, services),
    ...exploreHandlers(window, services),
    ...launchHandlers(services),
    ...storedHandlers(window, services),
    ...editingHandlers(window, services),
    chooseInputFile: () => chooseInputFile(window, workspace),
    check: (path) => engine.runWithin(15, "Checking", "check", [path, workspace.texts]),
    record: (request) =>
      recorder
        .run("record", [{ ...request, unsaved: workspace.texts }], () => failed("cancelled", "The run was cancelled."))
        .catch((error: unknown) => failed("crash", messageOf(error))),
    cancel: () => recorder.cancel(),
    ...engine.forward("devices", "runs", "details"),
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
