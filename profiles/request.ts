/** Checks requests that come from outside the process. */
import { z } from "zod";
import { backends } from "../compiler/program-map.ts";
import { mostRepetitions } from "./limits.ts";
import type { Input, RunRequest, TraceFilter } from "./run.ts";

export const inputSchema: z.ZodType<Input> = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("values"), text: z.string() }),
  z.object({ kind: z.literal("script"), text: z.string() }),
  z.object({ kind: z.literal("file"), path: z.string() }),
  z.object({ kind: z.literal("random"), shapes: z.string(), seed: z.int().optional() }),
]);

export const traceFilterSchema: z.ZodType<TraceFilter> = z.object({
  fromUs: z.number().min(0).optional(),
  toUs: z.number().min(0).optional(),
  kernel: z.string().optional(),
});

export const passChoiceSchema = z.object({
  order: z.string().array().optional(),
  without: z.string().array().optional(),
});

export const runRequestSchema = z.object({
  path: z.string().min(1),
  unsaved: z.record(z.string(), z.string()).optional(),
  entry: z.string().optional(),
  target: z.string().optional(),
  backend: z.enum(backends).optional(),
  device: z.string().optional(),
  toolchain: z.string().optional(),
  input: inputSchema.optional(),
  repetitions: z.int().min(1).max(mostRepetitions).optional(),
  filter: traceFilterSchema.optional(),
  counters: z.boolean().optional(),
  isUntuned: z.boolean().optional(),
  kernels: z.string().optional(),
  passes: passChoiceSchema.optional(),
  settings: z.record(z.string(), z.string()).optional(),
}) satisfies z.ZodType<RunRequest>;
