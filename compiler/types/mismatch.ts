/** What to tell the user when a type does not fit. */
import { fail, fixAt, type Details, type Fix } from "../syntax/diagnostics.ts";
import { lineAt, textOf, type Span } from "../syntax/source.ts";
import { showSize, showType } from "./show.ts";
import { bareSize, sameSize, visitor, zipSizes } from "./traversal.ts";
import type { Size, Type, Variable } from "./tree.ts";
import { resolve, sizeVariableOf, variableOf } from "./types.ts";
import { largestType, type Clash } from "./unify.ts";
import { Arbitrary, SizeVariable, UnknownSize } from "./variables.ts";

/** Where an expression stands. */
export interface Role {
  /** As in "argument 2 of `map`". */
  readonly subject: string;
  /** What set the expectation, with words for it such as "declared here". */
  readonly source?: readonly [Span, string];
  /** Replaces the usual suggestion for a size that has no name. */
  readonly unnamedSizeFix?: string;
}

export const lineOf = ({ file, start }: Span): string =>
  file.isPrelude ? "the prelude" : `line ${lineAt(file, start)}`;

/** The source text, if it is short enough to quote in a suggestion. */
export function quoted({ file, start, end }: Span): string {
  const text = file.text.slice(start, end);
  return text.length <= 40 && !text.includes("\n") ? text : "...";
}

/** The fix that passes an expression to a function. It is in parentheses, and so can stand wherever the expression did. */
export function applying(callee: string, span: Span, title: string): Fix {
  const text = textOf(span);
  const isBracketed = span.file.text[span.start - 1] === "(" && span.file.text[span.end] === ")";
  const call = `${callee} ${/^[\w'.]+$/.test(text) ? text : `(${text})`}`;
  return fixAt(span, title, isBracketed ? call : `(${call})`);
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function reportMismatch(clash: Clash, expected: Type, actual: Type, span: Span, role: Role): never {
  if (clash.kind === "sizes") reportSizes(clash.expected, clash.actual, expected, actual, span, role);
  if (clash.kind === "huge") fail(span, "the type of this is too large", { notes: explain(clash) });
  const labels = [[span, `has type ${showType(actual)}`] as const, ...(role.source ? [role.source] : [])];
  const wanted = variableOf(resolve(expected));
  if (clash.kind === "scope" || clash.kind === "consumes" || (wanted && !wanted.overloading)) {
    const [message, ...notes] = explain(clash);
    fail(span, `${role.subject} does not fit: ${message}`, { labels, notes });
  }
  const requirement = wanted?.overloading ? `be ${wanted.overloading.description}` : `have type ${showType(expected)}`;
  const isWhole = clash.kind === "types" && clash.expected === resolve(expected);
  const isRepeated = isWhole || (clash.kind === "overloading" && variableOf(resolve(wanted ? expected : actual)));
  const { notes = [], fixes } = conversion(expected, actual, span, role);
  fail(span, `${role.subject} must ${requirement}`, {
    labels,
    notes: [...(isRepeated ? [] : explain(clash)), ...notes],
    fixes,
  });
}

/** For a requirement on one type, where there is no second to compare it with. */
export function reportUnfit(clash: Clash, type: Type, span: Span, subject: string): never {
  const [message, ...notes] =
    clash.kind === "overloading" ? [`${subject} must be ${clash.overloading.description}`] : explain(clash);
  fail(span, message, { labels: [[span, `has type ${showType(type)}`]], notes });
}

const isOnPattern = ({ subject }: Role) => subject === "this pattern";

function conversion(expected: Type, actual: Type, span: Span, role: Role): Details {
  const [to, from] = [resolve(expected), resolve(actual)];
  if (from.kind === "function" && to.kind !== "function" && !variableOf(to))
    return { notes: ["is an argument missing?"] };
  if (to.kind !== "primitive" || from.kind !== "primitive") return {};
  const text = quoted(span);
  const converter = `${to.name}.${from.name}`;
  return {
    notes: [`numbers are never converted for you: ${converter} ${text.includes(" ") ? `(${text})` : text}`],
    fixes: isOnPattern(role) ? [] : [applying(converter, span, `Convert with \`${converter}\``)],
  };
}

export function explain(clash: Clash): string[] {
  switch (clash.kind) {
    case "types":
      return [`${showType(clash.actual)} stands where ${showType(clash.expected)} is needed`];
    case "sizes":
      return [`the size ${showSize(clash.actual)} stands where ${showSize(clash.expected)} is needed`];
    case "labels": {
      const [noun, prefix] = clash.of === "record" ? ["field", ""] : ["constructor", "#"];
      const list = (labels: string[]) =>
        `${noun}${labels.length > 1 ? "s" : ""} ${labels.map((label) => `\`${prefix}${label}\``).join(", ")}`;
      return [
        ...(clash.missing.length > 0 ? [`it lacks the ${list(clash.missing)}`] : []),
        ...(clash.extra.length > 0 ? [`it must not have the ${list(clash.extra)}`] : []),
      ];
    }
    case "payload":
      return [
        `\`#${clash.constructor}\` has ${plural(clash.actual, "value")} on one side and ${clash.expected} on the other`,
      ];
    case "overloading":
      return [`${showType(clash.type)} is not ${clash.overloading.description}`];
    case "lifting": {
      const type = resolve(clash.type);
      if (type.kind === "function") return [`${clash.reason} cannot be or hold a function`];
      if (type.kind !== "parameter" && type.kind !== "abstract") return [`${clash.reason} cannot hide a size`];
      const danger = type.name.lifting === "full" ? "hold a function" : "hide a size";
      return [`${clash.reason} cannot be or hold \`${type.name.name}\`, a lifted type that may ${danger}`];
    }
    case "equality":
      return [`values of type ${showType(clash.type)} cannot be compared for equality`];
    case "huge":
      return [`a type can have at most ${largestType} parts`];
    case "circular":
      return ["the type would have to contain itself"];
    case "scope":
      if (clash.name instanceof Arbitrary) {
        return [
          "the size of its result may differ from call to call",
          "if the size is always the same, name it outside the function, and coerce the result to it with `:>`",
        ];
      }
      return [
        `something bound before \`${clash.name.name}\` would have it in its type`,
        `\`${clash.name.name}\` is from ${lineOf(clash.name.span)}; bind it earlier, or coerce with \`:>\``,
      ];
    case "consumes":
      return ["a function that consumes its argument (`*`) is not allowed here"];
    case "fresh":
      return ["the function's result must be declared free of aliases, with `*`"];
  }
}

