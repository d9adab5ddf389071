/** Files, declarations and module expressions. An error costs only the declaration that holds it. */
import type * as ast from "../syntax/ast.ts";
import { diagnostic, fail, ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { primitiveTypes } from "../syntax/primitive-types.ts";
import { checkAbbreviation, plainType } from "./annotations.ts";
import { checkDefinition, standIn } from "./definitions.ts";
import type { Functor } from "./instances.ts";
import { applyFunctor, ascribe, type Place } from "./matching.ts";
import { joinPath } from "./renaming.ts";
import { abandon, Bindings, broken, defer, Scope, type Module, type Structure } from "./scope.ts";
import { checkParameter, checkSignature, checkSpecifications, inferring } from "./signatures.ts";
import { binaryOperators, type Attribute, type Definition } from "./tree.ts";
import { scalars } from "./types.ts";

export interface CheckedModule {
  readonly exports: Structure;
  readonly definitions: readonly Definition[];
  /** Those marked `entry`, and `main`. */
  readonly entries: readonly Definition[];
  readonly diagnostics: readonly Diagnostic[];
}

/** What is in scope everywhere: the primitive types, the overloaded operators and the module `intrinsics`. */
export function builtIns(intrinsics: readonly ast.Specification[]): Structure {
  const basics = new Bindings();
  for (const name of primitiveTypes) basics.types.set(name, plainType(scalars[name]));
  for (const operator of binaryOperators) basics.terms.set(operator, { kind: "operator", operator });
  const environment = { scope: new Scope([basics]), diagnostics: [] };
  const declared = checkSpecifications(environment, intrinsics, () => ({ kind: "intrinsic", owner: undefined }));
  basics.terms.set("intrinsics", new Bindings().include(basics).include(declared));
  return basics;
}

/** An import that failed has no structure, and has been reported. */
export function checkFile(
  declarations: readonly ast.Declaration[],
  outermost: readonly Structure[],
  imported: ReadonlyMap<ast.Import, Structure | undefined>,
): CheckedModule {
  const checker = new FileChecker(new Scope(outermost), imported);
  const exports = checker.structure(declarations, { owner: undefined, qualifier: "", isFile: true });
  const { definitions, entries, diagnostics } = checker;
  return { exports, definitions, entries, diagnostics };
}

interface Position extends Omit<Place, "span"> {
  readonly isFile: boolean;
}

const spaces = { definition: "terms", module: "terms", type: "types", moduleType: "signatures" } as const;

function unwrapped(outer: ast.Declaration) {
  const attributes: Attribute[] = [];
  let isLocal = false;
  let declaration = outer;
  for (; declaration.kind === "local" || declaration.kind === "attribute"; declaration = declaration.declaration) {
    if (declaration.kind === "local") isLocal = true;
    else attributes.push(declaration.attribute);
  }
  return { declaration, attributes, isLocal: isLocal || declaration.kind === "import" };
}

class FileChecker {
  readonly scope: Scope;
  readonly diagnostics: Diagnostic[] = [];
  readonly definitions: Definition[] = [];
  readonly entries: Definition[] = [];
  private readonly imported: ReadonlyMap<ast.Import, Structure | undefined>;

  constructor(scope: Scope, imported: ReadonlyMap<ast.Import, Structure | undefined>) {
    this.scope = scope;
    this.imported = imported;
  }

  structure(declarations: readonly ast.Declaration[], position: Position): Structure {
    if (declarations.at(0)?.span.file.isPrelude) return this.deferredStructure(declarations, position);
    const exports = new Bindings();
    const seen = new Map<string, ast.Identifier>();
    this.scope.within((visible) => {
      for (const outer of declarations) {
        const { declaration, attributes, isLocal } = unwrapped(outer);
        if (!isLocal && declaration.kind !== "invalid" && "name" in declaration) {
          this.requireNew(declaration.name, `${spaces[declaration.kind]} ${declaration.name.name}`, seen);
        }
        const declared = this.membersOf(declaration, attributes, position);
        visible.include(declared);
        if (!isLocal) exports.include(declared);
      }
    });
    return exports;
  }

  /** Each declaration is a layer of its own, so that it can be checked later in the scope that it has now. */
  private deferredStructure(declarations: readonly ast.Declaration[], position: Position): Structure {
    const exports = new Bindings();
    let scope = this.scope.extended();
    for (const outer of declarations) {
      const { declaration, attributes, isLocal } = unwrapped(outer);
      const here = scope;
      const check = () => {
        const checker = new FileChecker(here.extended(), this.imported);
        const members = checker.membersOf(declaration, attributes, position);
        if (checker.diagnostics.length > 0) throw new ProgramError(checker.diagnostics);
        return members;
      };
      const declared = new Bindings();
      if (declaration.kind === "definition" || declaration.kind === "module") {
        const { name } = declaration.name;
        declared.terms.set(
          name,
          defer(() => new Scope([check()]).find("terms", [declaration.name])),
        );
      } else if (declaration.kind === "moduleType") {
        const { name } = declaration.name;
        declared.signatures.set(
          name,
          defer(() => new Scope([check()]).find("signatures", [declaration.name])),
        );
      } else {
        declared.include(check());
      }
      scope = scope.extended(declared);
      if (!isLocal) exports.include(declared);
    }
    return exports;
  }

  private requireNew(identifier: ast.Identifier, key: string, seen: Map<string, ast.Identifier>): void {
    const earlier = seen.get(key);
    seen.set(key, identifier);
    if (!earlier) return;
    const labels = [[earlier.span, "first defined here"] as const];
    this.diagnostics.push(diagnostic("error", identifier.span, `\`${identifier.name}\` is defined twice`, { labels }));
  }

  /** Gives `undefined` after reporting an error. */
  private attempt<T>({ span }: ast.Declaration, check: () => T): T | undefined {
    try {
      return check();
    } catch (error) {
      if (error instanceof ProgramError) this.diagnostics.push(...error.diagnostics);
      else if (error instanceof RangeError)
        this.diagnostics.push(diagnostic("error", span, "the types here are nested too deeply"));
      else throw error;
      return undefined;
    }
  }

  private membersOf(declaration: ast.Declaration, attributes: readonly Attribute[], position: Position): Structure {
    const declared = new Bindings();
    const attempt = <T>(check: () => T) => this.attempt(declaration, check);
    switch (declaration.kind) {
      case "definition": {
        const value = attempt(() => this.definition(declaration, attributes, position));
        declared.terms.set(declaration.name.name, value ?? standIn(this.scope, declaration, position.owner));
        break;
      }
      case "type": {
        const { name, parameters, type, lifting } = declaration;
        const check = () => inferring(this, (inference) => checkAbbreviation(inference, parameters, type!, lifting));
        declared.types.set(name.name, attempt(check) ?? broken);
        break;
      }
      case "module": {
        const { name } = declaration.name;
        const inner = { ...position, qualifier: joinPath(position.qualifier, name) };
        declared.terms.set(name, attempt(() => this.module(declaration.module, inner)) ?? broken);
        break;
      }
      case "moduleType":
        declared.signatures.set(
          declaration.name.name,
          attempt(() => checkSignature(this, declaration.signature)) ?? broken,
        );
        break;
      case "open":
      case "import": {
        const opened = attempt(() => {
          const module = this.module(declaration.module, position);
          return module.kind === "structure" ? module : fail(declaration.span, "a parametric module cannot be opened");
        });
        if (opened) return opened;
        declared.isIncomplete = true;
        break;
      }
      case "invalid": {
        const { name } = declaration;
        if (name)
          for (const space of [declared.terms, declared.types, declared.signatures]) space.set(name.name, broken);
        else declared.isIncomplete = true;
      }
    }
    return declared;
  }

  private definition(written: ast.Definition, attributes: readonly Attribute[], { owner, isFile }: Position) {
    if (written.keyword === "entry" && !isFile) {
      fail(written.name.span, "an entry point cannot be declared inside a module", {
        notes: ["use `def` here, and add an `entry` at the top of the file that calls it"],
      });
    }
    const { definition, value, warnings } = checkDefinition(this.scope, written, attributes, owner);
    for (const warning of warnings) this.diagnostics.push(warning);
    this.definitions.push(definition);
    if (isFile && (written.keyword === "entry" || written.name.name === "main")) this.entries.push(definition);
    return value;
  }

  private module(written: ast.Module, position: Position): Module {
    const place = { ...position, span: written.span };
    switch (written.kind) {
      case "name": {
        const term = this.scope.find("terms", written.path);
        if (term.kind === "structure" || term.kind === "functor") return term;
        return fail(written.span, `\`${written.path[written.path.length - 1].name}\` is a value, not a module`);
      }
      case "import":
        return this.imported.get(written) ?? abandon();
      case "structure":
        return this.structure(written.declarations, { ...position, isFile: false });
      case "ascription": {
        const signature = checkSignature(this, written.signature);
        return ascribe(this.module(written.module, position), signature, { ...place, span: written.signature.span });
      }
      case "functor": {
        const definition: Functor = {};
        const parameter = checkParameter(this, written.name, written.parameter, definition);
        const module = this.scope.within((layer) => {
          layer.terms.set(written.name.name, parameter.module);
          return this.module(written.body, { owner: definition, qualifier: "", isFile: false });
        });
        const name = { meaning: { kind: "defined", owner: position.owner, definition } } as const;
        return { kind: "functor", name, parameter, result: { kind: "signature", owner: definition, module } };
      }
      case "apply": {
        const functor = this.module(written.functor, position);
        if (functor.kind !== "functor")
          fail(written.functor.span, "this module is given an argument, but is not parametric");
        const argument = this.module(written.argument, position);
        return applyFunctor(functor, argument, { ...place, span: written.argument.span });
      }
    }
  }
}
