/** Code and documentation as elements. They are built from text nodes, so nothing in a comment becomes markup. */
import type { SyntaxNode } from "@lezer/common";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import { parser as markdown } from "@lezer/markdown";
import { futhark } from "./futhark-language.ts";

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function highlighted(code: string): (Node | string)[] {
  const parts: (Node | string)[] = [];
  const put = (text: string, classes: string) => parts.push(classes ? element("span", classes, text) : text);
  highlightCode(code, futhark.parser.parse(code), classHighlighter, put, () => parts.push("\n"));
  return parts;
}

const tags: Readonly<Record<string, keyof HTMLElementTagNameMap | undefined>> = {
  Paragraph: "p",
  Emphasis: "em",
  StrongEmphasis: "strong",
  InlineCode: "code",
  FencedCode: "pre",
  CodeBlock: "pre",
  BulletList: "ul",
  OrderedList: "ol",
  ListItem: "li",
};

export function documentation(text: string): HTMLElement {
  function render(node: SyntaxNode): (Node | string)[] {
    if (node.name.endsWith("Mark") || node.name === "CodeInfo") return [];
    const parts: (Node | string)[] = [];
    let from = node.from;
    for (let child = node.firstChild; child; child = child.nextSibling) {
      parts.push(text.slice(from, child.from), ...render(child));
      from = child.to;
    }
    parts.push(text.slice(from, node.to));
    const tag = tags[node.name];
    return tag ? [element(tag, "", ...parts)] : parts;
  }
  return element("div", "cm-documentation", ...render(markdown.parse(text).topNode));
}
