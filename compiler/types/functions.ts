/** The types of lambdas and definitions: their parameters, their hidden sizes, generalisation and recursion. */
import type * as ast from "../syntax/ast.ts";
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import { bindTypeParameters, elaborate, requireUsed, withInferredSizes } from "./annotations.ts";
import { namesIn } from "./children.ts";
import { infer } from "./expressions.ts";
import type { Inference, Mutable } from "./inference.ts";
import { bindPattern, inferPattern, requireDefinable, requireIrrefutable, type CheckedPattern } from "./patterns.ts";
import { valueOf, type Bindings } from "./scope.ts";
import { bareSize, freeVariables, renameSizes, visitor } from "./traversal.ts";
import type { Apply, Definition, Expression, Name, Pattern, Type, TypeName, Uniqueness, Variable } from "./tree.ts";
import { exists, named, none, resolve, sizeOf } from "./types.ts";
import { subscript } from "./unify.ts";
import { Local, LocalType, SizeVariable, TypeVariable } from "./variables.ts";

type Written = Pick<ast.Definition, "span" | "parameters" | "result" | "body">;

interface Header {
  readonly start: number;
  readonly parameters: readonly CheckedPattern[];
  readonly result: { readonly type: Type; readonly marks: Uniqueness } | undefined;
  /** The names inside tuple and record parameters. A function's type has no way to mention them. */
  readonly inner: ReadonlySet<Variable>;
}

function inferHeader(inference: Inference, written: Written, layer: Bindings, names: Variable[]): Header {
  const start = inference.time;
  const inner = new Set<Variable>();
  const parameters = written.parameters.map((parameter) => {
    const checked = inferPattern(inference, parameter);
    bindPattern(inference, checked.pattern, layer, names);
    requireIrrefutable(inference, checked.pattern);
    if (checked.pattern.kind !== "name") for (const { variable } of namesIn(checked.pattern)) inner.add(variable);
    return checked;
  });
  return { start, parameters, result: written.result && elaborate(inference, written.result), inner };
}

function requireAccessible(type: Type, { inner }: Header, span: Span): void {
  const variable = inner.size > 0 ? [...freeVariables(type)].find((free) => inner.has(free)) : undefined;
  if (!variable) return;
  fail(span, `this type depends on \`${variable.name}\`, which is only part of a parameter`, {
    labels: [[variable.span, "a caller has no name for this"]],
    notes: [`make \`${variable.name}\` a parameter of its own`],
  });
}

function inferBody(inference: Inference, written: Written, header: Header, name: string) {
  const start = inference.time;
  const body = infer(inference, written.body);
  let { type } = body;
  if (header.result && written.result) {
    type = withInferredSizes(inference, header.result.type);
    const { span } = resultOf(body);
    inference.expect(
      type,
      { type: body.type, span },
      { subject: `the result of ${name}`, source: [written.result.span, "declared here"] },
    );
  }
  for (const { pattern } of header.parameters) requireAccessible(pattern.type, header, pattern.span);
  const isInside = inference.boundSince(start);
  const hidden = inference.leaveScope(
    type,
    resultOf(body).span,
    (variable) => isInside(variable) || header.inner.has(variable),
  );
  const result = exists(hidden.sizes, hidden.type);
  const parameters = header.parameters.map(({ pattern }) => pattern);
  return { parameters, body, result, declared: header.result?.marks, type: functionType(header, result) };
}

/** The part of a body that gives its value. */
export function resultOf(body: Expression): Expression {
  return body.kind === "block" ? resultOf(body.result) : body.kind === "unpack" ? resultOf(body.body) : body;
}

function functionType(header: Header, result: Type): Type {
  let type = result;
  let fresh = header.result?.marks ?? false;
  const free = new Set<Variable>();
  const scan = visitor((variable) => free.add(variable));
  scan.type(result);
  for (const { pattern, consumes } of header.parameters.toReversed()) {
    const name = pattern.kind === "name" && free.has(pattern.variable) ? pattern.variable : undefined;
    type = { kind: "function", name, parameter: pattern.type, consumes, result: type, fresh };
    fresh = false;
    scan.type(pattern.type);
  }
  return type;
}

export function inferLambda(inference: Inference, written: ast.Expression & { kind: "lambda" }): Expression {
  return inference.scope.within((layer) => {
    const header = inferHeader(inference, written, layer, []);
    const { parameters, body, declared, type } = inferBody(inference, written, header, "this function");
    return inference.node({ kind: "lambda", span: written.span, type, parameters, declared, body });
  });
}

export function inferLocalFunction(inference: Inference, written: ast.Definition): Definition {
  const variable = new Local(written.name.name, written.name.span, 0);
  const definition = inferDefinition(inference, written, variable, none, false);
  variable.time = ++inference.time;
  inference.locals.push(variable);
  return definition;
}

