/** Comments such as `-- >>> f 5`, whose value the interpreter writes on the lines below. */
import type { TextDocument } from "vscode-languageserver-textdocument";
import * as lsp from "vscode-languageserver/node";
import { Session, withEntryPlaces } from "../../compiler/driver/session.ts";
import type { Overlay } from "../../compiler/driver/sources.ts";
import { withinTime } from "../../compiler/driver/time-limit.ts";
import { showValue } from "../../compiler/interpreter/show.ts";

export const evaluationCommand = "kenaz.evaluate";

const prompt = /^(\s*)-- >>> (.+)/;
/** The lines of an answer are marked, so that the next one replaces them and no other comment. */
const answerMark = "-- = ";
const patienceSeconds = 15;
const mostTraces = 100;

const linesOf = (document: TextDocument) => document.getText().split(/\r?\n/);

export const evaluationLenses = (document: TextDocument): lsp.CodeLens[] =>
  linesOf(document).flatMap((text, line) => {
    const command = { title: "Evaluate", command: evaluationCommand, arguments: [document.uri, line] };
    return prompt.test(text) ? { range: lsp.Range.create(line, 0, line, text.length), command } : [];
  });

function answer(path: string, unsaved: Overlay, expression: string): string {
  const traces: string[] = [];
  const trace = (text: string) => void (traces.push(text) > mostTraces && traces.shift());
  try {
    const result = withinTime(patienceSeconds, () => {
      const { value, type } = new Session({ trace, warn() {} }, path, unsaved).evaluate(expression);
      return showValue(value, type);
    });
    return [...traces, result].join("\n");
  } catch (error) {
    return [...traces, error instanceof Error ? error.message : String(error)].join("\n");
  }
}

export function evaluationEdit(document: TextDocument, path: string, unsaved: Overlay, line: number): lsp.TextEdit {
  const lines = linesOf(document);
  const [, indentation, expression] = prompt.exec(lines[line]) ?? [];
  if (!expression) throw new lsp.ResponseError(lsp.LSPErrorCodes.ContentModified, "The comment has moved.");
  let last = line;
  while (lines[last + 1]?.trimStart().startsWith(answerMark)) last++;
  const text = withEntryPlaces(answer(path, unsaved, expression)).replace(/^/gm, indentation + answerMark);
  return lsp.TextEdit.replace(lsp.Range.create(line, lines[line].length, last, lines[last].length), `\n${text}`);
}
