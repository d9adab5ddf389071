/** `kenaz toolchain`. */
import { join } from "shlex";
import { addToolchain, listToolchains, removeToolchain } from "../../profiles/toolchains/registry.ts";
import type { Toolchain } from "../../profiles/toolchains/toolchain.ts";
import { printJson } from "../report.ts";
import { formatTable, type Column } from "../table.ts";
import { withStore } from "../stored/with-store.ts";

const columns: readonly Column<Toolchain>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Version", cell: ({ version }) => version.split("\n")[0] },
  { title: "Origin", cell: ({ origin }) => origin },
  { title: "Command", cell: ({ command }) => command },
];

export async function list({ json }: { readonly json?: true }): Promise<void> {
  const toolchains = await withStore(listToolchains);
  if (json) printJson(toolchains);
  else console.log(formatTable(columns, toolchains));
}

/** The command may be one quoted word, or many. */
export async function add(name: string, words: readonly string[]): Promise<void> {
  const added = await withStore((store) => addToolchain(store, name, words.length === 1 ? words[0] : join(words)));
  console.error(
    `Added ${added.name}, which is ${added.version}. Use it with: kenaz profile --toolchain ${added.name} program.fut`,
  );
}

export const remove = (name: string) => withStore((store) => removeToolchain(store, name));
