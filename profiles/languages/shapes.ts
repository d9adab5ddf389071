/** What is known of a program in OpenCL C, CUDA, C or C++, and how its user wants it run. Plain data. */
import type { Backend } from "../../compiler/program-map.ts";
import type { PrimitiveType } from "../../compiler/syntax/primitive-types.ts";
import type { WrittenLanguage } from "../language-text.ts";

/** A number, or as many of one type as a vector or a struct holds. */
export interface ValueType {
  readonly element: PrimitiveType;
  readonly lanes: number;
}

export type Parameter = { readonly name: string; readonly type: string } & (
  | { readonly kind: "array"; readonly value: ValueType; readonly isConstant: boolean }
  | { readonly kind: "scalar" | "local"; readonly value: ValueType }
  | { readonly kind: "template type" | "template value" | "unsupported" }
);

export const uses = ["input", "output", "both"] as const;

export interface ArrayForm {
  /** An output starts as zeros. */
  readonly use: (typeof uses)[number];
  /** Outermost first. */
  readonly shape: string;
  /** Bounds for random values, a constant, or a file. */
  readonly data: string;
}

/** Each text is an expression, or a list of them, that may name scalar parameters, macros and `block.x`. */
export interface KernelForm {
  /** In all, x first. */
  readonly threads: string;
  readonly block: string;
  /** CUDA's run-time sized shared memory, in bytes. */
  readonly shared: string;
  /** A local array's text is its length. */
  readonly arguments: Readonly<Record<string, string | ArrayForm>>;
}

/** As it is saved beside the program. What it leaves out of a kernel is guessed. */
export interface Form {
  readonly macros?: Readonly<Record<string, string>>;
  readonly flags?: string;
  readonly kernels?: Readonly<Record<string, Partial<KernelForm>>>;
  /** The rest are for a program with `main`: a shell command, the executable that it makes, and that one's arguments. */
  readonly build?: string;
  readonly program?: string;
  readonly arguments?: string;
}

/** Changes to a form for one run: each names a field, a scalar parameter or a macro. */
export type Settings = Readonly<Record<string, string>>;

export interface OutlinedKernel {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly form: KernelForm;
  readonly isGuessed: boolean;
  /** The launch in a few words, and then in a sentence. Absent if there is a problem. */
  readonly label?: string;
  readonly summary?: string;
  readonly problem?: string;
}

/** What the app shows of a program. */
export interface Outline {
  readonly language: WrittenLanguage;
  /** Absent if its file cannot be read. */
  readonly form?: Form;
  /** Why the saved form cannot be used. */
  readonly problem?: string;
  /** Those that it can run on. */
  readonly backends: readonly Backend[];
  /** Absent if it is a whole program, with a `main` or a build command. */
  readonly kernels?: readonly OutlinedKernel[];
  /** The numbers that the source defines as macros. */
  readonly macros: Readonly<Record<string, string>>;
}
