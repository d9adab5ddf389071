/** Sweeps over the settings of a launch form: block sizes, macros, scalar parameters and flags. */
import { RunError } from "../failure.ts";
import type { Settings } from "../languages/shapes.ts";
import type { Matrix, SettingSweep } from "./shapes.ts";
import { parseSizes } from "./sweep.ts";

const mostPoints = 1000;

/** A range doubles, unless `x` gives another factor. */
const valuesOf = (list: string): string[] =>
  list.split(",").flatMap((value) => {
    const range = value.trim();
    return /^\d\S*\.\.\d/.test(range) ? parseSizes(/[x×*]/.test(range) ? range : `${range}x2`).map(String) : range;
  });

/** Every combination of `block=32..256 TILE=8,16`. A value runs up to the next name, so flags may have spaces. */
export function parseSweep(text: string): Settings[] {
  const [before, ...parts] = text.split(/(?<=^|\s)([A-Za-z_]\w*)\s*=/);
  if (before.trim())
    throw new RunError("input", `Cannot read the sweep "${text}". Write it as: block=32..1024 TILE=8,16,32`);
  let points: Settings[] = [{}];
  for (let at = 0; at < parts.length; at += 2) {
    const [name, values] = [parts[at], new Set(valuesOf(parts[at + 1]))];
    if (Object.hasOwn(points[0], name)) throw new RunError("input", `The sweep names ${name} twice.`);
    if (points.length * values.size > mostPoints)
      throw new RunError("input", `A sweep has at most ${mostPoints} combinations.`);
    points = points.flatMap((point) => [...values].map((value) => ({ ...point, [name]: value })));
  }
  return points;
}

export const describeSettings = (settings: Settings): string =>
  Object.entries(settings)
    .map(([name, value]) => `${name}=${value || "none"}`)
    .join(" ");

/** The first setting goes along the axis, and all else that varies makes the lines. Nothing if no setting was swept. */
export function settingSweepOf({ rows, columns, cells }: Matrix): SettingSweep | undefined {
  const axis = Object.keys(rows[0].settings ?? {}).at(0);
  if (axis === undefined) return undefined;
  const values = [...new Set(rows.map(({ settings = {} }) => settings[axis]))];
  const places = rows.flatMap((_, row) => columns.map((_, column) => ({ row, column })));
  const lines = Map.groupBy(places, ({ row, column }) => {
    const { label, settings = {} } = rows[row];
    const others = Object.fromEntries(Object.entries(settings).slice(1));
    const input = label.slice(describeSettings(settings).length).replace(/^, /, "");
    return [describeSettings(others), input, columns.length > 1 && columns[column].label].filter(Boolean).join(", ");
  });
  const runAt = ({ row, column }: (typeof places)[number]) => cells[row][column].run;
  const measured = places.filter(runAt);
  const isOneProblem = new Set(measured.map((place) => runAt(place)?.inputHash)).size === 1;
  const [fastest] = measured.toSorted((a, b) => runAt(a)!.medianUs - runAt(b)!.medianUs);
  return {
    axis,
    values,
    ...(isOneProblem && { fastest }),
    lines: [...lines].map(([name, own]) => ({
      name: name || "Time",
      column: own[0].column,
      rows: own.map(({ row }) => row),
    })),
  };
}
