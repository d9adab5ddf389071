/** Highlighting for generated code. */
import { StreamLanguage } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { CodeDump } from "../../profiles/run.ts";

const cStatements = "if|else|for|while|do|switch|case|default|break|continue|return|goto|sizeof";
const cDeclarations = "typedef|struct|union|enum|static|inline|extern|const|volatile|restrict";
const cKeyword = new RegExp(`(?:${cStatements}|${cDeclarations}|__[a-z_]+|KZ_[A-Z_]+)\\b`);

const comments = [
  { regex: /\/\/.*/, token: "comment" },
  { regex: /\/\*/, token: "comment", next: "comment" },
];
const insideComment = [
  { regex: /.*?\*\//, token: "comment", next: "start" },
  { regex: /.+/, token: "comment" },
];
const literals = [
  { regex: /"(?:[^\\"]|\\.)*"/, token: "string" },
  { regex: /\d[\w.]*/, token: "number" },
];

/** C, OpenCL C and CUDA alike. */
const c = simpleMode({
  start: [
    ...comments,
    ...literals,
    { regex: /#\s*\w+/, token: "meta" },
    {
      regex: cKeyword,
      token: "keyword",
    },
    { regex: /(?:void|bool|char|short|int|long|unsigned|half|float|double|\w+_t|[iuf]\d+)\b/, token: "typeName" },
    { regex: /\w+/, token: null },
  ],
  comment: insideComment,
});

const ptx = simpleMode({
  start: [
    ...comments,
    ...literals,
    { regex: /\s*\.(?:loc|file)\b.*/, sol: true, token: "comment" },
    {
      regex: /(\s*)(@!?%\w+\s+)?([a-z]\w*)((?:\.[\w:]+)*)(?=[\s;])/,
      sol: true,
      token: ["", "typeName", "keyword", "meta"],
    },
    { regex: /%[\w.]+/, token: "typeName" },
    { regex: /\$[\w$]+/, token: "string" },
    { regex: /\.\w+/, token: "meta" },
    { regex: /\w+/, token: null },
  ],
  comment: insideComment,
});

/** An offset, bytes, and the bytes as text. */
const hex = simpleMode({
  start: [{ regex: /([\da-f]+:? +)((?:[\da-f]{2,4} {1,2})+)(.*)/, sol: true, token: ["comment", "", "string"] }],
});

export const languages: Readonly<Record<CodeDump["language"], StreamLanguage<unknown>>> = {
  c: StreamLanguage.define(c),
  ptx: StreamLanguage.define(ptx),
  hex: StreamLanguage.define(hex),
};
