/**
 * Finds the fastest settings, one parameter at a time, until none gains.
 *
 * A threshold matters only where it changes which kernels are launched, and that changes at few values. So its two
 * extremes are tried first, and the values between are found by halving, only if an extreme gives hope.
 */
import { quartiles } from "../statistics.ts";
import type { Search, Settings, Trial, TunedParameter } from "./shapes.ts";

export interface Parameter extends TunedParameter {
  /** In rising order. */
  readonly candidates: readonly number[];
  /** Those that it chooses or shapes, if known. */
  readonly kernels?: readonly number[];
}

/** What one process did with one input. */
export interface Outcome {
  /** Infinite if there was a problem. */
  readonly timeUs: number;
  readonly problem?: string;
  /** Equal for two outcomes only if they did the same work in the same way. */
  readonly route: string;
  /** Of each kernel that ran. */
  readonly launches: ReadonlyMap<number, { readonly count: number; readonly us: number }>;
}

export type Probe = (input: number, settings: Settings) => Promise<Outcome>;

export interface Found extends Search {
  readonly settings: Settings;
  readonly defaultsUs: readonly number[];
  readonly tunedUs: readonly number[];
  readonly speedup: number;
}

interface Candidate {
  readonly value: number;
  /** One for each input. */
  readonly outcomes: readonly Outcome[];
}

/** Less than this is within what processes differ by, or not worth a departure from the defaults. */
const leastGain = 1.03;
/** One pair of processes is enough to confirm this much. */
const clearGain = 1.25;
const mostRounds = 3;
const rematchProcesses = 3;

const isThreshold = ({ kind }: Parameter) => kind === "threshold";
const timesOf = (outcomes: readonly Outcome[]) => outcomes.map(({ timeUs }) => timeUs);
const routeOf = (outcomes: readonly Outcome[]) => outcomes.map(({ route }) => route).join("|");
const speedupOf = (before: readonly number[], after: readonly number[]): number =>
  Math.exp(before.reduce((sum, us, input) => sum + Math.log(us / after[input]), 0) / before.length);

export class Searcher {
  readonly #parameters: readonly Parameter[];
  readonly #probe: Probe;
  readonly #defaults: readonly Outcome[];
  readonly #onProgress: (message: string, search: Search) => void;
  readonly #trials: Trial[] = [];
  /** For each parameter that was searched, the best settings when that ended. */
  readonly #searched = new Map<Parameter, Settings>();
  #best: Settings = {};
  #outcomes: readonly Outcome[];
  /** Of the best settings over the defaults. */
  #speedup = 1;

  constructor(
    parameters: readonly Parameter[],
    probe: Probe,
    defaults: readonly Outcome[],
    onProgress: (message: string, search: Search) => void,
  ) {
    // Thresholds choose the kernels that sizes then shape.
    this.#parameters = parameters.toSorted((a, b) => Number(isThreshold(b)) - Number(isThreshold(a)));
    this.#probe = probe;
    this.#defaults = this.#outcomes = defaults;
    this.#onProgress = onProgress;
  }

