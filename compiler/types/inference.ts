/** The state of inference over one declaration, and its conclusion: defaults, final types and the checks that need them. */
import { roundTo } from "../core/evaluate.ts";
import type * as ast from "../syntax/ast.ts";
import { diagnostic, fail, fixAt, type Details, type Diagnostic } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import { childrenOf } from "./children.ts";
import { hide, open } from "./existentials.ts";
import { quoted, reportMismatch, reportUnfit, type Role } from "./mismatch.ts";
import type { Scope } from "./scope.ts";
import { showSize } from "./show.ts";
import { bareSize, canBeSize, mapList, rewriter, sameSize, visitor, type Rewriter } from "./traversal.ts";
import type { Apply, Expression, Lifting, Name, Pattern, Size, Type, TypeName, Variable } from "./tree.ts";
import { memoised, overloadings, resolve, resolveSize, scalars, sizeOf, sizeVariableOf, unit } from "./types.ts";
import { Solver } from "./unify.ts";
import { Local, UnknownSize, type Overloading } from "./variables.ts";

export type Mutable<T> = { -readonly [K in keyof T]: T[K] };

export class Inference extends Solver {
  readonly scope: Scope;
  readonly warnings: Diagnostic[] = [];
  /** The names whose disuse deserves a warning. */
  readonly locals: Local[] = [];
  /** The sizes in annotations, which are not part of the tree. */
  readonly annotatedSizes: Size[] = [];

  /** The function being defined at module level, and its uses inside itself. */
  recursion: { readonly variable: Variable; readonly uses: Map<Name, Apply | undefined> } | undefined;
  private readonly nodes: Mutable<Expression | Pattern>[] = [];
  private readonly deferred: ((final: Rewriter) => void)[] = [];

  constructor(scope: Scope) {
    super();
    this.scope = scope;
  }

  /** Registers a node of the tree, whose type `conclude` will make final. */
  node<T extends Expression | Pattern>(node: T): T {
    this.nodes.push(node);
    return node;
  }

  /** Runs a step once all types are known. */
  later(step: (final: Rewriter) => void): void {
    this.deferred.push(step);
  }

  /** Gives a function that drops the warnings and checks of what is inferred from now on, to infer it again. */
  checkpoint(): () => void {
    const lists = [this.warnings, this.locals, this.annotatedSizes, this.deferred];
    const lengths = lists.map(({ length }) => length);
    return () => lists.forEach((list, position) => (list.length = lengths[position]));
  }

  warn(span: Span, message: string, details?: Details): void {
    if (!span.file.isPrelude) this.warnings.push(diagnostic("warning", span, message, details));
  }

  expect(expected: Type, { type, span }: Pick<Expression, "type" | "span">, role: Role, ignoresSizes = false): void {
    const clash = this.unify(expected, type, span, ignoresSizes);
    if (clash && !this.scope.isLenient) reportMismatch(clash, expected, type, span, role);
  }

  expectOverloading({ type, span }: Expression, overloading: Overloading, subject: string): void {
    const clash = this.overload(type, overloading);
    if (clash && !this.scope.isLenient) reportUnfit(clash, type, span, subject);
  }

  expectLifting(type: Type, span: Span, lifting: Lifting, subject: string): void {
    const clash = this.restrict(type, lifting, subject);
    if (clash && !this.scope.isLenient) reportUnfit(clash, type, span, subject);
  }

  /** A literal expression or pattern. Without a suffix, its value waits for its type. */
  literal({ span, value, type }: ast.Literal) {
    if (type) return this.node({ kind: "literal", span, type: scalars[type], value: roundTo(type, value) });
    const overloading = typeof value === "bigint" ? overloadings.number : overloadings.float;
    const node = this.node({ kind: "literal", span, type: this.overloaded(span, overloading), value });
    this.later(() => {
      if (node.type.kind !== "primitive") return;
      node.value = roundTo(node.type.name, value);
      if (typeof node.value === "number" ? Number.isFinite(node.value) : node.value === value) return;
      fail(span, `${quoted(span)} does not fit in ${node.type.name}`);
    });
    return node;
  }

  /** An `i64` expression as a size, and what to put in its place in the tree. */
  asSize(expression: Expression): { size: Size; expression: Expression } {
    if (isRepeatable(expression)) return { size: expression, expression };
    const { span } = expression;
    if (expression.kind === "block") {
      this.warn(span, "a size with a binding in it equals no other size", { notes: ["give it a name with `let`"] });
    }
    const size = this.unknownSize(span, `the value of \`${quoted(span)}\``);
    return {
      size: sizeOf(size),
      expression: this.node({ kind: "remember", span, type: scalars.i64, size, body: expression }),
    };
  }

  unpack(sizes: readonly Variable[], body: Expression): Expression {
    return sizes.length === 0 ? body : this.node({ kind: "unpack", span: body.span, type: body.type, sizes, body });
  }

