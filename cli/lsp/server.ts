/** `kenaz lsp`: the language service, for other editors. */
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import * as lsp from "vscode-languageserver/node";
import { isWithin, listProject, projectRootOf } from "../../compiler/driver/project-files.ts";
import { readSource } from "../../compiler/driver/sources.ts";
import { Project } from "../../compiler/service/project.ts";
import type { Refusal } from "../../compiler/service/rename.ts";
import { checkInBackground, questions } from "../../compiler/service/service.ts";
import { isError, type Diagnostic } from "../../compiler/syntax/diagnostics.ts";
import { evaluationCommand, evaluationEdit, evaluationLenses } from "./evaluation.ts";
import * as protocol from "./protocol.ts";

const capabilities: lsp.ServerCapabilities = {
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  completionProvider: { triggerCharacters: [".", '"', "#"] },
  signatureHelpProvider: { triggerCharacters: [" "] },
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  foldingRangeProvider: true,
  documentFormattingProvider: true,
  inlayHintProvider: true,
  codeActionProvider: true,
  codeLensProvider: {},
  executeCommandProvider: { commands: [evaluationCommand] },
};

/** Lets the requests that come with a keystroke go first. */
const checkDelayMs = 10;

/** A buffer that has no file yet is taken to be in the current folder. */
const pathOf = (uri: string) => (uri.startsWith("file:") ? fileURLToPath(uri) : resolve(encodeURIComponent(uri)));

function unlessRefused<Answer extends object>(answer: Answer | Refusal): Answer {
  if ("refusal" in answer) throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, answer.refusal);
  return answer;
}

/** An error in an imported file, open or not, is why the names from it go unchecked. */
function diagnosticsIn(path: string, all: readonly Diagnostic[]): lsp.Diagnostic[] {
  const own = all.filter(({ range }) => range.file === path).map(protocol.diagnosticOf);
  const foreign = all.find((found) => found.range.file !== path && isError(found));
  if (!foreign) return own;
  const relatedInformation = [{ location: protocol.locationOf(foreign.range), message: foreign.message }];
  const message = `the imported ${foreign.range.file} has an error on line ${foreign.range.line}: ${foreign.message}`;
  return [
    { ...protocol.diagnosticOf(foreign), range: lsp.Range.create(0, 0, 0, 0), message, relatedInformation },
    ...own,
  ];
}

export function serve(): void {
  const connection = lsp.createConnection(process.stdin, process.stdout);
  const documents = new lsp.TextDocuments(TextDocument);
  let roots: readonly string[] = [];
  const project = new Project({
    read: (path) =>
      documents
        .all()
        .find(({ uri }) => pathOf(uri) === path)
        ?.getText() ?? readSource(path),
    filesAround: (path) => listProject(roots.find((root) => isWithin(root, path)) ?? projectRootOf(path)).files,
  });

  const documentAt = (uri: string) =>
    documents.get(uri) ?? TextDocument.create(uri, "futhark", 0, project.text(pathOf(uri)));
  const file = ({ textDocument }: { textDocument: lsp.TextDocumentIdentifier }) =>
    [project, pathOf(textDocument.uri)] as const;
  const place = (request: lsp.TextDocumentPositionParams) =>
    [...file(request), documentAt(request.textDocument.uri).offsetAt(request.position)] as const;

  connection.onInitialize(({ workspaceFolders, rootUri }) => {
    roots = (workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : [])).map(pathOf);
    return { capabilities, serverInfo: { name: "kenaz" } };
  });

  let changes = 0;
  /** The document that changed goes first. */
  async function checkAll(changed?: TextDocument): Promise<void> {
    const change = ++changes;
    await setTimeout(checkDelayMs);
    for (const { uri, version } of new Set([...(changed ? [changed] : []), ...documents.all()])) {
      const program = await checkInBackground(project, pathOf(uri), () => change !== changes).catch((error) =>
        connection.console.error(`Cannot check ${uri}: ${String(error)}`),
      );
      if (program)
        await connection.sendDiagnostics({
          uri,
          version,
          diagnostics: diagnosticsIn(pathOf(uri), program.diagnostics),
        });
    }
  }
  documents.onDidChangeContent(({ document }) => void checkAll(document));
  documents.onDidSave(() => void checkAll());
  connection.onDidChangeWatchedFiles(() => void checkAll());
  documents.onDidClose(({ document: { uri } }) => {
    void connection.sendDiagnostics({ uri, diagnostics: [] });
    void checkAll();
  });

  connection.onHover((request) => {
    const found = questions.hover(...place(request));
    return found && protocol.hoverOf(found);
  });
  connection.onCompletion((request) => {
    const { from, candidates } = questions.complete(...place(request));
    const start = documentAt(request.textDocument.uri).positionAt(from);
    return protocol.completionsOf(candidates, { start, end: request.position });
  });
  connection.onSignatureHelp((request) => {
    const found = questions.signatureHelp(...place(request));
    return found && protocol.signatureOf(found);
  });
  connection.onDefinition((request) => {
    const found = questions.definition(...place(request));
    return found && protocol.locationOf(found);
  });
  connection.onReferences((request) =>
    questions
      .references(...place(request))
      .filter(({ isDefinition }) => request.context.includeDeclaration || !isDefinition)
      .map(({ range }) => protocol.locationOf(range)),
  );
  connection.onDocumentHighlight((request) =>
    questions.highlights(...place(request)).map(({ range }) => ({ range: protocol.rangeOf(range) })),
  );
  connection.onPrepareRename((request) =>
    protocol.rangeOf(unlessRefused(questions.prepareRename(...place(request))).range),
  );
  connection.onRenameRequest((request) =>
    protocol.workspaceEditOf(unlessRefused(questions.rename(...place(request), request.newName)).edits),
  );
  connection.onCodeAction(({ textDocument, range }) =>
    questions.actions(...place({ textDocument, position: range.start })).map(({ title, edits }) => ({
      title,
      kind: lsp.CodeActionKind.QuickFix,
      edit: protocol.workspaceEditOf(edits),
    })),
  );
  connection.languages.inlayHint.on((request) => {
    const document = documentAt(request.textDocument.uri);
    return questions
      .hints(...file(request), document.offsetAt(request.range.start), document.offsetAt(request.range.end))
      .map(({ range, label }) => ({ position: protocol.rangeOf(range).end, label, kind: lsp.InlayHintKind.Type }));
  });
  connection.onDocumentSymbol((request) => questions.outline(...file(request)).map(protocol.symbolOf));
  connection.onFoldingRanges((request) =>
    questions.folds(...file(request)).map(({ line, endLine }) => ({ startLine: line - 1, endLine: endLine - 1 })),
  );
  connection.onDocumentFormatting((request) => {
    const { text } = unlessRefused(questions.formatted(...file(request)));
    const document = documentAt(request.textDocument.uri);
    const whole = { start: document.positionAt(0), end: document.positionAt(document.getText().length) };
    return text === document.getText() ? [] : [lsp.TextEdit.replace(whole, text)];
  });
  connection.onCodeLens(({ textDocument }) => evaluationLenses(documentAt(textDocument.uri)));
  connection.onExecuteCommand(async (request) => {
    const [uri, line] = request.arguments as [string, number];
    const unsaved = Object.fromEntries(documents.all().map((document) => [pathOf(document.uri), document.getText()]));
    const edit = evaluationEdit(documentAt(uri), pathOf(uri), unsaved, line);
    await connection.workspace.applyEdit({ changes: { [uri]: [edit] } });
  });

  documents.listen(connection);
  connection.listen();
}
