/**
 * Kernel extraction: replaces the host's sweeps by kernels, with their memory allocated.
 *
 * A sweep becomes a nest, and `versions` decides how the nest runs. Loops that only walk through arrays run on the
 * device too, in one thread, where the host would have to wait for every element.
 */
import { previousVersion } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import { calleesOf, CallGraph } from "../core/call-graph.ts";
import { asArray, type Atom, type Definition, i64, is, isArray, type Statement, type Sweep } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasParallelism, isIndependent } from "../core/sweeps.ts";
import { contains } from "../core/traverse.ts";
import { HostAllocator } from "../memory/allocate.ts";
import { withoutDeadCode } from "../passes/dead-code.ts";
import { eachDefinition, type Pass, type PassContext, rewritten } from "../passes/pass.ts";
import { type Extraction, Host, type Version } from "./host.ts";
import { runsInThreads } from "./launch.ts";
import { copierAt, makeNest, type Nest, widthsOf } from "./nest.ts";
import { plainThreads } from "./threads.ts";
import { versions } from "./versions.ts";

export const extractKernels: Pass = {
  name: "extract-kernels",
  stage: "kernels",
  run(program, context) {
    const graph = new CallGraph(program);
    return eachDefinition(program, (definition) =>
      rewritten(definition, (b) => new Extractor(b, definition, context, graph)),
    );
  },
};

class Extractor extends HostAllocator implements Extraction {
  private readonly host: Host;
  private readonly graph: CallGraph;

  constructor(b: Builder, { body, signature }: Definition, context: PassContext, graph: CallGraph) {
    super(b, b.definitions, body, context.switches.coalescing);
    this.host = new Host(b, context, this, signature.name);
    this.graph = graph;
  }

  override emit(build: Version): readonly Atom[] {
    return this.block(withoutDeadCode(this.b.block(false, build)));
  }

  parallelise(nest: Nest): readonly Atom[] {
    return versions(this.host, nest, (stuck) => this.nestOnHost(stuck));
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    if (is(statement, "sweep")) return this.extract(statement);
    const walksArrays =
      is(statement, "loop") &&
      contains([statement], "index", "update") &&
      !contains([statement], "trace") &&
      !hasParallelism([statement]);
    return (walksArrays ? this.inOneThread(statement) : undefined) ?? super.rewrite(statement);
  }

  /** Copies in the host's variables as they are now, and leaves sweeps as they are. */
  private plainCopier(): Rewriter {
    return new Rewriter(this.b, this.substitution);
  }

  private callsHost(statement: Statement): boolean {
    return !calleesOf([statement]).every((name) => this.graph.runsOnDevice(name));
  }

  private extract(statement: Statement<Sweep>): readonly Atom[] {
    const { b } = this;
    const { operation, results } = statement;
    const copier = this.plainCopier();
    const targets = this.arrays(operation.targets);
    if (this.callsHost(statement)) return this.onHost(statement, "it calls a recursive function");
    if (isIndependent(operation) && !operation.sequential) {
      return this.parallelise(
        makeNest(b, [this.atom(operation.width)], targets, ([index]) => copier.iteration(statement, index).rows),
      );
    }
    const own = results.slice(targets.length);
    const nest = makeNest(b, [i64(1)], targets, () => {
      copier.statement({ ...statement, results: own, operation: { ...operation, targets: [] } });
      return copier.atoms(own);
    });
    if (operation.sequential && (hasParallelism([statement]) || !runsInThreads(this.host, nest)))
      return this.onHost(statement);
    const onHost = () =>
      this.onHost(statement, irregular).map((value, at) => (at < targets.length ? value : this.asRow(value)));
    const yielded = operation.sequential ? plainThreads(this.host, nest) : versions(this.host, nest, onHost);
    return yielded.map((value, at) => (at < targets.length ? value : b.index(value, [i64(0)])));
  }

  private asRow(value: Atom): Atom {
    const { b } = this;
    return isArray(value)
      ? b.reshape(this.laidOut(value, "dense"), [i64(1), ...value.shape])
      : b.literal(value, [value]);
  }

  private onHost(statement: Statement<Sweep>, why?: string): readonly Atom[] {
    if (why) this.host.remark(`runs as a loop on the host: ${why}`, false);
    const loop = { ...statement, operation: { ...statement.operation, sequential: true } };
    const staged = this.b.block(false, () => this.plainCopier().block({ statements: [loop], results: loop.results }));
    for (const each of staged.statements) {
      if (is(each, "sweep")) this.bind(each.results, this.sweep(each));
      else this.statement(each);
    }
    return this.atoms(staged.results);
  }

  private nestOnHost(nest: Nest): readonly Atom[] {
    const { b } = this;
    this.host.remark(`runs as a loop on the host: ${irregular}`, false);
    const widths = widthsOf(nest);
    const level = (indices: Atom[]): readonly Atom[] =>
      indices.length === widths.length
        ? copierAt(b, nest, indices).block(nest.body)
        : b.sweep(
            { width: widths[indices.length], sequential: true, targets: indices.length === 0 ? nest.targets : [] },
            (index) => level([...indices, index]),
          );
    return this.emit(() => level([]));
  }

  /** An array that the loop updates in place is a target of the kernel. */
  private inOneThread(statement: Statement): readonly Atom[] | undefined {
    const { b } = this;
    if (this.callsHost(statement)) return undefined;
    const copier = this.plainCopier();
    const staged = b.block(false, () => copier.block({ statements: [statement], results: statement.results }));
    const updated = staged.results.map((result) => previousVersion(b.definitions, result));
    const targets = updated.flatMap((array) => (array ? [asArray(array)] : []));
    if (!targets.every((target) => b.depthOf(target) <= b.depth)) return undefined;
    const nest = makeNest(b, [i64(1)], targets, () => {
      const inner = new Rewriter(b);
      inner.bind(
        targets,
        targets.map((target) => b.opaque(target)),
      );
      return inner.block(staged).filter((value, at) => {
        const target = updated[at];
        if (target) b.accumulate([asArray(target)], [], [value]);
        return !target;
      });
    });
    if (!runsInThreads(this.host, nest)) return undefined;
    const yielded = [...plainThreads(this.host, nest)];
    const arrays = yielded.splice(0, targets.length);
    let [nextArray, nextRow] = [0, 0];
    return updated.map((target) => (target ? arrays[nextArray++] : b.index(yielded[nextRow++], [i64(0)])));
  }
}

const irregular = "its iterations need arrays of sizes that the host cannot bound";
