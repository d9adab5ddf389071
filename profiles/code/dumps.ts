/** Generated code, as a run stores it. */
import { type Backend, isCpu } from "../../compiler/program-map.ts";
import type { CodeDump as DriverDump } from "../../native/events.ts";
import { mostTracedCodeBytes } from "../limits.ts";
import type { CodeDump, Run } from "../run.ts";
import { elfMagic, symbolsOf } from "./elf.ts";
import { asText } from "./formats.ts";

export interface Code extends Omit<CodeDump, "bytes" | "hash"> {
  readonly content: Uint8Array;
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const kernelSource = (backend: Backend, content: Uint8Array): Code => ({
  kind: "device",
  title: backend === "cuda" ? "CUDA" : "OpenCL C",
  language: "c",
  content,
});

/** Nothing if there is no text. */
export const ptxCode = (text = ""): Code[] =>
  text ? [{ kind: "ptx", title: "PTX", language: "ptx", content: Buffer.from(text) }] : [];

/** The kernels come first, since they are what the user is likeliest to want. */
export function collectCode(backend: Backend, hostCode: string, kernels: string, dumps: readonly DriverDump[]): Code[] {
  const host: Code = { kind: "host", title: "Host C", language: "c", content: Buffer.from(hostCode) };
  return isCpu(backend) ? [host] : [kernelSource(backend, Buffer.from(kernels)), ...fromDriver(dumps), host];
}

function symbolSearch(code: Buffer): (symbol: string) => boolean {
  const symbols = code.subarray(0, 4).equals(elfMagic) && new Set(symbolsOf(code));
  return (symbol) => (symbols ? symbols.has(symbol) : code.includes(symbol));
}

/** Libraries load far more code than they use, so only what names a kernel that ran is kept, the costliest first. */
export function tracedCode(
  { backend, kernels }: Pick<Run, "backend" | "kernels">,
  dumps: readonly DriverDump[],
): Code[] {
  const kept = new Set<DriverDump>();
  let room = mostTracedCodeBytes;
  const searches = dumps.map((dump) => ({ dump, names: symbolSearch(asBuffer(dump.bytes)) }));
  for (const { name, resources } of kernels) {
    const kinds = new Set<DriverDump["kind"]>();
    for (const { dump, names } of searches) {
      if (kinds.has(dump.kind) || !names(resources?.symbol ?? name)) continue;
      kinds.add(dump.kind);
      if (kept.has(dump) || dump.bytes.length > room) continue;
      kept.add(dump);
      room -= dump.bytes.length;
    }
  }
  // Macros may make up a kernel's name, so source is kept whatever it names.
  const sources = dumps.filter(({ kind }) => kind === "kernelSource").map(({ bytes }) => asBuffer(bytes).toString());
  const source = sources.length > 0 ? [kernelSource(backend, Buffer.from([...new Set(sources)].join("\n")))] : [];
  return [...source, ...fromDriver([...kept])];
}

/** Kernels are compiled as they are needed, so their code comes in pieces. Those of PTX are stored as one text. */
function fromDriver(dumps: readonly DriverDump[]): Code[] {
  const [ptx, binaries]: [string[], Code[]] = [[], []];
  for (const { kind, bytes } of dumps) {
    if (kind === "kernelSource") continue;
    // NVIDIA's OpenCL binary is PTX.
    const text = asText(bytes);
    if (text !== undefined) ptx.push(text);
    else
      binaries.push({
        kind: "binary",
        title: kind === "cubin" ? "Cubin" : "OpenCL binary",
        language: "hex",
        content: bytes,
      });
  }
  return [...ptxCode(ptx.join("\n")), ...binaries];
}
