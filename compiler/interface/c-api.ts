/**
 * The functions of a library's C API that depend on the program. Each is described once, which gives its declaration,
 * its definition over `runtime/objects.h`, and its name in the manifest.
 */
import { memberFor } from "../print/printer.ts";
import type { Backend } from "../program-map.ts";
import { byteSize, isUnsigned, type PrimitiveType } from "../syntax/primitive-types.ts";
import { type Api, type ApiEntry, type ApiType, isTransparent, type Part, stemOf } from "./api.ts";
import { cArray, typeAddresses } from "./tables.ts";

export interface CApi {
  readonly declarations: string;
  readonly definitions: string;
  /** The manifest's sections. */
  readonly types: Record<string, object>;
  readonly entryPoints: Record<string, object>;
}

const named: Partial<Record<PrimitiveType, string>> = { bool: "bool", f16: "uint16_t", f32: "float", f64: "double" };
const scalarType = (type: PrimitiveType) => named[type] ?? `${isUnsigned(type) ? "u" : ""}int${8 * byteSize[type]}_t`;

/** Ends with a space or a star, ready for a name. */
const cType = (type: ApiType): string =>
  type.kind === "primitive" ? `${scalarType(type.leaves[0].element)} ` : `struct futhark_${stemOf(type)} *`;

const rawTypes: Readonly<Record<Backend, string>> = {
  c: "unsigned char *",
  multicore: "unsigned char *",
  opencl: "struct _cl_mem *",
  cuda: "unsigned long long ",
};

/** Parameters, and the list in which the runtime takes them. */
interface Passing {
  readonly parameters: readonly string[];
  readonly list: string;
}

const given = (types: readonly ApiType[], name: (at: number) => string): Passing => ({
  parameters: types.map((type, at) => `const ${cType(type)}${name(at)}`),
  list: cArray(
    "const kz_given",
    types.map(({ kind }, at) => (kind === "primitive" ? "&" : "") + name(at)),
  ),
});

function integers(stem: string, count: number): Passing {
  const names = Array.from({ length: count }, (_, at) => `${stem}${at}`);
  return { parameters: names.map((name) => `int64_t ${name}`), list: cArray("const int64_t", names) };
}

const identifier = (name: string) =>
  name.replace(/[^\w]/gu, (letter) => (letter === "'" ? "zq" : `z${letter.codePointAt(0)}`));
const [context, object] = ["&ctx->core", "(kz_object *)obj"];

/** An `f16` has one form in the API and another in generated code. */
const isPlainScalar = ({ kind, leaves }: ApiType) => kind === "primitive" && leaves[0].element !== "f16";
const memberOf = ({ leaves: [{ element }] }: ApiType) => memberFor(element);

function scalarCall(entry: number, inputs: readonly ApiType[], output: ApiType): string {
  const setting = inputs.map((type, at) => `arguments[${at}].as.${memberOf(type)} = in${at}`).join("; ");
  return `KZ_CALL_ON_SCALARS(${context}, ${entry}, ${inputs.length}, ${setting}, out, ${memberOf(output)})`;
}

class Writer {
  readonly declarations: string[] = [];
  readonly definitions: string[] = [];
  private readonly taken = new Set<string>();
  private readonly address: (type: ApiType) => string;
  private readonly raw: string;

  constructor(api: Api, backend: Backend) {
    this.address = typeAddresses(api);
    this.raw = rawTypes[backend];
  }

  heading(text: string): void {
    this.declarations.push(`\n/* ${text.replaceAll("*/", "* /").replaceAll("??", "? ?").replaceAll("\n", "\n   ")} */`);
  }

  /** Gives the function's name. Two can want the same, as the variant `b` of `a` and the record `a_b` do. */
  private define(result: string, wanted: string, parameters: readonly string[], ...body: string[]): string {
    let name = `futhark_${identifier(wanted)}`;
    while (this.taken.has(name)) name += "_";
    this.taken.add(name);
    const head = `${result}${name}(${["struct futhark_context *ctx", ...parameters].join(", ")})`;
    this.declarations.push(`${head};`);
    this.definitions.push(`${head} {\n${body.map((line) => `  ${line};\n`).join("")}}\n`);
    return name;
  }

