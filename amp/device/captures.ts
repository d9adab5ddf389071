/**
 * Makes a kernel of each `kernel_entry`. A device takes buffers and scalars, not C++ objects, so the function object's
 * type is read from the debug information and taken apart: each view becomes a buffer, and each number a parameter. The
 * kernel puts the object together again and calls the entry, and the optimiser leaves only the parameters that it uses.
 */
import { Fault, type Place } from "../problems.ts";
import type { DebugInfo, Node } from "./debug-info.ts";

/** As in `amp/runtime/unit.h`. Any other holder is the offset of a reference to an array. */
const [inCaptures, inDomain] = [-1, -2];

/** OpenCL promises room for only 128 parameters, and views need some. */
const mostScalars = 64;

export interface Argument {
  readonly kind: "scalar" | "view" | "bytes";
  /** Of the parameter. */
  readonly name: string;
  /** As the source has it. */
  readonly variable: string;
  /** In LLVM's notation. */
  readonly type: string;
  readonly holder: number;
  readonly offset: number;
  /** Of a view, those of an element. */
  readonly bytes: number;
  readonly rank?: number;
  readonly writes?: boolean;
}

export interface Kernel {
  readonly name: string;
  /** The entry's, by which the host asks for it. */
  readonly symbol: string;
  /** The function that holds the lambda, or the function object's class. */
  readonly owner: string;
  readonly place: Place | undefined;
  /** Empty for a plain launch. */
  readonly tile: readonly number[];
  readonly arguments: readonly Argument[];
}

const tagOf = (type: Node) => type.text("tag").replace(/^DW_TAG_|_type$/g, "");
const isAlias = (type: Node) => ["typedef", "const", "volatile", "restrict"].includes(tagOf(type));
const underlying = (type: Node): Node => (isAlias(type) ? underlying(type.node("baseType")!) : type);
const isConst = (type: Node): boolean => tagOf(type) === "const" || (isAlias(type) && isConst(type.node("baseType")!));
const bytesOf = (type: Node) => underlying(type).number("size") / 8;
const isAmps = (type: Node, name: string) =>
  type.text("name").startsWith(`${name}<`) && type.node("scope")?.text("name") === "Concurrency";

/** Bases too. */
const membersOf = (type: Node): Node[] =>
  underlying(type)
    .list("elements")
    .filter(
      (member) => ["member", "inheritance"].includes(tagOf(member)) && !member.text("flags").includes("StaticMember"),
    );

const memberNamed = (type: Node, name: string) => membersOf(type).find((member) => member.text("name") === name)!;
const offsetOf = (member: Node) => member.number("offset") / 8;
const isAddress = (type: Node) => ["pointer", "reference", "rvalue_reference", "ptr_to_member"].includes(tagOf(type));

function holdsAddress(given: Node): boolean {
  const type = underlying(given);
  if (tagOf(type) === "array") return holdsAddress(type.node("baseType")!);
  return isAddress(type) || membersOf(type).some((member) => holdsAddress(member.node("baseType")!));
}

const identifier = (text: string) => text.replace(/[^A-Za-z0-9]+/g, "_").replace(/^[_\d]+|_$/g, "");

/** Where a part of an object is, and what the source calls it. */
interface Part {
  readonly holder: number;
  readonly offset: number;
  readonly variable: string;
  readonly place: Place | undefined;
  readonly isConst?: boolean;
}

class Captures {
  readonly #arguments: Argument[] = [];
  /** The captured numbers, which may all go in one buffer instead. */
  readonly #numbers = new Set<Argument>();
  #needsBytes = false;
  /** The IR that fills in each argument's part. */
  readonly #code = new Map<Argument, string>();
  readonly #arrays: string[] = [];

