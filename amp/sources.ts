/** What others need to know of C++ AMP before they load its compiler. */

export const isAmpSource = (path: string, text: string): boolean =>
  /\.(cpp|cc|cxx|c\+\+|C)$/.test(path) && /^\uFEFF?\s*#\s*include\s*[<"]amp(_\w+)?\.h[>"]/m.test(text);

/** What kernels can be built as. OpenCL C is always built, as the others are made of it. */
export const targets = ["opencl", "ptx", "spirv", "hsa", "cpu"] as const;
export type Target = (typeof targets)[number];
