/** Turns each expression of the typed tree into a closure. Parts are compiled in the order in which they run. */
import { location } from "../core/origins.ts";
import { onOneLine } from "../syntax/source.ts";
import type { Block, Expression, Loop, Type } from "../types/tree.ts";
import { anyPart, scalars } from "../types/types.ts";
import { fromRows } from "./arrays.ts";
import { compileApply, compileFunction, compileLambda, compileName } from "./functions.ts";
import { compilePattern, compileTest, positionIn } from "./patterns.ts";
import { binaryOperation, fromPrimitive, operation } from "./scalars.ts";
import type { Code, Scope } from "./scopes.ts";
import { showValue } from "./show.ts";
import { compileCoercion, compileIndex, compileRange, compileUpdate } from "./subscripts.ts";
import { beforeRunning, dimensionsOf, live, primitiveOf, readSizes, sampleOf, sizeIfKnown } from "./types.ts";
import { apply, Callable, fail, isTrue, Sum, toNumber, type ArrayValue, type Value } from "./values.ts";

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

const primitiveIn = (type: Type, scope: Scope) =>
  type.kind === "primitive" ? type.name : primitiveOf(beforeRunning(type, scope));

export function compile(expression: Expression, scope: Scope): Code {
  switch (expression.kind) {
    case "name":
      return compileName(expression, scope);
    case "literal": {
      const value = fromPrimitive(expression.value);
      return () => value;
    }
    case "string":
      return () => fromRows([...expression.bytes], () => 0);
    case "hole":
      return failure(expression, scope, "Reached a hole (???).");
    case "apply":
      return compileApply(expression, scope);
    case "lambda":
      return compileLambda(expression, scope);
    case "operator": {
      const { operator, type } = expression;
      const run = binaryOperation(operator, type.kind === "function" ? primitiveIn(type.parameter, scope) : undefined);
      const value = new Callable(2, (args) => run(args[0], args[1]));
      return () => value;
    }
    case "binary":
      return compileBinary(expression, scope);
    case "unary": {
      const operand = compile(expression.operand, scope);
      const run = operation(expression.operator === "-" ? "neg" : "not", primitiveIn(expression.type, scope)!);
      return (frame) => run(operand(frame));
    }
    case "section": {
      const [right, callee] = compileAll([expression.right, expression.function], scope);
      return (frame) => {
        const [second, value] = [right(frame), callee(frame)];
        return new Callable(1, (args) => apply(value, [args[0], second]), { slots: [value, second] });
      };
    }
    case "record":
      return compileRecord(expression, scope);
    case "project": {
      const record = compile(expression.record, scope);
      const position = positionIn(expression.record.type, expression.field);
      return (frame) => (record(frame) as readonly Value[])[position];
    }
    case "constructor":
      return compileConstructor(expression, scope);
    case "array": {
      const elements = compileAll(expression.elements, scope);
      const sample = compileSample(expression, scope);
      return (frame) =>
        fromRows(
          elements.map((element) => element(frame)),
          () => (sample(frame) as ArrayValue).rowSample,
        );
    }
    case "range":
      return compileRange(expression, scope);
    case "index":
      return compileIndex(expression, scope);
    case "update":
      return compileUpdate(expression, scope);
    case "coerce":
      return compileCoercion(expression, scope);
    case "block":
      return compileBlock(expression, scope);
    case "if": {
      const condition = compile(expression.condition, scope);
      const [ifTrue, ifFalse] = [expression.then, expression.else].map((side) => compileStep(side, scope.block()));
      return (frame) => (isTrue(condition(frame)) ? ifTrue(frame) : ifFalse(frame));
    }
    case "match":
      return compileMatch(expression, scope);
    case "loop":
      return compileLoop(expression, scope);
    case "assert": {
      const condition = compile(expression.condition, scope);
      const refuse = failure(expression, scope, `Assertion is false: ${onOneLine(expression.condition.span)}`);
      const body = compile(expression.body, scope);
      return (frame) => (isTrue(condition(frame)) ? body(frame) : refuse(frame));
    }
    case "attribute":
      return compileAttribute(expression, scope);
    case "unpack": {
      const body = compile(expression.body, scope);
      const read = readSizes(new Set(expression.sizes), expression.type, scope);
      return (frame) => {
        const value = body(frame);
        read?.(frame, value);
        return value;
      };
    }
    case "remember": {
      const body = compile(expression.body, scope);
      const slot = scope.bind(expression.size, scalars.i64);
      return (frame) => (frame.slots[slot] = body(frame));
    }
  }
}

/** An expression before which a debugger can stop. */
export function compileStep(expression: Expression, scope: Scope): Code {
  const { step } = scope.routine.machine;
  const { span } = expression;
  const holdsSteps = (inner: Expression): boolean =>
    inner.kind === "unpack" ? holdsSteps(inner.body) : inner.kind === "block";
  if (!step || span.file.isPrelude || holdsSteps(expression)) return compile(expression, scope);
  const site = scope.site(expression);
  const code = compile(expression, scope);
  return (frame) => {
    frame.site = site;
    step(span);
    return code(frame);
  };
}

const compileAll = (expressions: readonly Expression[], scope: Scope): Code[] =>
  expressions.map((expression) => compile(expression, scope));

function failure(expression: Expression, scope: Scope, message: string): Code {
  const site = scope.site(expression);
  return (frame) => {
    frame.site = site;
    fail(message);
  };
}