  #add(part: Part, details: Pick<Argument, "kind" | "type" | "bytes" | "rank" | "writes">): Argument {
    const { holder, offset, variable } = part;
    const name = `${identifier(variable) || "value"}_${this.#arguments.length}`;
    this.#arguments.push({ name, variable, holder, offset, ...details });
    return this.#arguments.at(-1)!;
  }

  #store(type: string, value: string, holder: number, offset: number): string {
    const address = `%${value}.at`;
    return `${address} = getelementptr i8, ptr %holder${holder}, i64 ${offset}\nstore ${type} %${value}, ptr ${address}, align 1`;
  }

  #scalar(part: Part, type: string, bytes: number): Argument {
    const argument = this.#add(part, { kind: "scalar", type, bytes });
    this.#code.set(argument, this.#store(type, argument.name, part.holder, part.offset));
    return argument;
  }

  #view(view: Node, part: Part): void {
    const [element, rank] = view.list("templateParams");
    const [type, dimensions] = [element.node("type")!, Number(rank.text("value").split(" ")[1])];
    if (holdsAddress(type))
      throw new Fault(
        part.place,
        `the elements of \`${part.variable}\` hold pointers or views, which mean nothing on an accelerator`,
      );
    const within = (offset: number, name: string) => ({
      ...part,
      offset: part.offset + offset,
      variable: `${part.variable}_${name}`,
    });
    const window = membersOf(memberNamed(view, "window_").node("baseType")!)[0].node("baseType")!;
    const writes = !part.isConst && !isConst(type);
    const buffer = this.#add(part, {
      kind: "view",
      type: "ptr addrspace(1)",
      bytes: bytesOf(type),
      rank: dimensions,
      writes,
    });
    const offset = this.#scalar(within(offsetOf(memberNamed(window, "offset")), "offset"), "i64", 8);
    const code = [
      `%${buffer.name}.any = addrspacecast ptr addrspace(1) %${buffer.name} to ptr`,
      `%${buffer.name}.data = getelementptr inbounds i8, ptr %${buffer.name}.any, i64 %${offset.name}`,
      this.#store("ptr", `${buffer.name}.data`, part.holder, part.offset + offsetOf(memberNamed(window, "data"))),
    ];
    this.#code.set(buffer, code.join("\n"));
    for (const name of ["extent", "whole"])
      for (let at = 0; at < dimensions; at++)
        this.#scalar(within(offsetOf(memberNamed(view, `${name}_`)) + 4 * at, `${name}${at}`), "i32", 4);
  }

  #address(type: Node, part: Part): void {
    const { variable, place, offset } = part;
    const target = type.node("baseType");
    if (tagOf(type) === "reference" && target && isAmps(underlying(target), "array")) {
      this.#arrays.push(`%holder${offset} = alloca [${bytesOf(target)} x i8], align 16`);
      this.#arrays.push(this.#store("ptr", `holder${offset}`, inCaptures, offset));
      const view = underlying(memberNamed(target, "view_").node("baseType")!);
      return this.#view(view, { ...part, holder: offset, offset: 0, isConst: isConst(target) });
    }
    if (variable.includes("_vptr"))
      throw new Fault(place, "a kernel cannot capture an object with virtual functions or bases");
    if (variable === "this")
      throw new Fault(place, "a kernel cannot capture `this`: copy the members that it needs to local variables");
    if (tagOf(type) === "pointer")
      throw new Fault(place, `a kernel cannot capture \`${variable}\`, which is a pointer: use an array_view`);
    throw new Fault(place, `a kernel can capture only arrays by reference, so capture \`${variable}\` by value`);
  }

  take(given: Node, part: Part): void {
    const type = underlying(given);
    const [tag, bytes] = [tagOf(type), bytesOf(type)];
    if (isAddress(type)) return this.#address(type, part);
    if (isAmps(type, "array_view")) return this.#view(type, part);
    if (isAmps(type, "array"))
      throw new Fault(part.place, `a kernel must capture the array \`${part.variable}\` by reference`);
    if (tag === "array") {
      const element = type.node("baseType")!;
      const isBulk = part.holder === inCaptures && bytes > mostScalars * bytesOf(element) && !holdsAddress(element);
      this.#needsBytes ||= isBulk;
      for (let at = 0; !isBulk && at * bytesOf(element) < bytes; at++)
        this.take(element, {
          ...part,
          offset: part.offset + at * bytesOf(element),
          variable: `${part.variable}[${at}]`,
        });
    } else if (["class", "structure", "union"].includes(tag)) {
      for (const member of membersOf(type)) this.#member(member, part, tag === "union");
    } else if (bytes > 8) this.#needsBytes = true;
    else if (bytes > 0) {
      const isFloat = type.text("encoding") === "DW_ATE_float" && bytes >= 4;
      const number = this.#scalar(part, isFloat ? (bytes === 4 ? "float" : "double") : `i${8 * bytes}`, bytes);
      if (part.holder === inCaptures) this.#numbers.add(number);
    }
  }

  #member(member: Node, part: Part, overlaps: boolean): void {
    const [type, name] = [member.node("baseType")!, member.text("name")];
    const variable = [part.variable, name].filter(Boolean).join(".");
    const place = (!part.variable && name && member.place && { ...member.place, word: name }) || part.place;
    if (!overlaps && !member.text("flags").includes("BitField"))
      return this.take(type, { holder: part.holder, offset: part.offset + offsetOf(member), variable, place });
    if (holdsAddress(type))
      throw new Fault(place, `a kernel cannot capture \`${variable}\`, a pointer or a view in a union`);
    this.#needsBytes = true;
  }

  /** The arguments, and the IR that makes the objects of them. */
  finish(captureBytes: number): { all: Argument[]; code: string[] } {
    const isSpilled = this.#needsBytes || this.#numbers.size > mostScalars;
    const code = [];
    if (isSpilled) {
      const part = { holder: inCaptures, offset: 0, variable: "captures", place: undefined };
      const { name } = this.#add(part, { kind: "bytes", type: "ptr addrspace(1)", bytes: captureBytes });
      code.push(
        `call void @llvm.memcpy.p0.p1.i64(ptr align 16 %holder${inCaptures}, ptr addrspace(1) align 16 %${name}, i64 ${captureBytes}, i1 false)`,
      );
    }
    const all = this.#arguments.filter((argument) => !(isSpilled && this.#numbers.has(argument)));
    return { all, code: [...code, ...this.#arrays, ...all.flatMap((argument) => this.#code.get(argument) ?? [])] };
  }
}

/** A lambda's mangled name starts with that of the function around it: `Z`, then names, each after its length. */
function enclosingFunction(symbol: string): string | undefined {
  let [name, rest] = [undefined as string | undefined, /kernel_entryIZ+N?K?L?(.*)/.exec(symbol)?.[1] ?? ""];
  for (let length; (length = /^\d+/.exec(rest)?.[0]); rest = rest.slice(length.length + +length))
    name = rest.slice(length.length, length.length + +length);
  return name;
}

const entries =
  /^define [^@]*@(_ZN11Concurrency6detail12kernel_entry[\w$]+|"_ZN11Concurrency6detail12kernel_entry[^"]+")\(.* !dbg (!\d+)/gm;

/** Gives the kernels, and their definitions to add to the module. Throws a `Fault`. */
export function makeKernels(module: string, debugInfo: DebugInfo): { kernels: Kernel[]; definitions: string } {
  const uses = new Map<string, number>();
  const definitions: string[] = [];
  const kernels = [...module.matchAll(entries)].map(([, entry, id]): Kernel => {
    const [functor, domain] = debugInfo
      .node(id)!
      .list("templateParams")
      .map((each) => underlying(each.node("type")!));
    const [symbol, { place }] = [entry.replaceAll('"', ""), functor];
    const owner = functor.text("name").replace(/<.*/, "") || (enclosingFunction(symbol) ?? "kernel");
    const stem = `${identifier(owner) || "kernel"}_kernel`;
    const name = `${stem}_${uses.set(stem, (uses.get(stem) ?? 0) + 1).get(stem)}`;

    const captures = new Captures();
    captures.take(domain, { holder: inDomain, offset: 0, variable: "domain", place });
    captures.take(functor, { holder: inCaptures, offset: 0, variable: "", place });
    const { all, code } = captures.finish(bytesOf(functor));
    definitions.push(
      `define void @${name}(${all.map(({ type, name }) => `${type} %${name}`).join(", ")}) convergent {\nstart:`,
      `%holder${inCaptures} = alloca [${bytesOf(functor)} x i8], align 16`,
      `%holder${inDomain} = alloca [${bytesOf(domain)} x i8], align 16`,
      ...code,
      `call void @${entry}(ptr %holder${inCaptures}, ptr %holder${inDomain})\nret void\n}`,
    );
    const shape = isAmps(domain, "tiled_extent") ? domain.text("name").match(/\d+/g)! : [];
    return { name, symbol, owner, place, tile: shape.map(Number).filter(Boolean), arguments: all };
  });
  return { kernels, definitions: definitions.join("\n") };
}
