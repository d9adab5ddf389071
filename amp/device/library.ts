/** Calls in kernels: to the device's mathematical library, and to LLVM's intrinsics, which are written out as C. */
import type { Instruction, Type } from "./ir.ts";
import { compareIntegers, grouped, integerLiteral, scalarType, unsigned, wrapped, type Code } from "./scalars.ts";

/** What OpenCL C, NVIDIA's libdevice, AMD's OCML and the C library all have. */
const mathematics = new Set(
  `acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin
  fmod hypot ilogb ldexp lgamma log log10 log1p log2 logb nextafter pow remainder rint round rsqrt sin sinh sqrt tan tanh tgamma
  trunc`.split(/\s+/),
);

const synonyms: Readonly<Record<string, string>> = {
  maxnum: "fmax",
  minnum: "fmin",
  nearbyint: "rint",
  scalbn: "ldexp",
};

/** The macro of `amp/device/kernel.h` that names the function for a target. */
export function libraryFunction({ op, callee = "", operands }: Instruction): string | undefined {
  const type = operands.at(0)?.type;
  if (type?.kind !== "float") return undefined;
  const native = /^kz_native_(\w+)f$/.exec(callee)?.[1];
  if (native) return `KZ_NATIVE(${native})`;
  const bare =
    /^llvm\.(\w+)/.exec(callee)?.[1] ?? callee.replace(/^kz_/, "").slice(0, type.bits === 32 ? -1 : undefined);
  const name = op === "frem" ? "fmod" : (synonyms[bare] ?? bare);
  return mathematics.has(name) ? `KZ_F${type.bits}(${name})` : undefined;
}

/** The ranges of bit patterns, without the sign, that `llvm.is.fpclass` tells apart. */
function classTest(code: Code, bits: 32 | 64, mask: number): Code {
  const pattern = `as_${bits === 32 ? "int" : "long"}(${code})`;
  const [normal, infinite] = bits === 32 ? [2n ** 23n, 0xffn << 23n] : [2n ** 52n, 0x7ffn << 52n];
  const most = 2n ** BigInt(bits - 1) - 1n;
  const size = `(${pattern} & ${integerLiteral(most, bits)})`;
  const within = (low: bigint, high: bigint) =>
    `${size} >= ${integerLiteral(low, bits)} && ${size} <= ${integerLiteral(high, bits)}`;
  const rising = [within(0n, 0n), within(1n, normal - 1n), within(normal, infinite - 1n), within(infinite, infinite)];
  const classes = [
    ...[within(infinite + 1n, infinite + normal / 2n - 1n), within(infinite + normal / 2n, most)],
    ...[
      ...rising.toReversed().map((test) => `${pattern} < 0 && ${test}`),
      ...rising.map((test) => `${pattern} >= 0 && ${test}`),
    ],
  ];
  return classes.flatMap((test, at) => (mask & (1 << at) ? `(${test})` : [])).join(" || ") || "0";
}

function integerIntrinsic(name: string, [a, b, c]: readonly Code[], type: Type & { kind: "int" }): Code | undefined {
  const { bits } = type;
  const [whole, own] = [`(u${scalarType(type)})`, unsigned(a, bits)];
  const less = (sign: string, x: Code, y: Code) => `(${compareIntegers(`${sign}lt`, [x, y], bits)})`;
  const gathered = (step: number, moved: (at: number) => number, joint: string) => {
    const piece = (at: number) => `((${own} >> ${at} & ${2 ** step - 1}) << ${moved(at)})`;
    return wrapped(Array.from({ length: bits / step }, (_, at) => piece(at * step)).join(joint), bits);
  };
  const [sum, difference] = ["+", "-"].map((sign) => grouped(wrapped(`${whole}${a} ${sign} ${whole}${b ?? 0}`, bits)));
  const [least, most] = [-1n, 0n].map((more) => grouped(integerLiteral(2n ** BigInt(bits - 1) - 1n - more, bits)));
  const turn = `(${unsigned(c ?? "0", bits)} % ${bits})`;
  const forms: Record<string, () => Code> = {
    smax: () => `${less("s", a, b)} ? ${b} : ${a}`,
    smin: () => `${less("s", a, b)} ? ${a} : ${b}`,
    umax: () => `${less("u", a, b)} ? ${b} : ${a}`,
    umin: () => `${less("u", a, b)} ? ${a} : ${b}`,
    scmp: () => `${less("s", b, a)} - ${less("s", a, b)}`,
    ucmp: () => `${less("u", b, a)} - ${less("u", a, b)}`,
    abs: () => `${a} < 0 ? ${wrapped(`-${whole}${a}`, bits)} : ${a}`,
    "usub.sat": () => `${less("u", a, b)} ? 0 : ${difference}`,
    "uadd.sat": () => `${less("u", sum, a)} ? -1 : ${sum}`,
    "sadd.sat": () => `((${sum} ^ ${a}) & (${sum} ^ ${b})) < 0 ? (${a} < 0 ? ${least} : ${most}) : ${sum}`,
    "ssub.sat": () => `((${difference} ^ ${a}) & (${a} ^ ${b})) < 0 ? (${a} < 0 ? ${least} : ${most}) : ${difference}`,
    fshl: () => `${turn} ? ${wrapped(`${own} << ${turn} | ${unsigned(b, bits)} >> (${bits} - ${turn})`, bits)} : ${a}`,
    fshr: () => `${turn} ? ${wrapped(`${own} << (${bits} - ${turn}) | ${unsigned(b, bits)} >> ${turn}`, bits)} : ${b}`,
    ctpop: () => gathered(1, () => 0, " + "),
    bitreverse: () => gathered(1, (at) => bits - 1 - at, " | "),
    bswap: () => gathered(8, (at) => bits - 8 - at, " | "),
    ctlz: () => `(int)clz(${own}) - ${(bits > 32 ? 64 : 32) - bits}`,
    cttz: () => `${a} ? ${bits > 32 ? 63 : 31} - (int)clz(${own} & -${own}) : ${bits}`,
  };
  return forms[name]?.();
}

/** The parts of the result, or nothing if the intrinsic is not known. */
export function intrinsic({ callee = "", operands }: Instruction, codes: readonly Code[]): Code[] | undefined {
  const name = /^llvm\.(.*?)(\.[if]\d+)+$/.exec(callee)?.[1] ?? "";
  const [[a, b, c], [first, second]] = [codes.map(grouped), operands];
  if (name === "fmuladd") return [`${a} * ${b} + ${c}`];
  if (name === "is.fpclass" && first.type.kind === "float" && second.kind === "int")
    return [classTest(a, first.type.bits, Number(second.value))];
  if (first?.type.kind !== "int") return undefined;
  const { bits } = first.type;
  if (name === "umul.with.overflow") {
    const product = wrapped(`${unsigned(a, bits)} * ${unsigned(b, bits)}`, bits);
    return [product, `${a} != 0 && ${unsigned(product, bits)} / ${unsigned(a, bits)} != ${unsigned(b, bits)}`];
  }
  if (/^[su]add\.with\.overflow$/.test(name)) {
    const sum = grouped(wrapped(`${unsigned(a, bits)} + ${unsigned(b, bits)}`, bits));
    return [sum, name[0] === "u" ? compareIntegers("ult", [sum, a], bits) : `((${sum} ^ ${a}) & (${sum} ^ ${b})) < 0`];
  }
  const code = integerIntrinsic(name, [a, b, c], first.type);
  return code === undefined ? undefined : [code];
}
