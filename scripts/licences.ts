/** Bundling drops comments, so the licences of the packages in a bundle are written beside it. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";

export const licencesIn = (fileName: string): Plugin => ({
  name: "licences",
  generateBundle() {
    const folders = [...this.getModuleIds()].flatMap((id) => /^\/.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []);
    const texts = [...new Set(folders)].sort().flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => /^(licen[cs]e|notice)(\.|-|$)/i.test(name))
        .map((name) => `# ${folder.split("node_modules/").pop()}\n\n${readFileSync(join(folder, name), "utf8")}`),
    );
    if (texts.length > 0) this.emitFile({ type: "asset", fileName, source: texts.join("\n\n") });
  },
});
