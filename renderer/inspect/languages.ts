/** Highlighting for generated code. */
import { StreamLanguage } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { Language } from "../../profiles/code/listing.ts";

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

/** SASS, AMD's ISA and x86-64 alike. */
const assembly = simpleMode({
  start: [
    { regex: /(?:\/\/|[;#] ).*/, token: "comment" },
    { regex: /\S.*:$/, sol: true, token: "string" },
    {
      regex: /(\s+(?:[\da-f]{4,} |[\da-f]+:\s)?\s*)(@!?\w+\s+)?([A-Za-z]\w*)((?:\.\w+)*)/,
      sol: true,
      token: ["comment", "typeName", "keyword", "meta"],
    },
    { regex: /%\w+|U?[RPB](?:\d+|Z|T)\b|[sva](?:\d+\b|\[[\d:]+\])|(?:vcc|exec)\w*/, token: "typeName" },
    { regex: /\.L\w+|<[^>]*>/, token: "string" },
    { regex: /\$?-?\d[\w.]*/, token: "number" },
    { regex: /\w+/, token: null },
  ],
});

const ir = simpleMode({
  start: [
    comments[0],
    ...literals,
    { regex: /(?:kernel|sweep|reduce|prefix|write)\b/, token: "variableName.definition" },
    {
      regex: /(?:def|yield|if|else|loop|for|while|into|by|from|with|assert|call|sequential|commutative|scratch)\b/,
      token: "keyword",
    },
    { regex: /(?:bool|[iuf]\d+)\b/, token: "typeName" },
    { regex: /\w+/, token: null },
  ],
});

/** LLVM's IR, and SPIR-V. */
const llvm = simpleMode({
  start: [
    { regex: /;.*/, token: "comment" },
    ...literals,
    { regex: /[%@!#][\w.]+/, token: "typeName" },
    { regex: /(?:Op\w+|define|declare|load|store|call|br|ret|phi)\b/, token: "keyword" },
    { regex: /\w+/, token: null },
  ],
});

/** An offset, bytes, and the bytes as text. */
const hex = simpleMode({
  start: [{ regex: /([\da-f]+:? +)((?:[\da-f]{2,4} {1,2})+)(.*)/, sol: true, token: ["comment", "", "string"] }],
});

export const languages: Readonly<Record<Language, StreamLanguage<unknown>>> = {
  c: StreamLanguage.define(c),
  ptx: StreamLanguage.define(ptx),
  assembly: StreamLanguage.define(assembly),
  ir: StreamLanguage.define(ir),
  llvm: StreamLanguage.define(llvm),
  hex: StreamLanguage.define(hex),
};
