/** ImpCode functions and kernels as C, OpenCL C or CUDA. */
import type { Origin } from "../core/ir.ts";
import { originMark } from "../core/origins.ts";
import type { Argument, Code, Command, FunctionCode, KernelCode, Memory, Scalar, TaskCode } from "../imp/code.ts";
import { unrollFactor } from "../imp/kernels/specialise.ts";
import { walk } from "../imp/walk.ts";
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { Dialect } from "./dialects.ts";
import { bufferName, ExpressionPrinter, quoted, storageType } from "./expressions.ts";

/** The member of the runtime's `kz_argument` that holds a type. */
export const memberFor = (type: PrimitiveType): string => (type === "bool" ? "boolean" : type === "f16" ? "f32" : type);

export class Printer extends ExpressionPrinter {
  private readonly lines: string[] = [];
  private depth = 0;
  /** Of the kernel being printed. */
  private stable: readonly Scalar[] | undefined;
  private beforeReturn: string | undefined;
  /** Where the next line comes from, and what the last comment said. `profiles/code/` reads such comments. */
  private origin: Origin | undefined;
  private folded: Origin[] = [];
  private shown = "";
  private readonly marks = new Map<Origin, string>();
  private readonly foldedOrigins: ReadonlyMap<object, Origin>;

  constructor(dialect: Dialect, foldedOrigins: ReadonlyMap<object, Origin>) {
    super(dialect);
    this.foldedOrigins = foldedOrigins;
  }

  override print(argument: Argument): string {
    const origin = this.foldedOrigins.get(argument);
    if (origin) this.folded.push(origin);
    return super.print(argument);
  }

  get text(): string {
    const uses = [...this.types].filter((type) => type !== "bool").map((type) => `#define KZ_USES_${type}\n`);
    return `${uses.join("")}${this.lines.join("\n")}\n`;
  }

  line(text: string): void {
    if (this.depth === 0) [this.origin, this.shown] = [undefined, ""];
    const mark = this.origin && text !== "}" ? this.markOf(this.origin) : this.shown;
    this.lines.push(text && "  ".repeat(this.depth) + (mark === this.shown ? text : `${text} ${mark}`));
    this.shown = mark;
    this.folded = [];
  }

  private markOf(origin: Origin): string {
    if (this.folded.length > 0) return originMark(origin, this.folded);
    const mark = this.marks.get(origin) ?? originMark(origin);
    this.marks.set(origin, mark);
    return mark;
  }

  private braces(head: string, write: () => void, tail = "}"): void {
    this.line(`${head}{`);
    this.depth++;
    write();
    this.depth--;
    this.line(tail);
  }

  private heading(start: string, parameters: readonly string[]): string {
    const short = `${start}(${parameters.join(", ")})`;
    return short.length <= 110 ? short : `${start}(\n    ${parameters.join(",\n    ")})`;
  }

  signature({ name, parameters, results }: FunctionCode): string {
    const outputs = results.flatMap(({ element, isArray }, at) =>
      isArray ? [`kz_buffer **result${at}`, `i64 *result${at}_offset`] : [`${this.type(element)} *result${at}`],
    );
    const inputs = parameters.flatMap((parameter) =>
      "memory" in parameter
        ? [`kz_buffer *${bufferName(parameter.memory)}`, `i64 ${parameter.offset.name}`]
        : [`${this.type(parameter.type)} ${parameter.name}`],
    );
    return this.heading(`${this.dialect.function} ${name}`, [
      ...(this.dialect.isHost ? ["kz_context *context"] : []),
      ...outputs,
      ...inputs,
    ]);
  }

  function(code: FunctionCode): void {
    this.tasksIn(code.body);
    this.line("");
    this.braces(`${this.signature(code)} `, () => {
      for (const memory of code.buffers) this.line(`kz_buffer *${bufferName(memory)} = NULL;`);
      const passed = code.parameters.flatMap((parameter) => ("memory" in parameter ? [parameter.memory] : []));
      for (const memory of this.dialect.seesMemory ? [...passed, ...code.buffers] : [])
        this.line(`${this.pointerTo(memory)}${memory.name} = NULL;`);
      this.code(code.body);
    });
  }

