/** Generated code, as stored and as shown. */
import { isUtf8 } from "node:buffer";
import { type Backend, isCpu } from "../compiler/program-map.ts";
import type { CodeDump as DriverDump } from "../native/events.ts";
import { mostHexDumpBytes } from "./limits.ts";
import type { CodeDump } from "./run.ts";

export interface Code extends Omit<CodeDump, "bytes" | "hash"> {
  readonly content: Uint8Array;
}

/** The kernels come first, since they are what the user is likeliest to want. */
export function collectCode(backend: Backend, hostCode: string, kernels: string, dumps: readonly DriverDump[]): Code[] {
  const host: Code = { kind: "host", title: "Host C", language: "c", content: Buffer.from(hostCode) };
  if (isCpu(backend)) return [host];
  const title = backend === "cuda" ? "CUDA" : "OpenCL C";
  return [{ kind: "device", title, language: "c", content: Buffer.from(kernels) }, ...fromDriver(dumps), host];
}

/** Kernels are compiled as they are needed, so their code comes in pieces, which are shown one after another. */
function fromDriver(dumps: readonly DriverDump[]): Code[] {
  const pieces = dumps.filter(({ kind }) => kind === "ptx" || kind === "programBinary");
  if (pieces.length === 0) return [];
  const texts = pieces.map(({ bytes }) => bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1));
  const text = Buffer.concat(texts.flatMap((piece) => [Buffer.from("\n"), piece]).slice(1));
  if (pieces[0].kind === "ptx") return [{ kind: "ptx", title: "PTX", language: "ptx", content: text }];
  // NVIDIA's program binary is PTX.
  const isText = !text.includes(0) && isUtf8(text);
  const content = isText ? text : Buffer.concat(pieces.map(({ bytes }) => bytes));
  return [{ kind: "binary", title: "OpenCL binary", language: isText ? "ptx" : "hex", content }];
}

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