  private guarded(name: string, parameters: readonly string[], work: string): string {
    return this.define("int ", name, parameters, `return KZ_GUARDED(ctx, ${work})`);
  }

  /** A function that gives a new value, or null. */
  private making(type: ApiType, name: string, parameters: readonly string[], maker: string, args: string): string {
    const work = `KZ_GUARDED(ctx, ${maker}(${context}, ${this.address(type)}, &out, ${args}))`;
    return this.define(cType(type), name, parameters, `${cType(type)}out = NULL`, work, "return out");
  }

  type(type: ApiType): object {
    const [stem, own] = [stemOf(type), `${cType(type)}obj`];
    const ctype = cType(type);
    this.heading(type.name === type.structure ? type.name : `${type.name} = ${type.structure}`);
    const free = this.guarded(`free_${stem}`, [own], `kz_free_object(${context}, ${object})`);
    if (isTransparent(type)) {
      const ops = { free, ...this.indexing(type), ...this.transparentArray(type) };
      return { kind: "array", ctype, rank: type.rank, elemtype: type.element?.name, ops };
    }
    const storing = [`const ${own}`, "void **p", "size_t *n"];
    const store = this.guarded(`store_${stem}`, storing, `kz_store(${context}, ${object}, p, n)`);
    const restore = this.making(type, `restore_${stem}`, ["const void *p"], "kz_deserialise", "p");
    return { kind: "opaque", ctype, ops: { free, store, restore }, ...this.structure(type) };
  }

  private structure(type: ApiType): object {
    if (type.kind === "sum") return { sum: this.sum(type) };
    if (type.kind === "record") return { record: { new: this.composing(type, "new"), fields: this.fields(type) } };
    const array = { rank: type.rank, elemtype: type.element?.name, ...this.indexing(type), ...this.opaqueArray(type) };
    if (type.parts.length === 0) return { opaque_array: array };
    return { record_array: { ...array, zip: this.composing(type, "zip"), fields: this.fields(type) } };
  }

  private indexing(type: ApiType) {
    const [stem, own, indices] = [stemOf(type), `${cType(type)}obj`, integers("i", type.rank)];
    const parameters = [`${cType(type.element!)}*out`, own, ...indices.parameters];
    return {
      shape: this.define("const int64_t *", `shape_${stem}`, [own], `return (${object})->leaves->shape`),
      index: this.guarded(`index_${stem}`, parameters, `kz_index(${context}, out, ${object}, ${indices.list})`),
    };
  }

  private transparentArray(type: ApiType) {
    const [stem, own, data] = [stemOf(type), `${cType(type)}obj`, `${cType(type.element!)}*data`];
    const { parameters: sizes, list } = integers("dim", type.rank);
    const contents = `return (${this.raw.trim()})(uintptr_t)kz_raw_array(${object})`;
    const raw = `(void *)(uintptr_t)data, ${list}`;
    return {
      new: this.making(type, `new_${stem}`, [`const ${data}`, ...sizes], "kz_new_array", `data, ${list}`),
      new_raw: this.making(type, `new_raw_${stem}`, [`${this.raw}data`, ...sizes], "kz_new_raw_array", raw),
      values: this.guarded(`values_${stem}`, [own, data], `kz_read_array(${context}, ${object}, data)`),
      values_raw: this.define(this.raw, `values_raw_${stem}`, [own], contents),
    };
  }

