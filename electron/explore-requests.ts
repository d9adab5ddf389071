/** The requests for remarks, passes and fusion graphs, and for capturing, viewing, debugging and reducing. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, isAbsolute, join } from "node:path";
import { app, dialog, type BrowserWindow } from "electron";
import * as z from "zod";
import type { Flow } from "../compiler/core/graph.ts";
import type { DebugQuestion, DebugStop } from "../compiler/driver/debugger.ts";
import type { IrLine, PassStep } from "../compiler/explain/passes.ts";
import { backends, type Remark } from "../compiler/program-map.ts";
import type { SourceRange } from "../compiler/syntax/source.ts";
import type { Reduction } from "../profiles/reduce/reduce.ts";
import { passChoiceSchema, runRequestSchema } from "../profiles/request.ts";
import type { RunRequest } from "../profiles/run.ts";
import type { ArrayStatistics, ValueSet, Viewed, Window } from "../profiles/values/shapes.ts";
import type { Compilation } from "./engine/explore-jobs.ts";
import type { Jobs } from "./engine/jobs.ts";
import type { HandlersOf, SchemasOf, Services } from "./requests.ts";

type Run = Omit<RunRequest, "unsaved">;

export interface ExploreRequests {
  remarks(compilation: Compilation): readonly Remark[];
  passes(compilation: Compilation): readonly PassStep[];
  irAfter(
    compilation: Compilation,
    step: number,
    asChanges: boolean,
    within: SourceRange | undefined,
  ): readonly IrLine[];
  fusion(compilation: Compilation): { readonly before: Flow; readonly after: Flow };

  /** Only the files of these two can be viewed. */
  capture(request: Run, names: readonly string[]): ValueSet;
  chooseArrayFile(): ValueSet | undefined;
  /** Deletes what was captured. A file of the user's is only closed. */
  forgetArrays(paths: readonly string[]): void;
  windowTexts(viewed: Viewed, window: Window): readonly (readonly string[])[];
  windowNumbers(viewed: Viewed, window: Window): readonly Float64Array[];
  arrayStatistics(viewed: Viewed): ArrayStatistics;
  findOddElement(viewed: Viewed, after: readonly number[] | undefined): readonly number[] | undefined;

  debug(request: Run, question: DebugQuestion): DebugStop;
  reduce(request: Run, between: readonly string[]): Reduction;
}

const natural = z.int().nonnegative();
const compilation = z.object({
  path: z.string().endsWith(".fut").refine(isAbsolute),
  backend: z.enum(backends),
  passes: passChoiceSchema.optional(),
});
const range = z.object({ file: z.string(), line: natural, column: natural, endLine: natural, endColumn: natural });
const viewed = z.object({ path: z.string(), minus: z.string().optional() });
const sampling = z.object({ axis: natural.optional(), step: z.int().positive(), count: natural.max(4096) });
const grid = z.object({ corner: natural.array(), rows: sampling, columns: sampling });
const question = z.object({
  from: z.int().min(-1),
  move: z.enum(["stay", "into", "over", "out", "on"]),
  breakpoints: z.object({ file: z.string(), line: natural }).array(),
  expression: z.object({ text: z.string(), frame: natural }).optional(),
});

export const exploreSchemas: SchemasOf<ExploreRequests> = {
  remarks: z.tuple([compilation]),
  passes: z.tuple([compilation]),
  irAfter: z.tuple([compilation, natural, z.boolean(), range.or(z.undefined())]),
  fusion: z.tuple([compilation]),
  capture: z.tuple([runRequestSchema, z.string().array()]),
  chooseArrayFile: z.tuple([]),
  forgetArrays: z.tuple([z.string().array()]),
  windowTexts: z.tuple([viewed, grid]),
  windowNumbers: z.tuple([viewed, grid]),
  arrayStatistics: z.tuple([viewed]),
  findOddElement: z.tuple([viewed, natural.array().or(z.undefined())]),
  debug: z.tuple([runRequestSchema, question]),
  reduce: z.tuple([runRequestSchema, z.string().array()]),
};

const compileSeconds = 60;

export function exploreHandlers(
  window: BrowserWindow,
  { engine, recorder, workspace }: Services,
): HandlersOf<ExploreRequests> {
  const [captured, chosen] = [new Set<string>(), new Set<string>()];
  let root: string | undefined;
  app.on("will-quit", () => root && rmSync(root, { recursive: true, force: true }));

  function permitted(wanted: Viewed): Viewed {
    const isKnown = (path: string | undefined) => path === undefined || captured.has(path) || chosen.has(path);
    if (!isKnown(wanted.path) || !isKnown(wanted.minus)) throw new Error("The request was refused.");
    return wanted;
  }
  const compile = <Name extends keyof Jobs>(job: Name, args: Parameters<Jobs[Name]>) =>
    engine.runWithin(compileSeconds, "Compiling", job, args);
  const withTexts = (request: Run) => ({ ...request, unsaved: workspace.texts });

  return {
    remarks: (wanted) => compile("remarks", [wanted, workspace.texts]),
    passes: (wanted) => compile("passes", [wanted, workspace.texts]),
    irAfter: (wanted, ...rest) => compile("irAfter", [wanted, workspace.texts, ...rest]),
    fusion: (wanted) => compile("fusion", [wanted, workspace.texts]),

    async capture(request, names) {
      const folder = mkdtempSync(join((root ??= mkdtempSync(join(tmpdir(), "kenaz-values-"))), "run-"));
      const set = await recorder.run("capture", [withTexts(request), names, folder]);
      for (const { path } of set.arrays) captured.add(path);
      return set;
    },
    async chooseArrayFile() {
      const filters = [{ name: "NumPy arrays", extensions: ["npy"] }];
      const path = (await dialog.showOpenDialog(window, { title: "Open an array", filters })).filePaths.find(Boolean);
      if (path === undefined) return undefined;
      const array = await engine.run("describeArray", [path]);
      chosen.add(path);
      return { label: basename(path), arrays: [array], notes: [] };
    },
    forgetArrays(paths) {
      for (const path of paths) if (captured.delete(path)) rmSync(path, { force: true });
    },
    windowTexts: (wanted, part) => engine.run("windowTexts", [permitted(wanted), part]),
    windowNumbers: (wanted, part) => engine.run("windowNumbers", [permitted(wanted), part]),
    arrayStatistics: (wanted) => engine.run("arrayStatistics", [permitted(wanted)]),
    findOddElement: (wanted, after) => engine.run("findOddElement", [permitted(wanted), after]),

    debug: (request, asked) => recorder.run("debug", [withTexts(request), asked]),
    reduce: (request, between) => recorder.run("reduce", [withTexts(request), between]),
  };
}
