/** The host's side of a kernel that a person wrote: one entry point for the runtime, from its inputs to its outputs. */
import type { EntryValue } from "../../compiler/program-map.ts";
import { headerBytes, typeText } from "../../compiler/testing/binary-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { encodeValues } from "../../compiler/testing/values.ts";
import { arraysOf, bytesOf, type LaunchPlan, type PlannedArgument, type PlannedArray } from "./launch-plan.ts";

export const inputsOf = (plan: LaunchPlan): PlannedArray[] => arraysOf(plan).filter(({ use }) => use !== "output");
export const outputsOf = (plan: LaunchPlan): PlannedArray[] => arraysOf(plan).filter(({ use }) => use !== "input");

/** A kernel may write to what it is not told is constant, so each repetition gets a fresh copy of that. */
export const entryValueOf = (array: PlannedArray): EntryValue => ({
  name: array.name,
  type: typeText(array),
  element: array.element,
  shape: array.shape,
  consumed: !array.isConstant,
});

const quoted = JSON.stringify;

function bytesOfScalar({ element, values }: PlannedArgument & { kind: "scalar" }): number[] {
  return values.flatMap((value) => {
    const odd = Number.isNaN(value) ? `${element}.nan` : `${value}`.replace("Infinity", `${element}.inf`);
    const text = element === "bool" ? `${value === 1n}` : odd;
    return [...encodeValues(readValues(Buffer.from(text), { elements: [{ element }] })).subarray(headerBytes(0))];
  });
}

/** `symbol` is the kernel's name in the device's code, and `entry` the name that it is run by. */
export function hostCodeFor(plan: LaunchPlan, entry: string, symbol: string): string {
  const [inputs, outputs] = [inputsOf(plan), outputsOf(plan)];
  const list = (type: string, rows: readonly string[]) =>
    rows.length > 0 ? `(const ${type}[]){${rows.map((row) => `\n    ${row},`).join("")}\n  }` : "NULL";
  const described = (arrays: readonly PlannedArray[]) =>
    list(
      "kz_parameter",
      arrays
        .map(entryValueOf)
        .map(
          ({ name, type, element = "", shape, consumed }) =>
            `{${quoted(name)}, "${type}", KZ_${element.toUpperCase()}, ${shape.length}, ${consumed}}`,
        ),
    );

  function argumentRow(argument: PlannedArgument): string {
    if (argument.kind === "local") return `{.bytes = ${argument.bytes}}`;
    if (argument.kind === "array")
      return `{.buffer = ${argument.use === "output" ? `results[${outputs.indexOf(argument)}]` : `inputs[${inputs.indexOf(argument)}]`}.as.buffer}`;
    const bytes = bytesOfScalar(argument);
    return `{.value = (const uint8_t[]){${bytes.join(", ")}}, .bytes = ${bytes.length}}`;
  }

  const preparing = outputs.flatMap((array, at) => [
    ...array.shape.map((size, axis) => `results[${at}].shape[${axis}] = ${size};`),
    ...(array.use === "output"
      ? [
          `kz_replace(context, &results[${at}].as.buffer, ${bytesOf(array)}, ${at});`,
          `kz_zero(context, results[${at}].as.buffer, ${at});`,
        ]
      : []),
  ]);
  const checks = inputs.map(({ shape }, at) => {
    const differences = shape.map((size, axis) => `inputs[${at}].shape[${axis}] != ${size}`);
    return `if (${differences.join(" || ")}) kz_fail(context, ${at}, inputs[${at}].shape);`;
  });
  const sharing = outputs.flatMap((array, at) =>
    array.use === "both"
      ? `kz_share(context, &results[${at}].as.buffer, inputs[${inputs.indexOf(array)}].as.buffer);`
      : [],
  );
  const failures = inputs.map(({ name, shape }) => {
    const message = `Bad input: ${name} has the shape ${"[{}]".repeat(shape.length)}, and the form gives it [${shape.join("][")}].`;
    return `{${quoted(message)}, ""}`;
  });
  const inThree = (sizes: readonly number[], rest: number) =>
    [0, 1, 2].map((axis) => sizes.at(axis) ?? rest).join(", ");
  const statements = (lines: readonly string[]) => lines.map((line) => `  ${line}\n`).join("");

  return `#include "kenaz.h"

void kz_prepare_results(kz_context *context, kz_value *results) {
${statements(preparing)}}

static void run(kz_context *context, kz_value *results, const kz_value *inputs) {
${statements([...checks, ...sharing])}  const kz_written_argument *arguments = ${list(
    "kz_written_argument",
    plan.arguments.map((it) => `${argumentRow(it)} /* ${it.name} */`),
  )};
  kz_launch_shaped(context, &(kz_shaped_launch){
    .dimensions = ${plan.grid.length}, .blocks = {${inThree(plan.grid, 1)}}, .threads = {${inThree(plan.block, plan.block.length > 0 ? 1 : 0)}},
    .shared_bytes = ${plan.sharedBytes}, .argument_count = ${plan.arguments.length}, .arguments = arguments,
  });
}

static const kz_entry_point entry = {
  ${quoted(entry)}, ${inputs.length}, ${outputs.length}, ${described(inputs)}, ${described(outputs)}, run,
};

const kz_program kz_the_program = {
  .is_written = true,
  .entry_point_count = 1, .entry_points = &entry,
  .kernel_count = 1, .kernels = &(const kz_kernel){${quoted(symbol)}, "", .source = ""},
  .failures = ${list("kz_failure", failures)},
  .most_failure_arguments = 8,
};
`;
}
