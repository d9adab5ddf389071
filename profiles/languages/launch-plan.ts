/** Works a kernel's form out into numbers, and refuses one that no device could launch. */
import { dirname, resolve } from "node:path";
import { byteSize, isFloat, isSigned, type PrimitiveType } from "../../compiler/syntax/primitive-types.ts";
import { RunError } from "../failure.ts";
import { formatBytes, formatCount, plural } from "../format.ts";
import { evaluate, type Value } from "./expressions.ts";
import type { ArrayForm, KernelForm, Parameter, ValueType } from "./shapes.ts";

export interface PlannedArray {
  readonly kind: "array";
  readonly name: string;
  readonly element: PrimitiveType;
  /** A vector's lanes are its last dimension. */
  readonly shape: readonly number[];
  readonly use: ArrayForm["use"];
  readonly isConstant: boolean;
  /** Absent for an output. */
  readonly data?: { readonly file: string } | { readonly low: string; readonly high: string };
}

export type PlannedArgument =
  | PlannedArray
  | { readonly kind: "local"; readonly name: string; readonly bytes: number }
  | {
      readonly kind: "scalar";
      readonly name: string;
      readonly element: PrimitiveType;
      readonly values: readonly Value[];
    };

export interface LaunchPlan {
  /** As C++ writes them. */
  readonly templateArguments: readonly string[];
  readonly arguments: readonly PlannedArgument[];
  /** If there is no block, the driver chooses one, and the grid counts threads. */
  readonly grid: readonly number[];
  readonly block: readonly number[];
  readonly sharedBytes: number;
  /** The threads that make the last blocks whole. */
  readonly spareThreads: number;
}

export interface Kernel {
  readonly path: string;
  readonly isCuda: boolean;
  readonly parameters: readonly Parameter[];
  readonly form: KernelForm;
  readonly requiredBlock?: string;
  /** The source's macros and constants. */
  readonly names: ReadonlyMap<string, string>;
}

export const product = (sizes: readonly number[]): number => sizes.reduce((all, size) => all * size, 1);

const cudaLimits = { block: [1024, 1024, 64], grid: [2 ** 31 - 1, 65535, 65535] };
const mostArrayBytes = 2 ** 48;

function asType(element: PrimitiveType, value: Value): Value {
  if (isFloat(element)) return Number(value);
  if (typeof value === "number" && !Number.isInteger(value)) throw new SyntaxError(`${value} is not a whole number`);
  const [whole, bits] = [BigInt(value), element === "bool" ? 1 : 8 * byteSize[element]];
  if ((isSigned(element) ? BigInt.asIntN(bits, whole) : BigInt.asUintN(bits, whole)) === whole) return whole;
  throw new SyntaxError(`${whole} does not fit in ${element}`);
}

