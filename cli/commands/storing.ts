/** The commands on stored runs. */
import { Option } from "commander";
import { formats, tableNames } from "../../profiles/exchange/formats.ts";
import { groupings } from "../../profiles/history/shapes.ts";
import type { ExportFlags } from "../stored/exchange.ts";
import type { HistoryOptions } from "../stored/history.ts";
import type { DeleteOptions, Removal } from "../stored/manage.ts";
import type { RunsOptions } from "../stored/runs.ts";
import type { SqlOptions } from "../stored/sql.ts";
import { type Declaration, wholeNumber } from "./declaration.ts";

const runHint = "a run's number, name or tag, or latest, latest~1 or baseline";
const searchHint = "words that must all match, tag:NAME or is:pinned";

const manage = () => import("../stored/manage.ts");
const exchange = () => import("../stored/exchange.ts");

export const storing: readonly Declaration[] = [
  {
    name: "runs",
    description: "list stored runs, newest first",
    example: "kenaz runs dot.fut --limit 5",
    declare: (command) =>
      command
        .argument("[program.fut]", "list only this program's")
        .option("--limit <count>", "list at most this many", wholeNumber(1, 2 ** 31))
        .option("--search <words>", searchHint)
        .option("--deleted", "list those that can be restored")
        .option("--json", "print the list as JSON")
        .action(async (path: string | undefined, options: RunsOptions) =>
          (await import("../stored/runs.ts")).runs(path, options),
        ),
  },
  {
    name: "history",
    description: "show a program's time over runs, commits or compilers, and its steps",
    example: "kenaz history dot.fut --by commit",
    declare: (command) =>
      command
        .argument("[run]", `a program, or ${runHint}`, "latest")
        .addOption(new Option("--by <what>", "what a line stands for").choices(groupings).default("run"))
        .option("--last <count>", "show only the latest", wholeNumber(1, 2 ** 31))
        .option("--kernel <name>", "show this kernel's time")
        .option("--json", "print the history, with all kernels, as JSON")
        .action(async (run: string, options: HistoryOptions) =>
          (await import("../stored/history.ts")).history(run, options),
        ),
  },
  {
    name: "name",
    description: "give a run a name",
    example: "kenaz name latest 'tiled product'",
    declare: (command) =>
      command
        .argument("<run>", runHint)
        .argument("<name>", "an empty one removes the name")
        .action(async (run: string, name: string) => (await manage()).name(run, name)),
  },
  {
    name: "tag",
    description: "add tags to a run",
    example: "kenaz tag latest nightly v2",
    declare: (command) =>
      command
        .argument("<run>", runHint)
        .argument("<tags...>")
        .option("--remove", "take them away")
        .action(async (run: string, tags: string[], options: Removal) => (await manage()).tag(run, tags, options)),
  },
  {
    name: "pin",
    description: "make a run the baseline that others are compared with",
    example: "kenaz pin latest",
    declare: (command) =>
      command
        .argument("<run>", runHint)
        .option("--remove", "unpin it")
        .action(async (run: string, options: Removal) => (await manage()).pin(run, options)),
  },
  {
    name: "delete",
    description: "delete runs, which can be undone",
    example: "kenaz delete latest",
    declare: (command) =>
      command
        .argument("[runs...]", runHint)
        .option("--search <words>", `all that match: ${searchHint}`)
        .action(async (runs: string[], options: DeleteOptions) => (await manage()).deleteNamed(runs, options)),
  },
  {
    name: "restore",
    description: "bring back deleted runs",
    example: "kenaz restore",
    declare: (command) =>
      command
        .argument("[numbers...]", "by default those that were deleted last")
        .action(async (runs: string[]) => (await manage()).restore(runs)),
  },
  {
    name: "erase-deleted",
    description: "erase deleted runs for good, and shrink the store",
    example: "kenaz erase-deleted",
    declare: (command) => command.action(async () => (await manage()).erase()),
  },
  {
    name: "export",
    description: "write a run as a Kenaz file, a Perfetto trace, CSV or an HTML report",
    example: "kenaz export latest --format html -o report.html",
    declare: (command) =>
      command
        .argument("<run>", runHint)
        .addOption(new Option("--format <name>", "(default: by the file's name, or else kenaz)").choices(formats))
        .option("-o, --output <file>", "where to write it (default: standard output)")
        .addOption(new Option("--table <name>", "what CSV holds (default: kernels)").choices(tableNames))
        .option("--against <run>", "make the HTML report a comparison with this earlier run")
        .action(async (run: string, flags: ExportFlags) => (await exchange()).exportCommand(run, flags)),
  },
  {
    name: "import",
    description: "store the runs of Kenaz files, `futhark bench --json` files and traces",
    example: "kenaz import run.kenaz",
    declare: (command) =>
      command
        .argument("<files...>")
        .option("--json", "list the runs as JSON")
        .action(async (paths: string[], options: { json?: true }) => (await exchange()).importCommand(paths, options)),
  },
  {
    name: "sql",
    description: "query the store, read-only",
    example: "kenaz sql 'SELECT name, sum(total_us) FROM kernels GROUP BY name'",
    declare: (command) =>
      command
        .argument("[query]", "an SQLite SELECT; without one, the tables are listed")
        .argument("[values...]", "text for its question marks")
        .addOption(new Option("--json", "print the rows as JSON").conflicts("csv"))
        .option("--csv", "print the rows as CSV")
        .action(async (query: string | undefined, values: string[], options: SqlOptions) =>
          (await import("../stored/sql.ts")).sql(query, values, options),
        ),
  },
];
