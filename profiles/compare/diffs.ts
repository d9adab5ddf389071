/** The texts of two runs to show side by side: their sources, or the code that was made of them. */
import { basename } from "node:path";
import type { CodeDump, Run } from "../run.ts";
import type { Texts } from "./comparison.ts";
import { normalisePair } from "./normalise.ts";
import type { DiffOutcome, DiffSubject, KernelMatch, TextPair } from "./shapes.ts";

type Kernels = Pick<KernelMatch, "before" | "after">;

const generated: Readonly<Record<Exclude<DiffSubject, "source">, { name: string; is: (dump: CodeDump) => boolean }>> = {
  ir: { name: "IR", is: ({ kind }) => (kind as string) === "ir" },
  kernel: { name: "kernel source", is: ({ kind }) => kind === "device" },
  ptx: { name: "PTX", is: ({ language }) => language === "ptx" },
};

/** Kernel source and PTX give a pair for each of `matches`. */
export function diffRuns(
  before: Run,
  after: Run,
  texts: Texts,
  subject: DiffSubject,
  matches: readonly Kernels[],
): DiffOutcome {
  if (subject === "source") return { pairs: sourcePairs(before, after, texts) };
  const { name, is } = generated[subject];
  // On a processor, kernels are part of the host's code.
  const dumpOf = ({ code }: Run) => code.find(is) ?? code.find(({ kind }) => subject === "kernel" && kind === "host");
  const dumps = [dumpOf(before), dumpOf(after)];
  if (!dumps[0] || !dumps[1]) {
    const lacking = dumps[0] ? `Run #${after.id} has no` : dumps[1] ? `Run #${before.id} has no` : "Neither run has";
    return { absence: `${lacking} ${name}.` };
  }
  const [old, recent] = [texts.text(dumps[0].hash), texts.text(dumps[1].hash)];
  const pairOf = (title: string, kernels: Kernels, cut: (code: string, names: readonly string[]) => string) => {
    const [was, is] = normalisePair(
      { code: cut(old, kernels.before), kernels: kernels.before },
      { code: cut(recent, kernels.after), kernels: kernels.after },
    );
    return { title, before: was, after: is };
  };
  if (subject === "ir" || dumps.some((dump) => dump?.kind === "host")) {
    return { pairs: [pairOf(subject === "ir" ? name : "Host C", { before: [], after: [] }, (code) => code)] };
  }
  const listed = (names: readonly string[]) => names.join(" + ") || "nothing";
  return { pairs: matches.map((it) => pairOf(`${listed(it.before)} → ${listed(it.after)}`, it, definitionsOf)) };
}

/** The main files are a pair whatever their names, and the others are paired by name. */
function sourcePairs(before: Run, after: Run, texts: Texts): TextPair[] {
  const files = [before, after].flatMap(({ sources }, side) =>
    sources.map(({ path, hash }, at) => ({ key: at === 0 ? "" : basename(path), path, side, hash })),
  );
  return [...Map.groupBy(files, ({ key }) => key).values()].map((alike) => {
    const on = (wanted: number) =>
      alike.flatMap(({ side, hash }) => (side === wanted ? texts.text(hash) : [])).join("\n");
    return { title: [...new Set(alike.map(({ path }) => basename(path)))].join(" → "), before: on(0), after: on(1) };
  });
}

/** In C and PTX alike, a definition starts in the first column with its name, and ends with a `}` there. */
function definitionsOf(code: string, names: readonly string[]): string {
  const lines = code.split("\n");
  const definition = (name: string) => {
    const first = lines.findIndex(
      (line) => /^[\w.]/.test(line) && !line.endsWith(";") && line.match(/\w+(?=\()/g)?.includes(name),
    );
    const last = lines.findIndex((line, at) => at >= first && line.startsWith("}"));
    return first < 0 ? [] : lines.slice(first, last + 1);
  };
  return names.flatMap(definition).join("\n");
}
