/** What a kernel's parameters are, in terms of the values that Kenaz can make. */
import type { PrimitiveType } from "../../compiler/syntax/primitive-types.ts";
import { spelled, splitAt, type Declarations, type KernelDeclaration, type Words } from "./declarations.ts";
import type { Parameter, ValueType } from "./shapes.ts";

const spellings: Readonly<Record<PrimitiveType, string>> = {
  i8: "char|int8_t",
  u8: "uchar|uint8_t",
  i16: "short|int16_t",
  u16: "ushort|uint16_t",
  i32: "int|int32_t",
  u32: "uint|uint32_t",
  i64: "long|longlong|int64_t|ptrdiff_t",
  u64: "ulong|ulonglong|uint64_t|size_t",
  f16: "half|__half",
  f32: "float",
  f64: "double",
  bool: "bool",
};
const elements = new Map(
  Object.entries(spellings).flatMap(([element, names]) =>
    names.split("|").map((name) => [name, element as PrimitiveType]),
  ),
);

const qualifier =
  /^((__)?(const|constant|global|local|private|restrict)(__)?|volatile|struct|std|::|__grid_constant__)$/;
const isQualifier = (word: string) => qualifier.test(word);

/** `unsigned long long int` becomes `ulong`. */
function oneWord(words: Words): string {
  if (!words.every((word) => /^((un)?signed|char|short|int|long)$/.test(word))) return words.join(" ");
  const size = ["char", "short", "long"].find((it) => words.includes(it)) ?? "int";
  return words.includes("unsigned") ? `u${size}` : size;
}

export interface TypeNames extends Pick<Declarations, "aliases" | "structs"> {
  /** OpenCL's vectors of three take the room of four. */
  readonly padsVectors: boolean;
}

const mostNesting = 16;

const expanded = (words: Words, names: TypeNames, depth = 0): Words =>
  words.flatMap((word) => {
    const meaning = depth < mostNesting && !names.structs.has(word) && names.aliases.get(word);
    return meaning ? expanded(meaning, names, depth + 1) : word;
  });

function valueTypeOf(words: Words, names: TypeNames, isField = false): ValueType | undefined {
  const name = oneWord(expanded(words, names).filter((word) => !isQualifier(word) && word !== "*"));
  const fields = names.structs.get(name);
  if (fields) return isField ? undefined : structType(fields, names);
  const [, base = name, count = 1] = /^([_a-z]+)(1|2|3|4|8|16)$/.exec(name) ?? [];
  const element = elements.get(base);
  return element && { element, lanes: +count === 3 && names.padsVectors ? 4 : +count };
}

/** Only one whose fields are all of the same type, and so have nothing between them. */
function structType(fields: readonly Words[], names: TypeNames): ValueType | undefined {
  const types = fields.flatMap((field) => {
    const declarators = splitAt(",", field);
    const isPlain = field.every((word) => /^[\w,]+$/.test(word));
    return declarators.map(() => (isPlain ? valueTypeOf(declarators[0].slice(0, -1), names, true) : undefined));
  });
  const [first] = types;
  const isUniform = first && types.every((type) => type?.element === first.element && type.lanes === first.lanes);
  return isUniform ? { ...first, lanes: first.lanes * types.length } : undefined;
}

const withoutDefault = (words: Words) => (words.includes("=") ? words.slice(0, words.indexOf("=")) : words);

function parameterOf(declared: Words, position: number, names: TypeNames): Parameter {
  // `xs[]` is `*xs`.
  const isBracketed = declared.slice(-2).join("") === "[]";
  const words = withoutDefault(isBracketed ? declared.slice(0, -2) : declared);
  const isNamed =
    words.length > 1 && /^\p{ID_Continue}+$/u.test(words[words.length - 1]) && !isQualifier(words[words.length - 1]);
  const given = [...(isNamed ? words.slice(0, -1) : words), ...(isBracketed ? ["*"] : [])];
  const name = isNamed ? words[words.length - 1] : `argument${position + 1}`;
  const type = spelled(given.filter((word) => !/restrict|global/.test(word) || !isQualifier(word))).replace(
    / ?(::) ?| (\*)/g,
    "$1$2",
  );

  const whole = expanded(given, names);
  const [value, stars] = [valueTypeOf(given, names), whole.filter((word) => word === "*").length];
  if (!value || stars > 1) return { name, type, kind: "unsupported" };
  if (stars === 0) return { name, type, kind: "scalar", value };
  const has = (pattern: RegExp) => whole.slice(0, whole.indexOf("*")).some((word) => pattern.test(word));
  if (has(/^(__)?local$/)) return { name, type, kind: "local", value };
  return { name, type, kind: "array", value, isConstant: has(/^(__)?const(ant)?$/) };
}

export const templateParameters = ({ template }: KernelDeclaration): Parameter[] =>
  template.map(withoutDefault).map((words) => ({
    name: words[words.length - 1],
    type: spelled(words.slice(0, -1)),
    kind: words[0] === "typename" || words[0] === "class" ? "template type" : "template value",
  }));

/** `names` has the template's types among its aliases. */
export const functionParameters = ({ parameters }: KernelDeclaration, names: TypeNames): Parameter[] =>
  parameters.map((words, position) => parameterOf(words, position, names));
