/** The steps from one run's time to the other's, as bars that each start where the last one ended. */
import type { Comparison, KernelMatch } from "../../profiles/compare/shapes.ts";
import { formatSigned } from "../../profiles/compare/words.ts";
import { formatDuration, plural } from "../../profiles/format.ts";
import { barChart, chartText, type ChartOption } from "../widgets/chart-options.ts";

export interface Bar {
  readonly name: string;
  readonly fromUs: number;
  readonly toUs: number;
  readonly total?: "before" | "after";
  readonly match?: KernelMatch;
}

/** The smallest steps are summed, so that there are no more than `room` bars. */
export function waterfallBars({ before, after, waterfall, kernels }: Comparison, room: number): Bar[] {
  const bySize = waterfall.toSorted((a, b) => Math.abs(b.changeUs) - Math.abs(a.changeUs));
  const small = bySize.length + 2 > room ? bySize.slice(Math.max(1, room - 3)) : [];
  const rest = {
    name: plural(small.length, "other"),
    changeUs: small.reduce((sum, { changeUs }) => sum + changeUs, 0),
    match: undefined,
  };
  const steps = [...waterfall.filter((step) => !small.includes(step)), ...(small.length > 0 ? [rest] : [])];
  let level = before.medianUs;
  return [
    { name: `Before, #${before.id}`, fromUs: 0, toUs: level, total: "before" },
    ...steps
      .sort((a, b) => a.changeUs - b.changeUs)
      .map(({ name, changeUs, match }) => ({
        name,
        fromUs: level,
        toUs: (level += changeUs),
        match: kernels[match ?? -1],
      })),
    { name: `After, #${after.id}`, fromUs: 0, toUs: after.medianUs, total: "after" },
  ];
}

interface Look {
  readonly colour: (match: KernelMatch) => string;
  readonly describe: (match: KernelMatch) => string;
  readonly isSelected: (match: KernelMatch) => boolean;
}

/** A bar has its kernel's colour, as everywhere, and its label says which way it went. */
export function waterfallChart(bars: readonly Bar[], look: Look): ChartOption {
  const rows = bars.map(({ name, fromUs, toUs, total, match }) => {
    const text = total ? formatDuration(toUs) : formatSigned(toUs - fromUs);
    return {
      ...{ name, text, timesUs: [Math.abs(toUs - fromUs)] },
      colour: match ? look.colour(match) : total ? "var(--text-dim)" : "var(--kernel-none)",
      isSelected: match !== undefined && look.isSelected(match),
      hint: `${name}: ${text}${match ? `\n${look.describe(match)}` : ""}`,
    };
  });
  const stacked = { type: "bar", stack: "steps", stackStrategy: "all", emphasis: { disabled: true } } as const;
  return {
    ...barChart(rows),
    series: [
      { ...stacked, itemStyle: { color: "transparent" }, data: bars.map(({ fromUs, toUs }) => Math.min(fromUs, toUs)) },
      {
        ...{ ...stacked, barMaxWidth: 16, barMinHeight: 1.5, barCategoryGap: "28%" },
        data: rows.map(({ timesUs, colour, isSelected, text }, at) => {
          const { total, fromUs, toUs } = bars[at];
          const color = total ? "var(--text)" : toUs < fromUs ? "var(--good)" : "var(--error)";
          const outline = { borderColor: "var(--text)", borderWidth: isSelected ? 1.5 : 0 };
          return {
            value: timesUs[0],
            itemStyle: { color: colour, borderRadius: 2, opacity: total === "before" ? 0.4 : 1, ...outline },
            label: { ...chartText, color, show: true, position: "right", opacity: 1, formatter: text },
          };
        }),
      },
    ],
  };
}
