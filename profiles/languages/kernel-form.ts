/** One kernel of a file, with its form filled in from the settings, the saved form and guesses, in that order. */
import { basename } from "node:path";
import { RunError } from "../failure.ts";
import type { KernelDeclaration } from "./declarations.ts";
import { guessForm, guessTemplate } from "./guess.ts";
import type { Kernel } from "./launch-plan.ts";
import { functionParameters, templateParameters } from "./parameters.ts";
import { kernelFields, type Reading } from "./reading.ts";
import type { KernelForm } from "./shapes.ts";
import { linesOf, withoutComments } from "./translation.ts";

export function chooseKernel({ path, declarations: { kernels } }: Reading, wanted?: string): KernelDeclaration {
  const named = kernels.filter(({ name }) => name === (wanted ?? kernels.at(0)?.name));
  if (named.length === 1) return named[0];
  if (named.length > 1)
    throw new RunError("program", `Several kernels are named ${named[0].name}. Give each its own name.`);
  if (kernels.length === 0)
    throw new RunError("program", `${basename(path)} defines no kernel${path.endsWith(".cu") ? ", and no main" : ""}.`);
  const names = kernels.map(({ name }) => name).join(", ");
  throw new RunError("input", `The program has no kernel named "${wanted}". It has: ${names}.`);
}

export function kernelOf(reading: Reading, declaration: KernelDeclaration): Kernel {
  const { path, language, declarations, macros, kernelSettings: settings } = reading;
  const saved = reading.form.kernels?.[declaration.name] ?? {};
  /** What was saved for a parameter that has since become of another kind is passed over. */
  const filledIn = (guessed: KernelForm["arguments"]) =>
    Object.fromEntries(
      Object.entries(guessed).map(([name, guess]) => [
        name,
        [kernelFields.includes(name) ? undefined : settings[name], saved.arguments?.[name]].find(
          (it) => typeof it === typeof guess,
        ) ?? guess,
      ]),
    );

  const template = templateParameters(declaration);
  const instance = filledIn(guessTemplate(declaration, template)) as Record<string, string>;
  const aliases = new Map(declarations.aliases);
  for (const { name, kind } of template)
    if (kind === "template type")
      aliases.set(name, (macros.get(instance[name]) ?? instance[name]).match(/\w+|::|\S/g) ?? []);
  const own = functionParameters(declaration, { ...declarations, aliases, padsVectors: language === "opencl" });

  const names = new Map([...declarations.constants, ...macros]);
  const { file, line } = declaration.heading;
  const text = linesOf(reading.sources.find((source) => source.path === file)?.text ?? "").slice(
    line - 1,
    declaration.lastLine,
  );
  const guess = guessForm(
    declaration,
    own,
    withoutComments(text.join("\n")),
    new Map([...names, ...Object.entries(instance)]),
  );
  const field = (name: "threads" | "block" | "shared") => settings[name] ?? saved[name] ?? guess[name];
  const form = {
    threads: field("threads"),
    block: field("block"),
    shared: field("shared"),
    arguments: { ...instance, ...filledIn(guess.arguments) },
  };
  const stray = Object.keys(settings).find(
    (name) => !kernelFields.includes(name) && typeof form.arguments[name] !== "string",
  );
  if (stray) throw new RunError("input", `${declaration.name} has no scalar parameter "${stray}".`);
  return {
    path,
    isCuda: language === "cuda",
    parameters: [...template, ...own],
    form,
    names,
    requiredBlock: declaration.requiredBlock,
  };
}
