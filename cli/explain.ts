/** `kenaz explain`. */
import { chosenSwitches } from "../compiler/driver/switches.ts";
import { explain as remarksOn } from "../compiler/explain/remarks.ts";
import type { Backend } from "../compiler/program-map.ts";
import { lineText } from "../compiler/syntax/source.ts";
import { check, type CheckOptions } from "./check.ts";
import { coloured, printJson } from "./report.ts";
import { printable } from "./table.ts";

export interface ExplainOptions extends CheckOptions {
  readonly backend: Backend;
  readonly json?: true;
}

export function explain(path: string, options: ExplainOptions): void {
  const checked = check(path, options);
  const remarks = remarksOn(checked, options.backend, { switches: chosenSwitches() });
  if (options.json) return printJson(remarks);
  const files = new Map(checked.files.map(({ source }) => [source.path, source]));
  const paragraphs = [...Map.groupBy(remarks, ({ source }) => `${source.file}:${source.line}`)].map(
    ([place, group]) => {
      const { file, line } = group[0].source;
      const said = group.map(({ applied, message, source }) => {
        const mark = applied ? coloured("green", "+") : coloured("yellow", "!");
        return `  ${mark} ${coloured("dim", `column ${source.column}:`)} ${printable(message)}`;
      });
      const excerpt = printable(lineText(files.get(file)!, line).trim());
      return [`${coloured("bold", printable(place))}  ${excerpt}`, ...said].join("\n");
    },
  );
  console.log(paragraphs.join("\n\n") || "The compiler has no remarks on this program.");
}
