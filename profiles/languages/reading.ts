/** Reads a program in OpenCL C, CUDA, C or C++, with its form. Nothing of the program's own is run. */
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { readSource, type Overlay, type SourceText } from "../../compiler/driver/sources.ts";
import type { Backend, KernelDescription } from "../../compiler/program-map.ts";
import { foreignKernel } from "../collector.ts";
import { RunError } from "../failure.ts";
import { languageOf, type WrittenLanguage } from "../language-text.ts";
import { splitAssignment, wordsOf } from "../shell-words.ts";
import { readDeclarations, type Declarations, type KernelDeclaration } from "./declarations.ts";
import type { SavedForm } from "./form-file.ts";
import { preprocess } from "./preprocessor.ts";
import type { Form, Settings } from "./shapes.ts";
import { linesOf, translate, withoutComments, type Translation } from "./translation.ts";

export interface Reading {
  readonly path: string;
  readonly language: WrittenLanguage;
  readonly backends: readonly Backend[];
  /** Whether it is run by its own `main`, and not a kernel at a time. */
  readonly isWhole: boolean;
  /** With the settings in it, but for those of a kernel. */
  readonly form: Form;
  readonly saved: Form;
  readonly kernelSettings: Settings;
  readonly flags: readonly string[];
  readonly translation: Translation;
  /** The translation's, and the form's file. */
  readonly sources: readonly SourceText[];
  readonly declarations: Declarations;
  readonly macros: ReadonlyMap<string, string>;
}

const programFields = ["flags", "build", "program", "arguments"];
export const kernelFields = ["threads", "block", "shared"];

/** `-I x` becomes `-Ix`. */
const flagsOf = (text = "") => wordsOf(text.replace(/(?<=^|\s)(-[IDUlL])\s+/g, "$1"), "the flags");

const isOwnFolder = (flag: string) => flag.startsWith("-I") && !isAbsolute(flag.slice(2));

function languageAndBackends(path: string, { libraries }: Translation): Pick<Reading, "language" | "backends"> {
  const language = languageOf(path) as WrittenLanguage;
  const uses = (header: RegExp) => libraries.some((name) => header.test(name));
  if (language === "c++" && uses(/^amp(_\w+)?\.h$/))
    return { language: "amp", backends: ["cuda", "opencl", "multicore", "c"] };
  if (language === "opencl" || language === "cuda") return { language, backends: [language] };
  return { language, backends: uses(/^(CL|OpenCL)\//) ? ["opencl"] : uses(/^cuda/) ? ["cuda"] : ["cuda", "opencl"] };
}

/** The files of OpenCL C that a host program names, and so is likely to read. */
function namedKernelFiles({ sources }: Translation, folder: string, unsaved: Overlay): SourceText[] {
  const names = sources.flatMap(({ text }) => withoutComments(text).match(/(?<=")[^"\n]+\.cl(?=")/g) ?? []);
  const paths = new Set(names.map((name) => resolve(folder, name)));
  return [...paths].flatMap((path) => {
    const text = sources.some((it) => it.path === path) ? undefined : (unsaved[path] ?? readSource(path));
    return text === undefined ? [] : { path, text };
  });
}

export function readProgram(path: string, saved: SavedForm, unsaved: Overlay = {}, settings: Settings = {}): Reading {
  const only = (isWanted: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(settings).filter(([name]) => isWanted(name)));
  const fields: Form = { ...saved.form, ...only((name) => programFields.includes(name)) };
  // A macro among the flags is one like any other, unless the flags are a build command's to use.
  const [definitions, flags] = [true, false].map((wanted) =>
    flagsOf(fields.flags).filter((flag) => wanted === (!fields.build && /^-D\w+(=|$)/.test(flag))),
  );
  const usual = {
    ...Object.fromEntries(
      definitions.map((flag) => splitAssignment(`${flag.slice(2)}${flag.includes("=") ? "" : "=1"}`)),
    ),
    ...fields.macros,
  };
  const folders = flags.filter(isOwnFolder).map((flag) => resolve(dirname(path), flag.slice(2)));

  function read(macros: Form["macros"]) {
    const translation = translate(path, { unsaved, macros, folders });
    const known = languageAndBackends(path, translation);
    const { tokens, macros: defined } = preprocess(translation.text, known.language, flags);
    return {
      ...known,
      translation,
      macros: defined,
      declarations: readDeclarations(tokens),
      form: { ...fields, macros },
    };
  }

  // Only the kernels' signatures tell a setting of a parameter from one of a macro.
  const first = read(usual);
  const isWhole =
    first.language !== "opencl" && (first.language !== "cuda" || first.declarations.hasMain || !!fields.build);
  const inSignatures = first.declarations.kernels.flatMap(({ template, parameters }) =>
    [...template, ...parameters].flat(),
  );
  const isKernels = (name: string) => !isWhole && (kernelFields.includes(name) || inSignatures.includes(name));
  const macros = only((name) => !programFields.includes(name) && !isKernels(name));
  const texts = `${withoutComments(first.translation.text)} ${JSON.stringify(Object.values(fields))}`;
  const stray = Object.keys(macros).find(
    (name) => !/^[A-Za-z_]\w*$/.test(name) || !new RegExp(`\\b${name}\\b`).test(texts),
  );
  if (stray !== undefined) throw new RunError("input", `Nothing in ${basename(path)} or its form is named "${stray}".`);
  const last = Object.keys(macros).length > 0 ? read({ ...usual, ...macros }) : first;

  const loaded = isWhole ? namedKernelFiles(last.translation, dirname(path), unsaved) : [];
  const sources = [...last.translation.sources, ...loaded, ...(saved.source ? [saved.source] : [])];
  return { ...last, path, isWhole, flags, sources, saved: saved.form, kernelSettings: only(isKernels) };
}

/** A kernel is charged to its heading. */
export function describeKernel(
  { name, heading }: KernelDeclaration,
  sources: readonly SourceText[],
): KernelDescription {
  const { file, line } = heading;
  const text = linesOf(sources.find(({ path }) => path === file)?.text ?? "").at(line - 1) ?? "";
  const column = Math.max(0, text.search(new RegExp(`\\b${heading.text}\\b`))) + 1;
  const range = {
    file,
    line,
    column,
    endLine: line,
    endColumn: Math.min(column + heading.text.length, text.length + 1),
  };
  return { ...foreignKernel(name), sources: [{ ...range, definition: name, callers: [] }] };
}