/** A definition is at module level if its variable has a `meaning`. */
export function inferDefinition(
  inference: Inference,
  written: ast.Definition,
  variable: Variable,
  attributes: readonly ast.Attribute[],
  mayRecur: boolean,
): Mutable<Definition> {
  requireDefinable(written.name);
  const start = inference.time;
  return inference.scope.within((layer) => {
    const explicit = bindTypeParameters(inference, written.typeParameters, layer);
    const header = inferHeader(inference, written, layer, [...explicit.sizeParameters]);
    if (header.result && written.result) requireAccessible(header.result.type, header, written.result.span);
    const isVisible = mayRecur && written.parameters.length > 0 && !layer.terms.has(variable.name);
    const uses = new Map<Name, Apply | undefined>();
    if (isVisible) inference.recursion = { variable, uses };
    function inferAssuming(result: Type) {
      if (isVisible) {
        const type = withOwnNames(inference, functionType(header, result));
        layer.defineValue(valueOf(variable, { ...explicit, typeParameters: none, type }));
      }
      inference.headers.push({ from: header.start, to: inference.time });
      const inferred = inferBody(inference, written, header, `\`${variable.name}\``);
      inference.headers.pop();
      return inferred;
    }
    const assumed = header.result?.type ?? inference.anyType(written.name.span);
    const forget = inference.checkpoint();
    let checked = inferAssuming(assumed);
    if (!header.result && uses.size > 0) {
      const returned = { type: withInferredSizes(inference, checked.result), span: resultOf(checked.body).span };
      inference.expect(
        assumed,
        returned,
        { subject: `the result of \`${variable.name}\`, by its recursive uses,` },
        true,
      );
      // Only now is it known where the result has sizes, which each recursive call may choose anew.
      const result = withHiddenSizes(inference, returned.type);
      if (result.kind === "exists") {
        forget();
        uses.clear();
        checked = inferAssuming(result);
      }
    }
    if (uses.size > 0) restrictRecursion(inference, written, checked, uses);
    requireUsed(explicit.sizeParameters, checked.type);
    if (variable.meaning) inference.applyDefaults(checked.type);
    const inferred = generalise(inference, checked.type, start);
    const definition: Mutable<Definition> = {
      variable,
      span: written.span,
      typeParameters: [...explicit.typeParameters, ...inferred.typeParameters],
      sizeParameters: [...explicit.sizeParameters, ...inferred.sizeParameters],
      ...checked,
      attributes,
      isRecursive: uses.size > 0,
    };
    for (const use of uses.keys()) instantiateRecursion(inference, definition, use);
    inference.later((final) => {
      definition.result = final.type(definition.result);
      definition.type = final.type(definition.type);
    });
    return definition;
  });
}

function withHiddenSizes(inference: Inference, type: Type): Type {
  const sizes: Variable[] = [];
  const hidden = inference.withAnySizes(type, (size) =>
    bareSize(size).kind === "literal" ? size : sizeOf(sizes[sizes.push(inference.local("", size.span)) - 1]),
  );
  return exists(sizes, hidden);
}

/** Turns the variables that are made since `start`, and are still free in a type, into its parameters. */
function generalise(inference: Inference, type: Type, start: number) {
  const sizes = new Set<SizeVariable>();
  const types = new Set<TypeVariable>();
  visitor(
    (variable) => variable instanceof SizeVariable && variable.time > start && sizes.add(variable),
    (name) => name instanceof TypeVariable && name.time > start && types.add(name),
  ).type(type);
  const typeParameters: TypeName[] = [];
  for (const variable of types) {
    // What is partly known waits for the function's uses to settle it.
    if (variable.overloading || variable.isRest || variable.needsEquality) {
      variable.time = start;
      continue;
    }
    const parameter = new LocalType(`t${subscript(typeParameters.length + 1)}`, variable.span, ++inference.time);
    parameter.lifting = variable.lifting;
    variable.solution = named(parameter);
    typeParameters.push(parameter);
  }
  const sizeParameters = [...sizes].map((variable, position) => {
    const parameter = inference.local(`d${subscript(position + 1)}`, variable.span);
    variable.solution = sizeOf(parameter);
    return parameter;
  });
  return { typeParameters, sizeParameters };
}

/** Inside a function its parameters are in scope, so the type of a recursive use must bind other names. */
function withOwnNames(inference: Inference, type: Type): Type {
  if (type.kind !== "function") return type;
  const name = type.name && inference.local(type.name.name, type.name.span);
  const result = name && type.name ? renameSizes(type.result, [type.name], [name]) : type.result;
  return { ...type, name, result: withOwnNames(inference, result) };
}

/** Function values are specialised away at compile time, so recursion may neither change them nor return them. */
function restrictRecursion(
  inference: Inference,
  { name }: ast.Definition,
  { parameters, result }: Pick<Definition, "parameters" | "result">,
  uses: ReadonlyMap<Name, Apply | undefined>,
): void {
  inference.expectLifting(result, name.span, "size", "the result of a recursive function");
  for (const [use, call] of uses) {
    for (const [position, parameter] of parameters.entries()) {
      const argument = call && call.arguments.length >= parameters.length ? call.arguments[position] : undefined;
      if ((argument && passesOn(argument, parameter)) || !inference.restrict(parameter.type, "size", "a parameter"))
        continue;
      const rule = argument ? "pass its function parameters on unchanged" : "be given all of its arguments at once";
      fail(argument?.span ?? use.span, `a recursive use of \`${name.name}\` must ${rule}`, {
        labels: [[parameter.span, "this parameter may hold a function"]],
      });
    }
  }
}

function passesOn(argument: Expression, parameter: Pattern): boolean {
  if (argument.kind === "name" && parameter.kind === "name") return argument.variable === parameter.variable;
  if (argument.kind !== "record" || parameter.kind !== "record") return false;
  return [...parameter.fields].every(([name, field]) => passesOn(argument.fields.get(name)!, field));
}

/** A recursive use was checked against the header alone. Inference may since have tied more sizes together. */
function instantiateRecursion(inference: Inference, definition: Definition, use: Mutable<Name>): void {
  const scheme = { ...definition, typeParameters: none, type: withOwnNames(inference, resolve(definition.type)) };
  const { type, sizeArguments } = inference.instantiate(scheme, definition.variable.name, use.span);
  inference.expect(use.type, { type, span: use.span }, { subject: "this recursive use" });
  use.typeArguments = definition.typeParameters.map(named);
  use.sizeArguments = sizeArguments;
}