  private tasksIn(code: Code): void {
    walk(
      code,
      (command) => command.kind === "chunks" && this.task(command.task),
      () => {},
    );
  }

  private task({ name, parameters, captured, buffers, body }: TaskCode): void {
    this.tasksIn(body);
    const all = ["kz_context *context", "const kz_argument *captured", ...parameters.map(({ name }) => `i64 ${name}`)];
    this.line("");
    this.braces(`${this.heading(`${this.dialect.function} ${name}`, all)} `, () => {
      captured.forEach((each, at) => {
        if (each.kind === "scalar")
          return this.line(`const ${this.type(each.type)} ${each.name} = captured[${at}].${memberFor(each.type)};`);
        this.line(`kz_buffer *${bufferName(each)} = KZ_BORROW(captured[${at}].buffer);`);
        this.line(`${this.pointerTo(each)}${each.name} = ${bufferName(each)}->data;`);
      });
      for (const memory of buffers) this.line(`kz_buffer *${bufferName(memory)} = NULL;`);
      for (const memory of buffers) this.line(`${this.pointerTo(memory)}${memory.name} = NULL;`);
      this.code(body);
    });
  }

  /** The last line of a call to the runtime that passes values on to a kernel or a task. */
  private passing(values: readonly (Scalar | Memory)[]): void {
    const args = values.map(
      (each) => `{.${each.kind === "memory" ? "buffer" : memberFor(each.type)} = ${this.print(each)}}`,
    );
    this.line(`          ${args.length > 0 ? `(const kz_argument[]){${args.join(", ")}}` : "NULL"});`);
  }

  kernel(
    { name, safety, parameters, stable, written, unshared, usesShared, isEven, body }: KernelCode,
    position: number,
  ): void {
    const { spaces, restrict, sharedParameter, opening, stopwatch } = this.dialect;
    // Nothing that a kernel writes overlaps what it only reads.
    const parameter = (each: Scalar | Memory) =>
      each.kind === "scalar"
        ? `${stable.includes(each) ? "" : "const "}${each.type === "bool" ? "u8" : this.type(each.type)} ${each.name}`
        : written.has(each)
          ? `${this.pointerTo(each)}${unshared.has(each) ? `${restrict} ` : ""}${each.name}`
          : `${this.pointerTo(each, "const ")}${restrict} ${each.name}`;
    const all = [
      ...(safety === "ignores_failure" ? [] : [`${spaces.global}i64 *kz_failure`, "const i32 kz_launch"]),
      ...parameters.map(parameter),
      ...(usesShared && sharedParameter ? [sharedParameter] : []),
      ...(stopwatch ? [stopwatch.parameters] : []),
    ];
    this.braces(`${this.heading(`${this.dialect.kernel} ${name}`, all)} `, () => {
      if (opening) this.line(opening);
      if (stopwatch) this.line(stopwatch.start(isEven));
      parameters.forEach((each, at) => {
        if (each.kind === "memory") this.line(`kz_assume_aligned(${each.name});`);
        else if (stable.includes(each)) this.line(`kz_assume(${each.name}, ${position}, ${at});`);
      });
      this.stable = stable;
      this.beforeReturn = stopwatch?.stop;
      this.code(body);
      if (this.beforeReturn) this.line(this.beforeReturn);
      this.beforeReturn = undefined;
    });
  }

  private code(code: Code): void {
    for (const command of code) this.command(command);
  }

