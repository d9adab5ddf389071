/** `kenaz query`. */
import { resolve } from "node:path";
import { rangeText } from "../compiler/core/origins.ts";
import { readSource } from "../compiler/driver/sources.ts";
import { hover } from "../compiler/service/hover.ts";
import { Project } from "../compiler/service/project.ts";
import { definition } from "../compiler/service/references.ts";
import { offsetAt, type SourceRange } from "../compiler/syntax/source.ts";
import { RunError } from "../profiles/failure.ts";
import { check } from "./check.ts";
import { shortPath } from "./table.ts";

const placeText = (range: SourceRange) => rangeText({ ...range, file: shortPath(range.file) });

export function query(given: string, line: number, column: number): void {
  check(given, { w: true });
  const [path, project] = [resolve(given), new Project({ read: readSource, filesAround: () => [] })];
  const { source } = project.parse(path);
  const offset = offsetAt(source, line, column);
  const found = line <= source.lineStarts.length ? hover(project, path, offset) : undefined;
  if (!found) throw new RunError("input", `There is no name at ${given}:${line}:${column}.`);
  const { range, declaration, instance } = found;
  const defined = definition(project, path, offset);
  const facts = {
    Name: source.text.slice(
      offsetAt(source, range.line, range.column),
      offsetAt(source, range.endLine, range.endColumn),
    ),
    Position: placeText(range),
    Declaration: declaration,
    Type: instance,
    Definition: defined && placeText(defined),
  };
  for (const [name, fact] of Object.entries(facts)) if (fact) console.log(`${name}: ${fact}`);
}
