/** Files, declarations and module expressions. An error costs only the declaration that holds it. */
import type * as ast from "../syntax/ast.ts";
import { diagnostic, fail, ProgramError, unlessFaulty, type Diagnostic } from "../syntax/diagnostics.ts";
import { primitiveTypes } from "../syntax/primitive-types.ts";
import { checkAbbreviation, plainType } from "./annotations.ts";
import { checkDefinition, standIn } from "./definitions.ts";
import type { Functor } from "./instances.ts";
import { applyFunctor, ascribe, type Place } from "./matching.ts";
import { definitionNaming, typeNaming } from "./naming.ts";
import type { Observer } from "./observer.ts";
import { joinPath } from "./renaming.ts";
import {
  abandon,
  Bindings,
  broken,
  defer,
  forced,
  Scope,
  spaces,
  type Broken,
  type Member,
  type Module,
  type Space,
  type Structure,
} from "./scope.ts";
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

/** Lets an editor watch the check of each top-level declaration, or give the result of an earlier one instead. */
export type Watcher = (declaration: ast.Declaration, check: (observer: Observer) => CheckedModule) => CheckedModule;

/** An import that failed has no structure, and has been reported. */
export function checkFile(
  declarations: readonly ast.Declaration[],
  outermost: readonly Structure[],
  imported: ReadonlyMap<ast.Import, Structure | undefined>,
  watcher?: Watcher,
): CheckedModule {
  const checker = new FileChecker(new Scope(outermost), imported);
  return checker.result(checker.structure(declarations, { owner: undefined, qualifier: "", isFile: true }, watcher));
}

interface Position extends Omit<Place, "span" | "observer"> {
  readonly isFile: boolean;
}

const spaceOf = { definition: "terms", module: "terms", type: "types", moduleType: "signatures" } as const;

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

function brokenMember(guesses: Structure | undefined, space: Space, name: string): Broken {
  const found = guesses?.[space].get(name);
  const guess = found && forced<Member>(found);
  return { kind: "broken", guess: guess?.kind === "broken" ? undefined : guess };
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

  result(exports: Structure): CheckedModule {
    const { definitions, entries, diagnostics } = this;
    return { exports, definitions, entries, diagnostics };
  }

  structure(declarations: readonly ast.Declaration[], position: Position, watcher?: Watcher): Structure {
    if (declarations.at(0)?.span.file.isPrelude) return this.deferredStructure(declarations, position);
    const exports = new Bindings();
    const seen = new Map<string, ast.Identifier>();
    this.scope.within((visible) => {
      for (const outer of declarations) {
        const { declaration, attributes, isLocal } = unwrapped(outer);
        if (!isLocal && declaration.kind !== "invalid" && "name" in declaration) {
          this.requireNew(declaration.name, `${spaceOf[declaration.kind]} ${declaration.name.name}`, seen);
        }
        const check = (checker: FileChecker) => checker.membersOf(declaration, attributes, position);
        const declared = watcher ? this.watched(watcher, outer, check) : check(this);
        visible.include(declared);
        if (!isLocal) exports.include(declared);
      }
    });
    return exports;
  }

  private watched(watcher: Watcher, declaration: ast.Declaration, check: (checker: FileChecker) => Structure) {
    const { exports, definitions, entries, diagnostics } = watcher(declaration, (observer) => {
      const checker = new FileChecker(this.scope.observed(observer), this.imported);
      return checker.result(check(checker));
    });
    for (const definition of definitions) this.definitions.push(definition);
    for (const entry of entries) this.entries.push(entry);
    for (const found of diagnostics) this.diagnostics.push(found);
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
    const declared = new Bindings(this.scope.observer);
    const attempt = <T>(check: () => T) => this.attempt(declaration, check);
    const guessed = (space: Space, name: string) => brokenMember(this.guess(declaration, position), space, name);
    switch (declaration.kind) {
      case "definition": {
        const value = attempt(() => this.definition(declaration, attributes, position));
        const declaredType = value ?? standIn(this.scope, declaration, position.owner);
        const guess = value ?? guessed("terms", declaration.name.name);
        declared.define("terms", declaration.name, declaredType === broken ? guess : declaredType);
        break;
      }
      case "type": {
        const { name, parameters, type, lifting } = declaration;
        const check = () => ({
          ...inferring(this, (inference) => checkAbbreviation(inference, parameters, type!, lifting)),
          naming: typeNaming(this.scope.observed(undefined), type!, parameters),
        });
        declared.define("types", name, attempt(check) ?? guessed("types", name.name));
        break;
      }
      case "module": {
        const { name } = declaration.name;
        const inner = { ...position, qualifier: joinPath(position.qualifier, name) };
        const module = attempt(() => this.module(declaration.module, inner));
        declared.define("terms", declaration.name, module ?? guessed("terms", name));
        break;
      }
      case "moduleType": {
        const signature = attempt(() => checkSignature(this, declaration.signature));
        declared.define("signatures", declaration.name, signature ?? guessed("signatures", declaration.name.name));
        break;
      }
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
        const { name, repaired } = declaration;
        const guesses = repaired && this.guess(unwrapped(repaired).declaration, position);
        if (!name) return Object.assign(new Bindings(), { isIncomplete: true });
        const members = new Bindings();
        for (const space of spaces) members.define(space, name, brokenMember(guesses, space, name.name));
        return members;
      }
    }
    return declared;
  }

  /** For an observer's sake, goes leniently over a declaration that has an error. */
  private guess(declaration: ast.Declaration, position: Position): Structure | undefined {
    const { observer, isLenient } = this.scope;
    if (!observer || isLenient) return undefined;
    return new FileChecker(this.scope.observed(observer, true), this.imported).membersOf(declaration, [], position);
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
    if (isFile && !written.span.file.isPrelude)
      definition.naming = definitionNaming(this.scope.observed(undefined), written);
    if (isFile && (written.keyword === "entry" || written.name.name === "main")) this.entries.push(definition);
    return value;
  }

  private module(written: ast.Module, position: Position): Module {
    const place = { ...position, span: written.span, observer: this.scope.observer };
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
        const module = this.module(written.module, position);
        const ascribed = () =>
          ascribe(module, checkSignature(this, written.signature), { ...place, span: written.signature.span });
        return this.scope.isLenient ? (unlessFaulty(ascribed) ?? module) : ascribed();
      }
      case "functor": {
        const definition: Functor = {};
        const parameter = checkParameter(this, written.name, written.parameter, definition);
        const module = this.scope.within((layer) => {
          layer.define("terms", written.name, parameter.module);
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
