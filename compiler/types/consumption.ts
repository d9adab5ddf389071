/**
 * Checks that nothing is used after it has been consumed, by following a definition in the order of its evaluation.
 * It also finds out which parts of a function's result alias nothing, unless it is declared without any `*`.
 */
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import {
  allOf,
  byLeaf,
  fieldOf,
  join,
  marksOf,
  nothing,
  shaped,
  sharedWithin,
  union,
  type Aliases,
  type Memory,
} from "./aliases.ts";
import { childrenOf } from "./children.ts";
import { resultOf } from "./functions.ts";
import { applying, quoted } from "./mismatch.ts";
import type {
  Binding,
  Definition,
  Expression,
  Lambda,
  Loop,
  Name,
  Pattern,
  Step,
  Type,
  Uniqueness,
  Variable,
} from "./tree.ts";
import { anyPart, canAlias, holdsFunction, mapValues, numbered } from "./types.ts";

interface Consumption {
  readonly span: Span;
  /** Completes "consumed ...". */
  readonly how: string;
}

/** The body of a function or loop. It may run many times, so it cannot consume what is older than itself. */
interface Frame {
  readonly start: number;
  readonly noun: "function" | "loop";
  /** The older memory that it uses, with the first such use. */
  readonly captured: Map<Memory, Span>;
}

interface LoopSlot {
  readonly memory: Memory;
  readonly initial: ReadonlySet<Memory>;
  /** Where the initial value is written. */
  readonly span: Span;
  next: ReadonlySet<Memory>;
  isConsumed: boolean;
}

const nameOf = ({ name, span }: Memory) => (name ? `\`${name}\`` : `the result of \`${quoted(span)}\``);
const subjectAt = (span: Span) => (quoted(span) === "..." ? "this value" : `\`${quoted(span)}\``);
/** In `let xs[i] = x` the array is no expression, and cannot be replaced by one. */
const copying = (span: Span) => (span.file.text[span.end] === "[" ? [] : [applying("copy", span, "Use a copy")]);
const copyOf = (span: Span) => `(copy ${quoted(span).includes(" ") ? `(${quoted(span)})` : quoted(span)})`;

/** Gives the parts of the definition's result that alias nothing. `sizes` may consume only what they make. */
export function checkConsumption(definition: Definition, sizes: readonly Expression[]): Uniqueness {
  for (const size of sizes) new Checker().visit(size);
  return new Checker().function(definition, definition.result).fresh;
}

class Checker {
  private time = 0;
  private frame: Frame = { start: 0, noun: "function", captured: new Map() };
  private readonly variables = new Map<Variable, Aliases>();
  /** What has been found out about the results of local functions. */
  private readonly results = new Map<Variable, { arity: number; fresh: Uniqueness }>();
  private readonly consumed = new Map<Memory, Consumption>();
  /** The keys of `consumed`, oldest first. */
  private readonly trail: Memory[] = [];

  private memory(name: string | undefined, span: Span, kind: Memory["kind"] = "owned"): Memory {
    return { name, span, kind, time: ++this.time };
  }

  visit(expression: Expression): Aliases {
    switch (expression.kind) {
      case "name":
        return this.use(expression);
      case "project":
        return this.path(expression) ?? fieldOf(this.visit(expression.record), expression.field);
      case "record": {
        const values = this.together(childrenOf(expression));
        return mapValues(expression.fields, () => values.shift()!);
      }
      case "constructor":
        return this.together(expression.payload).map(allOf).reduce(union, nothing);
      case "index":
        return shaped(expression.type, this.together(childrenOf(expression))[0]);
      case "coerce":
      case "assert":
      case "attribute":
      case "unpack":
      case "remember":
        return this.together(childrenOf(expression)).at(-1)!;
      case "apply":
      case "section":
        return this.call(expression);
      case "update":
        return this.update(expression);
      case "lambda":
        return this.lambda(expression).closure;
      case "block":
        for (const binding of expression.bindings) this.binding(binding);
        return this.visit(expression.result);
      case "if":
        this.visit(expression.condition);
        return this.branches([expression.then, expression.else], (branch) => this.visit(branch));
      case "match": {
        const value = this.visit(expression.value);
        return this.branches(expression.cases, ({ pattern, body }) => {
          this.bind(pattern, value);
          return this.visit(body);
        });
      }
      case "loop":
        return this.loop(expression);
      default:
        this.together(childrenOf(expression));
        return nothing;
    }
  }

