/** What the editor shows of a program while it is typed. Nothing that its folder names is run. */
import { writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { Overlay } from "../../compiler/driver/sources.ts";
import type { Diagnostic } from "../../compiler/syntax/diagnostics.ts";
import { findTool } from "../external-tools.ts";
import { expectedFailure, failureOf } from "../failure.ts";
import { runCommand } from "../trace/command.ts";
import { readDiagnostics } from "./compiler-messages.ts";
import { isHarmless, usualCompiler } from "./compilers.ts";
import type { KernelDeclaration } from "./declarations.ts";
import { readForm } from "./form-file.ts";
import { kernelOf } from "./kernel-form.ts";
import { labelOf } from "./kernel-input.ts";
import { describePlan, planLaunch } from "./launch-plan.ts";
import { readProgram, type Reading } from "./reading.ts";
import type { Form, Outline, OutlinedKernel } from "./shapes.ts";

function outlineKernel(reading: Reading, declaration: KernelDeclaration): OutlinedKernel {
  const kernel = kernelOf(reading, declaration);
  const { name } = declaration;
  const known = { name, parameters: kernel.parameters, form: kernel.form, isGuessed: !reading.saved.kernels?.[name] };
  try {
    const plan = planLaunch(kernel);
    return { ...known, label: labelOf(plan, reading.form.macros), summary: describePlan(plan) };
  } catch (error) {
    return { ...known, problem: expectedFailure(error).message };
  }
}

/** A form that cannot be used is passed over, so that it can still be shown and put right. */
function readAnyway(path: string, unsaved: Overlay): Reading & { readonly problem?: string; readonly onDisk?: Form } {
  let onDisk: Form | undefined;
  try {
    const form = readForm(path, unsaved);
    onDisk = form.form;
    return { ...readProgram(path, form, unsaved), onDisk };
  } catch (error) {
    return { ...readProgram(path, { form: {} }, unsaved), onDisk, problem: expectedFailure(error).message };
  }
}

export function outlineOf(path: string, unsaved: Overlay): { outline: Outline; files: string[] } {
  const reading = readAnyway(path, unsaved);
  const { language, backends, onDisk: form, problem, isWhole, declarations, translation } = reading;
  const kernels = isWhole ? undefined : declarations.kernels.map((it) => outlineKernel(reading, it));
  const macros = Object.fromEntries([...reading.macros].filter(([, value]) => /^\(?-?\d/.test(value)));
  return {
    outline: { language, backends, form, problem, kernels, macros },
    files: translation.sources.map((it) => it.path),
  };
}

let latest: { readonly key: string; readonly diagnostics: readonly Diagnostic[] } | undefined;

/** Those of the usual compiler, if it is installed. A build command may give it anything, so then there are none. */
export async function compilerDiagnostics(
  path: string,
  unsaved: Overlay,
  signal?: AbortSignal,
): Promise<readonly Diagnostic[]> {
  const reading = readAnyway(path, unsaved);
  if (reading.form.build) return [];
  const flags = reading.flags.filter((flag) => isHarmless(flag) && /^(-[DUI]|--?std|-cl-std|-arch)/.test(flag));
  const key = JSON.stringify([reading.translation.text, flags]);
  if (latest?.key === key) return latest.diagnostics;
  try {
    const diagnostics = await (reading.language === "amp"
      ? (await import("./amp-program.ts")).ampDiagnostics(reading, flags, signal)
      : withScratchFolder((scratch) => checkSyntax(reading, flags, scratch, signal)));
    signal?.throwIfAborted();
    latest = { key, diagnostics };
    return diagnostics;
  } catch (error) {
    if (failureOf(error)) return [];
    throw error;
  }
}

async function checkSyntax(
  reading: Reading,
  flags: readonly string[],
  scratch: string,
  signal?: AbortSignal,
): Promise<Diagnostic[]> {
  const { path, language, translation, sources } = reading;
  const [program] = language === "opencl" ? [findTool("clang")] : usualCompiler(reading);
  const file = join(scratch, `program${extname(path)}`);
  writeFileSync(file, translation.text);
  // nvcc has no option that only checks.
  const own = program.endsWith("nvcc")
    ? [language === "cuda" ? "-ptx" : "-c", "-o", join(scratch, "output")]
    : ["-fsyntax-only", ...(language === "opencl" ? ["--target=spir64", "-D__OPENCL_VERSION__=120"] : [])];
  const command = { program, args: [...own, "-I.", ...flags, file], cwd: dirname(path) };
  const { output } = await runCommand(command, { ...process.env, LANGUAGE: "C" }, scratch, { signal });
  return readDiagnostics(output, sources, dirname(path));
}
