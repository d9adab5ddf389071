/** What the checker tells the language service. It may go over the same code again, and the last word holds. */
import type { Identifier } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";
import type { Member, Space, Structure } from "./scope.ts";
import type { Type } from "./tree.ts";

/** Types may still be incomplete when they are reported, and fill in as inference goes on. */
export interface Observer {
  bound(name: Identifier, member: Member): void;
  used(name: Identifier, member: Member): void;
  /** A name is about to be looked for. The layers, innermost last, may change afterwards. */
  seeking?(name: Identifier, space: Space, layers: readonly Structure[]): void;
  /** A polymorphic name has this type where it is used. */
  instantiated(span: Span, type: Type): void;
  projected(field: Identifier, record: Type): void;
  /** A module's member meets what a module type specifies. */
  implemented(specification: Member, member: Member): void;
}
