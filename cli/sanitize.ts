/** `kenaz sanitize`. */
import { checkProgram } from "../profiles/checks/check.ts";
import type { AccessPattern, CheckReport, Finding } from "../profiles/checks/report.ts";
import { describePlace, describeShape } from "../profiles/check-text.ts";
import { RunError } from "../profiles/failure.ts";
import { formatCount, formatShare, plural } from "../profiles/format.ts";
import { isProgram } from "../profiles/language-text.ts";
import { inputOf } from "./commands/run-options.ts";
import { settingsOf, type SettingOptions } from "./commands/setting-options.ts";
import { withControl } from "./control.ts";
import type { ProfileOptions } from "./profile.ts";
import { printJson, reportFailure } from "./report.ts";
import { formatTable, printable, shortPath, type Column } from "./table.ts";

export type SanitizeOptions = Pick<
  ProfileOptions,
  "backend" | "device" | "entry" | "input" | "values" | "random" | "json" | keyof SettingOptions
> & { readonly timeout?: number };

export async function sanitize(program: string, args: readonly string[], options: SanitizeOptions): Promise<void> {
  const { backend, device, entry, json } = options;
  const [input, settings] = [inputOf(options), settingsOf(options)];
  const isSource = isProgram(program);
  if (isSource ? args.length > 0 : entry || device || settings || (input && input.kind !== "file")) {
    const rule = isSource
      ? "A source file takes its input by an option such as --values or --set"
      : "An executable takes only --backend and --input";
    throw new RunError("input", `${rule}, and nothing else.`);
  }
  const request = isSource
    ? { path: program, backend, device, entry, input, settings }
    : { program, args, backend, inputFile: options.input };
  const outcome = await withControl((control) =>
    checkProgram(request, { ...control, patienceSeconds: options.timeout }),
  );
  if (!outcome.ok) return reportFailure(outcome.failure);
  const { texts: _, ...report } = outcome.report;
  if (json) printJson(report);
  else console.log(describeReport(outcome.report));
  if (report.findings.length > 0 || report.stop) process.exitCode = 1;
}

function describeFinding({ message, kernel, example, count, places }: Finding): string {
  const lines = [
    `${message}${kernel && `, in ${kernel}`}`,
    ...places.map((place) => `  ${describePlace(place)}  ${place.code ?? ""}`.trimEnd()),
    `  ${plural(count, "time")}${example && `, first by ${example}`}`,
  ];
  return lines.map(printable).join("\n");
}

const columns: readonly Column<AccessPattern>[] = [
  { title: "Kernel", cell: ({ kernel }) => kernel },
  { title: "Buffer", cell: ({ buffer }) => buffer },
  { title: "Access", cell: ({ kind, bytes }) => `${kind} ${bytes} B` },
  { title: "Count", isFigure: true, cell: ({ count }) => formatCount(count) },
  { title: "Pattern", cell: describeShape },
  { title: "Sectors used", isFigure: true, cell: ({ efficiency }) => formatShare(efficiency) },
  { title: "Source", cell: ({ place }) => describePlace(place) },
];

function describeReport({ tool, path, inputLabel, findings, patterns, stop, notes }: CheckReport): string {
  const verdict = findings.length > 0 ? plural(findings.length, "problem") : "no invalid access or race";
  return [
    printable(`${tool} found ${verdict} in ${shortPath(path)}${inputLabel && `, with ${inputLabel}`}`),
    ...findings.map(describeFinding),
    ...(stop ? [`The check stopped early. ${stop.split("\n").map(printable).join("\n")}`] : []),
    ...(patterns.length > 0 ? [formatTable(columns, patterns)] : []),
    ...notes,
  ].join("\n\n");
}
