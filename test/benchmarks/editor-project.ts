/** A project for the editor's benchmarks, made of copies of the examples. */
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const examples = globSync(join(import.meta.dirname, "../../examples/*.fut")).map((path) =>
  readFileSync(path, "utf8")
    .replace(/^-- ==\n(?:--.*\n)*/m, "")
    .replace(/^entry /gm, "def "),
);

/** Line 3 of each file, and the last but one, are places to type at. */
const spot = (name: string) => `def ${name} (values: []f32) =\n  f32.sum values\n`;

/** Each file imports the one before it. Gives their paths; the last is the program. */
export function writeProject(folder: string, lines: number, files: number): string[] {
  let count = 0;
  return Array.from({ length: files }, (_, file) => {
    let text = `${file > 0 ? `import "part${file - 1}"` : "-- The first part."}\n${spot(`first${file}`)}`;
    for (let length = 0; length < lines / files; count++) {
      const module = `module m${count} = {\n${examples[count % examples.length].replace(/^(?=.)/gm, "  ")}}\n`;
      text += module;
      length += module.split("\n").length - 1;
    }
    const path = join(folder, `part${file}.fut`);
    writeFileSync(path, text + spot(file === files - 1 ? "main" : `last${file}`));
    return path;
  });
}
