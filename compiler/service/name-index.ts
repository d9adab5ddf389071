/** What each name in one top-level declaration turned out to mean. */
import type { Identifier } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";
import type { Observer } from "../types/observer.ts";
import type { Member } from "../types/scope.ts";
import type { Type } from "../types/tree.ts";

export interface Occurrence extends Identifier {
  readonly member: Member;
}

/** The checker also makes up names, such as the parameter of `(.x)`. */
const isWritten = ({ name, span }: Identifier) =>
  name !== "" && span.end - span.start === name.length && span.file.text.startsWith(name, span.start);

/** The maps are by the offset at which a name starts, except that `instances` is by where it ends. */
export class NameIndex implements Observer {
  readonly binders = new Map<number, Occurrence>();
  readonly uses = new Map<number, Occurrence>();
  readonly fields = new Map<number, Identifier & { readonly record: Type }>();
  readonly instances = new Map<number, Type>();
  /** Pairs of a specification and what implements it, which must keep the same name. */
  readonly links: (readonly [Span, Span])[] = [];

  bound({ name, span }: Identifier, member: Member): void {
    // A declaration with a syntax error is bound in every name space, and has a guess in at most one.
    const isWorse = member.kind === "broken" && !member.guess && this.binders.has(span.start);
    if (!isWorse && isWritten({ name, span })) this.binders.set(span.start, { name, span, member });
  }

  used(identifier: Identifier, member: Member): void {
    const { name, span } = identifier;
    if (isWritten(identifier)) this.uses.set(span.start, { name, span, member });
  }

  instantiated(span: Span, type: Type): void {
    this.instances.set(span.end, type);
  }

  projected(field: Identifier, record: Type): void {
    if (isWritten(field)) this.fields.set(field.span.start, { name: field.name, span: field.span, record });
  }

  implemented(specification: Member, member: Member): void {
    if (specification.site && member.site) this.links.push([specification.site, member.site]);
  }
}

/** For a declaration that has an error, the best guess at what it declares. */
export const meaningOf = (member: Member): Member => (member.kind === "broken" && member.guess) || member;
