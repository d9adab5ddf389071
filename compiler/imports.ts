/** Where an `import` leads. */
import { posix } from "node:path";

export const importedPath = (importer: string, name: string): string =>
  posix.join(posix.isAbsolute(name) ? "" : posix.dirname(importer), `${name}.fut`);
