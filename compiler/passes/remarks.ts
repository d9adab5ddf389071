/** What the passes did or declined to do, for the program map. */
import type { Origin } from "../core/ir.ts";
import { rangeText, sourceExpression, userFrame } from "../core/origins.ts";
import type { Remark } from "../program-map.ts";

/** Keeps each distinct remark once. */
export class Remarks {
  private readonly remarks = new Map<string, Omit<Remark, "source"> & { readonly origin: Origin }>();

  add(pass: string, origin: Origin, applied: boolean, message: string): void {
    const { file, start } = userFrame(origin).span;
    this.remarks.set(`${file.path}:${start}:${message}`, { pass, applied, message, origin });
  }

  /** Fusion tries again and again, so a refusal may have been overtaken. */
  list(): Remark[] {
    const all = [...this.remarks.values()].map(({ origin, ...said }) => ({
      ...said,
      source: sourceExpression(origin),
    }));
    const fused = new Set(
      all.filter(({ message }) => message.startsWith("fused")).map(({ source }) => rangeText(source)),
    );
    return all.filter(({ message, source }) => !message.startsWith("not fused") || !fused.has(rangeText(source)));
  }
}
