/** What the Timeline and Memory views ask of a stored run, whose id is each request's first argument. */
import * as z from "zod";
import type { Engine } from "./engine/engine.ts";
import type { TimelineJobs } from "./engine/timeline-jobs.ts";
import type { SchemasOf } from "./requests.ts";

export type TimelineRequests = TimelineJobs;

const id = z.int().positive();
const span = z.object({ fromUs: z.number(), toUs: z.number() });
const subjects = z.array(z.int());

/** No screen is wider, and the answer grows with the width. */
const mostBuckets = 2 ** 15;
const view = span
  .extend({ bucketUs: z.number().positive(), lit: subjects })
  .refine(({ fromUs, toUs, bucketUs }) => toUs - fromUs <= mostBuckets * bucketUs);

const allocations = z.object({
  liveAt: z.union([z.number(), z.literal("peak")]).optional(),
  site: z.int().optional(),
  limit: z.int().positive(),
});

export const timelineSchemas: SchemasOf<TimelineRequests> = {
  timelineOutline: z.tuple([id]),
  timelineView: z.tuple([id, view]),
  timelineStatistics: z.tuple([id, span]),
  timelineSlice: z.tuple([id, z.object({ lane: z.int().min(0), position: z.int() })]),
  findSlice: z.tuple([id, subjects, z.number(), z.boolean()]),
  memoryChart: z.tuple([id]),
  allocations: z.tuple([id, allocations]),
};

export const timelineHandlers = (engine: Engine) =>
  engine.forward(...(Object.keys(timelineSchemas) as (keyof TimelineRequests)[]));