  private opaqueArray(type: ApiType) {
    const [stem, element] = [stemOf(type), cType(type.element!)];
    const [sizes, indices] = [integers("dim", type.rank), integers("i", type.rank)];
    return {
      new: this.guarded(
        `new_${stem}`,
        [`${cType(type)}*out`, `${element}*elems`, ...sizes.parameters],
        `kz_gather(${context}, ${this.address(type)}, out, (const kz_given *)elems, ${sizes.list})`,
      ),
      set: this.guarded(
        `set_${stem}`,
        [`${cType(type)}obj`, `${element}elem`, ...indices.parameters],
        `kz_set(${context}, ${object}, elem, ${indices.list})`,
      ),
    };
  }

  private composing(type: ApiType, verb: string): string {
    const types = type.parts.map(({ types }) => types[0]);
    const { parameters, list } = given(types, (at) => `f_${identifier(type.parts[at].name)}`);
    const work = `kz_compose(${context}, ${this.address(type)}, out, ${list})`;
    return this.guarded(`${verb}_${stemOf(type)}`, [`${cType(type)}*out`, ...parameters], work);
  }

  private projecting(type: ApiType, verb: string, { name, types }: Part, position: number): string {
    const outs = types.map((_, at) => `out${at}`);
    const parameters = [...types.map((part, at) => `${cType(part)}*${outs[at]}`), `const ${cType(type)}obj`];
    const work = `kz_project(${context}, ${object}, ${position}, ${cArray("void *const", outs)})`;
    return this.guarded(`${verb}_${stemOf(type)}_${name}`, parameters, work);
  }

  private fields(type: ApiType): object[] {
    return type.parts.map((part, at) => ({
      name: part.name,
      type: part.types[0].name,
      project: this.projecting(type, "project", part, at),
    }));
  }

  private sum(type: ApiType): object {
    const stem = stemOf(type);
    const variant = this.define("int ", `variant_${stem}`, [`const ${cType(type)}obj`], `return kz_variant(${object})`);
    const variants = type.parts.map((part, position) => {
      const { parameters, list } = given(part.types, (at) => `v${at}`);
      const work = `kz_construct(${context}, ${this.address(type)}, ${position}, out, ${list})`;
      return {
        name: part.name,
        payload: part.types.map(({ name }) => name),
        construct: this.guarded(`new_${stem}_${part.name}`, [`${cType(type)}*out`, ...parameters], work),
        destruct: this.projecting(type, "destruct", part, position),
      };
    });
    return { variant, variants };
  }

  entry({ name, inputs, output, attributes, doc }: ApiEntry, position: number): object {
    const show = ({ type, unique }: ApiEntry["output"]) => `${unique ? "*" : ""}${type.name}`;
    const head = [name, ...inputs.map((input) => `(${input.name}: ${show(input)})`), ":", show(output)].join(" ");
    this.heading(doc ? `${head}\n${doc}` : head);
    const types = inputs.map(({ type }) => type);
    const { parameters, list } = given(types, (at) => `in${at}`);
    const work = [output.type, ...types].every(isPlainScalar)
      ? scalarCall(position, types, output.type)
      : `kz_call(${context}, ${position}, out, ${list}, NULL)`;
    return {
      cfun: this.guarded(`entry_${name}`, [`${cType(output.type)}*out`, ...parameters], work),
      inputs: inputs.map(({ name, type, unique }) => ({ name, type: type.name, unique })),
      output: { type: output.type.name, unique: output.unique },
      attributes,
      doc,
    };
  }
}

/** `tunables` has the names of each entry point's. */
export function describeCApi(api: Api, backend: Backend, tunables: readonly (readonly string[])[]): CApi {
  const writer = new Writer(api, backend);
  const objects = api.types.filter(({ kind }) => kind !== "primitive");
  const types = Object.fromEntries(objects.map((type) => [type.name, writer.type(type)]));
  const entryPoints = Object.fromEntries(
    api.entries.map((entry, at) => [entry.name, { ...writer.entry(entry, at), tuning_params: tunables[at] }]),
  );
  const structs = objects.map((type) => `struct futhark_${stemOf(type)};`);
  const declarations = [...structs, ...writer.declarations].join("\n");
  return { declarations, definitions: writer.definitions.join("\n"), types, entryPoints };
}
