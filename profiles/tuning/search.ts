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
  /** How often each kernel was launched. */
  readonly launches: ReadonlyMap<number, number>;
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
const mostRounds = 3;
const rematchProcesses = 3;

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
    this.#parameters = parameters;
    this.#probe = probe;
    this.#defaults = this.#outcomes = defaults;
    this.#onProgress = onProgress;
  }

  async run(): Promise<Found> {
    for (let round = 0; round < mostRounds; round++) {
      for (const parameter of this.#parameters) {
        const isSettled = this.#searched.get(parameter) === this.#best;
        if (!isSettled && this.#outcomes.some((outcome) => bearsOn(parameter, outcome))) await this.#improve(parameter);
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
    const candidates = await (parameter.kind === "threshold" ? this.#routes(parameter) : this.#sizes(parameter));
    const gains = candidates.map(({ outcomes }) => speedupOf(timesOf(this.#outcomes), timesOf(outcomes)));
    const winner = gains.indexOf(Math.max(leastGain, ...gains));
    const settings = { ...this.#best, [name]: candidates[winner]?.value };
    const rematch = winner < 0 ? undefined : await this.#rematch(this.#best, settings);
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
  async #rematch(first: Settings, second: Settings): Promise<[number[], number[]]> {
    const times: [number[], number[]] = [[], []];
    for (const input of this.#outcomes.keys()) {
      const samples: [number[], number[]] = [[], []];
      for (let turn = 0; turn < 2 * rematchProcesses; turn++) {
        samples[turn % 2].push((await this.#probe(input, turn % 2 ? second : first)).timeUs);
      }
      for (const [side, us] of samples.entries())
        times[side].push(us.includes(Infinity) ? Infinity : quartiles(us).median);
    }
    return times;
  }

  /** An input that takes a route that it has taken before gets that outcome, so its noise cannot pass for a gain. */
  #prober(parameter: Parameter, input: number): (value: number) => Promise<Outcome> {
    const current = this.#outcomes[input];
    const byRoute = new Map([[current.route, current]]);
    return async (value) => {
      if (!bearsOn(parameter, current)) return current;
      const outcome = await this.#probe(input, { ...this.#best, [parameter.name]: value });
      if (parameter.kind !== "threshold") return outcome;
      const earliest = byRoute.get(outcome.route) ?? outcome;
      byRoute.set(outcome.route, earliest);
      return earliest;
    };
  }

  async #sizes(parameter: Parameter): Promise<Candidate[]> {
    const candidates: Candidate[] = [];
    for (const value of parameter.candidates) {
      if (value === (this.#best[parameter.name] ?? parameter.initial)) continue;
      const outcomes: Outcome[] = [];
      for (const input of this.#outcomes.keys()) outcomes.push(await this.#prober(parameter, input)(value));
      candidates.push({ value, outcomes });
    }
    return candidates;
  }

  /** One value for each way that the inputs can go, other than the present one, and as near to that as can be. */
  async #routes(parameter: Parameter): Promise<Candidate[]> {
    const { candidates: ladder } = parameter;
    const top = ladder.length - 1;
    const inputs: { probe: (value: number) => Promise<Outcome>; rungs: Outcome[]; isHopeful: boolean }[] = [];
    for (const [input, current] of this.#outcomes.entries()) {
      const probe = this.#prober(parameter, input);
      const rungs = Array<Outcome>(ladder.length);
      [rungs[0], rungs[top]] = [await probe(ladder[0]), await probe(ladder[top])];
      inputs.push({ probe, rungs, isHopeful: givesHope(current, rungs[0], rungs[top]) });
    }
    const isHopeful = inputs.some(({ isHopeful }) => isHopeful);
    if (isHopeful) for (const { probe, rungs } of inputs) await fill(rungs, 0, top, (rung) => probe(ladder[rung]));

    const known = isHopeful ? [...ladder.keys()] : [0, top];
    const all = known.map((rung) => ({ value: ladder[rung], outcomes: inputs.map(({ rungs }) => rungs[rung]) }));
    const byRoute = Map.groupBy(all, ({ outcomes }) => routeOf(outcomes));
    const present = byRoute.get(routeOf(this.#outcomes));
    const others = [...byRoute.values()].filter((alike) => alike !== present);
    return others.map((alike) => alike[present && alike[0].value < present[0].value ? alike.length - 1 : 0]);
  }
}

const bearsOn = ({ kernels }: Parameter, { launches }: Outcome): boolean =>
  kernels?.some((kernel) => launches.has(kernel)) ?? true;

/** In a loop, sizes may vary, so a value in between may beat both extremes. */
function givesHope(current: Outcome, lowest: Outcome, highest: Outcome): boolean {
  const isLooping = [...current.launches.values()].some((count) => count > 1);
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
