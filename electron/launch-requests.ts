/** The requests for programs in OpenCL C, CUDA, C and C++: their forms, and their compilers' errors. */
import { isAbsolute } from "node:path";
import { writeFileSync } from "atomically";
import * as z from "zod";
import type { Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { formFileOf, isWritten } from "../profiles/language-text.ts";
import { formSchema, formText, readForm } from "../profiles/languages/form-file.ts";
import type { Form } from "../profiles/languages/shapes.ts";
import type { HandlersOf, SchemasOf, Services } from "./requests.ts";

export interface LaunchRequests {
  saveForm(path: string, form: Form): void;
  /** Asking again ends the earlier compilation, which then gives nothing. */
  compilerDiagnostics(path: string): readonly Diagnostic[];
}

const program = z.string().refine((path) => isAbsolute(path) && isWritten(path));

export const launchSchemas: SchemasOf<LaunchRequests> = {
  saveForm: z.tuple([program, formSchema]),
  compilerDiagnostics: z.tuple([program]),
};

const patienceMs = 60_000;

export function launchHandlers({ engine, workspace }: Services): HandlersOf<LaunchRequests> {
  let latest: AbortController | undefined;
  return {
    saveForm(path, form) {
      if (!Object.hasOwn(workspace.texts, path)) throw new Error("The request was refused.");
      // A file that cannot be read is someone's work, which saving would destroy.
      readForm(path);
      writeFileSync(formFileOf(path), formText(form), { timeout: 0, fsync: false });
    },
    async compilerDiagnostics(path) {
      latest?.abort();
      const signal = AbortSignal.any([(latest = new AbortController()).signal, AbortSignal.timeout(patienceMs)]);
      return engine.run("compilerDiagnostics", [path, workspace.texts], { signal }).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return [];
      });
    },
  };
}