/** Gives a value with the sizes of the expression's type. */
function compileSample(expression: Expression, outer: Scope, type = expression.type): Code {
  const site = outer.site(expression);
  if (!anyPart(type, ({ kind }) => kind === "array" || kind === "parameter" || kind === "abstract")) {
    const sample = sampleOf(beforeRunning(type, outer));
    return () => sample;
  }
  return (frame) => {
    frame.site = site;
    return sampleOf({ type, scope: site.scope, frame });
  };
}

function compileBinary(expression: ExpressionOf<"binary">, scope: Scope): Code {
  const { operator } = expression;
  const left = compile(expression.left, scope);
  const right = compile(expression.right, operator === "&&" || operator === "||" ? scope.block() : scope);
  if (operator === "&&") return (frame) => isTrue(left(frame)) && right(frame);
  if (operator === "||") return (frame) => isTrue(left(frame)) || right(frame);
  const run = binaryOperation(operator, primitiveIn(expression.left.type, scope));
  if (!["/", "%", "//", "%%", "**"].includes(operator)) return (frame) => run(left(frame), right(frame));
  const site = scope.site(expression);
  return (frame) => {
    const x = left(frame);
    const y = right(frame);
    frame.site = site;
    return run(x, y);
  };
}

function compileRecord({ fields, type }: ExpressionOf<"record">, scope: Scope): Code {
  const parts = [...fields].map(([name, part]) => ({ position: positionIn(type, name), code: compile(part, scope) }));
  return (frame) => {
    const record = new Array<Value>(parts.length);
    for (const { position, code } of parts) record[position] = code(frame);
    return record;
  };
}

function compileConstructor(expression: ExpressionOf<"constructor">, scope: Scope): Code {
  const { type, name } = expression;
  if (type.kind !== "sum") throw new Error("a constructor has no sum type");
  const payload = compileAll(expression.payload, scope);
  const tag = positionIn(type, name);
  const others = compileSample(expression, scope, { ...type, constructors: new Map(type.constructors).set(name, []) });
  return (frame) =>
    new Sum(
      tag,
      payload.map((part) => part(frame)),
      (others(frame) as Sum).samples,
    );
}

function compileBlock({ bindings, result }: Block, scope: Scope): Code {
  const steps = bindings.flatMap((binding) => {
    if (binding.kind === "value") {
      return { code: compileStep(binding.value, scope), bind: compilePattern(binding.pattern, scope, binding.sizes) };
    }
    const { variable } = binding.definition;
    const instantiate = compileFunction(binding.definition, scope.nested(variable.name));
    scope.define(variable, { kind: "function", instantiate });
    return [];
  });
  const last = compileStep(result, scope);
  return (frame) => {
    for (const { code, bind } of steps) bind(frame, code(frame));
    return last(frame);
  };
}

function compileMatch(expression: ExpressionOf<"match">, scope: Scope): Code {
  const scrutinee = compile(expression.value, scope);
  const cases = expression.cases.map(({ pattern, body }) => {
    const inside = scope.block();
    return { test: compileTest(pattern), bind: compilePattern(pattern, inside), body: compileStep(body, inside) };
  });
  return (frame) => {
    const value = scrutinee(frame);
    const { bind, body } = cases.find(({ test }) => test(value))!;
    bind(frame, value);
    return body(frame);
  };
}

function compileLoop({ initial, form, pattern, sizes, body }: Loop, scope: Scope): Code {
  const start = compile(initial, scope);
  const source = form.kind === "while" ? undefined : compile(form.kind === "for" ? form.bound : form.array, scope);
  const inside = scope.block();
  const bind = compilePattern(pattern, inside, sizes);
  if (form.kind === "while") {
    const [condition, step] = [compile(form.condition, inside), compileStep(body, inside)];
    return (frame) => {
      let value = start(frame);
      for (bind(frame, value); isTrue(condition(frame)); bind(frame, value)) value = step(frame);
      return value;
    };
  }
  const slot = form.kind === "for" ? inside.bind(form.index, form.bound.type) : 0;
  const bindElement = form.kind === "forIn" ? compilePattern(form.pattern, inside) : undefined;
  const step = compileStep(body, inside);
  return (frame) => {
    let value = start(frame);
    const over = source!(frame);
    const count = bindElement ? (over as ArrayValue).length : toNumber(over);
    for (let index = 0; index < count; index++) {
      bind(frame, value);
      if (bindElement) bindElement(frame, (over as ArrayValue).at(index));
      else frame.slots[slot] = index;
      value = step(frame);
    }
    return value;
  };
}

/** Other attributes guide compilation. Even under `#[unsafe]` everything is checked. */
function compileAttribute(expression: ExpressionOf<"attribute">, scope: Scope): Code {
  const { attribute, span, type } = expression;
  const { machine, name } = scope.routine;
  const site = scope.site(expression);
  const body = compile(expression.body, scope);
  if (attribute.name === "break") {
    return (frame) => {
      frame.site = site;
      machine.pause();
      machine.step?.(span);
      return body(frame);
    };
  }
  if (attribute.name === "blank" || attribute.name === "scratch") {
    return (frame) => {
      const wanted = live(type, { scope: site.scope, frame });
      const isSized =
        !anyPart(type, ({ kind }) => kind === "function" || kind === "abstract" || kind === "parameter") &&
        dimensionsOf(wanted).every((size) => sizeIfKnown(size) !== undefined);
      return isSized ? sampleOf(wanted, true) : body(frame);
    };
  }
  if (attribute.name !== "trace") return body;
  const place = span.file.isPrelude ? name : location({ span, definition: name, caller: undefined });
  return (frame) => {
    const value = body(frame);
    const text = showValue(value, live(type, { scope: site.scope, frame }));
    machine.trace(`${attribute.arguments.at(0)?.name ?? place}: ${text}`);
    return value;
  };
}
