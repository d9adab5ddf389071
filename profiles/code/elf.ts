/** As much of the 64-bit ELF format as it takes to tell a file's machine, length and functions. */

export const elfMagic = Buffer.from("\x7fELF", "latin1");
const [headerBytes, sectionBytes, symbolBytes] = [64, 64, 24];

export const machineOf = (elf: Buffer): number => elf.readUInt16LE(18);
export const is64Bit = (elf: Buffer): boolean => elf[4] === 2;

const long = (bytes: Buffer, at: number) => Number(bytes.readBigUInt64LE(at));

/** To the end of its tables of sections and of segments, which linkers put last. */
export function declaredLength(elf: Buffer): number {
  if (elf.length < headerBytes) return headerBytes;
  const segments = long(elf, 32) + elf.readUInt16LE(54) * elf.readUInt16LE(56);
  return Math.max(headerBytes, segments, long(elf, 40) + sectionBytes * elf.readUInt16LE(60));
}

/** By their positions in the symbol table. Nothing if that is damaged. */
export function symbolsOf(elf: Buffer): string[] {
  if (elf.length < declaredLength(elf)) return [];
  const sections = Array.from({ length: elf.readUInt16LE(60) }, (_, at) => {
    const header = long(elf, 40) + at * sectionBytes;
    const start = long(elf, header + 24);
    const content = elf.subarray(start, start + long(elf, header + 32));
    return { isSymbols: elf.readUInt32LE(header + 4) === 2, link: elf.readUInt32LE(header + 40), content };
  });
  const table = sections.find(({ isSymbols }) => isSymbols);
  const names = table && sections.at(table.link)?.content;
  if (!names) return [];
  return Array.from({ length: Math.floor(table.content.length / symbolBytes) }, (_, at) => {
    const start = table.content.readUInt32LE(at * symbolBytes);
    return names.toString("latin1", start, names.indexOf(0, start));
  });
}

/** The ELF files inside another kind of file. The last may be cut short. */
export function embeddedElfs(bytes: Buffer): Buffer[] {
  const found: Buffer[] = [];
  for (let at = bytes.indexOf(elfMagic); at >= 0; at = bytes.indexOf(elfMagic, at)) {
    const length = declaredLength(bytes.subarray(at));
    const isElf = is64Bit(bytes.subarray(at)) && bytes[at + 5] === 1;
    if (isElf) found.push(bytes.subarray(at, at + length));
    at += isElf ? length : 1;
  }
  return found;
}
