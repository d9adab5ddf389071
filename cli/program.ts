/** The parser of the command line. */
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { families } from "./commands/families.ts";

/** Declaring options takes time, so if `wanted` names a command, the others are left out. */
export function declareCommands(wanted?: string): Command {
  const kenaz = new Command("kenaz")
    .description("Compile Futhark programs and profile their GPU kernels.")
    .version(manifest.version);
  const isKnown = Object.values(families).some((family) => family.some(({ name }) => name === wanted));
  for (const [heading, family] of Object.entries(families)) {
    for (const { name, description, example, declare } of family) {
      if (isKnown && name !== wanted) continue;
      const command = kenaz.command(name, { hidden: !description }).helpGroup(`${heading}:`);
      declare(command.description(description ?? ""));
      if (example) command.addHelpText("after", `\nExample:\n  ${example}`);
    }
  }
  return kenaz;
}
