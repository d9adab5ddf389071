/** What kernels can be built as. OpenCL C is always built, as the others are made of it. */
export const targets = ["opencl", "ptx", "spirv", "hsa", "cpu"] as const;
export type Target = (typeof targets)[number];
