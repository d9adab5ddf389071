/** A binary that nothing can disassemble, as text. */
import { mostHexDumpBytes } from "../limits.ts";

export function hexDump(content: Buffer): string {
  const lines: string[] = [];
  for (let at = 0; at < Math.min(content.length, mostHexDumpBytes); at += 16) {
    const row = content.subarray(at, at + 16);
    const digits = row.toString("hex").replace(/../g, "$& ");
    const letters = row.toString("latin1").replace(/[^ -~]/g, ".");
    lines.push(`${at.toString(16).padStart(8, "0")}  ${digits.padEnd(48)} ${letters}`);
  }
  if (content.length > mostHexDumpBytes) lines.push(`... and ${content.length - mostHexDumpBytes} more bytes`);
  return lines.join("\n");
}
