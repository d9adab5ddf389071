import js from "@eslint/js";
import { defineConfig, includeIgnoreFile } from "eslint/config";
import svelte from "eslint-plugin-svelte";
import globals from "globals";
import typescript from "typescript-eslint";

/** Which other folders each may import. */
const layers = {
  compiler: [],
  native: [],
  amp: ["compiler"],
  profiles: ["compiler", "native", "amp"],
  electron: ["compiler", "native", "profiles"],
  cli: ["compiler", "native", "amp", "profiles"],
};
const folders = [...Object.keys(layers), "renderer", "scripts", "test"];

const importsFrom = (names) => `^(\\.\\./)+(${names.join("|")})/`;

const restrict = (files, patterns, ignores = []) => ({
  files,
  ignores,
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
});

function layerPattern(folder) {
  const forbidden = folders.filter((other) => other !== folder && !layers[folder].includes(other));
  const allowed = layers[folder].join(", ") || "no other folder";
  return { regex: importsFrom(forbidden), message: `${folder}/ may import ${allowed}.` };
}

export default defineConfig(
  includeIgnoreFile(`${import.meta.dirname}/.gitignore`),
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  svelte.configs.recommended,
  {
    languageOptions: {
      globals: globals.node,
      parserOptions: { projectService: true, extraFileExtensions: [".svelte"] },
    },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  { files: ["renderer/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.svelte", "**/*.svelte.ts"], languageOptions: { parserOptions: { parser: typescript.parser } } },
  // Tests have no types, and svelte-check knows those of components better.
  { files: ["test/**", "**/*.js", "**/*.svelte", "**/*.config.ts"], extends: [typescript.configs.disableTypeChecked] },

  Object.keys(layers).map((folder) => restrict([`${folder}/**`], [layerPattern(folder)])),
  restrict(
    ["compiler/**"],
    [
      layerPattern("compiler"),
      { regex: "^(node:)?(fs|child_process)(/|$)", message: "Only compiler/driver/ touches files and processes." },
    ],
    ["compiler/driver/**"],
  ),
  restrict(
    ["renderer/**"],
    [
      {
        regex:
          `^(node:|electron$)|^(\\.\\./)+(?!compiler/syntax/|profiles/(format|[a-z]+-text|compare/words)\\.ts)` +
          `(${folders.filter((name) => name !== "renderer").join("|")})/`,
        allowTypeImports: true,
        message:
          "renderer/ may import compiler/syntax/, profiles/{format,*-text,compare/words}.ts, and otherwise only types.",
      },
    ],
    ["renderer/*.config.*"],
  ),
);
