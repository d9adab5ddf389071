/** The languages of programs, by their files' names. */

/** Those that are not Futhark. Only its text tells C++ AMP from C++. */
export type WrittenLanguage = "opencl" | "cuda" | "c" | "c++" | "amp";

export const languageNames: Readonly<Record<WrittenLanguage | "futhark", string>> = {
  futhark: "Futhark",
  opencl: "OpenCL C",
  cuda: "CUDA",
  c: "C",
  "c++": "C++",
  amp: "C++ AMP",
};

const programs = new Map<string, WrittenLanguage | "futhark">([
  ["fut", "futhark"],
  ["cl", "opencl"],
  ["cu", "cuda"],
  ["c", "c"],
  ["cpp", "c++"],
  ["cc", "c++"],
  ["cxx", "c++"],
]);

export const programExtensions = [...programs.keys()];
export const sourceExtensions = [...programExtensions, "h", "hh", "hpp", "hxx", "cuh", "clh", "inc", "inl"];

const extensionOf = (path: string) => /\.(\w+)$/.exec(path)?.[1] ?? "";

/** Nothing for a header, or any other file. */
export const languageOf = (path: string) => programs.get(extensionOf(path));

export const isFuthark = (path: string): boolean => languageOf(path) === "futhark";
export const isProgram = (path: string): boolean => languageOf(path) !== undefined;
export const isWritten = (path: string): boolean => isProgram(path) && !isFuthark(path);
export const isSource = (path: string): boolean => sourceExtensions.includes(extensionOf(path));

/** Where a program's launch form is saved. */
export const formFileOf = (path: string): string => `${path}.launch.json`;

/** The makers, as a toolchain's version begins. As Kenaz, a toolchain adds variables and flags to the usual compiler. */
const makers: Readonly<Record<WrittenLanguage | "futhark", readonly string[]>> = {
  futhark: ["Futhark"],
  opencl: [],
  cuda: ["nvcc"],
  c: ["gcc", "clang", "nvcc"],
  "c++": ["gcc", "clang", "nvcc"],
  amp: ["clang"],
};

export const canCompile = (version: string, language: WrittenLanguage | "futhark"): boolean =>
  ["Kenaz", ...makers[language]].includes(version.split(" ")[0]);
