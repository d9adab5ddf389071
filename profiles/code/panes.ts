/** Makes each pane's listing when it is asked for, so that recording a run pays for none. */
import { isCpu } from "../../compiler/program-map.ts";
import { compilerVersion } from "../compiler-version.ts";
import { RunError } from "../failure.ts";
import type { CodeKind } from "../run.ts";
import { readAssembly, type Links } from "./assembly.ts";
import { titleOfBinary, type CodeSet } from "./code-set.ts";
import { amdAssembly, amdCards, assemblePtx, decode, hostAssembly, objdumpOptions, sassOf } from "./disassemble.ts";
import { embeddedElfs } from "./elf.ts";
import { asText, formatOf } from "./formats.ts";
import { hexDump } from "./hex-dump.ts";
import { panes, plainListing, type Listing, type OfferedPane, type Pane, type PaneChoice } from "./listing.ts";
import { readMarkedCode } from "./marked-code.ts";
import { WrittenLines } from "./written-lines.ts";

const dumpOf = ({ dumps }: CodeSet, wanted: CodeKind) => dumps.find(({ kind }) => kind === wanted);
const textOf = (set: CodeSet, kind: CodeKind) => dumpOf(set, kind)?.read().toString() ?? "";
const isOnCpu = ({ run }: CodeSet) => run !== undefined && isCpu(run.backend) && !run.language;
const isOwn = ({ run }: CodeSet) => run?.origin === "compiled" && run.toolchain === "kenaz" && !run.language;
const writtenLines = (set: CodeSet) => set.run?.language && new WrittenLines(set.sources());
/** The editor shows it already. */
const isSourceItself = ({ run }: CodeSet) => run?.language === "opencl" || run?.language === "cuda";

export function offeredPanes(set: CodeSet): OfferedPane[] {
  const [device, ptx, binary, host] = (["device", "ptx", "binary", "host"] as const).map((kind) => dumpOf(set, kind));
  const titles: Record<Pane, string | false | undefined> = {
    ir: isOwn(set) && "IR",
    kernels: isOnCpu(set) ? host && "C" : !isSourceItself(set) && device?.title,
    ptx: ptx?.title,
    machine: binary ? titleOfBinary(binary.read()) : ptx ? "SASS" : isOnCpu(set) && host && "x86-64",
    amd: device?.title === "OpenCL C" && "For AMD",
    host: !isOnCpu(set) && host?.title,
  };
  const canEdit = (pane: Pane) => isOwn(set) && !isOnCpu(set) && (pane === "kernels" || pane === "ptx");
  return panes.flatMap((pane) => (titles[pane] ? { pane, title: titles[pane], isEditable: canEdit(pane) } : []));
}

export async function listingOf(set: CodeSet, { pane, card }: PaneChoice): Promise<Listing> {
  const offered = offeredPanes(set).map((it) => it.pane);
  if (!offered.includes(pane)) {
    throw new RunError(
      "input",
      offered.length > 0 ? `There is no "${pane}" here, only: ${offered.join(", ")}.` : "This run has no code.",
    );
  }
  switch (pane) {
    case "ir":
      return irListing(set);
    case "kernels":
      return kernelsListing(set);
    case "host":
      return readMarkedCode(textOf(set, "host"), "host", contextOf(set));
    case "ptx":
      return readAssembly(textOf(set, "ptx"), "ptx", linksOf(set));
    case "machine":
      return machineListing(set);
    case "amd":
      return amdListing(set, card);
  }
}

const contextOf = (set: CodeSet) => ({
  files: set.run?.sources.map(({ path }) => path) ?? [],
  kernelNames: set.kernelNames(),
});

function kernelsListing(set: CodeSet): Listing {
  const [kind, written] = [isOnCpu(set) ? "host" : "device", writtenLines(set)] as const;
  const listing = readMarkedCode(textOf(set, kind), isOnCpu(set) ? "cpu" : "device", contextOf(set));
  return written
    ? { ...listing, sourceOf: written.positionsInC(listing.text), sources: written.sources, codeLineOf: [] }
    : listing;
}

const symbolsOf = ({ run }: CodeSet) =>
  new Map(run?.kernels.map(({ name, resources }) => [resources?.symbol ?? name, name]));

