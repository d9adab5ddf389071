/** The arrays that a kernel starts with, as an executable reads them. */
import { createReadStream, createWriteStream } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import { isFloat } from "../../compiler/syntax/primitive-types.ts";
import { typeText } from "../../compiler/testing/binary-values.ts";
import { hashFile } from "../input-file.ts";
import { hashOf } from "../parts.ts";
import type { Input } from "../run.ts";
import { prepareInput, type PreparedInput, type Subject } from "../subject.ts";
import { inputsOf } from "./host-code.ts";
import type { Kernel, LaunchPlan, PlannedArray } from "./launch-plan.ts";

function randomShape(array: PlannedArray): string {
  const { data, element } = array;
  const bounds = data && "low" in data ? `:${data.low}..${data.high}` : "";
  return typeText(array) + (element === "bool" || (isFloat(element) && bounds === ":0..1") ? "" : bounds);
}

/** It is what Futhark's entry point of the same arrays would be given, if none is from a file. */
export const offerOf = (plan: LaunchPlan): Input => ({
  kind: "random",
  shapes: inputsOf(plan).map(randomShape).join(" "),
});

const scalarsOf = (plan: LaunchPlan) => plan.arguments.filter((it) => it.kind === "scalar");

/** `n=512 a=a.npy TILE=16 block=16×16` */
export function labelOf(plan: LaunchPlan, macros: Readonly<Record<string, string>> = {}): string {
  return [
    ...(plan.templateArguments.length > 0 ? [`<${plan.templateArguments.join(", ")}>`] : []),
    ...scalarsOf(plan).map(({ name, values }) => `${name}=${values.join()}`),
    ...inputsOf(plan).flatMap(({ name, data }) => (data && "file" in data ? `${name}=${basename(data.file)}` : [])),
    ...Object.entries(macros).map((macro) => macro.join("=")),
    `block=${plan.block.join("×") || "any"}`,
  ].join(" ");
}

/** `plain` is the subject as if it were Futhark's. An input other than the offer stands for all the input arrays. */
export async function prepareKernelInput(
  plain: Subject,
  { form }: Kernel,
  plan: LaunchPlan,
  given: Input | undefined,
  scratchPath: string,
  signal?: AbortSignal,
): Promise<PreparedInput> {
  const [{ input: offer, label }] = plain.offers;
  const isOwn = given === undefined || isDeepStrictEqual(given, offer);
  const arrays = inputsOf(plan);

  async function joined(): Promise<PreparedInput> {
    const files = [];
    for (const [at, array] of arrays.entries()) {
      const { data } = array;
      const part: Input =
        data && "file" in data
          ? { kind: "file", path: data.file }
          : { kind: "random", shapes: randomShape(array), seed: at + 1 };
      const alone = { ...plain, entry: { ...plain.entry, parameters: [plain.entry.parameters[at]] } };
      files.push((await prepareInput(alone, part, `${scratchPath}-${at}`, signal)).file);
    }
    const contents = async function* (paths: readonly string[]) {
      for (const path of paths) {
        yield* createReadStream(path);
        yield "\n";
      }
    };
    await pipeline(contents(files), createWriteStream(scratchPath), { signal });
    const { hash, bytes } = await hashFile(scratchPath, signal);
    return {
      file: scratchPath,
      fileHash: hash,
      facts: { input: offer, inputLabel: label, inputHash: hash, inputBytes: bytes },
    };
  }

  const hasFiles = isOwn && arrays.some(({ data }) => data && "file" in data);
  const { facts, ...prepared } = await (hasFiles ? joined() : prepareInput(plain, given, scratchPath, signal));
  // The sizes of the input arrays are in their hash already.
  const sizes = arrays.flatMap(({ name }) => JSON.stringify(form.arguments[name]).match(/\w+/g) ?? []);
  const others = scalarsOf(plan).flatMap(({ name, values }) => (sizes.includes(name) ? [] : values));
  const inputHash = others.length > 0 ? hashOf(`${facts.inputHash} ${others.join()}`) : facts.inputHash;
  return { ...prepared, facts: { ...facts, inputHash, inputLabel: isOwn ? label : `${facts.inputLabel}, ${label}` } };
}
