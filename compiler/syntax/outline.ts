/** What can be told of a program without its types. */
import type { Declaration, Definition, Module, TypeBinding } from "./ast.ts";

/** The values and types of a file and of its modules, in order. */
export function definitionsOf(declarations: readonly Declaration[]): (Definition | TypeBinding)[] {
  return declarations.flatMap((declaration) => {
    if (declaration.kind === "definition" || declaration.kind === "type") return [declaration];
    if ("declaration" in declaration) return definitionsOf([declaration.declaration]);
    return "module" in declaration ? definitionsWithin(declaration.module) : [];
  });
}

function definitionsWithin(module: Module): (Definition | TypeBinding)[] {
  switch (module.kind) {
    case "structure":
      return definitionsOf(module.declarations);
    case "ascription":
      return definitionsWithin(module.module);
    case "functor":
      return definitionsWithin(module.body);
    case "apply":
      return [module.functor, module.argument].flatMap(definitionsWithin);
    case "name":
    case "import":
      return [];
  }
}

/** A text that two trees share exactly if they differ only in where their parts stand. */
export function canonicalText(declarations: readonly Declaration[]): string {
  const words: string[] = [];
  function add(part: unknown): void {
    if (typeof part === "string") words.push(part.includes(" ") || part[0] === '"' ? JSON.stringify(part) : part);
    else if (typeof part !== "object")
      words.push(typeof part, Object.is(part, -0) ? "-0" : `${part as number | boolean}`);
    else if (Array.isArray(part)) {
      words.push(String(part.length));
      part.forEach(add);
    } else for (const key in part) if (key !== "span") add(part[key as keyof object]);
  }
  add(declarations);
  return words.join(" ");
}
