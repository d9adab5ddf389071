/** Evaluates FutharkScript against a server. Values stay where they were made until they are needed elsewhere. */
import { BuildError } from "../../build-error.ts";
import { type Script, tupleOf } from "../../script/parse.ts";
import { isInteger, type PrimitiveType, primitiveTypes } from "../../syntax/primitive-types.ts";
import { dataBytes, typeText } from "../../testing/binary-values.ts";
import { readValues } from "../../testing/read-values.ts";
import { type DataValue, elementReader, typeName } from "../../testing/values.ts";
import { inOrder, isTuple } from "../../types/types.ts";
import type { Server } from "../server.ts";

export type ScriptValue =
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "data"; readonly data: DataValue }
  | { readonly kind: "variable"; readonly name: string; readonly type: string }
  | { readonly kind: "record"; readonly fields: ReadonlyMap<string, ScriptValue> }
  /** An array whose elements have no form in the data format, until a parameter says what type it has. */
  | { readonly kind: "array"; readonly elements: readonly ScriptValue[] }
  | { readonly kind: "function"; readonly entry: string; readonly held: readonly ScriptValue[] };

export type Builtin = (evaluator: Evaluator, args: readonly ScriptValue[]) => Promise<ScriptValue>;

export const dataOf = (data: DataValue): ScriptValue => ({ kind: "data", data });
export const bytesAsData = (bytes: Uint8Array): ScriptValue => dataOf({ element: "u8", shape: [bytes.length], bytes });

/** That of a type in the data format, by its name in the server protocol. */
export const elementOf = (type: string): PrimitiveType | undefined =>
  primitiveTypes.find((element) => element === type.replace(/^(\[\])*/, ""));

const isPlain = (value: ScriptValue): boolean =>
  value.kind === "literal" || value.kind === "data" || (value.kind === "variable" && !!elementOf(value.type));

const literalData = (text: string, element?: PrimitiveType) =>
  readValues(Buffer.from(text), { elements: [{ element }] })[0];

export function typeOfValue(value: ScriptValue): string {
  switch (value.kind) {
    case "literal":
      return typeName(literalData(value.text));
    case "data":
      return typeName(value.data);
    case "variable":
      return value.type;
    case "record": {
      const parts = [...value.fields].map(([name, part]) => (isTuple(value) ? "" : `${name}: `) + typeOfValue(part));
      return isTuple(value) ? `(${parts.join(", ")})` : `{${parts.join(", ")}}`;
    }
    case "array":
      return `[]${typeOfValue(value.elements[0])}`;
    case "function":
      return `the function ${value.entry}, which lacks arguments`;
  }
}

export const mismatch = (wanted: string, value: ScriptValue): BuildError =>
  new BuildError(`Expected ${wanted}, but got ${typeOfValue(value)}.`);

/** Its methods reject with `BuildError` or `SyntaxError`. */
export class Evaluator {
  readonly server: Server;
  readonly #builtins: Readonly<Record<string, Builtin>>;
  readonly #made = new Set<string>();

  /** The built-ins go by their names without `$`. */
  constructor(server: Server, builtins: Readonly<Record<string, Builtin>>) {
    this.server = server;
    this.#builtins = builtins;
  }

  /** Takes charge of one of the server's variables. */
  async adopt(name: string): Promise<ScriptValue> {
    return { kind: "variable", name: this.#own(name), type: await this.server.typeOf(name) };
  }

  #own(name: string): string {
    this.#made.add(name);
    return name;
  }

