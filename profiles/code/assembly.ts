/** Reads what compilers and disassemblers print, and links it with the C that it came from. */
import { classOf, type InstructionSet } from "./instruction-classes.ts";
import type { ListedKernel, Listing } from "./listing.ts";
import { numberKernels } from "./marked-code.ts";
import type { WrittenLines } from "./written-lines.ts";

interface Syntax {
  /** Starts a function, whose name is the first group. */
  readonly heading: RegExp;
  /** The first group is the instruction from its opcode on. */
  readonly instruction: RegExp;
  /** Lines that say nothing to a reader. */
  readonly noise: RegExp;
}

/** From an assembler's input, or from objdump. */
const gnu = {
  heading: /^(?:[\da-f]+ <(?=.*>:$)|(?=[A-Za-z_]))([\w$.@]+)>?:/,
  instruction: /^\s+(?:[\da-f]+:\s+)?([a-z].*)/,
  noise:
    /^\s*(\.(?!L\w+:)|\.L(FB|FE|BB|BE|VL|tmp|text|etext|func_\w+|debug\w+|ASF|LRL)\d*:|[;#]|$)|^Disassembly|file format|\(\):$/,
};

const syntaxes: Readonly<Record<InstructionSet, Syntax>> = {
  ptx: {
    heading: /^[.\w ]*\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)/,
    instruction: /^\s+(?:@!?%\w+\s+)?([a-z][\w.:]*(?:\s.*|;)?)$/,
    noise: /^\s*\.file\b/,
  },
  sass: {
    heading: /^\.text\.([\w$]+):/,
    instruction: /^\s*\/\*[\da-f]+\*\/\s+(?:@!?\w+\s+)?([A-Z].*)/,
    noise: /^\s*(\.(?!L_|text\.)|\/\/-|$)|^\w+:$/,
  },
  amd: gnu,
  x86: gnu,
};

/** From an assembler's input, from nvdisasm and from objdump, with the line as a group. */
const location = /^\s*\.loc\s+\d+\s+(\d+)|^\s*\/\/## File "[^"]*", line (\d+)|^(?:inlined by )?\/.*:(\d+)(?: \(.*\))?$/;
/** In PTX the first file is the one that was compiled. */
const elsewhere = /\.h:\d|^\s*\.loc\s+(?![01]\s)/;
const debugSection = /^\s*\.(section\s+\.debug|amdgpu_metadata)/;
const amdNeed = /^; (NumVgprs|NumSgprs|TotalNumSgprs|ScratchSize|LDSByteSize|Occupancy): (\d+)/;
const needNames: Readonly<Record<string, string>> = {
  NumVgprs: "vector registers",
  NumSgprs: "scalar registers",
  TotalNumSgprs: "scalar registers",
  ScratchSize: "B of scratch",
  LDSByteSize: "B of fixed LDS",
  Occupancy: "waves a SIMD",
};

export interface Links {
  /** The kernel that a symbol is the code of, if any. Without this, each function is a kernel. */
  readonly kernelNamed?: (symbol: string) => string | undefined;
  /** The C that the line numbers count in. */
  readonly code?: Listing;
  /** In place of that, the files that they count in. */
  readonly written?: WrittenLines;
  /** Whether kernels are parts of functions, known only by their lines in `code`. */
  readonly hasInlineKernels?: boolean;
}

/** Line numbers are taken out of the text where they can be followed, and else left for the reader. */
export function readAssembly(text: string, set: InstructionSet, links: Links = {}): Listing {
  const { kernelNamed = (symbol) => symbol, code, written, hasInlineKernels } = links;
  const syntax = syntaxes[set];
  const rows: { text: string; kernel: string | undefined; codeLine: number; source?: number }[] = [];
  const mixes = new Map<string, Map<string, number>>();
  const needs = new Map<string, string[]>();
  // The runtime's inlined functions are charged to the line that was reached before them.
  const isOwnLine = (line: number) => code && (code.sources.length === 0 || code.sourceOf[line - 1] >= 0);
  let [owner, codeLine, isDebugData]: [string | undefined, number, boolean] = [undefined, 0, false];
  const positionAt = written?.readerOf(text);
  let [source, isPlaced] = [-1, false];

  for (const line of text.split(/\r?\n/)) {
    const position = positionAt?.(line);
    if (position !== undefined) {
      // The innermost of the program's own lines is wanted. nvdisasm gives that first, and the others last.
      if (position >= 0 && !(isPlaced && set === "sass")) [source, isPlaced] = [position, true];
      continue;
    }
    isPlaced = false;
    const number = location.exec(line)?.slice(1).join("");
    if (number && !elsewhere.test(line) && isOwnLine(+number)) codeLine = +number;
    if (number && code) continue;
    const [, need, amount] = amdNeed.exec(line) ?? [];
    if (need && owner) needs.set(owner, [...(needs.get(owner) ?? []), `${amount} ${needNames[need]}`]);

    const symbol = syntax.heading.exec(line)?.[1];
    if (debugSection.test(line)) isDebugData = true;
    else if (set === "ptx" ? line.startsWith(".version") : /^\s*\.(text|section\s+\.text)/.test(line))
      isDebugData = false;
    if (isDebugData || (syntax.noise.test(line) && !number)) continue;
    if (symbol) [owner, codeLine, source] = [kernelNamed(symbol), 0, -1];
    if (symbol && set !== "ptx" && rows.length > 0) rows.push({ text: "", kernel: undefined, codeLine: 0 });

    const instruction = syntax.instruction.exec(line)?.[1];
    const kernel = hasInlineKernels ? code?.kernels[code.kernelOf[codeLine - 1]]?.name : owner;
    const kind = instruction && classOf(set, instruction);
    if (kind && kernel) {
      const mix = mixes.get(kernel) ?? new Map<string, number>();
      mixes.set(kernel, mix.set(kind, (mix.get(kind) ?? 0) + 1));
    }
    rows.push({ text: tidy(line, set), kernel, codeLine: instruction ? codeLine : 0, ...(instruction && { source }) });
    if (set === "ptx" && line.startsWith("}")) owner = undefined;
  }

  const { kernels, kernelOf } = numberKernels(rows.map(({ kernel }) => kernel));
  const codeLineOf = rows.map((row) => row.codeLine);
  const describe = (kernel: ListedKernel): ListedKernel => ({
    ...kernel,
    mix: [...(mixes.get(kernel.name) ?? [])]
      .map(([name, count]) => ({ name, count }))
      .sort((a, b) => b.count - a.count),
    ...(needs.has(kernel.name) && { needs: needs.get(kernel.name)?.join(", ") }),
  });
  return {
    language: set === "ptx" ? "ptx" : "assembly",
    text: rows.map((row) => row.text).join("\n"),
    kernels: kernels.map(describe),
    kernelOf,
    codeLineOf,
    sources: (code ?? written)?.sources ?? [],
    sourceOf: rows.map(({ codeLine, source = -1 }) => code?.sourceOf[codeLine - 1] ?? source),
  };
}

/** Narrow enough for a pane, and without encodings. */
function tidy(line: string, set: InstructionSet): string {
  if (set === "sass")
    return line
      .replace(
        /^\s*\/\*([\da-f]+)\*\/\s+(@\S+)?\s*/,
        (_, at: string, guard: string = "") => `  ${at} ${guard.padStart(5)} `,
      )
      .replace(/^\.text\./, "");
  if (set === "x86") return line.replace(/^[\da-f]+ <(.*)>:$/, "$1:").replace(/ <.*\+0x[\da-f]+>$/, "");
  return set === "amd" ? line.replace(/\s+(\/\/ [\dA-F]{12}:|; @).*/, "") : line;
}
