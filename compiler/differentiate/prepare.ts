/**
 * Brings a function into the form that reverse mode has rules for. It is fused, so that fewer arrays need adjoints, and
 * its operators and updates work on scalars. Where they are active:
 *
 * - a loop has a count and parameters of fixed sizes;
 * - a target is only overwritten, only added to, or combined into by one statement;
 * - a function that takes arrays is inlined, as a call would give each of them a whole array of adjoints.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import type { Definitions } from "../core/definitions.ts";
import { Inliner } from "../core/inliner.ts";
import {
  type Atom,
  type Definition,
  is,
  isArray,
  type Program,
  sameAtom,
  type Signature,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { ravel, unravel, writesOutside } from "../core/sweeps.ts";
import { definitionsIn, forEachStatement } from "../core/traverse.ts";
import { fuse } from "../passes/fuse.ts";
import { type PassContext, rewritten } from "../passes/pass.ts";
import { scalariseOperators } from "../passes/scalarise-operators.ts";
import { Simplifier, simplify } from "../passes/simplify.ts";
import { allOn } from "../switches.ts";
import { countedLoop } from "./counted-loops.ts";
import { InTurn } from "./in-turn.ts";
import type { Library } from "./library.ts";

/** In statements. Calls stay once inlining has added this many. */
const mostGrowth = 20_000;

/** The result must suit every back end, and what happens to the derivative is for the later passes to remark on. */
const context: PassContext = { backend: "cuda", switches: allOn, remark() {} };

export function prepared(
  definition: Definition,
  library: Library,
  activeIn: (definition: Definition) => ReadonlySet<Atom>,
): Definition {
  const inlined = rewritten(definition, (b) => new ArrayInliner(b, library));
  let program: Program = { definitions: [inlined], entryPoints: [] };
  for (const pass of [simplify, fuse, scalariseOperators, fuse]) program = pass.run(program, context);
  const [optimised] = program.definitions;
  const ruled = rewritten(optimised, (b) => new InTurn(b, activeIn(optimised)));
  return rewritten(ruled, (b) => new Preparer(b, library, ruled, activeIn(ruled)));
}

class ArrayInliner extends Inliner {
  private readonly library: Library;

  constructor(b: Builder, library: Library) {
    super(b);
    this.library = library;
  }

  protected inlined(callee: Signature, args: readonly Atom[]): Definition | undefined {
    const { library } = this;
    const stays = !args.some(isArray) || this.growth > mostGrowth || library.customReverse(callee);
    return stays || library.isRecursive(callee) ? undefined : library.definition(callee);
  }
}

class Preparer extends Simplifier {
  private readonly library: Library;
  private readonly active: ReadonlySet<Atom>;
  private readonly aliases: Aliases;
  private readonly definitions: Definitions;
  /** For the index of each sweep. */
  private readonly widths = new Map<Atom, Atom>();

  constructor(b: Builder, library: Library, definition: Definition, active: ReadonlySet<Atom>) {
    super(b);
    this.library = library;
    this.active = active;
    this.aliases = Aliases.of(definition);
    this.definitions = definitionsIn(definition.body);
    forEachStatement(definition.body.statements, ({ operation: op }) => {
      if (op.kind === "sweep") this.widths.set(op.index, op.width);
    });
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    const isActive = results.some((result) => this.active.has(result));
    if (is(statement, "loop") && (isActive || writesOutside([statement]).length > 0)) {
      const attribute = this.library.loopAttribute(statement.origin);
      return countedLoop(this, this.substitution, statement, this.aliases, attribute);
    }
    return isActive && op.kind === "index" ? [this.element(op.array, op.indices)] : super.rewrite(statement);
  }

  /** A reshaped array of which only some elements are read should not get an adjoint of its own. */
  private element(array: Variable, indices: readonly Atom[]): Atom {
    const { b } = this;
    const view = this.definitions.operation(array);
    const readsAll = indices.every((index, at) => sameAtom(this.widths.get(index) ?? index, array.shape[at]));
    if (view?.kind !== "reshape" || readsAll) return b.index(this.atom(array), this.atoms(indices));
    const position = ravel(b, this.atoms(indices), this.atoms(array.shape));
    return b.index(this.atom(view.array), unravel(b, position, this.atoms(view.array.shape)));
  }
}
