/**
 * What module-level names stand for, given the applications of parametric modules that lead to them.
 *
 * The checker records on each name where it gets its meaning, and nothing is copied when a module is applied. An
 * application costs something only when one of its members is asked for.
 */
import { limits, withCommas } from "../limits.ts";
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import type { Definition, TypeDefinition, TypeName, Variable } from "./tree.ts";

/** The names in a module by their path, such as "inner.x". A module that is itself parametric is at "". */
export interface Members {
  readonly value: (path: string) => Variable;
  readonly type: (path: string) => TypeName;
  readonly functor: (path: string) => FunctorName;
}

/** The body of a parametric module. */
export interface Functor {
  /** Present if it was made to fit a module type, whose users know the result's names only by path. */
  result?: Members;
}

export interface FunctorName {
  readonly meaning?: Meaning<Functor>;
}

export interface Application {
  readonly functor: FunctorName;
  readonly argument: Members;
  readonly span: Span;
}

interface Named<T> {
  readonly meaning?: Meaning<T>;
}

/** `owner` is the innermost parametric module around the name. */
export type Meaning<T> = { readonly owner: Functor | undefined } & (
  | { readonly kind: "defined"; definition?: T }
  | { readonly kind: "intrinsic" }
  | { readonly kind: "specified"; readonly path: string }
  | { readonly kind: "parameter"; readonly path: string }
  | { readonly kind: "result"; readonly application: Application; readonly inner: Named<T> }
);

/** A definition, and the instance in which the names inside it have their meaning. */
export interface Resolved<T> {
  readonly definition: T;
  readonly instance: ModuleInstance;
}

interface Origin {
  readonly functor: Functor;
  readonly enclosing: ModuleInstance;
  readonly application: Application;
  readonly caller: ModuleInstance;
}

/**
 * One application of a parametric module, or with `new ModuleInstance()` the top level, where entry points are.
 * Equal instances are identical, so a `Resolved` may be memoised by its two fields.
 */
export class ModuleInstance {
  private readonly origin: Origin | undefined;
  private readonly applied = new Map<Application, ModuleInstance>();
  /** Shared by all that come from one top level. */
  private readonly made: { count: number };

  constructor(origin?: Origin) {
    this.origin = origin;
    this.made = origin?.caller.made ?? { count: 0 };
    if (origin && ++this.made.count > limits.moduleApplications) {
      fail(
        origin.application.span,
        `parametric modules are applied more than ${withCommas(limits.moduleApplications)} times`,
        {
          notes: ["an application inside a parametric module counts each time that module is applied"],
        },
      );
    }
  }

  /** The definition of a module-level variable, or the name of an intrinsic. */
  value(variable: Variable): Resolved<Definition> | string {
    return this.resolve(variable, (members) => members.value) ?? variable.name;
  }

  /** The definition of an abstract type, which may mention other abstract types, or the name of an intrinsic one. */
  type(name: TypeName): Resolved<TypeDefinition> | string {
    return this.resolve(name, (members) => members.type) ?? name.name;
  }

  private resolve<T>(
    { meaning }: Named<T>,
    table: (members: Members) => (path: string) => Named<T>,
  ): Resolved<T> | undefined {
    if (!meaning || meaning.kind === "specified") throw new Error("not a module-level name");
    const instance = this.of(meaning.owner);
    switch (meaning.kind) {
      case "intrinsic":
        return undefined;
      case "defined":
        return { definition: meaning.definition!, instance };
      case "parameter": {
        const { caller, application } = instance.origin!;
        return caller.resolve(table(application.argument)(meaning.path), table);
      }
      case "result": {
        const body = instance.apply(meaning.application);
        const inner = meaning.inner.meaning;
        const isByPath = inner?.kind === "specified";
        return body.resolve(isByPath ? table(body.origin!.functor.result!)(inner.path) : meaning.inner, table);
      }
    }
  }

  private of(owner: Functor | undefined): ModuleInstance {
    return this.origin?.functor === owner ? this : this.origin!.enclosing.of(owner);
  }

  private apply(application: Application): ModuleInstance {
    let body = this.applied.get(application);
    if (!body) {
      const { definition, instance } = this.resolve(application.functor, (members) => members.functor)!;
      body = new ModuleInstance({ functor: definition, enclosing: instance, application, caller: this });
      this.applied.set(application, body);
    }
    return body;
  }
}
