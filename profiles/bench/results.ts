/** The JSON of `bench --json`, and the report of `futhark_context_report` that it holds for each profile. */
import * as z from "zod/mini";
import { parseAs, Refusal } from "../exchange/refusal.ts";

const size = z.number().check(z.nonnegative());
const bytesBySpace = z.record(z.string(), z.number());

const eventSchema = z.object({
  name: z.string(),
  duration: size,
  provenance: z.optional(z.string()),
  /** 0.25.27 gives a launch's shape in words, and 0.25.32 as details. */
  description: z._default(z.string(), ""),
  details: z.catch(
    z.partial(z.object({ grid: z.array(size), block: z.array(size), "shared memory": size, bytes: size })),
    {},
  ),
});
export type Event = z.infer<typeof eventSchema>;

const reportSchema = z.object({ events: z.array(eventSchema), memory: z.optional(bytesBySpace) });
const resultSchema = z.object({
  runtimes: z.array(size),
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
