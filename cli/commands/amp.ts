/** The command that compiles C++ AMP. */
import { InvalidArgumentError } from "commander";
import { targets, type Target } from "../../amp/target-names.ts";
import type { AmpFlags } from "../amp.ts";
import type { Declaration } from "./declaration.ts";

function targetList(text: string): Target[] {
  const named = text.split(",").map((name) => targets.find((target) => target === name.trim()));
  if (named.every((target) => target !== undefined)) return named;
  throw new InvalidArgumentError(`The targets are ${targets.join(", ")}.`);
}

export const amp: Declaration = {
  name: "amp",
  description: "compile C++ AMP to an executable for any device",
  example: "kenaz amp matmul.cpp && ./matmul",
  declare: (command) =>
    command
      .argument("<files...>", "C++ sources and objects, and any of clang's flags")
      .allowUnknownOption()
      .option("-o <name>", "where to write it (default: the first source's name without its extension)")
      .option("--object", "make an object file, to give to a later kenaz amp")
      .option("--targets <list>", `which of ${targets.join(", ")} to build (default: all that can be)`, targetList)
      .option("--amd-gpu <list>", "the architectures of the hsa target (default: gfx942,gfx1100)", (text) =>
        text.split(","),
      )
      .option("--dump <folder>", "write the kernels' IR and each target's code there")
      .action(async (words: string[], options: AmpFlags) => (await import("../amp.ts")).compileAmp(words, options)),
  respell: (word) => (word === "-c" ? "--object" : word),
};
