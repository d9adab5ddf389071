/** Divides kernels' time among source lines, functions and chains of calls. */
import type { SourceExpression } from "../../compiler/program-map.ts";
import type { KernelStatistics } from "../run.ts";
import type { Analysis, Frame, Group, LineCost, LineShare } from "./shapes.ts";
import { greatest, total } from "./sums.ts";

/** A kernel's time in one expression, reached by one chain of calls. */
interface Portion {
  readonly kernel: number;
  readonly us: number;
  readonly operations?: number;
  /** The expression and the calls that led to it, innermost first. Empty if the kernel has no source. */
  readonly chain: readonly SourceExpression[];
}

/** Where `kenaz pkg` puts packages. */
const inPackage = /\/lib\/[^/.]+\.[^/]+\//;

/** The frames in the user's own files, if there are any. */
export function chainOf(source: SourceExpression): SourceExpression[] {
  const frames = [source, ...source.callers].map((frame) => ({ ...frame, callers: [] }));
  const own = frames.filter(({ file }) => !inPackage.test(file));
  return own.length > 0 ? own : frames;
}

function portionsOf(kernels: readonly KernelStatistics[]): Portion[] {
  return kernels.flatMap(({ work, sources, totalUs }, kernel): Portion[] => {
    const lines: readonly LineShare[] = work?.lines.length
      ? work.lines
      : sources.slice(0, 1).map((source) => ({ source, share: 1 }));
    if (lines.length === 0) return [{ kernel, us: totalUs, chain: [] }];
    return lines.map(({ source, share, operations }) => ({
      kernel,
      us: share * totalUs,
      operations,
      chain: chainOf(source),
    }));
  });
}

const timeOf = (portions: readonly Portion[]) => total(portions, ({ us }) => us);
const lineOf = ({ file, line }: SourceExpression) => `${file}:${line}`;
const costliestFirst = <Item>(items: Item[], us: (item: Item) => number) => items.sort((a, b) => us(b) - us(a));

export class Attribution {
  readonly #kernels: readonly KernelStatistics[];
  readonly #portions: readonly Portion[];

  constructor(kernels: readonly KernelStatistics[]) {
    this.#kernels = kernels;
    this.#portions = portionsOf(kernels);
  }

  #byKernel(portions: readonly Portion[]): LineCost["kernels"] {
    const groups = [...Map.groupBy(portions, ({ kernel }) => kernel)];
    return costliestFirst(
      groups.map(([kernel, own]) => ({ kernel, us: timeOf(own) })),
      ({ us }) => us,
    );
  }

  /** Whole kernels are measured, and parts of them estimated. */
  #isEstimate(portions: readonly Portion[]): boolean {
    return this.#byKernel(portions).some(({ kernel, us }) => us > 0 && us < 0.9999 * this.#kernels[kernel].totalUs);
  }

  /** Each fused expression is listed, also one that has no work of its own. */
  get #withFused(): Portion[] {
    const fused = this.#kernels.flatMap(({ sources }, kernel) =>
      sources.map((source) => ({ kernel, us: 0, chain: chainOf(source).slice(0, 1) })),
    );
    return [...this.#portions, ...fused];
  }

  get kernelLines(): Analysis["kernelLines"] {
    const placed = Map.groupBy(
      this.#withFused.filter(({ chain }) => chain.length > 0),
      ({ kernel }) => kernel,
    );
    return this.#kernels.map(({ totalUs }, kernel) => {
      const byLine = Map.groupBy(placed.get(kernel) ?? [], ({ chain }) => lineOf(chain[0]));
      const lines = [...byLine.values()].map((own) => ({ source: own[0].chain[0], share: timeOf(own) / totalUs || 0 }));
      return costliestFirst(lines, ({ share }) => share);
    });
  }

  get lines(): LineCost[] {
    const visits = this.#withFused.flatMap((portion) =>
      [...Map.groupBy(portion.chain, lineOf)].map(([line, [source]], depth) => ({ ...portion, line, source, depth })),
    );
    const lines = [...Map.groupBy(visits, ({ line }) => line).values()].map((all) => {
      const own = all.filter(({ depth }) => depth === 0);
      const isCounted = own.every(({ us, operations }) => us === 0 || operations !== undefined);
      return {
        source: (greatest(own, ({ us }) => us) ?? all[0]).source,
        selfUs: timeOf(own),
        totalUs: timeOf(all),
        ...(isCounted && { operations: total(own, ({ operations = 0 }) => operations) }),
        isEstimate: this.#isEstimate(timeOf(own) > 0 ? own : all),
        kernels: this.#byKernel(all),
      };
    });
    return lines.sort((a, b) => b.selfUs - a.selfUs || b.totalUs - a.totalUs);
  }

  get groups(): Analysis["groups"] {
    const groupedBy = (nameOf: (portion: Portion) => string) => {
      const groups = [...Map.groupBy(this.#portions, nameOf)].map(([name, own]): Group => {
        const kernels = this.#byKernel(own).map(({ kernel }) => kernel);
        return {
          name,
          kernels,
          launches: total(kernels, (kernel) => this.#kernels[kernel].launches),
          totalUs: timeOf(own),
          share: timeOf(own) / timeOf(this.#portions) || 0,
          isEstimate: this.#isEstimate(own),
          source: greatest(own, ({ us }) => us)?.chain.at(0),
        };
      });
      return costliestFirst(groups, ({ totalUs }) => totalUs);
    };
    return {
      function: groupedBy(({ chain, kernel }) => chain.at(0)?.definition ?? this.#kernels[kernel].name),
      kind: groupedBy(({ kernel }) => this.#kernels[kernel].kind),
    };
  }

  flame(entry: string): Frame {
    const stacks = this.#portions.map((portion) => ({ ...portion, calls: callsOf(portion.chain, entry) }));
    const frame = (name: string, source: Frame["source"], within: typeof stacks, depth: number): Frame => {
      const branches = Map.groupBy(within, ({ calls, kernel }) => calls.at(depth)?.name ?? kernel);
      const children = [...branches].map(([key, own]): Frame => {
        const { calls, chain } = greatest(own, ({ us }) => us) ?? own[0];
        if (typeof key === "string") return frame(key, calls[depth].site, own, depth + 1);
        const leaf = { us: timeOf(own), isEstimate: this.#isEstimate(own), source: chain.at(0), children: [] };
        return { name: this.#kernels[key].name, kernel: key, ...leaf };
      });
      costliestFirst(children, ({ us }) => us);
      return { name, us: timeOf(within), isEstimate: this.#isEstimate(within), source, children };
    };
    return frame(entry, undefined, stacks, 0);
  }
}

/** The functions below the entry point, outermost first. A lambda is part of the function that holds it. */
function callsOf(chain: readonly SourceExpression[], entry: string): { name: string; site: SourceExpression }[] {
  return chain.toReversed().flatMap((frame, at, frames) => {
    const site = frames[at - 1];
    return frame.definition === (site?.definition ?? entry) ? [] : [{ name: frame.definition, site: site ?? frame }];
  });
}
