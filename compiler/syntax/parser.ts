/**
 * Text to declarations. A syntax error costs only the declaration that holds it: parsing goes on at the next one that
 * is indented no further.
 */
import type { Declaration, Identifier, Import, Module, Signature, Specification, TypeBinding } from "./ast.ts";
import { ProgramError, unlessFaulty, type Diagnostic } from "./diagnostics.ts";
import type { Token } from "./lexer.ts";
import { parseString } from "./literals.ts";
import { parseDefinition } from "./parse-expressions.ts";
import { parseParameter, parseType, parseTypeParameters, parseTypeTerm } from "./parse-types.ts";
import { lineAt, type SourceFile } from "./source.ts";
import { declarationKeywords, TokenStream } from "./token-stream.ts";

export interface ParsedFile {
  readonly source: SourceFile;
  readonly declarations: readonly Declaration[];
  readonly imports: readonly Import[];
  readonly diagnostics: readonly Diagnostic[];
}

class FileStream extends TokenStream {
  readonly imports: Import[] = [];
  readonly diagnostics: Diagnostic[] = [];
}

/** `tokens` may be those of only the file's later declarations, and must hold no comments. */
export function parseFile(source: SourceFile, tokens?: readonly Token[]): ParsedFile {
  const input = new FileStream(source, tokens);
  const { imports, diagnostics } = input;
  return { source, declarations: declarations(input, undefined), imports, diagnostics };
}

/** A file that holds the inside of a module type. It throws on a syntax error. */
export function parseSpecifications(file: SourceFile): Specification[] {
  const input = new FileStream(file);
  const found: Specification[] = [];
  while (!input.at("end")) found.push(specification(input));
  return found;
}

function declarations(input: FileStream, opening: Token | undefined): Declaration[] {
  const found: Declaration[] = [];
  while (!input.at("end") && !(opening && input.at("}"))) {
    const { position, depth } = input;
    try {
      found.push(declaration(input));
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      input.depth = depth;
      const invalid = recover(input, position, opening !== undefined);
      // Without its closing brace the module is lost too, so the error is left for the declaration around it.
      if (opening && !input.at("}") && columnOf(input, input.token) < columnOf(input, input.tokens[position]))
        throw error;
      input.diagnostics.push(...error.diagnostics);
      found.push(invalid);
    }
  }
  return found;
}

const columnOf = ({ file }: TokenStream, token: Token) =>
  token.kind === "end" ? -1 : token.start - file.lineStarts[lineAt(file, token.start) - 1];

function recover(input: FileStream, start: number, isNested: boolean): Declaration {
  const first = input.tokens[start];
  const column = columnOf(input, first);
  function resumes(token: Token): boolean {
    if (token.kind === "}") return isNested && columnOf(input, token) < column;
    if (token.kind === "let" || token.kind === "#[") return columnOf(input, token) === 0;
    return declarationKeywords.has(token.kind) && columnOf(input, token) <= column;
  }
  input.position = Math.max(input.position, start + 1);
  while (!input.at("end") && !resumes(input.token)) input.next();
  const head = input.tokens.slice(start, Math.min(start + 5, input.position));
  const named = head.some(({ kind }) => kind === "open" || kind === "import" || kind === "#[")
    ? undefined
    : head.find(({ kind, text }) => kind === "name" || (kind === "operator" && text !== "^"));
  const name = named && { name: named.text, span: input.spanOf(named) };
  return { kind: "invalid", span: input.since(first), name, repaired: repair(input, start) };
}

/** Reads again, leniently, the tokens from `start` to the present position. */
function repair({ file, tokens, position, isLenient }: FileStream, start: number): Declaration | undefined {
  if (isLenient) return undefined;
  const input = new FileStream(file, [
    ...tokens.slice(start, position),
    { ...tokens[position], kind: "end", text: "" },
  ]);
  input.isLenient = true;
  return unlessFaulty(() => declaration(input));
}

function declaration(input: FileStream): Declaration {
  const first = input.token;
  switch (first.kind) {
    case "def":
    case "entry":
    case "let": {
      input.next();
      const isPrefix = input.at("name")
        ? input.peek(1).kind !== "operator" && input.peek(1).kind !== "`"
        : !input.at("_") && !input.at("{") && !input.at("(");
      if (isPrefix || input.atParenthesisedOperator()) return parseDefinition(input, first, input.bindingName());
      const left = parseParameter(input);
      const isQuoted = input.accept("`");
      const operator = isQuoted ? input.identifier() : input.operatorName();
      if (isQuoted) input.expect("`");
      return parseDefinition(input, first, operator, [left, parseParameter(input)]);
    }
    case "type": {
      const binding = typeBinding(input);
      return binding.type ? binding : input.unexpected("`=`");
    }
    case "module": {
      input.next();
      const isType = input.accept("type");
      const name = input.identifier();
      if (!isType) {
        const module = parameterised(input, "=");
        return { kind: "module", span: input.since(first), name, module };
      }
      input.expect("=");
      const signature = parseSignature(input);
      return { kind: "moduleType", span: input.since(first), name, signature };
    }
    case "open": {
      input.next();
      const module = parseModule(input);
      return { kind: "open", span: input.since(first), module };
    }
    case "import": {
      const module = parseImport(input);
      return { kind: "import", span: module.span, module };
    }
    case "local": {
      input.next();
      const inner = input.nested(() => declaration(input));
      return { kind: "local", span: input.since(first), declaration: inner };
    }
    case "#[": {
      const attribute = input.attribute();
      const inner = input.nested(() => declaration(input));
      return { kind: "attribute", span: input.since(first), attribute, declaration: inner };
    }
    default:
      return input.unexpected("a declaration");
  }
}

