/** From module types as they are written to signatures. */
import type * as ast from "../syntax/ast.ts";
import { diagnostic, fail, type Diagnostic } from "../syntax/diagnostics.ts";
import { bindTypeParameters, checkAbbreviation, elaborate } from "./annotations.ts";
import { Inference } from "./inference.ts";
import type { Functor, Meaning } from "./instances.ts";
import { asParameter, requireImplements } from "./matching.ts";
import { declaredBy, freshNames, joinPath, pathOf, rename } from "./renaming.ts";
import {
  Bindings,
  defer,
  requireDistinct,
  Scope,
  valueOf,
  type Module,
  type Signature,
  type Structure,
  type TypeConstructor,
} from "./scope.ts";
import { exceeds, named, sizeOf } from "./types.ts";

export interface Environment {
  readonly scope: Scope;
  readonly diagnostics: Diagnostic[];
}

/** Runs inference over one declaration, and keeps its warnings if it succeeds. */
export function inferring<T>(
  environment: Environment,

  check: (inference: Inference) => T,
): T {
  const inference = new Inference(environment.scope);
  const result = check(inference);
  for (const warning of inference.warnings) environment.diagnostics.push(warning);
  return result;
}

export function checkSignature(environment: Environment, written: ast.Signature): Signature {
  switch (written.kind) {
    case "name":
      return environment.scope.find("signatures", written.path);
    case "specifications": {
      const owner: Functor = {};
      const module = checkSpecifications(environment, written.specifications, (path) => ({
        kind: "specified",
        owner,
        path,
      }));
      return { kind: "signature", owner, module };
    }
    case "with":
      return refine(environment, checkSignature(environment, written.signature), written);
    case "functor": {
      const parameter = checkParameter(environment, written.name, written.parameter, {});
      const result = environment.scope.within((layer) => {
        if (written.name) layer.define("terms", written.name, parameter.module);
        return checkSignature(environment, written.result);
      });
      const owner: Functor = {};
      const name = { meaning: { kind: "specified", owner, path: "" } } as const;
      return { kind: "signature", owner, module: { kind: "functor", name, parameter, result } };
    }
  }
}

export function checkParameter(
  environment: Environment,
  name: ast.Identifier | undefined,
  written: ast.Signature,
  owner: Functor,
): Signature {
  const signature = checkSignature(environment, written);
  const module = rename(signature.module, asParameter(declaredBy(signature, false), owner, name?.name ?? ""));
  return { kind: "signature", owner, module };
}

export function checkSpecifications(
  environment: Environment,
  specifications: readonly ast.Specification[],
  meaningAt: (path: string) => Meaning<never>,
): Structure {
  const namesOf = (kinds: readonly string[]) =>
    specifications.flatMap((part) => (part.kind !== "include" && kinds.includes(part.kind) ? part.name : []));
  requireDistinct(namesOf(["type"]), "type");
  requireDistinct(namesOf(["value", "module"]), "name");

  function nested(written: ast.Signature, prefix: string): Module {
    const inner = checkSignature(environment, written);
    return rename(
      inner.module,
      freshNames(declaredBy(inner, false), prefix, (name) => meaningAt(joinPath(prefix, pathOf(name)))),
    );
  }

  return environment.scope.within((members) => {
    for (const specification of specifications) {
      if (specification.kind === "include") {
        include(environment, members, nested(specification.signature, ""), specification);
        continue;
      }
      const { name } = specification.name;
      if (specification.kind === "module")
        members.define("terms", specification.name, nested(specification.signature, name));
      else if (specification.kind === "type")
        members.define("types", specification.name, checkType(environment, specification, meaningAt(name)));
      else {
        const later = { ...environment, scope: environment.scope.extended() };
        const check = () => checkValue(later, specification, meaningAt(name));
        if (specification.span.file.isPrelude) members.terms.set(name, defer(check));
        else members.defineValue(check());
      }
    }
    return members;
  });
}

function include(environment: Environment, members: Bindings, module: Module, { span }: ast.Specification): void {
  if (module.kind === "functor") fail(span, "the type of a parametric module cannot be included");
  for (const name of module.types.keys()) {
    if (!members.types.has(name)) continue;
    const notes = [`to make them one type, write \`with ${name} = ${name}\` after the included module type`];
    environment.diagnostics.push(diagnostic("warning", span, `this hides the earlier type \`${name}\``, { notes }));
  }
  members.include(module);
}

function checkType(environment: Environment, written: ast.TypeBinding, meaning: Meaning<never>): TypeConstructor {
  const { parameters, lifting } = written;
  return inferring(environment, (inference) => {
    if (written.type) return checkAbbreviation(inference, parameters, written.type, lifting);
    const bound = bindTypeParameters(inference, parameters, new Bindings(inference.scope.observer));
    const type = {
      kind: "abstract",
      name: { ...written.name, lifting, meaning },
      typeArguments: bound.typeParameters.map(named),
      sizeArguments: bound.sizeParameters.map(sizeOf),
    } as const;
    return { kind: "type", ...bound, order: parameters.map(({ kind }) => kind), type, lifting, marks: false };
  });
}

function checkValue(environment: Environment, written: ast.Specification & { kind: "value" }, meaning: Meaning<never>) {
  return inferring(environment, (inference) =>
    inference.scope.within((layer) => {
      const bound = bindTypeParameters(inference, written.parameters, layer);
      const annotation = elaborate(inference, written.type);
      const type = inference.conclude().type(annotation.type);
      if (type.kind === "exists") {
        fail(type.sizes[0].span, "a `val` must name every size, except those in a function's result", {
          notes: [`add a size parameter: val ${written.name.name} [n] : ...`],
        });
      }

      return valueOf({ ...written.name, meaning }, { ...bound, type });
    }),
  );
}

/** `signature with t = type`. */
function refine(environment: Environment, signature: Signature, written: ast.Signature & { kind: "with" }): Signature {
  const { module, owner } = signature;
  if (module.kind === "functor") fail(written.span, "`with` cannot refine the type of a parametric module");
  const last = written.path[written.path.length - 1];
  const path = written.path.map(({ name }) => name).join(".");
  const wanted = new Scope([module], environment.scope.observer).find("types", written.path);
  const { type } = wanted;
  if (type.kind !== "abstract" || type.name.meaning?.owner !== owner) {
    fail(last.span, `\`${path}\` is not an abstract type of this module type, so \`with\` cannot define it`);
  }
  const given = inferring(environment, (inference) => checkAbbreviation(inference, written.parameters, written.type));
  requireImplements(path, { ...wanted, lifting: given.lifting }, given, written.type.span);
  const refined = rename(module, {
    selects: (meaning) => meaning === type.name.meaning,
    type: () => given,
    variable: (variable) => variable,
    functor: (name) => name,
  });
  const lifting = exceeds(given.lifting, wanted.lifting) ? wanted.lifting : given.lifting;
  return {
    kind: "signature",
    owner,
    module: withType(refined, written.path, { ...given, lifting, site: wanted.site }),
  };
}

function withType(module: Module, [{ name }, ...deeper]: ast.Path, type: TypeConstructor): Module {
  if (module.kind === "functor") return module;
  const changed = new Bindings().include(module);
  const inner = module.terms.get(name);
  if (deeper.length === 0) changed.types.set(name, type);
  else if (inner?.kind === "structure") changed.terms.set(name, { ...withType(inner, deeper, type), site: inner.site });
  return changed;
}
