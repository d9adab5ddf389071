import { readSource } from "../../compiler/driver/sources.ts";
import { Analyser } from "../../compiler/service/analysis.ts";
import { applyEdits } from "../../compiler/service/edits.ts";
import { Project } from "../../compiler/service/project.ts";

export const main = "/p/main.fut";
const shared = new Analyser();

/** A project in memory. `‸` in the main file marks the cursor. */
export function projectOf(marked, others = {}, analyser = shared) {
  const files = { [main]: marked.replace("‸", "") };
  for (const [name, text] of Object.entries(others)) files[`/p/${name}`] = text;
  const read = (path) => (path.startsWith("/prelude/") ? readSource(path) : files[path]);
  const project = new Project({ read, filesAround: () => Object.keys(files) }, analyser);
  const edited = (edits, path = main) =>
    applyEdits(
      files[path],
      edits.filter(({ range }) => range.file === path),
    );
  return { project, files, edited, at: [project, main, marked.indexOf("‸")] };
}