export function planLaunch({ path, isCuda, parameters, form, requiredBlock, names }: Kernel): LaunchPlan {
  const known = new Map<string, Value | undefined>();
  const textOf = (name: string) => {
    const given = form.arguments[name];
    return typeof given === "string" ? given : "";
  };

  /** Says which field is at fault. */
  function within<Result>(field: string, text: string, work: (text: string) => Result): Result {
    try {
      return work(text);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      throw new RunError("launch", `Cannot use "${text}" for ${field}: ${error.message}.`);
    }
  }

  function valuesOf(text: string, { element, lanes }: ValueType): Value[] {
    const values = evaluate(text, scope);
    if (values.length !== lanes) throw new SyntaxError(`it must be ${plural(lanes, "number")}`);
    return values.map((value) => asType(element, value));
  }

  function meaningOf(name: string): Value {
    const axis = ["block.x", "block.y", "block.z"].indexOf(name);
    if (axis >= 0 && !form.block.trim()) throw new SyntaxError(`${name} needs a block`);
    if (axis >= 0) return BigInt(blockOf().at(axis) ?? 1);
    const parameter = parameters.find(
      (it) => it.name === name && (it.kind === "scalar" || it.kind === "template value"),
    );
    const type = { element: parameter?.kind === "scalar" ? parameter.value.element : "i64", lanes: 1 } as const;
    if (parameter) return within(name, textOf(name), (text) => valuesOf(text, type)[0]);
    const text = names.get(name);
    if (text === undefined) throw new SyntaxError(`${name} is neither a scalar parameter nor a macro`);
    return within(name, text, (text) => evaluate(`(${text})`, scope)[0]);
  }

  function scope(name: string): Value {
    if (known.has(name) && known.get(name) === undefined) throw new SyntaxError(`${name} depends on itself`);
    if (!known.has(name)) known.set(name, undefined).set(name, meaningOf(name));
    return known.get(name)!;
  }

  const sizesOf = (field: string, given: string, fewest: number, most: number, least = 1) =>
    within(field, given, (text) => {
      const sizes = evaluate(text, scope).map((size) => Number(asType("i64", size)));
      if (sizes.length < fewest) throw new SyntaxError("it needs a size");
      if (sizes.length > most) throw new SyntaxError(`it can have at most ${plural(most, "size")}`);
      if (sizes.some((size) => size < least))
        throw new SyntaxError(`it comes to ${sizes.join(", ")}, which is less than ${least}`);
      if (product(sizes) > mostArrayBytes) throw new SyntaxError("it is too large");
      return sizes;
    });
  const blockOf = () => sizesOf("the block", form.block, isCuda ? 1 : 0, 3);

  function dataOf(text: string, element: PrimitiveType): PlannedArray["data"] {
    if (/\.(npy|csv|tsv|in|txt|gz)$/i.test(text)) return { file: resolve(dirname(path), text) };
    const bounds = text.split("..");
    if (bounds.length > 2 || !text)
      throw new SyntaxError("write bounds such as 0..1, a constant, or the name of a file");
    const [low, high = low] = bounds.map((bound) => valuesOf(bound, { element, lanes: 1 })[0]);
    if (!(low <= high)) throw new SyntaxError("its lower bound is above its upper one");
    if (element === "bool" && low === high) throw new SyntaxError("an array of bool is 0..1 or a file");
    return { low: `${low}`, high: `${high}` };
  }

  function planArgument(parameter: Parameter): PlannedArgument[] {
    const { name, type } = parameter;
    if (parameter.kind === "unsupported") {
      const rule = "It can make numbers, vectors and structs of one type, and arrays of those. For more, write a main.";
      throw new RunError("launch", `Kenaz cannot make a value of type ${type} for ${name}. ${rule}`);
    }
    if (!("value" in parameter)) return [];
    const { element, lanes } = parameter.value;
    if (parameter.kind === "scalar")
      return [
        {
          kind: "scalar",
          name,
          element,
          values: within(name, textOf(name), (text) => valuesOf(text, parameter.value)),
        },
      ];
    if (parameter.kind !== "array") {
      const length = product(sizesOf(`the length of ${name}`, textOf(name), 1, 3));
      return [{ kind: "local", name, bytes: length * lanes * byteSize[element] }];
    }
    const { use, shape, data } = form.arguments[name] as ArrayForm;
    return [
      {
        kind: "array",
        name,
        element,
        use,
        isConstant: parameter.isConstant,
        shape: [...sizesOf(`the shape of ${name}`, shape, 1, 7), ...(lanes > 1 ? [lanes] : [])],
        ...(use !== "output" && { data: within(`the data of ${name}`, data.trim(), (text) => dataOf(text, element)) }),
      },
    ];
  }

  const planned = parameters.flatMap(planArgument);
  const [wanted, given] = [sizesOf("the threads", form.threads, 1, 3), blockOf()];
  const required = requiredBlock === undefined ? [] : sizesOf("reqd_work_group_size", requiredBlock, 3, 3);
  if (required.some((size, axis) => size !== (given.at(axis) ?? 1)))
    throw new RunError(
      "launch",
      `The kernel requires blocks of ${required.join(" × ")}, and the form has ${given.join(" × ") || "none"}.`,
    );
  if (given.slice(wanted.length).some((size) => size > 1))
    throw new RunError("launch", `The block has ${given.length} dimensions, and the threads have ${wanted.length}.`);
  const block = given.length > 0 ? wanted.map((_, axis) => given.at(axis) ?? 1) : [];
  const grid = wanted.map((count, axis) => Math.ceil(count / (block.at(axis) ?? 1)));
  for (const [what, sizes] of Object.entries({ block, grid }) as ["block" | "grid", number[]][]) {
    const limits = isCuda ? cudaLimits[what] : sizes.map(() => 2 ** 32 - 1);
    const axis = sizes.findIndex((size, at) => size > limits[at]);
    if (axis >= 0)
      throw new RunError(
        "launch",
        `The ${what} is ${formatCount(sizes[axis])} along ${"xyz"[axis]}, and can be at most ${formatCount(limits[axis])}.`,
      );
  }
  return {
    templateArguments: parameters.flatMap(({ name, kind }) =>
      kind === "template type" ? textOf(name) : kind === "template value" ? `${scope(name)}` : [],
    ),
    arguments: planned,
    grid,
    block,
    spareThreads: product(grid) * product(block) - product(wanted),
    sharedBytes: isCuda
      ? (sizesOf("the shared memory", form.shared, 0, 1, 0).at(0) ?? 0)
      : planned.reduce((sum, it) => sum + (it.kind === "local" ? it.bytes : 0), 0),
  };
}

export const arraysOf = (plan: LaunchPlan): PlannedArray[] => plan.arguments.filter((it) => it.kind === "array");

export const bytesOf = ({ element, shape }: PlannedArray): number => byteSize[element] * product(shape);

export function describePlan(plan: LaunchPlan): string {
  const { grid, block, sharedBytes, spareThreads } = plan;
  const sides = (sizes: readonly number[]) => sizes.map(formatCount).join(" × ");
  const arrayBytes = arraysOf(plan).reduce((sum, array) => sum + bytesOf(array), 0);
  const parts = [
    block.length > 0
      ? `${sides(grid)} blocks of ${sides(block)} threads`
      : `${sides(grid)} threads in blocks that the driver chooses`,
    ...(sharedBytes > 0 ? [`${formatBytes(sharedBytes)} shared`] : []),
    `${formatBytes(arrayBytes)} of arrays`,
  ];
  return `${parts.join(", ")}.${spareThreads > 0 ? ` The kernel must skip the ${plural(spareThreads, "thread")} past the end.` : ""}`;
}
