/** The parser of the command line. */
import { Command, type Option } from "commander";
import { guardThisThread } from "../compiler/driver/guardian.ts";
import manifest from "../package.json" with { type: "json" };
import { absentBackEnd } from "./commands/absent.ts";
import type { Declaration } from "./commands/declaration.ts";
import { printMessages, reportError } from "./report.ts";

/** Commands by the heading that they are listed under. */
export type Families = Readonly<Record<string, readonly Declaration[]>>;

const named = (families: Families, wanted?: string) =>
  Object.values(families)
    .flat()
    .find(({ name }) => name === wanted);

declare module "commander" {
  interface Command {
    unknownOption(flag: string): void;
    _findOption(flag: string): Option | undefined;
  }
}

class SuggestingCommand extends Command {
  override createCommand = (name?: string) => new SuggestingCommand(name);
  #isParsing = false;

  override parseOptions(words: string[]) {
    this.#isParsing = true;
    return super.parseOptions(words);
  }

  /** As in Futhark, the start of a long option will do if it fits only one: `--lib`. */
  override _findOption(flag: string): Option | undefined {
    const fitting = this.options.filter(({ long, hidden }) => !hidden && flag.length > 2 && long?.startsWith(flag));
    return super._findOption(flag) ?? (this.#isParsing && fitting.length === 1 ? fitting[0] : undefined);
  }

  /** With its value attached, a misspelt option is near to none. */
  override unknownOption(flag: string): void {
    super.unknownOption(flag.split("=")[0]);
  }
}

function outputError(text: string): void {
  const [, backend] = /--backend.* argument '(.*)' is invalid/.exec(text) ?? [];
  const nearest = absentBackEnd(backend);
  printMessages(nearest ? `error: ${nearest}` : text.trimEnd());
}

/** Declaring takes time, so only the wanted command gets its options. If there is none, all are listed. */
export async function declareCommands(families: Families, wanted?: string): Promise<Command> {
  const kenaz = new SuggestingCommand("kenaz")
    .description("Compile Futhark programs and profile their GPU kernels.")
    .enablePositionalOptions()
    .configureOutput({ outputError })
    .helpCommand(false)
    .addHelpText("after", "\nEach command has --help.\n\nExample:\n  kenaz profile examples/kmeans.fut")
    .version(manifest.version);
  const chosen = named(families, wanted);
  if (chosen) {
    const { name, description = "", example, declare } = chosen;
    const command = kenaz.command(name).description(description).version(manifest.version);
    await declare(command);
    if (example) command.addHelpText("afterAll", `\nExample:\n  ${example}`);
    return kenaz;
  }
  for (const [heading, family] of Object.entries(families)) {
    for (const { name, description } of family) {
      if (description) kenaz.command(name).description(description).helpGroup(`${heading}:`);
    }
  }
  return kenaz;
}

async function runCommand(families: Families, given: readonly string[]): Promise<void> {
  const words = given[0] === "help" ? [...given.slice(1), "--help"] : given;
  const { respell } = named(families, words[0]) ?? {};
  const kenaz = await declareCommands(families, words[0]);
  // Futhark's manual spells this flag in both ways.
  const hasWerror = kenaz.commands[0].options.some(({ long }) => long === "--Werror");
  const respelt = words.map((word) => (hasWerror && word === "-Werror" ? "--Werror" : (respell?.(word) ?? word)));
  await kenaz.parseAsync(respelt, { from: "user" });
}

export function main(families: Families): void {
  guardThisThread();
  process.stdout.on("error", reportError);
  process.stderr.on("error", () => {});
  runCommand(families, process.argv.slice(2)).catch(reportError);
}
