/** ImpCode for a function on the host. On a CPU back end that is all the code; on the others it launches kernels. */
import { previousVersion } from "../core/aliases.ts";
import {
  type Atom,
  type Block,
  type Branch,
  type Definition,
  is,
  isArray,
  type Loop,
  type Operation,
  type Origin,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { freeIn, nestedIn } from "../core/traverse.ts";
import { asSweep } from "../costs/loops.ts";
import type { CostNotes } from "../costs/notes.ts";
import { type Backend, isCpu, type Tunable } from "../program-map.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import type { Bindings } from "./bindings.ts";
import { Buffers, context } from "./buffers.ts";
import type { Argument, Element, Expression, FunctionCode, Memory, Passed, Scalar } from "./code.ts";
import { describe } from "./describe.ts";
import { generateKernel } from "./kernels/kernel.ts";
import { embeddedLiterals } from "./kernels/literals.ts";
import { type Carrier, functionName, SequentialGenerator } from "./sequential.ts";
import type { Tables } from "./tables.ts";
import { rowMajor } from "./views.ts";
import { address, at, call, integer, load, product, reference, word } from "./writer.ts";

export interface HostOptions {
  readonly backend: Backend;
  readonly reusesMemory: boolean;
  /** Whether any kernel of the program can fail. */
  readonly kernelsCanFail: boolean;
  /** Whether the function can be called from within a kernel of a CPU back end. */
  readonly isInKernel: boolean;
  readonly costs: CostNotes | undefined;
}

export class HostGenerator extends SequentialGenerator {
  readonly buffers: Buffers;
  readonly options: HostOptions;
  private isInKernel: boolean;
  private name = "";
  private embedded: ReadonlySet<Variable> = new Set();
  /** The contents of the arrays that each kernel declares for itself. */
  readonly literals = new Map<Memory, readonly Expression[]>();

  constructor(bindings: Bindings, tables: Tables, options: HostOptions) {
    super(bindings, tables);
    this.buffers = new Buffers(this.w, bindings, tables, options.reusesMemory);
    this.options = options;
    this.isInKernel = options.isInKernel;
  }

  function({ signature, parameters: given, body: block }: Definition): FunctionCode {
    const { w, bindings } = this;
    this.name = signature.name;
    if (this.options.backend === "cuda") this.embedded = embeddedLiterals(block);
    const parameters = given.map((parameter): Scalar | Passed<Scalar> =>
      isArray(parameter)
        ? {
            memory: w.memory(parameter.hint, parameter.element, "global"),
            offset: w.scalar(`${parameter.hint}_offset`, "i64"),
          }
        : w.scalar(parameter.hint || "size", parameter.element),
    );
    const body = w.collect(() => {
      this.receive(given, parameters);
      const values = () =>
        block.results.map((result) => (isArray(result) ? this.passed(result) : bindings.value(result)));
      this.block(block, () => w.add({ kind: "yield", values: values() }));
    });
    const results = block.results.map((result) => ({ element: result.element, isArray: isArray(result) }));
    return { name: functionName(signature.name), parameters, results, buffers: this.buffers.all, body };
  }

  private receive(variables: readonly Variable[], values: readonly (Scalar | Passed<Scalar>)[]): void {
    values.forEach((value, position) => {
      const variable = variables[position];
      if (!("memory" in value)) return this.bindings.bind([variable], [value]);
      this.w.add({ kind: "open", memory: value.memory });
      this.bindings.place(variable, rowMajor(value.memory, variable.shape, this.bindings.polynomial(value.offset)));
    });
  }

  private passed(array: Atom): Passed<Expression> {
    const { memory, offset } = this.bindings.view(array);
    return { memory, offset: this.bindings.evaluate(offset) };
  }

  limit(name: string): Expression {
    return call("i64", "kz_device_limit", context, word(`KZ_${name.toUpperCase()}`));
  }

  private tuned(tunable: Tunable): Expression {
    return call("i64", "kz_tuned", context, this.tables.tunables.positionOf(tunable));
  }

  /** A size that the user can tune. */
  size(purpose: string, initial: number, candidates: readonly number[]): { name: string; value: Expression } {
    const name = `${this.name}.${this.bindings.names.fresh(purpose)}`;
    return { name, value: this.tuned({ name, initial, candidates }) };
  }

  override block(block: Block, finish: () => void = () => {}): void {
    this.buffers.block(block, (statement) => this.statement(statement), finish);
  }

  protected override fail(failure: number, args: readonly Expression[]): void {
    this.w.add({ kind: "fail", failure, args });
  }

  private transfer(
    name: "kz_read" | "kz_write",
    host: Argument,
    { memory, index }: Element,
    count: number,
    origin: Origin,
  ): void {
    const size = byteSize[memory.element];
    const device = [memory, product(index, size)];
    const site = this.tables.site(memory.name.replace(/(^array)?_\d+$/, ""), origin);
    if (name === "kz_read") this.tables.remark(origin, "the host waits for the device here, to read a value", false);
    this.w.do(name, context, ...(name === "kz_read" ? [host, ...device] : [...device, host]), count * size, site);
  }

  protected override read(element: Element, result: Variable, origin: Origin): Expression {
    if (isCpu(this.options.backend)) return super.read(element, result, origin);
    const cell = at(this.w.privateArray("cell", result.element, 1), 0);
    this.transfer("kz_read", address(cell), element, 1, origin);
    return this.w.define(result.hint, load(cell));
  }

  protected override write(element: Element, value: Expression, origin: Origin): void {
    if (isCpu(this.options.backend)) return super.write(element, value, origin);
    this.transfer("kz_write", address(at(this.w.privateArray("cell", value.type, 1, [value]), 0)), element, 1, origin);
  }

  protected override sweep(statement: Statement<Sweep>): void {
    if (!isCpu(this.options.backend) || this.isInKernel) return this.runSweep(statement);
    this.asKernel(statement, this.strategy(statement), () =>
      this.buffers.keepingAllocations(() => this.runSweep(statement)),
    );
  }

  protected override loop(statement: Statement<Loop>): void {
    if (!isCpu(this.options.backend) || !this.options.costs?.timedLoops.has(statement)) return super.loop(statement);
    this.asKernel(asSweep(statement), "a loop, in order", () => super.loop(statement));
  }

  private asKernel(statement: Statement<Sweep>, strategy: string, write: () => void): void {
    const kernel = this.tables.kernel(describe(statement, strategy));
    this.options.costs?.note(this.w, statement, kernel);
    this.isInKernel = true;
    this.w.do("kz_begin_kernel", context, kernel);
    write();
    this.w.do("kz_end_kernel", context, kernel);
    this.isInKernel = false;
  }

  protected strategy(_statement: Statement<Sweep>): string {
    return "one thread";
  }

  protected runSweep(statement: Statement<Sweep>): void {
    super.sweep(statement);
  }

  protected override special(statement: Statement): void {
    const { w, bindings } = this;
    const { operation: op, results, origin } = statement;
    const [result] = results;
    if (is(statement, "kernel")) return generateKernel(this, statement);
    if (op.kind === "call") return this.call(op, results);
    if (op.kind === "trace") {
      const value = isArray(op.value) ? this.passed(op.value) : bindings.value(op.value);
      if (op.toFile) this.tables.captures.add(op.label);
      return w.add({ ...op, value, shape: bindings.values(op.value.shape) });
    }
    if (op.kind === "limit") return bindings.bind(results, [w.define(result.hint, this.limit(op.name))]);
    if (op.kind === "tunable") {
      const { name, initial, candidates } = op;
      return bindings.bind(results, [w.define(result.hint, this.tuned({ name, initial, candidates }))]);
    }
    if (op.kind === "literal" && this.embedded.has(result)) {
      const memory = w.memory(result.hint, result.element, "private");
      this.tables.remark(origin, "written into the code of the kernels that read it");
      this.literals.set(memory, bindings.values(op.rows));
      return bindings.place(result, rowMajor(memory, result.shape));
    }
    const reason = op.kind === "scratch" ? op.reason : undefined;
    const memory = this.buffers.allocate(result.hint, result.element, bindings.values(result.shape), origin, reason);
    bindings.place(result, rowMajor(memory, result.shape));
    if (op.kind !== "literal") return;
    const rows = bindings.values(op.rows);
    if (isCpu(this.options.backend) && rows.length <= 16)
      return rows.forEach((row, position) => w.store(at(memory, position), row));
    const contents = w.privateArray("contents", result.element, rows.length, rows);
    this.transfer("kz_write", address(at(contents, 0)), at(memory, integer(0)), rows.length, origin);
  }

  private call({ callee, args }: Extract<Operation, { kind: "call" }>, results: readonly Variable[]): void {
    const { w, buffers } = this;
    const places = results.map((result): Scalar | Passed<Scalar> =>
      isArray(result)
        ? { memory: buffers.declare(result.hint, result.element), offset: w.variable("offset", "i64") }
        : w.variable(result.hint, result.element),
    );
    const outputs = places.flatMap((place) => ("memory" in place ? [place.memory, place.offset] : [place]));
    const inputs = args.flatMap((arg): Argument[] => {
      if (!isArray(arg)) return [this.bindings.value(arg)];
      const { memory, offset } = this.passed(arg);
      return [memory, offset];
    });
    w.do(functionName(callee.name), context, ...outputs.map(reference), ...inputs);
    for (const place of places) if ("memory" in place) buffers.own(place.memory);
    this.receive(results, places);
  }

  /** An array that is only updated stays where it is. Any other is held by a buffer variable of its own. */
  protected override carrier(statement: Statement<Loop | Branch>, initial: readonly Atom[]): Carrier {
    const { w, bindings, buffers } = this;
    const { results, operation } = statement;
    const isLoop = operation.kind === "loop";
    const hold = (array: Variable): Passed<Scalar> => ({
      memory: buffers.declare(array.hint, array.element),
      offset: w.steady(`${array.hint}_offset`, integer(0), true),
    });
    const pass = (to: Passed<Scalar>, from: Passed<Expression>) => {
      buffers.share(to.memory, from.memory);
      w.assign(to.offset, from.offset);
    };
    const arrays = [...results.keys()].filter((position) => isArray(results[position]));
    const fixed = arrays.map((position) => previousVersion(bindings.definitions, results[position]));
    const moving = arrays.flatMap((position, rank) => {
      if (fixed[rank]) return [];
      const held = hold(isLoop ? operation.parameters[position] : results[position]);
      return [{ position, held, next: isLoop ? hold(results[position]) : held }];
    });
    if (isLoop) {
      for (const { position, held } of moving) pass(held, this.passed(initial[position]));
      const stillUsed = [...freeIn(nestedIn(operation)[0]), ...fixed].flatMap((array) =>
        array && isArray(array) ? [bindings.view(array).memory] : [],
      );
      const given = moving.map(({ position }) => bindings.view(initial[position]).memory);
      for (const memory of given) if (!stillUsed.includes(memory)) buffers.releaseEarly(memory);
    }
    return {
      receive: (values) => moving.forEach(({ position, next }) => pass(next, this.passed(values[position]))),
      settle: () =>
        moving.forEach(({ held, next }) => {
          pass(held, next);
          buffers.release(next.memory);
        }),
      expose: (variables) => {
        fixed.forEach((before, rank) => before && bindings.place(variables[arrays[rank]], bindings.view(before)));
        for (const { position, held } of moving) {
          bindings.place(
            variables[position],
            rowMajor(held.memory, variables[position].shape, bindings.polynomial(held.offset)),
          );
        }
        const memories = moving.map(({ held }) => held.memory);
        if (variables === results) memories.forEach((memory) => buffers.own(memory));
        else buffers.handToNextBlock(memories);
      },
    };
  }
}
