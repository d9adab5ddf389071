/** The loops and branches around a block of a kernel, and so how often it runs. */
import { apply, type Formula, sumOver } from "./formula.ts";
import type { Certainty, Lane } from "./model.ts";
import { type Known, loopBit } from "./scalars.ts";

interface Level {
  /** A loop's iterations, or the chance that a branch is taken. */
  readonly width: Formula;
  /** The loops along which the width changes. */
  readonly loops: number;
  readonly certainty: Certainty;
  /** A `lane` is a loop whose iterations go to neighbouring threads. */
  readonly role: "lane" | "loop" | "branch";
}

/** Stands in for a length that depends on data, where lines are weighed against each other. */
const typicalLength = 32;

const certainties: readonly Certainty[] = ["unknown", "estimate"];

export class Scope {
  private readonly levels: readonly Level[];
  readonly times: Formula;
  readonly certainty: Certainty;

  constructor(levels: readonly Level[] = []) {
    this.levels = levels;
    this.times = levels.reduceRight((body: Formula, { width }, depth) => sumOver(depth, width, body), 1);
    this.certainty = certainties.find((least) => levels.some(({ certainty }) => certainty === least)) ?? "exact";
  }

  get depth(): number {
    return this.levels.length;
  }

  get hasLanes(): boolean {
    return this.levels.some(({ role }) => role === "lane");
  }

  inLoop({ formula, loops }: Known, role: "lane" | "loop" = "loop"): Scope {
    const certainty = formula === undefined ? "unknown" : "exact";
    const width = formula === undefined ? typicalLength : apply("max", formula, 0);
    return new Scope([...this.levels, { width, loops, certainty, role }]);
  }

  /** `chance` is the guess for a condition that depends on data. */
  inBranch({ formula, loops }: Known, isTaken: boolean, chance: number): Scope {
    const certainty = formula === undefined ? "estimate" : "exact";
    const width = formula === undefined ? chance : isTaken ? formula : apply("eq", formula, 0);
    return new Scope([...this.levels, { width, loops, certainty, role: "branch" }]);
  }

  /** How many values something can take that changes along the given loops. Nothing if a length is unknown. */
  distinct(along: number): Formula | undefined {
    const kept = this.levels.reduceRight((all, { loops }, depth) => (all & loopBit(depth) ? all | loops : all), along);
    const isKept = ({ role, loops }: Level, depth: number) =>
      role === "branch" ? (loops & ~kept) === 0 : (kept & loopBit(depth)) !== 0;
    if (this.levels.some((level, depth) => isKept(level, depth) && level.certainty === "unknown")) return undefined;
    return this.levels.reduceRight(
      (body: Formula, level, depth) => (isKept(level, depth) ? sumOver(depth, level.width, body) : body),
      1,
    );
  }

  /** For something that changes along the given loops. */
  directions(along: number): { lanes: Lane[]; innermost: Lane | undefined } {
    const all = this.levels.map(({ width }, depth) => ({ depth, width, moves: (along & loopBit(depth)) !== 0 }));
    return {
      lanes: all.filter(({ depth }) => this.levels[depth].role === "lane"),
      innermost: all.findLast(({ depth }) => this.levels[depth].role !== "branch"),
    };
  }
}