  /** Evaluates expressions whose values are all needed afterwards. */
  private together(expressions: readonly Expression[]): Aliases[] {
    const { length } = this.trail;
    const values: Aliases[] = [];
    for (const expression of expressions) values.push(this.visit(expression));
    if (this.trail.length > length)
      values.forEach((value, position) => this.observe(value, expressions[position].span));
    return values;
  }

  /** A constant with size parameters is computed anew at each use, as the result of a function is. */
  private lookUp({ variable, type, typeArguments, sizeArguments }: Name): Aliases {
    const known = this.variables.get(variable);
    if (known) return known;
    if (sizeArguments.length > 0) return nothing;
    const outside = byLeaf(type, nothing, false, (_leaf, _isMarked, part) => {
      const kind = anyPart(part, (inner) => inner.kind === "array") ? "global" : "opaque";
      return part.kind === "function"
        ? nothing
        : new Set([{ name: variable.name, span: variable.span, kind, time: 0 }]);
    });
    if (typeArguments.length === 0) this.variables.set(variable, outside);
    return outside;
  }

  private use(name: Name): Aliases {
    return this.observe(shaped(name.type, this.lookUp(name)), name.span);
  }

  /** A field of a variable is used without the rest of it. */
  private path(expression: Expression): Aliases | undefined {
    const find = (part: Expression): Aliases | undefined => {
      if (part.kind === "name") return this.lookUp(part);
      const record = part.kind === "project" ? find(part.record) : undefined;
      return record && part.kind === "project" ? fieldOf(record, part.field) : undefined;
    };
    const found = find(expression);
    return found && this.observe(shaped(expression.type, found), expression.span);
  }

  private observe(aliases: Aliases, span: Span, when?: string): Aliases {
    for (const memory of allOf(aliases)) {
      if (this.consumed.has(memory)) this.reportUse(memory, span, when);
      if (memory.time <= this.frame.start && !this.frame.captured.has(memory)) this.frame.captured.set(memory, span);
    }
    return aliases;
  }

  private reportUse(memory: Memory, span: Span, when = "after it was consumed"): never {
    const consumption = this.consumed.get(memory)!;
    const [used, victim] = [subjectAt(span), subjectAt(consumption.span)];
    const origin = [used, victim].includes(nameOf(memory)) ? "" : `: both come from ${nameOf(memory)}`;
    fail(span, `${used} is used ${when}`, {
      labels: [
        [span, "used here"],
        [consumption.span, `consumed ${consumption.how}`],
      ],
      notes: [
        ...(used === victim ? [] : [`${used} may share memory with ${victim}${origin}`]),
        `to keep the old value, consume a copy: ${copyOf(consumption.span)}`,
      ],
      fixes: copying(consumption.span),
    });
  }

  private consume(aliases: Aliases, span: Span, how: string): void {
    requireApart(aliases, span, how);
    for (const memory of allOf(aliases)) {
      if (this.consumed.has(memory)) this.reportUse(memory, span);
      if (memory.kind !== "owned" || memory.time <= this.frame.start) this.reportUnconsumable(memory, span, how);
      this.consumed.set(memory, { span, how });
      this.trail.push(memory);
    }
  }

  private reportUnconsumable(memory: Memory, span: Span, how: string): never {
    const [subject, name] = [subjectAt(span), nameOf(memory)];
    const { noun } = this.frame;
    const [reason, fix] = {
      global: ["a constant", ""],
      opaque: ["a constant", ""],
      observed: ["a parameter without `*`", `, or put \`*\` before the type of ${name}`],
      owned: [`bound outside this ${noun}, which may run many times`, `, or make it a parameter of the ${noun}`],
    }[memory.kind];
    fail(
      span,
      `${subject} cannot be consumed, because ${subject === name ? "it is" : `it may share memory with ${name},`} ${reason}`,
      {
        labels: [
          [span, `would be consumed ${how}`],
          ...(memory.span.file.isPrelude ? [] : [[memory.span, "bound here"] as const]),
        ],
        notes: [`consume a copy, ${copyOf(span)}${fix}`],
        fixes: copying(span),
      },
    );
  }

  /** Each new leaf gets memory of its own, so that its later aliases have something in common. */
  private bind(
    pattern: Pattern,
    aliases: Aliases,
    make = (name: Pattern & { kind: "name" }) => this.memory(name.variable.name, name.span),
  ): void {
    if (pattern.kind === "name") {
      const own = byLeaf(pattern.type, aliases, false, (leaf) => (leaf.size > 0 ? leaf : new Set([make(pattern)])));
      this.variables.set(pattern.variable, own);
    } else if (pattern.kind === "record") {
      for (const [field, part] of pattern.fields) this.bind(part, fieldOf(aliases, field), make);
    } else if (pattern.kind === "constructor") {
      for (const part of pattern.payload) this.bind(part, aliases, make);
    }
  }