  /** Frees the variables that have been made so far, but for these, which become the caller's. */
  async freeAllBut(...kept: readonly string[]): Promise<void> {
    const unwanted = [...this.#made].filter((name) => !kept.includes(name));
    this.#made.clear();
    if (this.server.isAlive) await this.server.sendAll(["free", ...unwanted]);
  }

  async evaluate(script: Script, scope: ReadonlyMap<string, ScriptValue> = new Map()): Promise<ScriptValue> {
    const each = async (parts: Iterable<Script>) => {
      const values: ScriptValue[] = [];
      for (const part of parts) values.push(await this.evaluate(part, scope));
      return values;
    };
    switch (script.kind) {
      case "literal":
        return script;
      case "string":
        return bytesAsData(Buffer.from(script.text));
      case "call":
        return this.#call(script.name, scope.get(script.name), await each(script.args));
      case "record": {
        const values = await each(script.fields.values());
        return { kind: "record", fields: inOrder([...script.fields.keys()].map((name, at) => [name, values[at]])) };
      }
      case "array":
        return this.#array(await each(script.elements));
      case "project": {
        const record = await this.evaluate(script.record, scope);
        const found = (await this.fields(record))?.get(script.field);
        if (!found) throw mismatch(`a value with the field ${script.field}`, record);
        return found;
      }
      case "index": {
        const [array, ...indices] = await each([script.array, ...script.indices]);
        return this.index(array, await Promise.all(indices.map((index) => this.integer(index))));
      }
      case "let": {
        const value = await this.evaluate(script.value, scope);
        const parts = script.names.length === 1 ? [value] : await this.tuple(value);
        if (parts?.length !== script.names.length) throw mismatch(`a tuple of ${script.names.length}`, value);
        return this.evaluate(script.body, new Map([...scope, ...parts.map((v, at) => [script.names[at], v] as const)]));
      }
    }
  }

  async #call(name: string, bound: ScriptValue | undefined, args: readonly ScriptValue[]): Promise<ScriptValue> {
    if (bound) return args.length > 0 ? this.apply(bound, args) : bound;
    if (name.startsWith("$")) {
      if (Object.hasOwn(this.#builtins, name.slice(1))) return this.#builtins[name.slice(1)](this, args);
      const known = Object.keys(this.#builtins).map((known) => `$${known}`);
      throw new BuildError(`There is no ${name} here. There are ${known.join(", ")}.`);
    }
    if ((await this.server.describe("entry_points")).includes(name))
      return this.apply({ kind: "function", entry: name, held: [] }, args);
    throw new BuildError(`${name} is no entry point, nor a definition of the program's own file that can be one.`);
  }

  async apply(callee: ScriptValue, args: readonly ScriptValue[]): Promise<ScriptValue> {
    if (callee.kind !== "function") throw mismatch("a function", callee);
    const { entry } = callee;
    const held = await this.#uncurried(entry, [...callee.held, ...args]);
    if (held.length < (await this.server.inputs(entry)).length) return { ...callee, held };
    return this.adopt((await this.server.call(entry, await this.argumentsFor(entry, held))).variable);
  }

  /** A lone tuple with a part for each of several parameters stands for its parts. */
  async #uncurried(entry: string, args: readonly ScriptValue[]): Promise<readonly ScriptValue[]> {
    const inputs = await this.server.inputs(entry);
    const parts = args.length === 1 && inputs.length !== 1 ? await this.tuple(args[0]) : undefined;
    if (parts?.length !== inputs.length) return args;
    const first = inputs.length > 0 ? await this.server.describe("kind", inputs[0].type) : [];
    const isFirstArgument = first[0] === "record" && inputs[0].type === typeOfValue(args[0]);
    return isFirstArgument ? args : parts;
  }

  /** A variable for each of the entry point's parameters. */
  async argumentsFor(entry: string, given: readonly ScriptValue[]): Promise<string[]> {
    const [inputs, args] = [await this.server.inputs(entry), await this.#uncurried(entry, given)];
    if (args.length !== inputs.length) {
      const [wanted, got] = [inputs.map(({ type }) => type), args.map(typeOfValue)];
      throw new BuildError(`${entry} takes ${wanted.join(" and ") || "nothing"}, but is given ${got.join(" and ")}.`);
    }
    const variables: string[] = [];
    for (const [at, { type }] of inputs.entries()) variables.push(await this.variable(args[at], type));
    // The entry point takes for granted that what it consumes is no other argument.
    for (const [at, { type, consumed }] of inputs.entries()) {
      const isShared = variables.some((other, place) => place !== at && other === variables[at]);
      if (consumed && isShared) variables[at] = this.#own(await this.server.copy(variables[at], type));
    }
    return variables;
  }

  /** The server checks the type of a value that it holds already. */
  async variable(value: ScriptValue, type = typeOfValue(value)): Promise<string> {
    const { server } = this;
    if (value.kind === "variable") return value.name;
    if (value.kind === "literal" || value.kind === "data") {
      const data = await this.data(value, elementOf(type));
      if (typeName(data) !== type) throw mismatch(type, dataOf(data));
      return this.#own((await server.put([data]))[0]);
    }
    const all = (parts: readonly ScriptValue[], typeAt: (at: number) => string) =>
      Promise.all(parts.map((part, at) => this.variable(part, typeAt(at))));
    if (value.kind === "array" && (await server.kind(type)) === "array") {
      const [element] = await server.describe("elemtype", type);
      const [shape, rank] = [[] as number[], Number((await server.describe("rank", type))[0])];
      let elements: readonly ScriptValue[] = [value];
      while (shape.length < rank) {
        const rows = elements.map((row) => (row.kind === "array" ? row.elements : []));
        if (rows.some(({ length }) => length === 0 || length !== rows[0].length)) throw mismatch(type, value);
        shape.push(rows[0].length);
        elements = rows.flat();
      }
      return this.#own(await server.make("new_array", [type, ...shape, ...(await all(elements, () => element))]));
    }
    const fields = await server.fields(type);
    const parts = fields?.flatMap(({ name }) => (value.kind === "record" ? (value.fields.get(name) ?? []) : []));
    if (value.kind !== "record" || parts?.length !== value.fields.size || fields?.length !== parts.length)
      throw mismatch(type, value);
    return this.#own(await server.make("new", [type, ...(await all(parts, (at) => fields[at].type))]));
  }

  /** `likely` is the type of a literal's numbers, if they have no suffix. */
  async data(value: ScriptValue, likely?: PrimitiveType): Promise<DataValue> {
    if (value.kind === "data") return value.data;
    if (value.kind === "literal") return literalData(value.text, likely);
    if (value.kind === "variable" && isPlain(value)) return (await this.server.get(value.name))[0];
    throw mismatch("a primitive value or an array of them", value);
  }

  async integer(value: ScriptValue): Promise<number> {
    const data = await this.data(value, "i64");
    if (data.shape.length > 0 || !isInteger(data.element)) throw mismatch("an integer", value);
    return Number(elementReader(data)(0));
  }

  async string(value: ScriptValue): Promise<string> {
    if (typeOfValue(value) !== "[]u8") throw mismatch("a string", value);
    return new TextDecoder().decode((await this.data(value)).bytes);
  }

  /** Nothing, unless it is a record or a tuple. */
  async fields(value: ScriptValue): Promise<ReadonlyMap<string, ScriptValue> | undefined> {
    if (value.kind !== "variable") return value.kind === "record" ? value.fields : undefined;
    const projections = (await this.server.fields(value.type))?.map(async ({ name: field, type }) => {
      const name = this.#own(await this.server.make("project", [value.name, field]));
      return [field, { kind: "variable", name, type }] as const;
    });
    return projections && new Map(await Promise.all(projections));
  }

  async tuple(value: ScriptValue): Promise<ScriptValue[] | undefined> {
    const fields = await this.fields(value);
    return fields && isTuple({ fields }) ? [...fields.values()] : undefined;
  }

  async #array(elements: readonly ScriptValue[]): Promise<ScriptValue> {
    if (!elements.every(isPlain)) return { kind: "array", elements };
    const typed = elements.find(({ kind }) => kind !== "literal");
    const texts = elements.flatMap((element) => (element.kind === "literal" ? element.text : []));
    if (!typed) return { kind: "literal", text: `[${texts.join()}]` };
    const likely = elementOf(typeOfValue(typed));
    const rows = await Promise.all(elements.map((element) => this.data(element, likely)));
    const odd = rows.find((row) => typeText(row) !== typeText(rows[0]));
    if (odd) throw new BuildError(`An array cannot hold both ${typeText(rows[0])} and ${typeText(odd)}.`);
    const bytes = Buffer.concat(rows.map(({ bytes }) => bytes));
    return dataOf({ element: rows[0].element, shape: [rows.length, ...rows[0].shape], bytes });
  }

  async index(array: ScriptValue, indices: readonly number[]): Promise<ScriptValue> {
    if (indices.length === 0) return array;
    if (array.kind === "variable" && (!isPlain(array) || array.type.split("[]").length - 1 === indices.length))
      return this.adopt(await this.server.make("index", [array.name, ...indices]));
    const [index, ...rest] = indices;
    const data = array.kind === "array" ? undefined : await this.data(array);
    const length = array.kind === "array" ? array.elements.length : data?.shape.at(0);
    if (length === undefined) throw mismatch("an array", array);
    if (index < 0 || index >= length) throw new BuildError(`Index ${index} out of bounds for an array of ${length}.`);
    if (array.kind === "array") return this.index(array.elements[index], rest);
    const row = { element: data!.element, shape: data!.shape.slice(1) };
    const bytes = data!.bytes.subarray(index * dataBytes(row), (index + 1) * dataBytes(row));
    return this.index(dataOf({ ...row, bytes }), rest);
  }
}

/** Several values make a tuple. */
export const asOne = (values: readonly ScriptValue[]): ScriptValue =>
  values.length === 1 ? values[0] : { kind: "record", fields: tupleOf(values) };
