/** The core IR as text, for people. */
import { debuggingLevel } from "../debugging.ts";
import type { Atom, Block, Definition, Operation, Operator, Origin, Program, Selection, Variable } from "./ir.ts";

export const printAtom = (atom: Atom): string =>
  debuggingLevel() > 1 && atom.kind === "variable" ? `(${binder(atom)})` : bare(atom);

function bare(atom: Atom): string {
  if (atom.kind === "variable") return `${atom.hint}_${atom.id}`;
  return atom.element === "bool" || atom.element === "i64" ? `${atom.value}` : `${atom.value}${atom.element}`;
}

const list = (atoms: readonly Atom[]) => atoms.map(printAtom).join(", ");

export const binder = (variable: Variable): string =>
  `${bare(variable)}: ${variable.shape.map((size) => `[${bare(size)}]`).join("")}${variable.element}`;

const selection = (parts: Selection) =>
  parts
    .map((part) =>
      part.kind === "range"
        ? `${printAtom(part.start)} :+ ${printAtom(part.count)} * ${printAtom(part.stride)}`
        : printAtom(part),
    )
    .join(", ");

/** Gives what to put at the end of a statement's first line. */
type Annotate = (origin: Origin) => string;

function block({ statements, results }: Block, annotate?: Annotate): string {
  const lines = statements.map(({ results, operation, origin }) => {
    const text = (results.length ? `${results.map(binder).join(", ")} = ` : "") + printOperation(operation, annotate);
    return annotate ? text.replace(/$/m, () => annotate(origin)) : text;
  });
  if (results.length > 0) lines.push(`yield ${list(results)}`);
  return lines.length === 0 ? "{}" : `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`;
}

const operator = ({ neutral, commutative, left, right, body }: Operator, annotate?: Annotate) =>
  `${commutative ? "commutative " : ""}(${list(neutral)}) \\(${list(left)}) (${list(right)}) ${block(body, annotate)}`;

const into = (targets: readonly Atom[]) => (targets.length > 0 ? ` into ${list(targets)}` : "");

function printOperation(op: Operation, annotate?: Annotate): string {
  switch (op.kind) {
    case "primitive":
      return `${op.name}(${list(op.args)})`;
    case "assert": {
      const message = op.message.map((part) => (typeof part === "string" ? part : `{${printAtom(part)}}`));
      return `assert ${printAtom(op.condition)} ${JSON.stringify(message.join(""))}`;
    }
    case "index":
      return `${printAtom(op.array)}[${list(op.indices)}]`;
    case "slice":
      return `${printAtom(op.array)}[${selection(op.selection)}]`;
    case "permute":
      return `permute ${printAtom(op.array)} (${op.order.join(", ")})`;
    case "reshape":
      return `reshape ${printAtom(op.array)}`;
    case "opaque":
      return `opaque ${printAtom(op.value)}`;
    case "trace":
      return `${op.toFile ? "capture" : "trace"} ${JSON.stringify(op.label)} ${printAtom(op.value)}`;
    case "literal":
      return `[${list(op.rows)}]`;
    case "scratch":
      return "scratch";
    case "update":
      return `${printAtom(op.array)} with [${selection(op.selection)}] = ${printAtom(op.value)}`;
    case "call":
      return `call ${op.callee.name}(${list(op.args)})`;
    case "limit":
    case "tunable":
      return `${op.kind} ${op.name}`;
    case "branch":
      return `if ${printAtom(op.condition)} ${block(op.whenTrue, annotate)} else ${block(op.whenFalse, annotate)}`;
    case "loop": {
      const form = op.counter
        ? `for ${printAtom(op.counter.index)} < ${printAtom(op.counter.count)}`
        : `while ${printAtom(op.parameters[0])}`;
      return `loop (${op.parameters.map(binder).join(", ")}) = (${list(op.initial)}) ${form} ${block(op.body, annotate)}`;
    }
    case "sweep": {
      const head = `${op.sequential ? "sequential " : ""}sweep ${printAtom(op.index)} < ${printAtom(op.width)}`;
      const reductions = op.reductions.map((each) => ` reduce ${operator(each, annotate)}`).join("");
      return `${head}${into(op.targets)} ${block(op.body, annotate)}${reductions}`;
    }
    case "prefix":
      return `prefix (${list(op.values)}) from (${list(op.initial)}) by ${operator(op.operator, annotate)}`;
    case "accumulate": {
      const by = op.operator ? ` by ${operator(op.operator, annotate)}` : "";
      return `write (${list(op.targets)})[${list(op.indices)}] = ${list(op.values)}${by}`;
    }
    case "kernel": {
      const space = op.space.map(({ index, width }) => `${printAtom(index)} < ${printAtom(width)}`).join(", ");
      return `kernel ${op.schedule.kind} (${space})${into(op.targets)} ${block(op.body, annotate)}`;
    }
  }
}

export const printDefinition = ({ signature, parameters, body }: Definition, annotate?: Annotate): string =>
  `def ${signature.name}(${parameters.map(binder).join(", ")}) ${block(body, annotate)}\n`;

export const printProgram = (program: Program, annotate?: Annotate): string =>
  program.definitions.map((each) => printDefinition(each, annotate)).join("\n");