  private command(c: Command): void {
    switch (c.kind) {
      case "declare":
        return this.line(
          `${c.isMutable ? "" : "const "}${this.type(c.scalar.type)} ${c.scalar.name}${c.value ? ` = ${this.print(c.value)}` : ""};`,
        );
      case "assign":
        return this.line(`${c.scalar.name} = ${this.print(c.value)};`);
      case "store":
        return this.line(`${this.element(c, c.isVolatile)} = ${this.stored(c.value)};`);
      case "private": {
        const { memory, length, contents } = c;
        const isFixed =
          c.isConstant ??
          (this.dialect.isHost && memory.element !== "f16" && contents?.every((value) => value.kind === "constant"));
        const values = contents ? ` = {${contents.map((value) => this.stored(value)).join(", ")}}` : "";
        return this.line(
          `${isFixed ? "static const " : ""}${this.type(storageType(memory.element))} ${memory.name}[${length}]${values};`,
        );
      }
      case "shared": {
        const pointer = this.pointerTo(c.memory);
        return this.line(
          `${pointer}${c.memory.name} = (${pointer})((${this.dialect.spaces.shared}u8 *)kz_shared + ${this.print(c.offset)});`,
        );
      }
      case "open":
        return this.dialect.seesMemory ? this.line(`${c.memory.name} = ${bufferName(c.memory)}->data;`) : undefined;
      case "if": {
        const hasElse = c.whenFalse.some(({ kind }) => kind !== "origin");
        this.braces(`if (${this.print(c.condition)}) `, () => this.code(c.whenTrue));
        if (!hasElse) return;
        this.lines.pop();
        return this.braces("} else ", () => this.code(c.whenFalse));
      }
      case "for": {
        const pragma = c.hint && this.dialect.pragmas[c.hint];
        const factor = !pragma && this.stable && unrollFactor(c, this.stable);
        if (pragma) this.line(`#pragma ${pragma}`);
        else if (factor) this.line(`kz_unroll(${this.print(factor)})`);
        const { name, type } = c.index;
        const test = this.print({ kind: "infix", type: "bool", operator: "<", args: [c.index, c.end] });
        const next = this.print(c.next);
        const step = next === `${name} + 1` ? `${name}++` : `${name} = ${next}`;
        return this.braces(`for (${this.type(type)} ${name} = ${this.print(c.start)}; ${test}; ${step}) `, () =>
          this.code(c.body),
        );
      }
      case "while":
        return this.braces(`while (${this.print(c.condition)}) `, () => this.code(c.body));
      case "region":
        this.braces("", () => this.code(c.body));
        return this.line(`${c.label}:;`);
      case "leave":
        return this.line(`goto ${c.label};`);
      case "return":
        if (this.beforeReturn) this.line(this.beforeReturn);
        return this.line("return;");
      case "do":
        return this.line(`${c.name}(${this.list(c.args)});`);
      case "yield":
        return c.values.forEach((value, at) => {
          if (!("offset" in value)) return this.line(`*result${at} = ${this.print(value)};`);
          this.line(`kz_share(context, result${at}, ${bufferName(value.memory)});`);
          this.line(`*result${at}_offset = ${this.print(value.offset)};`);
        });
      case "trace": {
        const { label, value, shape } = c;
        const [element, fields] =
          "offset" in value
            ? [
                value.memory.element,
                `{.buffer = ${bufferName(value.memory)}}, ${this.print(value.offset)}, (int64_t[]){${this.list(shape)}}`,
              ]
            : [value.type, `{.${memberFor(value.type)} = ${this.print(value)}}`];
        return this.line(
          `${c.toFile ? "kz_capture" : "kz_trace"}(context, ${quoted(label)}, KZ_${element.toUpperCase()}, ${shape.length}, &(kz_value){${fields}});`,
        );
      }
      case "fail":
        return this.line(
          `kz_fail(context, ${c.failure}, ${c.args.length > 0 ? `(const i64[]){${this.list(c.args)}}` : "NULL"});`,
        );
      case "launch":
        this.line(
          `kz_launch(context, ${c.kernel} /* ${c.code.name} */, ${this.list([c.blocks, c.threads, c.sharedBytes])},`,
        );
        return this.passing(c.code.parameters);
      case "chunks":
        this.line(`kz_run_chunks(context, ${c.task.name}, ${this.list([c.width, c.count, c.wanted])},`);
        return this.passing(c.task.captured);
      case "origin":
        this.origin = c.origin;
    }
  }
}
