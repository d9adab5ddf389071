/** The language service's answers in the protocol's terms. */
import { pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver/node";
import { pathOnDisk } from "../../compiler/driver/sources.ts";
import type { Candidate } from "../../compiler/service/completion.ts";
import { showHeading } from "../../compiler/service/describe.ts";
import type { Edit } from "../../compiler/service/edits.ts";
import type { Hover } from "../../compiler/service/hover.ts";
import type { OutlineItem } from "../../compiler/service/outline.ts";
import type { SignatureHelp } from "../../compiler/service/signature-help.ts";
import { isError, type Diagnostic } from "../../compiler/syntax/diagnostics.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";

const uriOf = (path: string): string => pathToFileURL(pathOnDisk(path)).href;

export const rangeOf = ({ line, column, endLine, endColumn }: SourceRange): lsp.Range =>
  lsp.Range.create(line - 1, column - 1, endLine - 1, endColumn - 1);

export const locationOf = (range: SourceRange): lsp.Location => ({ uri: uriOf(range.file), range: rangeOf(range) });

const markdown = (value: string): lsp.MarkupContent => ({ kind: lsp.MarkupKind.Markdown, value });

export function workspaceEditOf(edits: readonly Edit[]): lsp.WorkspaceEdit {
  const byFile = [...Map.groupBy(edits, ({ range }) => uriOf(range.file))];
  const changeOf = ({ range, text }: Edit) => lsp.TextEdit.replace(rangeOf(range), text);
  return { changes: Object.fromEntries(byFile.map(([uri, edits]) => [uri, edits.map(changeOf)])) };
}

export const diagnosticOf = (found: Diagnostic): lsp.Diagnostic => ({
  source: "kenaz",
  range: rangeOf(found.range),
  severity: isError(found) ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning,
  message: [found.message, ...found.notes].join("\n"),
  relatedInformation: found.labels
    .filter(({ message }) => message)
    .map(({ range, message }) => ({ location: locationOf(range), message })),
});

export function hoverOf({ range, declaration, instance, documentation }: Hover): lsp.Hover {
  const code = ["```futhark", declaration, ...(instance ? [`-- here: ${instance}`] : []), "```"].join("\n");
  return { range: rangeOf(range), contents: markdown(documentation ? `${code}\n\n${documentation}` : code) };
}

const completionKinds: Readonly<Record<Candidate["kind"], lsp.CompletionItemKind>> = {
  function: lsp.CompletionItemKind.Function,
  constant: lsp.CompletionItemKind.Constant,
  variable: lsp.CompletionItemKind.Variable,
  field: lsp.CompletionItemKind.Field,
  type: lsp.CompletionItemKind.Struct,
  module: lsp.CompletionItemKind.Module,
  signature: lsp.CompletionItemKind.Interface,
  keyword: lsp.CompletionItemKind.Keyword,
  constructor: lsp.CompletionItemKind.EnumMember,
  file: lsp.CompletionItemKind.File,
};

export const completionsOf = (candidates: readonly Candidate[], replaced: lsp.Range): lsp.CompletionItem[] =>
  candidates.map(({ name, kind, detail, documentation }, position) => ({
    label: name,
    kind: completionKinds[kind],
    detail,
    documentation: documentation && markdown(documentation),
    sortText: String(position).padStart(6, "0"),
    textEdit: lsp.TextEdit.replace(replaced, name),
  }));

export function signatureOf(help: SignatureHelp): lsp.SignatureHelp {
  let end = help.start.length;
  const parameters = help.parameters.map(({ length }): lsp.ParameterInformation => ({
    label: [end + 1, (end += 1 + length)],
  }));
  const documentation = help.documentation && markdown(help.documentation);
  const signatures = [{ label: showHeading(help), parameters, documentation }];
  return { signatures, activeSignature: 0, activeParameter: help.active };
}

const symbolKinds: Readonly<Record<OutlineItem["kind"], lsp.SymbolKind>> = {
  entry: lsp.SymbolKind.Function,
  function: lsp.SymbolKind.Function,
  constant: lsp.SymbolKind.Constant,
  variable: lsp.SymbolKind.Variable,
  field: lsp.SymbolKind.Field,
  type: lsp.SymbolKind.Struct,
  module: lsp.SymbolKind.Module,
  signature: lsp.SymbolKind.Interface,
};

export const symbolOf = ({ name, kind, range, nameRange, children }: OutlineItem): lsp.DocumentSymbol => ({
  name,
  kind: symbolKinds[kind],
  range: rangeOf(range),
  selectionRange: rangeOf(nameRange),
  children: children.map(symbolOf),
});