  private binding(binding: Binding): void {
    if (binding.kind === "function") {
      const { definition } = binding;
      return this.bindFunction(definition.variable, definition, this.function(definition, definition.result));
    }
    const { pattern, value } = binding;
    if (pattern.kind === "name" && value.kind === "lambda")
      return this.bindFunction(pattern.variable, value, this.lambda(value));
    this.bind(pattern, this.reusable(value));
  }

  private bindFunction(
    variable: Variable,
    { parameters }: Definition | Lambda,
    checked: { closure: Aliases; fresh: Uniqueness },
  ): void {
    this.variables.set(variable, checked.closure);
    this.results.set(variable, { arity: parameters.length, fresh: checked.fresh });
  }

  /** A function value may be applied many times, so making it must not consume anything. */
  private reusable(expression: Expression): Aliases {
    const { length } = this.trail;
    const aliases = this.visit(expression);
    if (this.trail.length === length || !holdsFunction(expression.type)) return aliases;
    const { span, how } = this.consumed.get(this.trail[length])!;
    fail(expression.span, "this gives a function, so it must not consume anything", {
      labels: [[span, `consumed ${how}`]],
      notes: ["the function could be applied more than once; give all of the arguments in one place"],
    });
  }

  private within<T>(noun: Frame["noun"], check: (frame: Frame) => T): T {
    const outer = this.frame;
    const { length } = this.trail;
    const frame = (this.frame = { start: this.time, noun, captured: new Map<Memory, Span>() });
    const result = check(frame);
    this.frame = outer;
    this.undo(length);
    for (const [memory, span] of frame.captured) this.observe(new Set([memory]), span);
    return result;
  }

  private undo(length: number): [Memory, Consumption][] {
    const undone = this.trail
      .splice(length)
      .map((memory): [Memory, Consumption] => [memory, this.consumed.get(memory)!]);
    for (const [memory] of undone) this.consumed.delete(memory);
    return undone;
  }

  private lambda(lambda: Lambda) {
    return this.function(lambda, lambda.body.type);
  }

  function(owner: Definition | Lambda, type: Type): { closure: Aliases; fresh: Uniqueness } {
    const { parameters, body, declared } = owner;
    return this.within("function", ({ start, captured }) => {
      for (const parameter of parameters) {
        this.bind(parameter, nothing, ({ variable, span, unique }) =>
          this.memory(variable.name, span, unique ? "owned" : "observed"),
        );
      }
      const result = shaped(type, this.visit(body));
      const { span } = resultOf(body);
      const shared = sharedWithin(result);
      const isFunction = parameters.length > 0 || ("sizeParameters" in owner && owner.sizeParameters.length > 0);
      const obstacle = (leaf: ReadonlySet<Memory>) =>
        [...leaf].find((memory) => memory.kind !== "owned" || memory.time <= start || shared.has(memory));
      byLeaf(type, result, declared ?? false, (leaf, isMarked, part) => {
        const global =
          isFunction && part.kind !== "function" ? [...leaf].find(({ kind }) => kind === "global") : undefined;
        if (global) {
          fail(span, `a function cannot return the constant ${nameOf(global)}, or what may share memory with it`, {
            notes: [`return a copy: (copy ${global.name})`],
          });
        }
        const memory = isMarked ? obstacle(leaf) : undefined;
        if (!memory) return leaf;
        const other = memory.kind === "owned" && shared.has(memory) ? "another part of the result" : nameOf(memory);
        fail(span, `the result is declared with \`*\`, but may share memory with ${other}`, {
          labels: [
            [memory.span, memory.kind === "observed" ? "this parameter has no `*`" : "the memory comes from here"],
          ],
          notes: ["return a `copy`, or remove the `*`"],
        });
      });
      return {
        closure: new Set([...captured.keys()].filter(({ kind }) => kind === "owned" || kind === "observed")),
        fresh: declared !== false && marksOf(result, (leaf) => !obstacle(leaf)),
      };
    });
  }

