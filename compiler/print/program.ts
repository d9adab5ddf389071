/** The text of a whole program: its device code, and its host code with the tables that `kenaz.h` asks for. */
import { rangeText } from "../core/origins.ts";
import type { Code, Command, FunctionCode, KernelCode } from "../imp/code.ts";
import type { ImpProgram } from "../imp/generate.ts";
import { walk } from "../imp/walk.ts";
import { type Backend, type EntryPoint, type EntryValue, isCpu, type KernelDescription } from "../program-map.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import { deviceDialects, hostDialect } from "./dialects.ts";
import { quoted } from "./expressions.ts";
import { memberFor, Printer } from "./printer.ts";

export function printDeviceCode({ deviceFunctions, tables }: ImpProgram, backend: Backend): string {
  if (isCpu(backend)) return "";
  const printer = new Printer(deviceDialects[backend], tables.foldedOrigins);
  for (const code of deviceFunctions) printer.function(code);
  // The runtime finds these comments, and leaves out of a compilation the kernels that it does not need yet.
  tables.kernelCode.forEach((code, position) => {
    printer.line(`\n// begin kernel ${position}`);
    printer.kernel(code, position);
    printer.line("// end kernel");
  });
  return printer.text;
}

function some(code: Code, test: (command: Command) => boolean): boolean {
  let isFound = false;
  walk(
    code,
    (command) => (isFound ||= test(command)),
    () => undefined,
  );
  return isFound;
}

/** Whether the host may go on for long without launching a kernel. */
function computes(functions: readonly FunctionCode[]): boolean {
  const names = new Set(functions.map(({ name }) => name));
  const repeats = (command: Command) =>
    command.kind === "for" || command.kind === "while"
      ? !some(command.body, ({ kind }) => kind === "launch")
      : command.kind === "do" && names.has(command.name);
  return functions.some(({ body }) => some(body, repeats));
}

export function printHostCode({ functions, entryPoints, tables }: ImpProgram, backend: Backend): string {
  const printer = new Printer(hostDialect(backend), tables.foldedOrigins);
  const table = (type: string, name: string, rows: readonly string[]) => {
    if (rows.length === 0) return "NULL";
    printer.line("");
    printer.line(`static const ${type} ${name}[] = {\n${rows.map((row) => `  ${row},\n`).join("")}};`);
    return name;
  };
  const headers = [
    "optimise",
    backend === "multicore" ? "multicore" : "kenaz",
    "scalar",
    ...(isCpu(backend) ? ["vector-maths"] : []),
  ];
  if (!isCpu(backend) && !computes(functions)) printer.line("#define KZ_ONLY_LAUNCHES");
  printer.line(headers.map((name) => `#include "${name}.h"\n`).join(""));
  for (const code of functions) printer.line(`${printer.signature(code)};`);
  for (const code of functions) printer.function(code);
  const entryRows = entryPoints.map(({ description, code }, position) => {
    const { name, parameters, results } = description;
    const [inputs, outputs] = [parameters, results].map((values, side) =>
      table("kz_parameter", `kz_entry${position}_${side ? "results" : "parameters"}`, values.map(parameterRow)),
    );
    if (code) printer.line(`\n${wrapper(`kz_entry${position}`, description, code)}`);
    return `{${quoted(name)}, ${parameters.length}, ${results.length}, ${inputs}, ${outputs}, ${code ? `kz_entry${position}` : "NULL"}}`;
  });
  const failures = tables.failures.items;
  const fields = {
    entry_point_count: entryPoints.length,
    kernel_count: tables.kernels.length,
    tunable_count: tables.tunables.items.length,
    site_count: tables.sites.items.length,
    entry_points: table("kz_entry_point", "kz_entry_points", entryRows),
    kernels: table(
      "kz_kernel",
      "kz_kernels",
      tables.kernels.map((kernel, at) => kernelRow(kernel, tables.kernelCode.at(at))),
    ),
    tunables: table(
      "kz_tunable",
      "kz_tunables",
      tables.tunables.items.map(
        ({ name, initial, candidates }) =>
          `{${quoted(name)}, ${initial}, KZ_${candidates ? "SIZE" : name.includes(".") ? "THRESHOLD" : "USERS_OWN"}}`,
      ),
    ),
    site_names: table(
      "char *const",
      "kz_site_names",
      tables.sites.items.map(({ name, reason }) => quoted(name || (reason ?? ""))),
    ),
    failures: table(
      "kz_failure",
      "kz_failures",
      failures.map(({ format, backtrace }) => `{${quoted(format)}, ${quoted(backtrace)}}`),
    ),
    most_failure_arguments: failures.reduce((most, { argumentCount }) => Math.max(most, argumentCount), 0),
  };
  printer.line(
    `\nconst kz_program kz_the_program = {\n${Object.entries(fields)
      .map(([field, value]) => `  .${field} = ${value},\n`)
      .join("")}};`,
  );
  return printer.text;
}

const parameterRow = ({ name, type, element, shape, consumed }: EntryValue) =>
  `{${quoted(name)}, ${quoted(type)}, KZ_${(element ?? "opaque").toUpperCase()}, ${shape.length}, ${consumed}}`;

function kernelRow({ name, sources }: KernelDescription, code: KernelCode | undefined): string {
  const letters =
    code?.parameters.map((each) => (each.kind === "memory" ? "b" : each.type === "f16" ? 4 : byteSize[each.type])) ??
    [];
  const stable = code?.stable.reduce((bits, each) => bits | (1n << BigInt(code.parameters.indexOf(each))), 0n) ?? 0n;
  const safety = `KZ_${(code?.safety ?? "ignores_failure").toUpperCase()}`;
  const place = quoted(rangeText(sources[0]));
  return `{"${name}", "${letters.join("")}", ${safety}, ${code?.usesShared ?? false}, ${place}, 0x${stable.toString(16)}}`;
}

/** Calls a function with the runtime's values: first the values themselves, then every dimension of each. */
function wrapper(name: string, { parameters, results }: EntryPoint, code: FunctionCode): string {
  const fieldsOf = (array: string, values: readonly EntryValue[]) => [
    ...values.flatMap(({ element = "bool", shape }, at) =>
      shape.length > 0
        ? [`${array}[${at}].as.buffer`, `${array}[${at}].offset`]
        : [`${array}[${at}].as.${memberFor(element)}`],
    ),
    ...values.flatMap(({ shape }, at) => shape.map((_, dimension) => `${array}[${at}].shape[${dimension}]`)),
  ];
  const args = ["context", ...fieldsOf("&results", results), ...fieldsOf("arguments", parameters)];
  const cleared = results.flatMap(({ shape }, at) =>
    shape.length > 0 ? [`  results[${at}].as.buffer = NULL;\n`] : [],
  );
  const head = `static void ${name}(kz_context *context, kz_value *results, const kz_value *arguments)`;
  return `${head} {\n${cleared.join("")}  ${code.name}(${args.join(",\n    ")});\n}`;
}
