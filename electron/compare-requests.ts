/** What the Compare and Matrix views and the menu of compilers ask. */
import * as z from "zod";
import { backends } from "../compiler/program-map.ts";
import { diffSubjects } from "../profiles/compare/shapes.ts";
import { isProgram } from "../profiles/language-text.ts";
import { mostRepetitions } from "../profiles/limits.ts";
import { inputSchema } from "../profiles/request.ts";
import type { CompareJobs } from "./engine/compare-jobs.ts";
import type { ResultOf } from "./engine/jobs.ts";
import type { HandlersOf, SchemasOf, Services } from "./requests.ts";

export type CompareRequests = {
  readonly [Name in keyof CompareJobs]: (...args: Parameters<CompareJobs[Name]>) => ResultOf<Name>;
};

const id = z.int().positive();
const names = z.array(z.string());

const matrixRequest = z.object({
  programs: z.array(
    z.object({
      path: z.string().refine(isProgram),
      entry: z.string().optional(),
      inputs: z.union([z.array(inputSchema), z.literal("tests")]).optional(),
    }),
  ),
  sizes: z.string().optional(),
  sweep: z.string().optional(),
  toolchains: names.optional(),
  targets: names.optional(),
  jobs: z.int().min(1).max(64).optional(),
  devices: z.array(z.object({ backend: z.enum(backends).optional(), device: z.string().optional() })).optional(),
  repetitions: z.int().min(1).max(mostRepetitions).optional(),
});

export const compareSchemas: SchemasOf<CompareRequests> = {
  compare: z.tuple([id, id]),
  diff: z.tuple([
    id,
    id,
    z.object({ subject: z.enum(diffSubjects), kernels: z.array(z.object({ before: names, after: names })) }),
  ]),
  toolchains: z.tuple([]),
  addToolchain: z.tuple([z.string(), z.string()]),
  removeToolchain: z.tuple([z.string()]),
  planMatrix: z.tuple([matrixRequest]),
  runMatrix: z.tuple([id]),
  matrices: z.tuple([]),
  matrix: z.tuple([id]),
  matrixKernels: z.tuple([z.array(id.optional())]),
};

export function compareHandlers({ engine, recorder, workspace }: Services): HandlersOf<CompareRequests> {
  return {
    ...engine.forward(
      "compare",
      "diff",
      "toolchains",
      "addToolchain",
      "removeToolchain",
      "matrices",
      "matrix",
      "matrixKernels",
    ),
    planMatrix: (request) => engine.run("planMatrix", [{ ...request, unsaved: workspace.texts }]),
    // Cancelling loses no more than the row that is being measured.
    runMatrix: (id) => recorder.run("runMatrix", [id], () => []),
  };
}
