/** The parser of the command line. */
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import type { Declaration } from "./commands/declaration.ts";
import { families } from "./commands/families.ts";

/** Declaring options takes time, so with `only` the other commands are left out. */
export function declareCommands(only?: Declaration): Command {
  const kenaz = new Command("kenaz")
    .description("Compile Futhark programs and profile their GPU kernels.")
    .enablePositionalOptions()
    .version(manifest.version);
  for (const [heading, family] of Object.entries(families)) {
    for (const { name, description, example, declare } of family) {
      if (only && name !== only.name) continue;
      const command = kenaz.command(name, { hidden: !description }).helpGroup(`${heading}:`);
      declare(command.description(description ?? ""));
      if (example) command.addHelpText("after", `\nExample:\n  ${example}`);
    }
  }
  return kenaz;
}

export async function runCommand(words: readonly string[]): Promise<void> {
  const wanted = Object.values(families)
    .flat()
    .find(({ name }) => name === words[0]);
  await declareCommands(wanted).parseAsync(wanted?.respell ? words.map(wanted.respell) : words, { from: "user" });
}
