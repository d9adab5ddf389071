/** `PROGRAM.launch.json`, beside a program. */
import { basename } from "node:path";
import * as z from "zod/mini";
import { readSource, type Overlay, type SourceText } from "../../compiler/driver/sources.ts";
import { RunError } from "../failure.ts";
import { formFileOf } from "../language-text.ts";
import { uses, type Form } from "./shapes.ts";

/** People write `512` and `[16, 16]` as readily as `"512"` and `"16, 16"`. */
const word = z.union([z.string(), z.number(), z.boolean()]);
const text = z.pipe(
  z.union([word, z.array(word)]),
  z.transform((given) => [given].flat().join(", ")),
);
const array = z.strictObject({ use: z.enum(uses), shape: text, data: z._default(text, "") });
const kernel = z.strictObject({
  threads: text,
  block: text,
  shared: text,
  arguments: z.record(z.string(), z.union([text, array])),
});

export const formSchema = z.partial(
  z.strictObject({
    macros: z.record(z.string().check(z.regex(/^[A-Za-z_]\w*$/)), text),
    kernels: z.record(z.string(), z.partial(kernel)),
    flags: z.string(),
    build: z.string(),
    program: z.string(),
    arguments: z.string(),
  }),
) satisfies z.ZodMiniType<Form>;

export interface SavedForm {
  readonly form: Form;
  /** Absent if there is no file. */
  readonly source?: SourceText;
}

export function readForm(program: string, unsaved: Overlay = {}): SavedForm {
  const path = formFileOf(program);
  const text = unsaved[path] ?? readSource(path);
  if (text === undefined) return { form: {} };
  const refuse = (reason: string) => new RunError("input", `Cannot read ${basename(path)}: ${reason}.`);
  let data: unknown;
  try {
    data = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw refuse((error as Error).message);
  }
  const { data: form, error } = formSchema.safeParse(data);
  if (form) return { form, source: { path, text } };
  const [issue] = error.issues;
  const field = [...issue.path, ...(issue.code === "unrecognized_keys" ? [issue.keys[0]] : [])].join(".");
  if (issue.code === "unrecognized_keys") throw refuse(`a form has no field "${field}"`);
  throw refuse(field ? `"${field}" has a value of the wrong kind` : "it must hold an object");
}

export const formText = (form: Form): string => `${JSON.stringify(form, undefined, 2)}\n`;