  /** The type of a value with an unknown size, added to `sizes`, for each one that it hides. */
  opened(type: Type, span: Span, origin: string, sizes: Variable[]): Type {
    return open(type, () => sizes[sizes.push(this.unknownSize(span, origin)) - 1]);
  }

  /** The same for each size that has grown too large to carry along, as in a long chain of `++`. */
  withSmallSizes(type: Type, span: Span, sizes: Variable[]): Type {
    const unknown = memoised<Size, Size>(() =>
      sizeOf(sizes[sizes.push(this.unknownSize(span, "a size too large to write down")) - 1]),
    );
    return this.withAnySizes(type, (size) => (canBeSize(resolveSize(size)) ? size : unknown(resolveSize(size))));
  }

  /** Whether a variable was bound after the given time. */
  boundSince(time: number): (variable: Variable) => boolean {
    return (variable) => (variable instanceof Local || variable instanceof UnknownSize) && variable.time > time;
  }

  /** Hides the sizes that mention names whose scope ends with the expression at `span`. */
  leaveScope(type: Type, span: Span, escapes: (variable: Variable) => boolean) {
    const hidden = hide(type, escapes, (original) => {
      const size = bareSize(original);
      return size.kind === "name" && size.variable instanceof UnknownSize
        ? this.unknownSize(size.variable.span, size.variable.origin)
        : this.unknownSize(span, `the value of \`${showSize(size)}\` in the expression`);
    });
    if (!hidden.stuck) return hidden;
    fail(span, "the type of this would need a size that is known only inside it", {
      labels: [[hidden.stuck.span, "the size comes from here"]],
      notes: [
        "no array in the value has that size, so nothing outside could learn it",
        "use `[]` there, and coerce with `:>`",
      ],
    });
  }

  /**
   * Whether a size is, or can be made, equal to another where a difference would be no error. Only a variable that
   * waits to be told is solved: never the size of a parameter, which would narrow its function or loop.
   */
  agree(size: Size, other: Size, since: number): boolean {
    if (sameSize(size, other)) return true;
    const variable = sizeVariableOf(bareSize(size));
    if (!variable || this.headerOf(variable)) return false;
    let isKnown = true;
    visitor((part) => {
      if (part === variable || (part instanceof UnknownSize && part.time > since)) isKnown = false;
      if (part instanceof Local && part.time > variable.time) isKnown = false;
    }).size(other);
    return isKnown && !this.solveSize(variable, other);
  }

  /** Gives numbers their default types. Those that show in `exposed` are worth a warning. */
  applyDefaults(exposed: Type): void {
    const visible = new Set<TypeName>();
    rewriter({ size: (size) => size, type: (part) => void (part.kind === "parameter" && visible.add(part.name)) }).type(
      exposed,
    );
    for (const variable of this.typeVariables) {
      if (variable.solution) continue;
      if (variable.overloading) {
        const name = variable.overloading.types.includes("i32") ? "i32" : "f64";
        variable.solution = scalars[name];
        if (visible.has(variable)) this.warn(variable.span, `nothing says which type this has, so it is ${name}`);
      } else if (this.scope.isLenient) {
        continue;
      } else if (variable.isRest) {
        const parts = variable.name === "record" ? "fields" : "constructors";
        fail(variable.span, `cannot tell which other ${parts} this type has`, { notes: ["add a type annotation"] });
      } else if (variable.needsEquality) {
        fail(variable.span, "cannot tell which type is compared here", {
          notes: ["add a type annotation: `==` does not work on every type, so it cannot be polymorphic"],
        });
      }
    }
  }

  /** Makes the types in the tree final. What nothing constrains can be any type, and becomes `()`. */
  conclude(): Rewriter {
    this.applyDefaults(unit);
    for (const variable of this.typeVariables) variable.solution ??= unit;
    const final = rewriter({});
    for (const node of this.nodes) {
      node.type = final.type(node.type);
      if (node.kind !== "name" || !("typeArguments" in node)) continue;
      node.typeArguments = mapList(node.typeArguments, final.type);
      node.sizeArguments = mapList(node.sizeArguments, final.size);
    }
    for (const step of this.deferred) step(final);
    for (const { name, span, isUsed } of this.locals) {
      if (isUsed || name.startsWith("_")) continue;
      this.warn(span, `\`${name}\` is never used`, {
        notes: [`if that is intended, call it \`_${name}\``],
        fixes: /^\w/.test(name) ? [fixAt(span, `Rename to \`_${name}\``, `_${name}`)] : [],
      });
    }
    return final;
  }
}

/** Whether an expression can be copied into a type, from where it may be evaluated again. */
export const isRepeatable = (expression: Expression): boolean => canBeSize(expression) && !consumes(expression);

function consumes(expression: Expression): boolean {
  for (let type = resolve(expression.type); type.kind === "function"; type = resolve(type.result)) {
    if (type.consumes) return true;
  }
  return childrenOf(expression).some(consumes);
}
