/** Numbers the places in the source that one kernel's work is charged to. Each chain of calls has its own. */
import type { Origin } from "../core/ir.ts";
import { sourceExpression } from "../core/origins.ts";
import type { SourceExpression } from "../program-map.ts";

const widthOf = ({ line, column, endLine, endColumn }: SourceExpression) => (endLine === line ? endColumn - column : 0);

export class Places {
  readonly all: SourceExpression[] = [];
  private readonly positions = new Map<string, number>();
  private readonly lines = new Map<Origin, number>();

  exactly(origin: Origin): number {
    const source = sourceExpression(origin);
    return this.positionOf(source, `${source.column}-${source.endColumn}`);
  }

  /** The widest expression that lies within the line stands for all of it. */
  ofLine(origin: Origin): number {
    const known = this.lines.get(origin);
    if (known !== undefined) return known;
    const source = sourceExpression(origin);
    const position = this.positionOf(source, "");
    if (widthOf(source) > widthOf(this.all[position])) this.all[position] = source;
    this.lines.set(origin, position);
    return position;
  }

  private positionOf(source: SourceExpression, columns: string): number {
    const key = [columns, ...[source, ...source.callers].map(({ file, line }) => `${file}:${line}`)].join();
    const position = this.positions.get(key) ?? this.all.push(source) - 1;
    this.positions.set(key, position);
    return position;
  }
}