  async run(): Promise<Found> {
    for (let round = 0; round < mostRounds; round++) {
      for (const parameter of this.#parameters) {
        const isSettled = this.#searched.get(parameter) === this.#best;
        if (!isSettled && this.#outcomes.some((outcome) => shareOf(parameter, outcome) >= 1 - 1 / leastGain))
          await this.#improve(parameter);
      }
    }
    if (this.#speedup > 1) {
      this.#report("Measuring the best settings beside the defaults");
      const [defaultsUs, tunedUs] = await this.#rematch({}, this.#best);
      const speedup = speedupOf(defaultsUs, tunedUs);
      if (speedup >= leastGain) return { ...this.#search, settings: this.#best, defaultsUs, tunedUs, speedup };
      this.#best = {};
    }
    const defaultsUs = timesOf(this.#defaults);
    return { ...this.#search, settings: {}, defaultsUs, tunedUs: defaultsUs, speedup: 1 };
  }

  get #search(): Search {
    const searched = [...this.#searched.keys()];
    const parameters = searched.map(({ name, kind, initial }) => ({ name, kind, initial, value: this.#best[name] }));
    return { parameters, trials: [...this.#trials] };
  }

  #report(message: string): void {
    this.#onProgress(message, this.#search);
  }

  async #improve(parameter: Parameter): Promise<void> {
    const { name } = parameter;
    this.#searched.set(parameter, this.#best);
    this.#report(`Trying ${name}`);
    const candidates = await (isThreshold(parameter) ? this.#routes(parameter) : this.#sizes(parameter));
    const gains = candidates.map(({ outcomes }) => this.#gainOf(outcomes));
    const winner = gains.indexOf(Math.max(leastGain, ...gains));
    const settings = { ...this.#best, [name]: candidates[winner]?.value };
    const rematch = winner < 0 ? undefined : await this.#rematch(this.#best, settings, clearGain);
    if (rematch) gains[winner] = speedupOf(...rematch);
    const kept = gains[winner] >= leastGain ? winner : undefined;
    for (const [at, { value, outcomes }] of candidates.entries()) {
      const problem = outcomes.find(({ problem }) => problem)?.problem;
      const result =
        gains[at] > 0 ? { speedup: this.#speedup * gains[at] } : { problem: problem ?? "failed on a repeat" };
      this.#trials.push({ parameter: name, value, ...result, isKept: at === kept });
    }
    if (kept === undefined || !rematch) return;
    this.#speedup *= gains[kept];
    this.#outcomes = candidates[kept].outcomes.map((outcome, input) => ({ ...outcome, timeUs: rematch[1][input] }));
    this.#searched.set(parameter, (this.#best = settings));
  }

  /** Each input's time under both settings, from processes that take turns, so that drift favours neither. */
  async #rematch(first: Settings, second: Settings, enough = Infinity): Promise<[number[], number[]]> {
    const samples = [first, second].map(() => this.#outcomes.map((): number[] => []));
    const typical = (us: readonly number[]) => (us.includes(Infinity) ? Infinity : quartiles(us).median);
    for (let turn = 1; ; turn++) {
      for (const input of this.#outcomes.keys()) {
        for (const [side, settings] of [first, second].entries())
          samples[side][input].push((await this.#probe(input, settings)).timeUs);
      }
      const [before, after] = samples.map((inputs) => inputs.map(typical));
      if (turn === rematchProcesses || speedupOf(before, after) >= enough) return [before, after];
    }
  }

  #valueOf({ name, initial = 0 }: Parameter): number {
    return this.#best[name] ?? initial;
  }

  #gainOf(outcomes: readonly Outcome[]): number {
    return speedupOf(timesOf(this.#outcomes), timesOf(outcomes));
  }

  /** An input that takes a route that it has taken before gets that outcome, so its noise cannot pass for a gain. */
  #prober(parameter: Parameter, input: number): (value: number) => Promise<Outcome> {
    const current = this.#outcomes[input];
    const byRoute = new Map([[current.route, current]]);
    return async (value) => {
      if (shareOf(parameter, current) === 0) return current;
      const outcome = await this.#probe(input, { ...this.#best, [parameter.name]: value });
      if (!isThreshold(parameter)) return outcome;
      const earliest = byRoute.get(outcome.route) ?? outcome;
      byRoute.set(outcome.route, earliest);
      return earliest;
    };
  }

  /** Outwards from the present value, on each side until it gets slower. */
  async #sizes(parameter: Parameter): Promise<Candidate[]> {
    const [present, values] = [this.#valueOf(parameter), parameter.candidates];
    const candidates: Candidate[] = [];
    for (const side of [values.filter((it) => it < present).reverse(), values.filter((it) => it > present)]) {
      for (const value of side) {
        const outcomes: Outcome[] = [];
        for (const input of this.#outcomes.keys()) outcomes.push(await this.#prober(parameter, input)(value));
        candidates.push({ value, outcomes });
        if (this.#gainOf(outcomes) * leastGain < 1) break;
      }
    }
    return candidates.sort((a, b) => a.value - b.value);
  }

  /** One value for each way that the inputs can go, other than the present one, and as near to that as can be. */
  async #routes(parameter: Parameter): Promise<Candidate[]> {
    const { candidates: ladder } = parameter;
    const [top, now] = [ladder.length - 1, ladder.indexOf(this.#valueOf(parameter))];
    const inputs: { probe: (value: number) => Promise<Outcome>; rungs: Outcome[]; isHopeful: boolean }[] = [];
    for (const [input, current] of this.#outcomes.entries()) {
      const probe = this.#prober(parameter, input);
      const rungs = Array<Outcome>(ladder.length);
      [rungs[0], rungs[top]] = [await probe(ladder[0]), await probe(ladder[top])];
      if (now >= 0) rungs[now] = current;
      inputs.push({ probe, rungs, isHopeful: givesHope(current, rungs[0], rungs[top]) });
    }
    const isHopeful = inputs.some(({ isHopeful }) => isHopeful);
    for (const { probe, rungs } of isHopeful ? inputs : []) {
      for (const [low, high] of [
        [0, Math.max(now, 0)],
        [Math.max(now, 0), top],
      ])
        await fill(rungs, low, high, (rung) => probe(ladder[rung]));
    }

    const known = isHopeful ? [...ladder.keys()] : [0, top];
    const all = known.map((rung) => ({ value: ladder[rung], outcomes: inputs.map(({ rungs }) => rungs[rung]) }));
    const byRoute = Map.groupBy(all, ({ outcomes }) => routeOf(outcomes));
    const present = byRoute.get(routeOf(this.#outcomes));
    const others = [...byRoute.values()].filter((alike) => alike !== present);
    return others.map((alike) => alike[present && alike[0].value < present[0].value ? alike.length - 1 : 0]);
  }
}

/** The most of the kernels' time that the parameter could save. */
function shareOf({ kernels }: Parameter, { launches }: Outcome): number {
  const timeIn = (some: readonly number[]) => some.reduce((sum, kernel) => sum + (launches.get(kernel)?.us ?? 0), 0);
  return kernels ? timeIn(kernels) / timeIn([...launches.keys()]) || 0 : 1;
}

/** In a loop, sizes may vary, so a value in between may beat both extremes. */
function givesHope(current: Outcome, lowest: Outcome, highest: Outcome): boolean {
  const isLooping = [...current.launches.values()].some(({ count }) => count > 1);
  return isLooping || Math.min(lowest.timeUs, highest.timeUs) * leastGain < current.timeUs;
}

/** Gives an outcome to each rung between two that have one. Where the two agree, so do all between. */
async function fill(rungs: Outcome[], low: number, high: number, probe: (rung: number) => Promise<Outcome>) {
  if (rungs[low].route === rungs[high].route) rungs.fill(rungs[low], low, high);
  else if (high - low > 1) {
    const middle = (low + high) >> 1;
    rungs[middle] = await probe(middle);
    await fill(rungs, low, middle, probe);
    await fill(rungs, middle, high, probe);
  }
}