  private call(call: Expression & { kind: "apply" | "section" }): Aliases {
    const callee = call.function;
    const parts = childrenOf(call);
    const { length } = this.trail;
    const values = new Map(parts.map((part) => [part, part === callee ? this.visit(part) : this.reusable(part)]));
    if (this.trail.length > length) for (const [part, value] of values) this.observe(value, part.span);

    const how = `by ${quoted(callee.span) === "..." ? "this call" : subjectAt(callee.span)}`;
    const given = call.kind === "apply" ? call.arguments : [call.right];
    const observed = [callee];
    let type = call.kind === "section" && callee.type.kind === "function" ? callee.type.result : callee.type;
    let fresh: Uniqueness = false;
    const before = this.trail.length;
    for (const argument of given) {
      if (type.kind !== "function") break;
      if (!type.consumes) {
        observed.push(argument);
      } else {
        // A partial application keeps even a new value for later, so that too must leave a trace.
        const value = values.get(argument)!;
        const isKept = allOf(value).size === 0 && canAlias(argument.type) && call.type.kind === "function";
        this.consume(isKept ? new Set([this.memory(undefined, argument.span)]) : value, argument.span, how);
      }
      fresh = call.kind === "apply" && type.fresh;
      type = type.result;
    }
    if (this.trail.length > before) {
      for (const part of observed) this.observe(values.get(part)!, part.span, "by the same call that consumes it");
    }
    const known = callee.kind === "name" ? this.results.get(callee.variable) : undefined;
    if (call.kind === "apply" && known?.arity === given.length) fresh = known.fresh;
    let sources = observed.map((part) => allOf(values.get(part)!)).reduce(union);
    if (sources.size === 0 && call.type.kind !== "array" && call.type.kind !== "function" && canAlias(call.type)) {
      sources = new Set([this.memory(undefined, call.span)]);
    }
    return byLeaf(call.type, sources, fresh, (leaf, isFresh) => (isFresh ? nothing : leaf));
  }

  private update(update: Expression & { kind: "update" }): Aliases {
    const [value, target] = this.together(childrenOf(update)).slice(-2);
    const replace = (type: Type, aliases: Aliases, [step, ...rest]: readonly Step[]): Aliases => {
      if (!step) return value;
      if (step.kind === "field" && type.kind === "record") {
        return mapValues(type.fields, (part, field) =>
          field === step.field ? replace(part, fieldOf(aliases, field), rest) : fieldOf(aliases, field),
        );
      }
      if ([...allOf(value)].some((memory) => allOf(aliases).has(memory))) {
        fail(update.value.span, "this value may share memory with the array that it is written to in place", {
          notes: [`write a copy: ${copyOf(update.value.span)}`],
          fixes: copying(update.value.span),
        });
      }
      this.consume(aliases, update.target.span, "by this update");
      return nothing;
    };
    return this.observe(replace(update.type, target, update.path), update.target.span);
  }

  /** What one branch consumes is gone afterwards. If another returns it, the result is its only owner. */
  private branches<T>(branches: readonly T[], visit: (branch: T) => Aliases): Aliases {
    const { length } = this.trail;
    const consumed = new Map<Memory, Consumption>();
    let result: Aliases = nothing;
    for (const branch of branches) {
      result = join(result, visit(branch));
      for (const [memory, consumption] of this.undo(length)) consumed.set(memory, consumption);
    }
    for (const [memory, consumption] of consumed) {
      this.consumed.set(memory, consumption);
      this.trail.push(memory);
    }
    if (consumed.size === 0) return result;
    const heirs = mapKeys(consumed, ({ name, span }) => this.memory(name, span));
    const inherit = (aliases: Aliases): Aliases =>
      aliases instanceof Map
        ? mapValues(aliases, inherit)
        : new Set([...allOf(aliases)].map((memory) => heirs.get(memory) ?? memory));
    return inherit(result);
  }

