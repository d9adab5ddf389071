/** What a run can be exported as. */

export const extensions = { kenaz: "kenaz", perfetto: "json", csv: "csv", html: "html" } as const;
export type Format = keyof typeof extensions;
export const formats = Object.keys(extensions) as Format[];

/** What a CSV file can hold. */
export const tableNames = ["kernels", "copies", "waits", "allocations", "samples", "events"] as const;
export type TableName = (typeof tableNames)[number];
