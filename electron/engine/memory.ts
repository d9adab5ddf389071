/** Keeps a program that eats memory from taking the window, and the rest of the desktop, down with it. */
import { readFileSync, writeFileSync } from "node:fs";
import { freemem, totalmem } from "node:os";
import { descendantsOf, unlessGone } from "../../compiler/driver/guardian.ts";

const reserveBytes = Math.min(2 ** 29, totalmem() / 16);

/** Chromium gives a page at most 300. */
const outOfMemoryScore = 900;

function residentBytes(pid: number): number {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, "latin1")) ?? "";
  return 1024 * Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0);
}

/**
 * The system would act only after swapping everything else out. If less than the reserve is free, this kills the largest
 * of the processes that were started here, unless it is too small to be the cause.
 */
export function relieveMemory(freeBytes = freemem(), reserve = reserveBytes): void {
  if (freeBytes >= reserve) return;
  const sizes = descendantsOf(process.pid).map((pid) => ({ pid, bytes: residentBytes(pid) }));
  const largest = sizes.sort((a, b) => b.bytes - a.bytes).at(0);
  if (largest && largest.bytes > reserve) unlessGone(() => process.kill(largest.pid, "SIGKILL"));
}

/** If memory runs out all the same, the system takes this process or one of its own, which inherit the score. */
export function beFirstToGo(): void {
  unlessGone(() => writeFileSync("/proc/self/oom_score_adj", `${outOfMemoryScore}`));
}
