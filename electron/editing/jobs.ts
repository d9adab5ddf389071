/** The editor's work in the engine. */
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { withRepositories } from "../../compiler/driver/packages/repositories.ts";
import { sync } from "../../compiler/driver/packages/sync.ts";
import { isWithin, listProject, projectRootOf } from "../../compiler/driver/project-files.ts";
import { readSource, type Overlay } from "../../compiler/driver/sources.ts";
import { testProgram } from "../../compiler/driver/test-program.ts";
import { Analyser } from "../../compiler/service/analysis.ts";
import { Project } from "../../compiler/service/project.ts";
import { checkInBackground, questions, type Question } from "../../compiler/service/service.ts";
import { parseTests, type TestCase } from "../../compiler/testing/test-blocks.ts";
import { describeInput, offeredInputs } from "../../profiles/inputs.ts";
import { isFuthark, isSource } from "../../profiles/language-text.ts";
import { compilerDiagnostics, outlineOf } from "../../profiles/languages/outline.ts";
import type { OfferedInput } from "../../profiles/run.ts";
import type { CheckResult } from "../bridge.ts";
import { search } from "./search.ts";
import type { Query, TestedFile, TestReport, TestRequest } from "./shapes.ts";

const analyser = new Analyser();
/** Those that came with the last job. */
let latest: Overlay = {};

/** Every text has the line endings that it would have in the editor, so that places in it hold there. */
function projectOf(texts: Overlay, root?: string): Project {
  latest = texts;
  return new Project(
    {
      read: (path) => texts[path] ?? readSource(path)?.replace(/\r\n?/g, "\n"),
      filesAround: (path) => listProject(root !== undefined && isWithin(root, path) ? root : projectRootOf(path)).files,
    },
    analyser,
  );
}

/** The window remembers an offer by its label, which two long inputs that begin alike would share. */
const toldApart = (offers: readonly OfferedInput[]) =>
  offers.map((offer, position) => {
    const twins = offers.slice(0, position).filter(({ label }) => label === offer.label).length;
    return twins > 0 ? { ...offer, label: `${offer.label} (${twins + 1})` } : offer;
  });

async function check(path: string, texts: Overlay): Promise<CheckResult | undefined> {
  if (!isFuthark(path)) return { diagnostics: [], entries: [], ...outlineOf(path, texts) };
  const program = await checkInBackground(projectOf(texts), path, () => !isDeepStrictEqual(texts, latest));
  if (!program) return undefined;
  return {
    diagnostics: program.diagnostics,
    entries: program.entryPoints.map((entry) => ({
      ...entry,
      inputs: toldApart(offeredInputs(path, texts[path], entry)),
    })),
    files: program.files.flatMap(({ source }) => (source.isPrelude ? [] : source.path)),
  };
}

function labelOf({ name, input }: TestCase): string {
  if (input.kind === "script") return name ?? "script";
  return name ?? `${input.kind === "random" ? "random " : ""}${describeInput(input)}`;
}

function testsIn(path: string, text: string): TestedFile[] {
  const { cases, properties, errors, problems } = parseTests(text);
  const listed = [
    ...cases.flatMap((test) => test.entries.map((entry) => ({ entry, line: test.line, label: labelOf(test) }))),
    ...properties.map((entry) => ({ entry, label: "property" })),
  ];
  return listed.length + errors.length + problems.length > 0 ? [{ path, cases: listed }] : [];
}

export const editingJobs = (signal: AbortSignal) => ({
  ask: (question: Question, path: string, args: readonly unknown[], texts: Overlay, root?: string): unknown =>
    Reflect.apply(questions[question], undefined, [projectOf(texts, root), path, ...args]),

  check,
  compilerDiagnostics: (path: string, texts: Overlay) => compilerDiagnostics(path, texts, signal),
  listProject: (root: string) => listProject(root, isSource),

  syncPackages: async (root: string) => (await withRepositories({ signal }, (all) => sync(root, all))).length,

  search: (query: Query, root: string, texts: Overlay) => {
    const project = projectOf(texts);
    return search(query, listProject(root, isSource).files, (path) => project.text(path));
  },

  /** Of the open files, and of the project without its packages. */
  tests: (root: string | undefined, texts: Overlay) => {
    const own = root === undefined ? [] : listProject(root).files.filter((path) => !isWithin(join(root, "lib"), path));
    const project = projectOf(texts);
    return [...new Set([...own, ...Object.keys(texts).filter(isFuthark)])]
      .sort()
      .flatMap((path) => testsIn(path, project.text(path)));
  },

  test: async ({ path, backend, device, entry, lines }: TestRequest, unsaved: Overlay): Promise<TestReport> => {
    const passOptions = backend === "cuda" || backend === "opencl" ? ["--device", device] : [];
    const choices = { backend, passOptions, entryPoint: entry, lines, unsaved, signal };
    const { results, failures, cases } = await testProgram(path, { mode: "run", tuning: "tuning", ...choices });
    return { results, failure: failures.length > cases.failed ? failures.join("\n") : undefined };
  },
});
