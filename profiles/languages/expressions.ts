/** The arithmetic in a form, which is C's: integers divide to integers. It throws `SyntaxError`. */

export type Value = bigint | number;
export type Scope = (name: string) => Value;

const token =
  /0[xX][\da-fA-F]+[uUlL]*|(?:\d[\d_']*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[fFuUlL]*|[\p{L}_][\p{L}\d_.]*|<<|>>|\S/gu;

const precedence: readonly (readonly string[])[] = [
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
];
const longestShift = 64;

function apply(operator: string, a: Value, b: Value): Value {
  if (typeof a === "bigint" && typeof b === "bigint") {
    if (b === 0n && "/%".includes(operator)) throw new SyntaxError("it divides by zero");
    if (operator.length > 1 && (b < 0 || b > longestShift)) throw new SyntaxError(`it shifts by ${b}`);
    const results = { "+": () => a + b, "-": () => a - b, "*": () => a * b, "/": () => a / b, "%": () => a % b };
    return operator === "<<" ? a << b : operator === ">>" ? a >> b : results[operator as keyof typeof results]();
  }
  const [x, y] = [Number(a), Number(b)];
  const result = ({ "+": x + y, "-": x - y, "*": x * y, "/": x / y } as Partial<Record<string, number>>)[operator];
  if (result === undefined) throw new SyntaxError(`${operator} needs whole numbers`);
  return result;
}

function numberOf(word: string): Value {
  const digits = word.replace(/[_']|[uUlL]+$/g, "");
  return /^(0x.*|\d+)$/i.test(digits) ? BigInt(digits) : parseFloat(digits);
}

/** A list, which may be empty. It is written `16, 16`, or as `16x16`, `16 × 16` or `[16][16]`. */
export function evaluate(text: string, scope: Scope): Value[] {
  const listed = text.replace(/\]\s*\[|×|(?<=[1-9]\d*)x(?=\d)|(?<=[\w)]\s+)x(?=\s+[\w(])/g, ",").replace(/[[\]]/g, "");
  const words: string[] = listed.replaceAll("−", "-").match(token) ?? [];
  const take = (word: string) => words[0] === word && words.shift();
  const unexpected = () =>
    new SyntaxError(words.length > 0 ? `"${words[0]}" is not expected there` : "it ends too soon");

  function operand(): Value {
    if (take("-")) return -operand();
    if (take("(")) {
      const value = expression(0);
      if (!take(")")) throw unexpected();
      return value;
    }
    if (!/^(\.?\d|[\p{L}_])/u.test(words[0] ?? "")) throw unexpected();
    const word = words.shift()!;
    if (word === "true" || word === "false") return BigInt(word === "true");
    return /^[\d.]/.test(word) ? numberOf(word) : scope(word);
  }

  function expression(level: number): Value {
    if (level === precedence.length) return operand();
    let value = expression(level + 1);
    while (precedence[level].includes(words[0])) value = apply(words.shift()!, value, expression(level + 1));
    return value;
  }

  const values = [];
  if (words.length > 0)
    do values.push(expression(0));
    while (take(","));
  if (words.length > 0) throw unexpected();
  return values;
}
