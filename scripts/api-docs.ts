/** Writes browsable pages from the doc comments, for the given folders or for all. */
import { join } from "node:path";
import { Application, Comment, Converter, ReflectionKind, type Context, type Reflection } from "typedoc";
import ts from "typescript";
import { root, SetUpError } from "./set-up/tools.ts";

const allFolders = ["compiler", "native", "amp", "profiles", "cli", "electron", "scripts"];

/** Every file opens by saying what it is for, but TypeDoc takes that comment only if it has a tag. */
function describeFile(context: Context, reflection: Reflection): void {
  const file = context.getSymbolFromReflection(reflection)?.declarations?.find(ts.isSourceFile);
  const header = reflection.kindOf(ReflectionKind.Module) && /^\/\*\*(.*?)\*\//s.exec(file?.text ?? "")?.[1];
  if (header) reflection.comment = new Comment([{ kind: "text", text: header.replace(/^ \* ?/gm, "").trim() }]);
}

export async function writeApiDocs(folders: readonly string[]): Promise<void> {
  const typedoc = await Application.bootstrap({
    name: "Kenaz",
    tsconfig: join(root, "tsconfig.json"),
    entryPoints: (folders.length > 0 ? folders : allFolders).map((folder) => join(root, folder)),
    entryPointStrategy: "expand",
    displayBasePath: root,
    readme: "none",
    skipErrorChecking: true,
    disableGit: true,
    disableSources: true,
    validation: { notExported: false },
  });
  typedoc.converter.on(Converter.EVENT_CREATE_DECLARATION, describeFile);
  const project = await typedoc.convert();
  if (!project) throw new SetUpError("The pages could not be made.");
  await typedoc.generateDocs(project, join(root, "api-docs"));
  console.error("Open api-docs/index.html");
}