function variablesIn(sizes: readonly Size[]): Variable[] {
  const found = new Set<Variable>();
  const scan = visitor((variable) => found.add(variable));
  for (const size of sizes) scan.size(size);
  return [...found];
}

function describe(size: Size): string {
  const bare = bareSize(size);
  if (bare.kind !== "name" || bare.variable instanceof UnknownSize) return showSize(bare);
  return `${bare.variable instanceof SizeVariable ? "[]" : showSize(bare)}, from ${lineOf(bare.variable.span)}`;
}

function has(size: Size, type: Type): string {
  const array = resolve(type);
  return array.kind === "array" && sameSize(array.size, size)
    ? `has length ${describe(size)}`
    : `has type ${showType(type)}, with size ${describe(size)}`;
}

function reportSizes(wanted: Size, given: Size, expected: Type, actual: Type, span: Span, role: Role): never {
  const areConstants = bareSize(wanted).kind === "literal" && bareSize(given).kind === "literal";
  const earlier = sizeVariableOf(wanted)?.solvedBy;
  const isPair = earlier && (earlier.span.end <= span.start || earlier.span.start >= span.end);
  const message = isPair
    ? `these arrays ${areConstants ? "differ" : "may differ"} in length`
    : `${role.subject} must have type ${showType(expected)}`;
  const source = isPair ? ([earlier.span, has(wanted, earlier.type)] as const) : role.source;
  const labels = [[span, has(given, actual)] as const, ...(source ? [source] : [])];

  const involved = variablesIn([wanted, given]);
  const notes = involved
    .filter((variable) => variable instanceof UnknownSize)
    .map(({ name, origin, span: at }) => `${name} is ${origin} on ${lineOf(at)}, and is known only at run time`);
  const fixes: Fix[] = [];
  const needed = variablesIn([wanted]);
  if (involved.some((variable) => variable instanceof Arbitrary)) {
    notes.push(`the function's type has the size ${showSize(given)} where ${showSize(wanted)} is needed`);
  } else if (needed.some((variable) => variable instanceof UnknownSize)) {
    notes.push("if they are always equal, name the size, as in `let [m] (xs: [m]t) = ...`, and coerce with `:> [m]t`");
  } else if (needed.some((variable) => variable instanceof SizeVariable)) {
    notes.push(
      role.unnamedSizeFix ??
        "if they are always equal, name the size with a parameter `[m]`, and coerce with `:> [m]t`",
    );
  } else if (!areConstants && resolve(actual).kind !== "function") {
    if (showSize(wanted) === showSize(given)) notes.push("two different variables have the same name");
    const target = zipSizes(actual, expected, (own, other) => (sizeVariableOf(bareSize(other)) ? own : other));
    notes.push(`if they are always equal, say so: (${quoted(span)} :> ${showType(target)})`);
    const coerced = `(${textOf(span)} :> ${showType(target)})`;
    if (!isOnPattern(role)) fixes.push(fixAt(span, `Coerce to \`${showType(target)}\``, coerced));
  }
  fail(span, message, { labels, notes, fixes });
}