function linksOf(set: CodeSet): Links {
  const names = symbolsOf(set);
  return {
    kernelNamed: (symbol) => names.get(symbol) ?? symbol,
    written: writtenLines(set),
    ...(isOwn(set) && { code: kernelsListing(set) }),
  };
}

async function irListing(set: CodeSet): Promise<Listing> {
  const { irOf } = await import("./ir.ts");
  const listing = readMarkedCode(irOf(set.sources(), set.run?.backend ?? "c"), "ir", contextOf(set));
  const isSame = set.run?.compilerVersion === compilerVersion();
  return isSame
    ? listing
    : { ...listing, note: "Another version of Kenaz compiled the run. This is the present one's IR." };
}

/** The MI300, the MI200, or else the newest. */
const usualCards = ["gfx942", "gfx90a"];

async function amdListing(set: CodeSet, card: string | undefined): Promise<Listing> {
  const known = amdCards();
  const chosen = card ?? usualCards.find((usual) => known.includes(usual)) ?? known.at(-1) ?? "";
  if (!known.includes(chosen))
    throw new RunError("input", `There is no AMD card "${chosen}" here, only: ${known.join(", ")}.`);
  const code = kernelsListing(set);
  return {
    ...readAssembly(
      await amdAssembly(code.text, chosen, isOwn(set) ? (code.kernels.at(0)?.line ?? 1) : 1),
      "amd",
      set.run?.language ? linksOf(set) : { code },
    ),
    cards: { known, chosen },
    note: `Compiled here by clang for ${chosen}, and not run.`,
  };
}

/** PoCL wraps a kernel three times, and calls this one on a CPU. */
const poclEntry = /^_pocl_kernel_(\w+)_workgroup$/;

async function machineListing(set: CodeSet): Promise<Listing> {
  const links = linksOf(set);
  if (set.run && isOnCpu(set)) {
    const text = await hostAssembly(textOf(set, "host"), set.run.backend);
    const listing = readAssembly(text, "x86", { code: kernelsListing(set), hasInlineKernels: true });
    return { ...listing, note: "Compiled again here, as the run's executable was." };
  }
  const binaries = set.dumps.flatMap(({ kind, read }) => (kind === "binary" ? [read()] : []));
  const each = async (files: readonly Buffer[], read: (file: Buffer) => Promise<string>) => {
    const texts = [];
    for (const file of files) texts.push(await read(file));
    return texts.join("\n");
  };
  const wanted = set.run && new Set(symbolsOf(set).keys());
  const sass = async (cubins: Buffer[]) => readAssembly(await each(cubins, (it) => sassOf(it, wanted)), "sass", links);

  if (binaries.length === 0) {
    const modules = textOf(set, "ptx")
      .split(/^(?=[ \t]*\.version\s)/m)
      .filter((text) => text.includes(".target"));
    return {
      ...(await sass(await Promise.all(modules.map(assemblePtx)))),
      note: "Assembled here by ptxas. The driver's own code may differ.",
    };
  }
  switch (formatOf(binaries[0])) {
    case "cubin":
      return sass(binaries);
    case "hsaco":
      return readAssembly(await each(binaries, (it) => decode("llvm-objdump", objdumpOptions, it)), "amd", links);
    case "amdText":
      return readAssembly(asText(binaries[0]) ?? "", "amd");
    case "x86":
      return readAssembly(await each(binaries, (it) => decode("objdump", objdumpOptions, it)), "x86");
    case "pocl": {
      const text = await each(binaries.flatMap(embeddedElfs), (it) => decode("objdump", objdumpOptions, it));
      const listing = readAssembly(text, "x86", { kernelNamed: (symbol) => poclEntry.exec(symbol)?.[1] });
      return { ...listing, note: "PoCL's binary has no line numbers, so only whole kernels are linked." };
    }
    case "spir":
      return plainListing("llvm", await each(binaries, (it) => decode("llvm-dis", ["-o", "-"], it)));
    case "spirv":
      return plainListing("llvm", await each(binaries, (it) => decode("spirv-dis", [], it)));
    default:
      return {
        ...plainListing("hex", hexDump(Buffer.concat(binaries))),
        note: "Kenaz cannot disassemble this driver's binaries.",
      };
  }
}
