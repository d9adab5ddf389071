/** The tables of `runtime/interface.h`, as C. */
import type { FunctionCode } from "../imp/code.ts";
import type { ImpProgram } from "../imp/generate.ts";
import { walk } from "../imp/walk.ts";
import { numberOf } from "../imp/writer.ts";
import { quoted } from "../print/expressions.ts";
import type { Api, ApiEntry, ApiType } from "./api.ts";

/** For each entry point, the positions of the tunables that it or a function that it calls reads. */
export function tunablesOfEntries({ functions, entryPoints }: ImpProgram): number[][] {
  const byName = new Map(functions.map((code) => [code.name, code]));
  return entryPoints.map(({ code }) => {
    const reached = new Set<FunctionCode | undefined>([code]);
    const read = new Set<number>();
    const visit = (body: FunctionCode["body"]): void =>
      walk(
        body,
        (command) => {
          if (command.kind === "do") reached.add(byName.get(command.name));
          if (command.kind === "chunks") visit(command.task.body);
        },
        (part) => {
          const position = part.kind === "call" && part.name === "kz_tuned" ? part.args[1] : undefined;
          if (position?.kind === "constant") read.add(numberOf(position)!);
        },
      );
    for (const each of reached) visit(each?.body ?? []);
    return [...read].sort((a, b) => a - b);
  });
}

export const cArray = (type: string, items: readonly (string | number | bigint)[]): string =>
  items.length > 0 ? `(${type}[]){${items.join(", ")}}` : "NULL";

/** Gives the C expression for the address of each type's row. */
export function typeAddresses({ types }: Api): (type: ApiType) => string {
  const positions = new Map(types.map(({ name }, at) => [name, at]));
  return ({ name }) => `&kz_types[${positions.get(name)}]`;
}

export function printTables(api: Api, tunables: readonly (readonly number[])[]): string {
  const address = typeAddresses(api);
  const structures = new Map(api.types.map(({ structure }, at) => [structure, at]));

  function typeRow({ name, kind, structure, leaves, parts, rank, element }: ApiType): string {
    const unknowns = new Map(leaves.flatMap(({ sizes }) => sizes).map((size, at) => [size, -1 - at]));
    const leafRows = leaves.map(({ element, sizes }) => {
      const numbers = sizes.map((size) => (typeof size === "bigint" ? size : unknowns.get(size)!));
      return `{KZ_${element.toUpperCase()}, ${sizes.length}, ${cArray("const int64_t", numbers)}}`;
    });
    const partRows = parts.map(
      ({ name, types }) => `{${quoted(name)}, ${types.length}, ${cArray("const kz_type *const", types.map(address))}}`,
    );
    const counts = [structures.get(structure), leaves.length, parts.length, rank];
    const tables = [cArray("const kz_leaf", leafRows), cArray("const kz_part", partRows)];
    return `{${quoted(name)}, KZ_${kind.toUpperCase()}, ${counts.join(", ")},\n   ${tables.join(",\n   ")}, ${element ? address(element) : "NULL"}}`;
  }

  function signatureRow({ inputs, output, attributes }: ApiEntry, at: number): string {
    const typed = ({ type, unique }: ApiEntry["output"]) => `{${address(type)}, ${unique}}`;
    const lists = [cArray("const char *const", attributes.map(quoted)), cArray("const int", tunables[at])];
    const counts = [inputs.length, attributes.length, tunables[at].length];
    return `{${[...counts, cArray("const kz_typed", inputs.map(typed)), typed(output), ...lists].join(", ")}}`;
  }

  const table = (head: string, rows: readonly string[]) =>
    `static const ${head}[${Math.max(rows.length, 1)}] = {\n${rows.map((row) => `  ${row},\n`).join("") || "  {0}\n"}};\n`;
  return [
    '\n#include "interface.h"\n',
    table("kz_type kz_types", api.types.map(typeRow)),
    table("kz_signature kz_signatures", api.entries.map(signatureRow)),
    `const kz_interface kz_the_interface = {${api.types.length}, ${api.entries.length}, kz_types, kz_signatures};\n`,
  ].join("\n");
}
