/** What the window asks about stored runs as a whole, their files, and tuning. The user names each file in a dialog. */
import { basename, dirname, isAbsolute, join } from "node:path";
import { app, dialog, type BrowserWindow } from "electron";
import * as z from "zod";
import { replaceFile } from "../compiler/driver/replace-file.ts";
import { extensions, formats, type Format } from "../profiles/exchange/formats.ts";
import type { Imported } from "../profiles/exchange/import.ts";
import { groupings, type History, type HistoryQuery } from "../profiles/history/shapes.ts";
import { isProgram } from "../profiles/language-text.ts";
import { inputSchema, runRequestSchema } from "../profiles/request.ts";
import type { Labels } from "../profiles/run.ts";
import type { Settings, TuneRequest, Tuning } from "../profiles/tuning/shapes.ts";
import { readTuning, tuningFileOf, writeTuning } from "../profiles/tuning/tuning-file.ts";
import type { HandlersOf, SchemasOf, Services } from "./requests.ts";

export interface StoredRequests {
  history(query: HistoryQuery): History;
  relabel(id: number, labels: Labels): void;
  deleteRuns(ids: readonly number[]): void;
  restoreRuns(ids: readonly number[]): readonly number[];
  importRuns(): readonly Imported[] | undefined;
  /** Imports the run files that the app was asked to open. */
  importNamedRuns(): readonly Imported[];
  /** Gives the file's path. With `before`, it is the report of a comparison. */
  exportRun(id: number, format: Format, before: number | undefined): string | undefined;
  saveImage(title: string, format: "png" | "svg", content: Uint8Array): void;

  /** Gives nothing if it is cancelled. */
  tune(request: Pick<TuneRequest, "path" | "entry" | "target" | "backend" | "device" | "inputs">): Tuning | undefined;
  tuning(program: string): Settings;
  removeTuning(program: string): void;
}

const id = z.int().positive();
const program = z.string().refine(isProgram).refine(isAbsolute);
const labels = z.object({ name: z.string(), tags: z.array(z.string()), isPinned: z.boolean() }).partial();
const target = runRequestSchema.pick({ entry: true, target: true, backend: true, device: true });

export const storedSchemas: SchemasOf<StoredRequests> = {
  history: z.tuple([z.object({ run: id, by: z.enum(groupings), last: id.optional() })]),
  relabel: z.tuple([id, labels]),
  deleteRuns: z.tuple([z.array(id)]),
  restoreRuns: z.tuple([z.array(id)]),
  importRuns: z.tuple([]),
  importNamedRuns: z.tuple([]),
  exportRun: z.tuple([id, z.enum(formats), id.or(z.undefined())]),
  saveImage: z.tuple([z.string(), z.enum(["png", "svg"]), z.instanceof(Uint8Array)]),
  tune: z.tuple([target.extend({ path: program, inputs: z.array(inputSchema) })]),
  tuning: z.tuple([program]),
  removeTuning: z.tuple([program]),
};

export function storedHandlers(
  window: BrowserWindow,
  { engine, recorder, workspace, namedRunFiles }: Services,
): HandlersOf<StoredRequests> {
  let lastFolder: string | undefined;
  const folder = () => lastFolder ?? (workspace.active === undefined ? app.getPath("home") : dirname(workspace.active));

  async function chooseTarget(title: string, name: string, extension: string): Promise<string | undefined> {
    const { canceled, filePath } = await dialog.showSaveDialog(window, {
      title,
      defaultPath: join(folder(), `${name.replace(/[^\p{L}\p{N}_]+/gu, "-")}.${extension}`),
      filters: [{ name: `${extension.toUpperCase()} files`, extensions: [extension] }],
      properties: ["showOverwriteConfirmation"],
    });
    if (!canceled) lastFolder = dirname(filePath);
    return canceled ? undefined : filePath;
  }

  return {
    ...engine.forward("history", "relabel", "deleteRuns", "restoreRuns"),

    async importRuns() {
      const filters = [
        { name: "Kenaz runs, traces and benchmark results", extensions: ["kenaz", "json", "gz"] },
        { name: "All files", extensions: ["*"] },
      ];
      const { canceled, filePaths } = await dialog.showOpenDialog(window, {
        title: "Import Runs",
        defaultPath: folder(),
        filters,
      });
      return canceled ? undefined : engine.run("importFile", [filePaths[0]]);
    },
    importNamedRuns: async () =>
      (await Promise.all(namedRunFiles.splice(0).map((path) => engine.run("importFile", [path])))).flat(),
    async exportRun(id, format, before) {
      const [{ path: source = "run" } = {}] = await engine.run("runs", [{ id }]);
      const name = [basename(source, ".fut"), before, id].filter(Boolean).join("-");
      const path = await chooseTarget(before ? "Export Comparison" : "Export Run", name, extensions[format]);
      if (path) await engine.run("exportFile", [id, path, format, before]);
      return path;
    },
    async saveImage(title, format, content) {
      const path = await chooseTarget("Save Chart", title.toLowerCase(), format);
      if (path) replaceFile(path, Buffer.from(content));
    },

    tune: (request) => recorder.run("tune", [{ ...request, unsaved: workspace.texts }], () => undefined),
    tuning: (path) => readTuning(tuningFileOf(path)),
    async removeTuning(path) {
      const file = tuningFileOf(path);
      const question = { message: `Delete ${basename(file)}?`, detail: "Later runs will use the defaults." };
      const { response } = await dialog.showMessageBox(window, {
        ...question,
        buttons: ["Delete", "Cancel"],
        cancelId: 1,
      });
      if (response === 0) await writeTuning(file, {});
    },
  };
}
