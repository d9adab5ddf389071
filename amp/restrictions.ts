/**
 * Turns preprocessed C++ AMP into C++ that clang takes in its CUDA mode, whose overloading by host and device is AMP's.
 *
 *   [=](index<1> i) restrict(amp) { ... }    =>    [=](index<1> i) __attribute__((device)) { ... }
 *
 * A macro could not do it: `restrict` is a keyword only after parameters, and clang wants the attribute elsewhere.
 */
import { Fault } from "./problems.ts";
import { Tokens } from "./tokens.ts";

const qualifiers = new Set(["const", "volatile", "&", "&&", "mutable", "constexpr"]);
const specifiers = new Set(["noexcept", "throw", "override", "final"]);
const unevaluated = new Set(["sizeof", "alignof", "decltype", "static_assert"]);

const forbidden = new Set([
  ...["goto", "try", "throw", "asm", "__asm", "__asm__", "dynamic_cast", "typeid", "volatile"],
  ...["char", "short", "wchar_t", "char16_t", "char32_t", "long long", "long double"],
]);

/** A function's or a lambda's restrictions. All numbers are positions of tokens. */
interface Restricted {
  /** The opening bracket. */
  readonly parameters: number;
  readonly start: number;
  readonly end: number;
  readonly isCpu: boolean;
  readonly isAmp: boolean;
}

function restrictedAt(tokens: Tokens, start: number): Restricted | undefined {
  const { words } = tokens;
  let closing = start - 1;
  while (qualifiers.has(words[closing])) closing--;
  if (words[closing] !== ")") return undefined;
  const names: string[] = [];
  let end = start;
  for (; words[end] === "restrict" && words[end + 1] === "("; end = tokens.after(end + 1))
    names.push(...words.slice(end + 2, tokens.partner(end + 1)).filter((word) => word !== ","));
  if (names.length === 0 || !names.every((name) => ["cpu", "amp", "auto"].includes(name))) return undefined;
  const has = (name: string) => names.includes(name) || names.includes("auto");
  return { parameters: tokens.partner(closing), start, end, isCpu: has("cpu"), isAmp: has("amp") };
}

/** The braces of the body that follows a declarator, if one does. */
function bodyAfter(tokens: Tokens, from: number): readonly [number, number] | undefined {
  const { words } = tokens;
  let [hasInitialisers, hasType] = [false, false];
  for (let at = from; at < words.length; at = tokens.after(at)) {
    const word = words[at];
    if (word === "{" && !(hasInitialisers && /^[\w>]/.test(words[at - 1]))) return [at, tokens.partner(at)];
    hasInitialisers ||= word === ":";
    hasType ||= word === "->";
    if (/^[;=)}]$/.test(word) || (word === "," && !hasInitialisers && !hasType)) break;
  }
  return undefined;
}

/** The `[` that starts the lambda, if these are a lambda's parameters. */
function introducerOf(tokens: Tokens, parameters: number): number | undefined {
  const opening = tokens.partner(parameters - 1);
  const isLambda = tokens.words[parameters - 1] === "]" && !/^(operator|new|delete)$/.test(tokens.words[opening - 1]);
  return isLambda ? opening : undefined;
}

/** As in `int (*f)(int)` and `int (T::*f)(int)`. */
function declaresPointer(tokens: Tokens, parameters: number): boolean {
  if (tokens.words[parameters - 1] !== ")") return false;
  return /^(\w+::)*[*&]/.test(tokens.words.slice(tokens.partner(parameters - 1) + 1, parameters - 1).join(""));
}

function markFunction(tokens: Tokens, { parameters, end }: Restricted, attribute: string): void {
  const { words } = tokens;
  for (let at = parameters; at >= 0 && !/^[;{}]$/.test(words[at]); at--)
    if (words[at] === "virtual") throw new Fault(tokens.placeOf(at), "a restrict(amp) function cannot be virtual");
  let next = end;
  while (specifiers.has(words[next])) next = words[next + 1] === "(" ? tokens.after(next + 1) : next + 1;
  if (words[next] !== "->") return tokens.edit(next - 1, (text) => `${text} ${attribute}`);
  tokens.edit(words.lastIndexOf("auto", parameters), (text) => `${attribute} ${text}`);
}

