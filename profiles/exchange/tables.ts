/** A run as flat tables, for CSV and SQL. */
import type { Run, SiteDescription } from "../run.ts";
import type { Store } from "../store.ts";
import type { Cell } from "./csv.ts";
import { describedEvents, placeOf } from "./described-events.ts";
import type { TableName } from "./formats.ts";

export interface Table {
  readonly columns: readonly string[];
  readonly rows: (store: Store, run: Run) => Iterable<Cell[]>;
}

type Field<Item> = { [Key in keyof Item]: Item[Key] extends Cell ? Key : never }[keyof Item] & string;
type Computed<Item> = readonly [column: string, cell: (item: Item) => Cell];

/** A field gives a column of its own name, in the manner of SQL: `totalUs` is `total_us`. */
function table<Item>(
  items: (run: Run, store: Store) => Iterable<Item>,
  columns: readonly NoInfer<Field<Item> | Computed<Item>>[],
): Table {
  const computed = columns.map((column): Computed<Item> =>
    typeof column === "string"
      ? [column.replace(/[A-Z]/g, "_$&").toLowerCase(), (item) => item[column] as Cell]
      : column,
  );
  return {
    columns: computed.map(([name]) => name),
    *rows(store, run) {
      for (const item of items(run, store)) yield computed.map(([, cell]) => cell(item));
    },
  };
}

const source: Computed<SiteDescription> = ["source", (site) => placeOf(site.source)];
const volume = (sizes: readonly number[]) => sizes[0] * (sizes[1] || 1) * (sizes[2] || 1);

export const tables: Readonly<Record<TableName, Table>> = {
  kernels: table(
    (run: Run) => run.kernels,
    [
      "name",
      "kind",
      "launches",
      "totalUs",
      "share",
      "meanUs",
      "medianUs",
      "minUs",
      "maxUs",
      "blocks",
      "threads",
      "sharedBytes",
      ["registers", ({ resources }) => resources?.registers],
      ["source", ({ sources }) => placeOf(sources.at(0))],
    ],
  ),
  copies: table((run: Run) => run.copies, ["name", "direction", "count", "bytes", "totalUs", source]),
  waits: table((run: Run) => run.waits, ["name", "count", "totalUs", source]),
  allocations: table(
    (run: Run) => run.allocations,
    ["name", "count", "totalBytes", "largestBytes", "bytesAtPeak", source],
  ),
  samples: table(
    (run: Run) => run.samplesUs.map((timeUs, at) => ({ repetition: at + 1, timeUs })),
    ["repetition", "timeUs"],
  ),
  events: table(describedEvents, [
    ["kind", ({ kindName }) => kindName],
    "name",
    ["queue", ({ queueName }) => queueName],
    "startUs",
    "durationUs",
    "bytes",
    ["blocks", ({ grid }) => volume(grid)],
    ["threads", ({ block }) => volume(block)],
    "source",
  ]),
};
