/** `kenaz dev`. Its options come from the pipeline, so they are declared here, and only when they are wanted. */
import { type Command, Option } from "commander";
import { compileProgram, runPasses } from "../compiler/compile.ts";
import { fusionGraph } from "../compiler/core/graph.ts";
import { printProgram } from "../compiler/core/print.ts";
import { chosenSwitches } from "../compiler/driver/switches.ts";
import { allPasses, checkOrder, inputStage, passNamed } from "../compiler/pass-choice.ts";
import type { Pass } from "../compiler/passes/pass.ts";
import { pipelines } from "../compiler/pipeline.ts";
import { type Backend, backends, isCpu } from "../compiler/program-map.ts";
import { verifyPass } from "../compiler/verify-pass.ts";
import { RunError } from "../profiles/failure.ts";
import { check } from "./check.ts";
import { withSource } from "./commands/declaration.ts";
import { passNames, withPassFlags } from "./commands/passes.ts";
import type { CompileOptions } from "./compile.ts";
import { watchingPasses } from "./pass-log.ts";

interface DevOptions extends CompileOptions {
  readonly backend?: Backend;
  readonly fusionGraph?: true;
}

const aliases = { "-e": "simplify", "--inline-aggr": "inline" };
const targets: Readonly<Record<string, readonly [action: string, backend: Backend]>> = {
  seq: ["seq", "c"],
  mc: ["multicore", "multicore"],
  gpu: ["gpu", "cuda"],
};

/** On a GPU, memory comes with the kernels, so there the part "before memory" ends with their extraction. */
function beforeMemory(backend: Backend): readonly Pass[] {
  const end = pipelines[backend].findIndex(({ stage }) => stage !== "parallel");
  return pipelines[backend].slice(0, isCpu(backend) ? end : end + 1);
}

/** What the flags ask for, in their order. */
class Plan {
  readonly passes: Pass[] = [];
  pipelineBackend: Backend | undefined;
  impBackend: Backend | undefined;
}

export function declareDev(command: Command): void {
  const plan = new Plan();
  const flag = (name: string, description: string, act: () => void, conflicts: string[] = []) => {
    const option = new Option(name, description).conflicts(conflicts);
    command.addOption(option).on(`option:${option.name()}`, act);
  };
  withPassFlags(withSource(command));
  command.on("option:passes", (list: string) => plan.passes.push(...passNames(list).map(passNamed)));

  command.optionsGroup("Passes, which run in the order given:");
  for (const [name, pass] of allPasses) {
    const stages = [...new Set([inputStage(pass), pass.stage])];
    flag(`--${name}`, `stage: ${stages.join(" to ")}`, () => plan.passes.push(pass));
  }
  for (const [alias, name] of Object.entries(aliases))
    flag(alias, `the same as --${name}`, () => plan.passes.push(passNamed(name)));

  command.optionsGroup("Pipelines:");
  for (const [name, [, backend]] of Object.entries(targets)) {
    const add = (passes: readonly Pass[]) => () => {
      plan.passes.push(...passes);
      plan.pipelineBackend = backend;
    };
    flag(
      `--${name}`,
      `the passes for ${backend}, ${isCpu(backend) ? "before allocation" : "until it has kernels"}`,
      add(beforeMemory(backend)),
    );
    flag(`--${name}-mem`, `all the passes for ${backend}`, add(pipelines[backend]));
  }

  command.optionsGroup("Actions, in place of printing the IR:");
  const actions = ["backend", "fusionGraph", "compileImpSeq", "compileImpMulticore", "compileImpGpu"];
  for (const [action, backend] of Object.values(targets)) {
    const others = actions.filter((other) => other.toLowerCase() !== `compileimp${action}`);
    flag(`--compile-imp-${action}`, `print the ImpCode for ${backend}`, () => (plan.impBackend = backend), others);
  }
  command
    .addOption(new Option("--fusion-graph", "print the flow of arrays, for GraphViz").conflicts("backend"))
    .addOption(new Option("--backend <name>", "build an executable").choices(backends))
    .option("-o <executable>", "where --backend writes it")
    .action((path: string, options: DevOptions) => dev(path, plan, options));
}

async function dev(path: string, plan: Plan, options: DevOptions): Promise<void> {
  const { without = [] } = options;
  const dropped = without.map(passNamed);
  const passes = plan.passes.filter((pass) => !dropped.includes(pass));
  const order = passes.map(({ name }) => name);
  if (options.backend)
    return (await import("./compile.ts")).compile(path, options.backend, { ...options, passes: order });
  if (options.o) throw new RunError("input", "-o needs --backend. Other output goes to standard output.");

  const likely = passes.some(({ stage }) => stage === "kernels") ? "cuda" : "c";
  const backend = plan.impBackend ?? plan.pipelineBackend ?? likely;
  checkOrder(passes, backend);
  await watchingPasses(path, options, (observe = verifyPass) => {
    const [checked, settings] = [check(path, options), { observe, switches: chosenSwitches() }];
    if (plan.impBackend) {
      const { deviceCode, hostCode } = compileProgram(checked, backend, { ...settings, passes: { order, without } });
      process.stdout.write(deviceCode + hostCode);
    } else {
      process.stdout.write(
        (options.fusionGraph ? fusionGraph : printProgram)(runPasses(checked, backend, passes, settings)),
      );
    }
  });
}