/** Clang lets no lambda for the device capture by reference from the host, unless it is made within another lambda. */
function markLambda(tokens: Tokens, restricted: Restricted, introducer: number, attribute: string): void {
  const { parameters, end, isAmp } = restricted;
  tokens.edit(tokens.partner(parameters), (text) => `${text} ${attribute}`);
  const body = bodyAfter(tokens, end);
  if (!isAmp || !body || !tokens.words.slice(introducer, parameters).includes("&")) return;
  tokens.edit(introducer, (text) => `([&] { return ${text}`);
  tokens.edit(body[1], (text) => `${text}; }())`);
}

function checkWords(tokens: Tokens, from: number, to: number): void {
  const { words } = tokens;
  for (let at = from; at < to; at++) {
    if (unevaluated.has(words[at])) at = tokens.partner(at + 1);
    const inner = words[at] === "restrict" ? restrictedAt(tokens, at) : undefined;
    if (inner && !inner.isAmp) at = bodyAfter(tokens, inner.end)?.[1] ?? at;
    const word = words[at] === "long" ? `long ${words[at + 1]}` : words[at];
    if (forbidden.has(word)) throw new Fault(tokens.placeOf(at), `restrict(amp) code cannot use \`${word}\``);
  }
}

/** `tile_static T a[4], b;` defines a type for each name, memory for that, and the name as a reference to the memory. */
function declareTileStatic(tokens: Tokens, keyword: number): void {
  const { words } = tokens;
  const definitions: string[] = [];
  let [at, depth] = [keyword + 1, 0];
  for (; at < words.length && words[at] !== ";"; at = tokens.after(at)) {
    const name = words[at];
    depth += Number(name === "<") - Number(name === ">");
    if (depth > 0) continue;
    if (name === "=") throw new Fault(tokens.placeOf(keyword), "a tile_static variable cannot have an initialiser");
    if (!/^\w/.test(name) || !/^[[,;]$/.test(words[at + 1])) continue;
    tokens.edit(at, () => `kz_type_of_${name}`);
    definitions.push(
      `static __attribute__((shared)) ::Concurrency::detail::unconstructed<kz_type_of_${name}> kz_tile_${name};`,
      `static constexpr kz_type_of_${name} &${name} = kz_tile_${name}.value;`,
    );
  }
  if (definitions.length === 0)
    throw new Fault(tokens.placeOf(keyword), "tile_static needs a variable with no initialiser");
  tokens.edit(keyword, () => "typedef");
  tokens.edit(at, (text) => [text, ...definitions].join(" "));
}

/** Throws a `Fault`. */
export function translateRestrictions(preprocessed: string): string {
  const tokens = new Tokens(preprocessed);
  const { words } = tokens;
  let ampOnlyUntil = 0;
  for (let at = 0; at < words.length; at++) {
    if (words[at] === "tile_static") {
      if (at > ampOnlyUntil)
        throw new Fault(tokens.placeOf(at), "tile_static is only for variables in restrict(amp) code");
      declareTileStatic(tokens, at);
    }
    const restricted = words[at] === "restrict" ? restrictedAt(tokens, at) : undefined;
    if (!restricted) continue;
    const { parameters, start, end, isCpu, isAmp } = restricted;
    for (let each = start; each < end; each++) tokens.edit(each, () => "");
    at = end - 1;

    const attribute = `__attribute__((${[isCpu ? "host" : [], isAmp ? "device" : []].flat().join(", ")}))`;
    const introducer = introducerOf(tokens, parameters);
    if (introducer !== undefined) markLambda(tokens, restricted, introducer, attribute);
    else if (declaresPointer(tokens, parameters)) {
      if (!isCpu)
        throw new Fault(tokens.placeOf(start), "there are no pointers or references to restrict(amp) functions");
    } else if (isAmp) markFunction(tokens, restricted, attribute);
    if (!isAmp) continue;

    const [opening, closing] = bodyAfter(tokens, end) ?? [end, end];
    if (!tokens.isSystem(start)) checkWords(tokens, parameters, closing);
    if (!isCpu) ampOnlyUntil = Math.max(ampOnlyUntil, closing);
    // The methods of a local class take the restrictions of the function around it.
    if (words.slice(opening, closing).some((word) => /^(class|struct|union)$/.test(word))) {
      tokens.edit(opening, (text) => `${text} _Pragma("clang force_cuda_host_device begin")`);
      tokens.edit(closing, (text) => `_Pragma("clang force_cuda_host_device end") ${text}`);
    }
  }
  return tokens.edited;
}
