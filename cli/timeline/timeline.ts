/** `kenaz timeline`. */
import { RunError } from "../../profiles/failure.ts";
import { formatBytes, formatCount, formatDuration, formatInstant, formatShare } from "../../profiles/format.ts";
import { matchesSearch, sliceFacts } from "../../profiles/timeline-text.ts";
import type { Span, Subject, SubjectTotal } from "../../profiles/timeline/shapes.ts";
import type { Timeline } from "../../profiles/timeline/timeline.ts";
import type { ProfileOptions } from "../profile.ts";
import { formatTable, printable, type Column } from "../table.ts";
import { drawTracks } from "./drawing.ts";
import { jsonLines, openRun, placeOf, printLines, titleOf } from "./opening.ts";

export interface TimelineOptions extends ProfileOptions {
  readonly find?: string;
  readonly events?: true;
}

type Total = Subject & Omit<SubjectTotal, "subject">;

/** The JSON has them all. */
const mostRows = 40;

function chosenSpan({ fromUs, toUs }: Span, { from = 0, to = Infinity }: TimelineOptions): Span {
  if (from <= toUs && to >= fromUs) return { fromUs: Math.max(from, fromUs), toUs: Math.min(to, toUs) };
  throw new RunError("input", `The timeline runs only from ${formatDuration(fromUs)} to ${formatDuration(toUs)}.`);
}

export async function timeline(word: string, options: TimelineOptions): Promise<void> {
  const opened = await openRun(word, options);
  if (!opened) return;
  const [run, events] = opened;
  const { subjects, notes, tracks } = events.outline;
  const { find = "", only = "" } = options;
  const isWanted = (it: Subject) => matchesSearch(it, find) && (it.activity !== "kernel" || it.name.includes(only));
  const span = chosenSpan(events.outline.span, options);
  const { totals: all, ...whole } = events.statistics(span);
  const totals = all.map(({ subject, ...total }) => ({ ...subjects[subject], ...total })).filter(isWanted);
  const slices = () => events.slices(span, subjects.map(isWanted));

  if (options.json) {
    const { id, status, trace } = run;
    const head = {
      id,
      status,
      measurement: trace.measurement,
      ...whole,
      notes,
      tracks: tracks.map(({ name }) => name),
      totals,
    };
    return printLines(jsonLines(head, "events", eventsOf(events, slices())));
  }
  const lengthUs = span.toUs - span.fromUs;
  const busy = whole.busyUs === undefined ? "" : `, busy for ${formatShare(whole.busyUs / lengthUs || 0)} of it`;
  await printLines([
    titleOf(run),
    `${formatDuration(lengthUs)}${busy}, with at most ${formatBytes(whole.peakBytes)} live`,
    ...notes.map(printable),
    "",
    ...drawTracks(events, span),
    "",
    totals.length > 0 ? formatTable(totalColumns(lengthUs), totals.slice(0, mostRows)) : "There are no such events.",
    ...(totals.length > mostRows ? [`… and ${totals.length - mostRows} more, which --find or --json shows`] : []),
  ]);
  if (options.events) await printLines(eventLines(events, slices(), span));
}

const totalColumns = (lengthUs: number): Column<Total>[] => [
  { title: "Activity", cell: ({ name }) => (name.length > 60 ? `${name.slice(0, 59)}…` : name) },
  { title: "Count", isFigure: true, cell: ({ count }) => formatCount(count) },
  { title: "Time", isFigure: true, cell: ({ totalUs }) => formatDuration(totalUs) },
  { title: "Share", isFigure: true, cell: ({ totalUs }) => formatShare(totalUs / lengthUs || 0) },
  { title: "Longest", isFigure: true, cell: ({ longestUs }) => formatDuration(longestUs) },
  { title: "Source", cell: placeOf },
];

type Slices = ReturnType<Timeline["slices"]>;

function* eventsOf({ outline }: Timeline, slices: Slices) {
  const trackOf = outline.tracks.flatMap(({ name, lanes }) => lanes.map(() => name));
  for (const { lane, position: _, subject, ...slice } of slices) {
    const { activity, name, source } = outline.subjects[subject];
    yield { track: trackOf[lane], activity, name, ...slice, file: source?.file, line: source?.line };
  }
}

function* eventLines({ outline }: Timeline, slices: Slices, { toUs }: Span) {
  const line = (start: string, length: string, rest: string) => `${start.padStart(14)}  ${length.padStart(8)}  ${rest}`;
  yield `\n${line("Start", "Length", "Event")}`;
  for (const slice of slices) {
    const subject = outline.subjects[slice.subject];
    const rest = printable([subject.name, placeOf(subject), ...sliceFacts(slice)].filter(Boolean).join(", "));
    yield line(formatInstant(slice.fromUs, 0.1, toUs), formatDuration(slice.toUs - slice.fromUs), rest);
  }
}
