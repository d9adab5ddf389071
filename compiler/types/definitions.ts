/** A `def` at module level, from inference through the checks on its finished tree to the type that others see. */
import type * as ast from "../syntax/ast.ts";
import { fail, ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { checkCausality } from "./causality.ts";
import { checkConsumption } from "./consumption.ts";
import { inferDefinition } from "./functions.ts";
import { Inference } from "./inference.ts";
import type { Functor } from "./instances.ts";
import { broken, valueOf, type Scope, type Term, type Value } from "./scope.ts";
import { freeVariables, renameSizes } from "./traversal.ts";
import type { Attribute, Definition, Exists, Type, Uniqueness, Variable } from "./tree.ts";
import { anyUnique, canAlias, nameOf, none, scalars, sizeOf } from "./types.ts";

/**
 * A function's own name in its body means recursion. But a function may also wrap an earlier one of the same name, as
 * public libraries do, so where recursion is ill-typed and there is such a one, the name is read as that.
 */
function inferEitherWay(scope: Scope, written: ast.Definition, variable: Variable, attributes: readonly Attribute[]) {
  function attempt(mayRecur: boolean) {
    const inference = new Inference(scope);
    try {
      return { inference, definition: inferDefinition(inference, written, variable, attributes, mayRecur) };
    } catch (error) {
      if (error instanceof ProgramError) return { inference, error };
      throw error;
    }
  }
  const recursive = attempt(true);
  if (recursive.definition) return recursive;
  const [use] = recursive.inference.recursion?.uses.keys() ?? [];
  if (!use || !scope.has(variable.name)) throw recursive.error;
  const wrapping = attempt(false);
  if (!wrapping.definition)
    throw lineReached(wrapping.error) > lineReached(recursive.error) ? wrapping.error : recursive.error;
  wrapping.inference.warn(
    use.span,
    `this is taken to be the earlier \`${variable.name}\`, because recursion would be ill-typed`,
    {
      notes: ["give the earlier one another name, to make that plain"],
    },
  );
  return wrapping;
}

const lineReached = ({ diagnostics }: ProgramError) => diagnostics.at(0)?.range.line ?? Infinity;

export function checkDefinition(
  scope: Scope,
  written: ast.Definition,
  attributes: readonly Attribute[],
  owner: Functor | undefined,
): { definition: Definition; value: Value; warnings: readonly Diagnostic[] } {
  const meaning: Variable["meaning"] = { kind: "defined", owner };
  const variable = { ...written.name, meaning };
  const { inference, definition } = inferEitherWay(scope, written, variable, attributes);
  const { warnings } = inference;
  meaning.definition = definition;
  if (scope.isLenient) return { definition, value: valueOf(variable, definition), warnings };
  const final = inference.conclude();
  checkCausality(definition);
  const { parameters, declared, result } = definition;
  if (parameters.length === 0 && written.result && declared && anyUnique(declared) && canAlias(result)) {
    fail(written.result.span, "a constant cannot be declared with `*`, because it can never be consumed");
  }
  const fresh = checkConsumption(definition, inference.annotatedSizes.map(final.size));
  definition.type = withFreshResult(definition.type, parameters.length, fresh);
  const value = valueOf(variable, definition);
  if (value.type.kind !== "exists") return { definition, value, warnings };
  if (value.sizeParameters.length > 0) {
    fail(
      variable.span,
      `the constant \`${variable.name}\` has a size parameter, so it cannot also have an unknown size`,
      {
        notes: ["make it a function of `()`"],
      },
    );
  }
  const type = value.typeParameters.length > 0 ? value.type : withConstantSizes(definition, value.type, owner);
  return { definition, value: { ...value, type }, warnings };
}

function withFreshResult(type: Type, arity: number, fresh: Uniqueness): Type {
  if (arity === 0 || type.kind !== "function") return type;
  return arity === 1 ? { ...type, fresh } : { ...type, result: withFreshResult(type.result, arity - 1, fresh) };
}

/** The unknown sizes of a constant are the same at every use, so each becomes a constant that reads it. */
function withConstantSizes(constant: Definition, { sizes, type }: Exists, owner: Functor | undefined): Type {
  const { span } = constant.variable;
  const value = nameOf(constant.variable, type);
  const bindings = [{ kind: "value", sizes, pattern: { kind: "wildcard", span, type }, value }] as const;
  const names = sizes.map((size, position) => {
    const meaning: Variable["meaning"] = { kind: "defined", owner };
    const variable = { name: `${constant.variable.name}'size${position || ""}`, span, meaning };
    meaning.definition = {
      ...constant,
      variable,
      result: scalars.i64,
      type: scalars.i64,
      attributes: none,
      body: { kind: "block", span, type: scalars.i64, bindings, result: sizeOf(size) },
    };
    return variable;
  });
  return renameSizes(type, sizes, names);
}

/** What later declarations should see of a definition with an error: its type, if the annotations give all of it. */
export function standIn(scope: Scope, written: ast.Definition, owner: Functor | undefined): Term {
  if (!written.result) return broken;
  try {
    const inference = new Inference(scope);
    const variable = { ...written.name, meaning: { kind: "defined", owner } } as const;
    const definition = inferDefinition(
      inference,
      { ...written, body: { kind: "hole", span: written.span } },
      variable,
      none,
      false,
    );
    inference.conclude();
    const given = definition.parameters.map(({ type }) => freeVariables(type));
    const isComplete =
      definition.typeParameters.length === written.typeParameters.filter(({ kind }) => kind === "type").length &&
      definition.sizeParameters.every((size) => given.some((sizes) => sizes.has(size)));
    return isComplete ? valueOf(variable, definition) : broken;
  } catch (error) {
    if (error instanceof ProgramError) return broken;
    throw error;
  }
}
