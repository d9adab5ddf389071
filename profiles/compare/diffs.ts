/** The texts of two runs to show side by side: their sources, or the code that was made of them. */
import { basename } from "node:path";
import { isCpu } from "../../compiler/program-map.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";
import type { Texts } from "./comparison.ts";
import { normalisePair } from "./normalise.ts";
import type { DiffOutcome, DiffSubject, KernelMatch, TextPair } from "./shapes.ts";
import { listKernels } from "./words.ts";

type DiffStore = Pick<Store, "text" | "part">;
type Kernels = Pick<KernelMatch, "before" | "after">;

export interface DiffRequest {
  readonly subject: DiffSubject;
  /** Kernel source and PTX give a pair for each. */
  readonly kernels: readonly Kernels[];
}

const titles = { ir: "IR", kernel: "kernel source", ptx: "PTX" };

/** On a processor, kernels are part of the host's code, which is then compared whole as the IR is. */
function codeOf(run: Run, store: DiffStore, subject: keyof typeof titles): { code?: string; isWhole: boolean } {
  if (subject === "ir") return { code: store.part(run.id, "ir"), isWhole: true };
  const wanted = subject === "ptx" ? "ptx" : isCpu(run.backend) ? "host" : "device";
  const dump = run.code.find(({ kind }) => kind === wanted);
  return { code: dump && store.text(dump.hash), isWhole: wanted === "host" };
}

export function diffRuns(before: Run, after: Run, store: DiffStore, { subject, kernels }: DiffRequest): DiffOutcome {
  if (subject === "source") return { pairs: sourcePairs(before, after, store) };
  const [old, recent] = [codeOf(before, store, subject), codeOf(after, store, subject)];
  if (!old.code || !recent.code) {
    const lacking = old.code ? `Run #${after.id} has no` : recent.code ? `Run #${before.id} has no` : "Neither run has";
    return { absence: `${lacking} ${titles[subject]}.` };
  }
  const isWhole = old.isWhole || recent.isWhole;
  const pieceOf = (run: Run, code = "", names: readonly string[]) => {
    const symbols = names.map((name) => run.kernels.find((it) => it.name === name)?.resources?.symbol ?? name);
    return { code: isWhole ? code : definitionsOf(code, symbols), kernels: symbols };
  };
  const pairOf = (title: string, names: Kernels): TextPair => {
    const [was, is] = normalisePair(pieceOf(before, old.code, names.before), pieceOf(after, recent.code, names.after));
    return { title, before: was, after: is };
  };
  if (isWhole) return { pairs: [pairOf(subject === "ir" ? "IR" : "Generated code", { before: [], after: [] })] };
  return { pairs: kernels.map((names) => pairOf(`${listKernels(names.before)} → ${listKernels(names.after)}`, names)) };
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