function typeBinding(input: FileStream): TypeBinding {
  const first = input.next();
  const lifting = input.accept("~") ? "size" : input.accept("^") ? "full" : "plain";
  const name = input.identifier();
  const parameters = parseTypeParameters(input);
  const type = input.accept("=") ? parseType(input) : undefined;
  return { kind: "type", span: input.since(first), name, lifting, parameters, type };
}

function parseImport(input: FileStream): Import {
  const first = input.next();
  const path = parseString(input);
  const found: Import = { kind: "import", span: input.since(first), path };
  input.imports.push(found);
  return found;
}

/** `(a: A) (b: B) : C = body`, where everything before the separator is optional. */
function parameterised(input: FileStream, separator: "=" | "->"): Module {
  const first = input.token;
  if (input.at("(")) {
    const { name, parameter } = moduleParameter(input);
    const body = input.nested(() => parameterised(input, separator));
    return { kind: "functor", span: input.since(first), name, parameter, body };
  }
  const signature = input.accept(":") ? (separator === "=" ? parseSignature : refinedSignature)(input) : undefined;
  input.expect(separator);
  const module = parseModule(input);
  return signature ? { kind: "ascription", span: input.since(first), module, signature } : module;
}

function moduleParameter(input: FileStream): { name: Identifier; parameter: Signature } {
  const opening = input.next();
  const name = input.identifier();
  input.expect(":");
  const parameter = parseSignature(input);
  input.expect(")", opening);
  return { name, parameter };
}

function parseModule(input: FileStream): Module {
  const { depth, token: first } = input;
  input.descend();
  let module = input.accept("\\")
    ? parameterised(input, "->")
    : input.at("import")
      ? parseImport(input)
      : moduleAtom(input);
  for (;;) {
    if (input.accept(":")) {
      const signature = parseSignature(input);
      module = { kind: "ascription", span: input.since(first), module, signature };
    } else if (input.at("name") || input.at("(") || input.at("{")) {
      const argument = moduleAtom(input);
      module = { kind: "apply", span: input.since(first), functor: module, argument };
    } else {
      input.depth = depth;
      return module;
    }
    input.descend();
  }
}

function moduleAtom(input: FileStream): Module {
  const first = input.token;
  if (input.accept("(")) {
    const module = parseModule(input);
    input.expect(")", first);
    return module;
  }
  if (input.accept("{")) {
    const inner = declarations(input, first);
    input.expect("}", first);
    return { kind: "structure", span: input.since(first), declarations: inner };
  }
  if (!input.at("name")) input.unexpected("a module");
  const path = input.path();
  return { kind: "name", span: input.since(first), path };
}

function parseSignature(input: FileStream): Signature {
  return input.nested(() => {
    const first = input.token;
    const isNamed = input.at("(") && input.peek(2).kind === ":";
    const { name, parameter } = isNamed
      ? moduleParameter(input)
      : { name: undefined, parameter: refinedSignature(input) };
    if (!isNamed && !input.at("->")) return parameter;
    input.expect("->");
    const result = parseSignature(input);
    return { kind: "functor", span: input.since(first), name, parameter, result };
  });
}

function refinedSignature(input: FileStream): Signature {
  const first = input.token;
  let signature = signatureAtom(input);
  while (input.accept("with")) {
    const path = input.path();
    const parameters = parseTypeParameters(input);
    input.expect("=");
    const type = input.at("?") ? parseType(input) : parseTypeTerm(input);
    signature = { kind: "with", span: input.since(first), signature, path, parameters, type };
  }
  return signature;
}

function signatureAtom(input: FileStream): Signature {
  const first = input.token;
  if (input.accept("(")) {
    const signature = parseSignature(input);
    input.expect(")", first);
    return signature;
  }
  if (input.accept("{")) {
    const specifications: Specification[] = [];
    while (!input.accept("}")) specifications.push(specification(input));
    return { kind: "specifications", span: input.since(first), specifications };
  }
  if (!input.at("name")) input.unexpected("a module type");
  const path = input.path();
  return { kind: "name", span: input.since(first), path };
}

function specification(input: FileStream): Specification {
  while (input.at("#[")) input.attribute();
  const first = input.token;
  if (input.at("type")) return typeBinding(input);
  if (input.accept("val")) {
    const name = input.at("operator") ? input.operatorName() : input.bindingName();
    const parameters = parseTypeParameters(input);
    input.expect(":");
    const type = parseType(input);
    return { kind: "value", span: input.since(first), name, parameters, type };
  }
  if (input.accept("module")) {
    const name = input.identifier();
    input.expect(":");
    const signature = parseSignature(input);
    return { kind: "module", span: input.since(first), name, signature };
  }
  if (!input.accept("include")) input.unexpected("`val`, `type`, `module`, `include` or `}`");
  const signature = parseSignature(input);
  return { kind: "include", span: input.since(first), signature };
}
