/** The JSON of `bench --json`, and the report of `futhark_context_report` that it holds for each profile. */
import * as z from "zod/mini";
import { parseAs, Refusal } from "../exchange/refusal.ts";

export const isSize = (value: unknown): value is number => typeof value === "number" && value >= 0 && value < Infinity;
export const areSizes = (value: unknown): value is number[] => Array.isArray(value) && value.every(isSize);
const isText = (value: unknown) => value === undefined || typeof value === "string";
const bytesBySpace = z.record(z.string(), z.number().check(z.lte(Number.MAX_SAFE_INTEGER)));

export interface Event {
  readonly name: string;
  readonly duration: number;
  readonly provenance?: string;
  /** 0.25.27 gives a launch's shape in words, and 0.25.32 as details. */
  readonly description?: string;
  readonly details?: Readonly<Record<string, unknown>> | null;
}

/** Written out, as a schema of objects is slow over the millions that a report can hold. */
function isEvent(value: unknown): boolean {
  const event = Object(value) as Partial<Record<keyof Event | "start" | "end", unknown>>;
  // The manual's schema of a report promises only the start and the end.
  event.duration ??= Number(event.end) - Number(event.start);
  return (
    typeof event.name === "string" && isSize(event.duration) && isText(event.provenance) && isText(event.description)
  );
}

const eventSchema = z.custom<Event>(isEvent);
const reportSchema = z.object({ events: z.array(eventSchema), memory: z.optional(bytesBySpace) });
const resultSchema = z.object({
  runtimes: z.custom<number[]>(areSizes),
  bytes: z.nullish(bytesBySpace),
  profiling: z.nullish(reportSchema),
  stderr: z.nullish(z.string()),
});
const programsSchema = z.record(z.string(), z.object({ datasets: z.record(z.string(), z.unknown()) }));

export const isReport = (json: object) => "events" in json && Array.isArray(json.events);

export const isBenchResults = (json: unknown): boolean =>
  isReport(json as object) || Object.values(json as object).some((program) => "datasets" in Object(program));

export type Report = z.infer<typeof reportSchema>;
export type Measurements = z.infer<typeof resultSchema>;

export interface BenchResult {
  /** The program's path, as `bench` was given it. */
  readonly program: string;
  readonly entry: string;
  readonly dataset: string;
  /** A string says why it failed. */
  readonly outcome: Measurements | string;
}

/** What a program's entry point is called in the JSON and in listings. */
export const keyOf = ({ program, entry }: Pick<BenchResult, "program" | "entry">): string =>
  entry === "main" ? program : `${program}:${entry}`;

export const parseReport = (json: unknown): Report => parseAs(reportSchema, json);

export function parseResults(json: unknown): BenchResult[] {
  const results = Object.entries(parseAs(programsSchema, json)).flatMap(([key, { datasets }]) => {
    const [, program = key, entry = "main"] = /^(.*\.fut):([^/]+)$/s.exec(key) ?? [];
    return Object.entries(datasets).map(([dataset, given]) => {
      const outcome = typeof given === "string" ? given : parseAs(resultSchema, given, key, "datasets", dataset);
      return { program, entry, dataset, outcome };
    });
  });
  if (results.length === 0) throw new Refusal("it has no results");
  return results;
}

export function resultsText(results: readonly BenchResult[]): string {
  const programs = [...Map.groupBy(results, keyOf)].map(([key, group]) => {
    const datasets = Object.fromEntries(group.map(({ dataset, outcome }) => [dataset, outcome]));
    return [key, { datasets }] as const;
  });
  return JSON.stringify(Object.fromEntries(programs));
}
