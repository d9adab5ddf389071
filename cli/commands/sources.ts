/** The commands that tell about a program's text. */
import type { DocOptions } from "../doc.ts";
import { type Declaration, wholeNumber } from "./declaration.ts";

const onSyntax = (name: string, description: string, work: keyof typeof import("../syntax.ts")): Declaration => ({
  name,
  description,
  example: `kenaz ${name} dot.fut`,
  declare: (command) =>
    command
      .argument("<program.fut>")
      .action(async (path: string) => void (await (await import("../syntax.ts"))[work](path))),
});

export const sources: readonly Declaration[] = [
  onSyntax("check-syntax", "report a file's syntax errors", "parse"),
  onSyntax("imports", "list a program's files, each after those that it imports", "imports"),
  onSyntax("defs", "list a program's values and types, with their places", "defs"),
  onSyntax("hash", "print a hash of a program that layout and comments do not change", "hash"),
  onSyntax("tokens", "list a file's tokens", "tokens"),
  {
    name: "query",
    description: "give the type and the definition of the name at a place",
    example: "kenaz query dot.fut 7 12",
    declare: (command) =>
      command
        .argument("<program.fut>")
        .argument("<line>", "from 1", wholeNumber(1, 2 ** 31))
        .argument("<column>", "from 1", wholeNumber(1, 2 ** 31))
        .action(async (path: string, line: number, column: number) =>
          (await import("../query.ts")).query(path, line, column),
        ),
  },
  {
    name: "doc",
    description: "write HTML pages from a folder's documentation comments",
    example: "kenaz doc lib -o docs",
    declare: (command) =>
      command
        .argument("<folder>", "or a single file")
        .requiredOption("-o, --output-directory <folder>", "where to write them")
        .option("-v, --verbose", "name each file as it is read and written")
        .action(async (folder: string, options: DocOptions) => (await import("../doc.ts")).doc(folder, options)),
  },
];
