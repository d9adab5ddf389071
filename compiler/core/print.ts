/** The core IR as text, for people. */
import { debuggingLevel } from "../debugging.ts";
import type {
  Atom,
  Block,
  Definition,
  Operation,
  Operator,
  Origin,
  Program,
  Range,
  Selection,
  Variable,
} from "./ir.ts";

export function printAtom(atom: Atom): string {
  if (atom.kind === "variable") return `${atom.hint}_${atom.id}`;
  return atom.element === "bool" || atom.element === "i64" ? `${atom.value}` : `${atom.value}${atom.element}`;
}

export const binder = (variable: Variable): string =>
  `${printAtom(variable)}: ${variable.shape.map((size) => `[${printAtom(size)}]`).join("")}${variable.element}`;

/** Gives what to put at the end of a statement's first line. */
type Annotate = (origin: Origin) => string;

class Printer {
  private readonly annotate: Annotate | undefined;
  private readonly atom: (atom: Atom) => string;
  private readonly list = (atoms: readonly Atom[]) => atoms.map(this.atom).join(", ");

  constructor(annotate: Annotate | undefined) {
    this.annotate = annotate;
    const typed = (atom: Atom) => (atom.kind === "variable" ? `(${binder(atom)})` : printAtom(atom));
    this.atom = debuggingLevel() > 1 ? typed : printAtom;
  }

  definition({ signature, parameters, body }: Definition): string {
    return `def ${signature.name}(${parameters.map(binder).join(", ")}) ${this.block(body, "")}\n`;
  }

  private block({ statements, results }: Block, outer: string): string {
    const [indent, { annotate }] = [`${outer}  `, this];
    const lines = statements.map(({ results, operation, origin }) => {
      const bound = results.length ? `${results.map(binder).join(", ")} = ` : "";
      const text = indent + bound + this.operation(operation, indent);
      return annotate ? text.replace(/$/m, () => annotate(origin)) : text;
    });
    if (results.length > 0) lines.push(`${indent}yield ${this.list(results)}`);
    return lines.length === 0 ? "{}" : `{\n${lines.join("\n")}\n${outer}}`;
  }

  private selection(parts: Selection): string {
    const { atom } = this;
    const range = ({ start, count, stride }: Range) => `${atom(start)} :+ ${atom(count)} * ${atom(stride)}`;
    return parts.map((part) => (part.kind === "range" ? range(part) : atom(part))).join(", ");
  }

  private operator({ neutral, commutative, left, right, body }: Operator, indent: string): string {
    const { list } = this;
    return `${commutative ? "commutative " : ""}(${list(neutral)}) \\(${list(left)}) (${list(right)}) ${this.block(body, indent)}`;
  }

  private into(targets: readonly Atom[]): string {
    return targets.length > 0 ? ` into ${this.list(targets)}` : "";
  }

  private operation(op: Operation, indent: string): string {
    const { atom, list } = this;
    switch (op.kind) {
      case "primitive":
        return `${op.name}(${list(op.args)})`;
      case "assert": {
        const message = op.message.map((part) => (typeof part === "string" ? part : `{${atom(part)}}`));
        return `assert ${atom(op.condition)} ${JSON.stringify(message.join(""))}`;
      }
      case "index":
        return `${atom(op.array)}[${list(op.indices)}]`;
      case "slice":
        return `${atom(op.array)}[${this.selection(op.selection)}]`;
      case "permute":
        return `permute ${atom(op.array)} (${op.order.join(", ")})`;
      case "reshape":
        return `reshape ${atom(op.array)}`;
      case "opaque":
        return `opaque ${atom(op.value)}`;
      case "trace":
        return `${op.toFile ? "capture" : "trace"} ${JSON.stringify(op.label)} ${atom(op.value)}`;
      case "literal":
        return `[${list(op.rows)}]`;
      case "scratch":
        return "scratch";
      case "update":
        return `${atom(op.array)} with [${this.selection(op.selection)}] = ${atom(op.value)}`;
      case "call":
        return `call ${op.callee.name}(${list(op.args)})`;
      case "limit":
      case "tunable":
        return `${op.kind} ${op.name}`;
      case "branch":
        return `if ${atom(op.condition)} ${this.block(op.whenTrue, indent)} else ${this.block(op.whenFalse, indent)}`;
      case "loop": {
        const form = op.counter
          ? `for ${atom(op.counter.index)} < ${atom(op.counter.count)}`
          : `while ${atom(op.parameters[0])}`;
        return `loop (${op.parameters.map(binder).join(", ")}) = (${list(op.initial)}) ${form} ${this.block(op.body, indent)}`;
      }
      case "sweep": {
        const head = `${op.sequential ? "sequential " : ""}sweep ${atom(op.index)} < ${atom(op.width)}`;
        const reductions = op.reductions.map((each) => ` reduce ${this.operator(each, indent)}`).join("");
        return `${head}${this.into(op.targets)} ${this.block(op.body, indent)}${reductions}`;
      }
      case "prefix":
        return `prefix (${list(op.values)}) from (${list(op.initial)}) by ${this.operator(op.operator, indent)}`;
      case "accumulate": {
        const by = op.operator ? ` by ${this.operator(op.operator, indent)}` : "";
        return `write (${list(op.targets)})[${list(op.indices)}] = ${list(op.values)}${by}`;
      }
      case "kernel": {
        const space = op.space.map(({ index, width }) => `${atom(index)} < ${atom(width)}`).join(", ");
        return `kernel ${op.schedule.kind} (${space})${this.into(op.targets)} ${this.block(op.body, indent)}`;
      }
    }
  }
}

export const printProgram = (program: Program, annotate?: Annotate): string =>
  program.definitions.map((each) => new Printer(annotate).definition(each)).join("\n");
