/** Visits ImpCode. */
import type { Argument, Code, Command, Memory, Scalar } from "./code.ts";

function partsOf(command: Command): { reads: readonly Argument[]; nested: readonly Code[] } {
  switch (command.kind) {
    case "declare":
      return { reads: command.value ? [command.value] : [], nested: [] };
    case "assign":
      return { reads: [command.value], nested: [] };
    case "store":
      return { reads: [command.memory, command.index, command.value], nested: [] };
    case "private":
      return { reads: command.contents ?? [], nested: [] };
    case "shared":
      return { reads: [command.offset], nested: [] };
    case "if":
      return { reads: [command.condition], nested: [command.whenTrue, command.whenFalse] };
    case "for":
      return { reads: [command.start, command.end, command.next], nested: [command.body] };
    case "while":
      return { reads: [command.condition], nested: [command.body] };
    case "region":
      return { reads: [], nested: [command.body] };
    case "do":
    case "fail":
      return { reads: command.args, nested: [] };
    case "yield":
      return { reads: command.values.map((value) => ("offset" in value ? value.offset : value)), nested: [] };
    case "trace": {
      const { value, shape } = command;
      return { reads: [...("offset" in value ? [value.memory, value.offset] : [value]), ...shape], nested: [] };
    }
    case "launch":
      return { reads: [command.blocks, command.threads, command.sharedBytes, ...command.code.parameters], nested: [] };
    case "chunks":
      return { reads: [command.width, command.count, command.wanted, ...command.task.captured], nested: [] };
    case "open":
    case "leave":
    case "return":
    case "origin":
      return { reads: [], nested: [] };
  }
}

export function visitArgument(argument: Argument, visit: (argument: Argument) => void): void {
  visit(argument);
  if ("args" in argument) for (const inner of argument.args) visitArgument(inner, visit);
  if ("memory" in argument) for (const inner of [argument.memory, argument.index]) visitArgument(inner, visit);
  if (argument.kind === "reference") visit(argument.to);
}

export function walk(code: Code, visitCommand: (command: Command) => void, visit: (argument: Argument) => void): void {
  for (const command of code) {
    visitCommand(command);
    const { reads, nested } = partsOf(command);
    for (const argument of reads) visitArgument(argument, visit);
    for (const inner of nested) walk(inner, visitCommand, visit);
  }
}

/** What code uses without declaring it. */
export function freeNames(code: Code): (Scalar | Memory)[] {
  const declared = new Set<Scalar | Memory>();
  const free = new Set<Scalar | Memory>();
  const declare = (command: Command) => {
    if (command.kind === "declare") declared.add(command.scalar);
    if (command.kind === "for") declared.add(command.index);
    if (command.kind === "private" || command.kind === "shared") declared.add(command.memory);
  };
  walk(
    code,
    declare,
    (used) => (used.kind === "scalar" || used.kind === "memory") && !declared.has(used) && free.add(used),
  );
  return [...free];
}