  private loop({ pattern, initial, form, body, type }: Loop): Aliases {
    const source = form.kind === "for" ? form.bound : form.kind === "forIn" ? form.array : undefined;
    const [first, elements] = this.together(source ? [initial, source] : [initial]);
    const slots: LoopSlot[] = [];
    // A `*` on a parameter that the body merely reads and replaces need not claim what the loop could not consume.
    const { start } = this.frame;
    const isOnlyRead = ({ memory, initial }: LoopSlot) =>
      !slots.some(({ next }) => next.has(memory)) &&
      [...initial].some(({ kind, time }) => kind !== "owned" || time <= start);
    const captured = this.within("loop", (frame) => {
      const parameter = this.loopParameter(pattern, first, initial, slots);
      this.bind(pattern, parameter);
      if (form.kind === "forIn") {
        const array = union(
          allOf(elements),
          new Set([this.memory(quoted(form.array.span), form.array.span, "observed")]),
        );
        this.observe(elements, form.array.span);
        this.bind(form.pattern, array);
      }
      if (form.kind === "while") this.within("loop", () => this.visit(form.condition));
      let position = 0;
      byLeaf(type, this.visit(body), false, (leaf) => (slots[position++].next = leaf));
      for (const slot of slots)
        slot.isConsumed = this.consumed.has(slot.memory) || (slot.isConsumed && !isOnlyRead(slot));
      checkCarried(slots, frame, resultOf(body).span);
      return frame.captured;
    });

    const taken = slots.filter((slot) => slot.isConsumed);
    const how = "as the initial value of this loop";
    requireApart(numbered(taken.map((slot) => slot.initial)), initial.span, how);
    for (const slot of taken) this.consume(slot.initial, slot.span, how);
    for (const slot of slots) {
      for (const memory of slot.isConsumed ? nothing : slot.initial)
        if (!captured.has(memory)) captured.set(memory, slot.span);
    }
    for (const [memory, span] of captured) {
      if (this.consumed.has(memory)) this.reportUse(memory, span, "in a loop that consumes it");
    }
    let position = 0;
    return byLeaf(type, nothing, false, () => finalAliases(slots[position++], slots));
  }

  /** Gives each leaf of a loop's parameter memory of its own. An annotation without `*` forbids consuming it. */
  private loopParameter(pattern: Pattern, initial: Aliases, source: Expression, slots: LoopSlot[]): Aliases {
    if (pattern.kind === "record") {
      return mapValues(pattern.fields, (part, field) =>
        this.loopParameter(
          part,
          fieldOf(initial, field),
          (source.kind === "record" && source.fields.get(field)) || source,
          slots,
        ),
      );
    }
    const [name, unique] = pattern.kind === "name" ? [pattern.variable.name, pattern.unique] : [];
    return byLeaf(pattern.type, initial, false, (leaf) => {
      const memory = this.memory(name, pattern.span, unique === false ? "observed" : "owned");
      slots.push({ memory, initial: leaf, span: source.span, next: nothing, isConsumed: unique === true });
      return new Set([memory]);
    });
  }
}

function requireApart(aliases: Aliases, span: Span, how: string): void {
  const [shared] = sharedWithin(aliases);
  if (shared) {
    fail(span, `two parts of this value may share memory, so it cannot be consumed ${how}`, {
      labels: [[shared.span, "both come from here"]],
      notes: ["`copy` one of them"],
    });
  }
}

const mapKeys = <K, V>(map: ReadonlyMap<K, unknown>, make: (key: K) => V) =>
  new Map([...map.keys()].map((key) => [key, make(key)]));

/** What the next iteration will consume must be the loop's own, and be in no other parameter. */
function checkCarried(slots: readonly LoopSlot[], frame: Frame, span: Span): void {
  const pending = slots.filter((slot) => slot.isConsumed);
  for (const slot of pending) {
    for (const memory of slot.next) {
      const other = slots.find((candidate) => candidate !== slot && candidate.next.has(memory));
      const isForeign = memory.time <= frame.start || memory.kind !== "owned";
      if (other || isForeign) {
        const culprit = other && !isForeign ? `the next value of ${nameOf(other.memory)}` : nameOf(memory);
        fail(span, `the loop consumes ${nameOf(slot.memory)}, but its next value may share memory with ${culprit}`, {
          notes: ["return a `copy` for it"],
        });
      }
      const source = slots.find((candidate) => candidate.memory === memory && !candidate.isConsumed);
      if (!source) continue;
      source.isConsumed = true;
      pending.push(source);
    }
  }
}

/** Everything that a parameter may hold after any number of iterations. */
function finalAliases(slot: LoopSlot, slots: readonly LoopSlot[]): ReadonlySet<Memory> {
  if (slot.isConsumed) return nothing;
  const found = new Set<Memory>();
  const reached = new Set([slot]);
  for (const { initial, next, isConsumed, memory: own } of reached) {
    for (const memory of isConsumed ? [own] : [...initial, ...next]) {
      const source = isConsumed ? undefined : slots.find((candidate) => candidate.memory === memory);
      if (source) reached.add(source);
      else found.add(memory);
    }
  }
  // A new initial value has no memory yet, but the parameters to which it is passed on do share it.
  for (const { initial, memory } of reached) {
    if (initial.size === 0 && slots.filter(({ next }) => next.has(memory)).length > 1) found.add(memory);
  }
  return found;
}
