/**
 * What each start-up snapshot holds beside the parser of the command line. A larger heap takes longer to load, so
 * commands share one only if they run much the same code. No module here may read its surroundings as it loads.
 */

export interface Preload {
  /** A colon may follow a name, and then a pattern for the next word. The first name has none. */
  readonly commands: readonly string[];
  readonly load: () => Promise<unknown>;
}

/** The prelude is checked as it is used. These take the longest, and most programs use them. */
const common = "i32.sum i64.sum f32.sum f64.sum map map2 reduce scan iota replicate tabulate zip transpose".split(" ");
const usingCommon = common.map((name) => `def use = ${name}`).join("\n");

const checker = async () =>
  (await import("../compiler/driver/sources.ts")).checkFile("use.fut", { "use.fut": usingCommon });
const runtime = async () => (await import("../compiler/driver/runtime.ts")).hashOfRuntime();

export const preloads: Readonly<Record<string, Preload>> = {
  others: { commands: [], load: () => Promise.all([import("./commands/families.ts"), import("./program.ts")]) },
  compiling: {
    commands: ["c", "multicore", "opencl", "cuda", "dev"],
    load: () => Promise.all([checker(), runtime(), import("./compile.ts"), import("./dev.ts")]),
  },
  testing: { commands: ["test"], load: () => Promise.all([checker(), runtime(), import("./test.ts")]) },
  checking: {
    commands: ["check", "query", "run", "eval"],
    load: () => Promise.all([checker(), import("./check.ts"), import("./run.ts"), import("./eval.ts")]),
  },
  syntax: {
    commands: ["check-syntax", "imports", "defs", "hash", "tokens", "fmt", "pkg"],
    load: () => Promise.all([import("./syntax.ts"), import("./fmt.ts"), import("./pkg.ts")]),
  },
  data: {
    commands: ["dataset", "datacmp", "dataget"],
    load: () => Promise.all([import("./data/dataset.ts"), import("./data/datacmp.ts"), import("./data/dataget.ts")]),
  },
  scripting: {
    commands: ["script", "literate", "bench", "explain"],
    load: () =>
      Promise.all([
        ...[checker(), runtime(), import("./script.ts"), import("./literate.ts")],
        ...[import("./bench/bench.ts"), import("./explain.ts")],
      ]),
  },
  results: {
    commands: ["benchcmp", "profile:*.json"],
    load: () => Promise.all([import("./bench/profile-folder.ts"), import("./bench/benchcmp.ts")]),
  },
  profiling: {
    commands: ["profile"],
    load: () => Promise.all([checker(), import("./profile.ts"), runtime(), import("../profiles/targets/adding.ts")]),
  },
};
