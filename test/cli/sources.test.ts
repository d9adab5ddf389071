import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { file, folder, kenaz } from "./kenaz.ts";

test("imports and defs follow imports, and need no types", () => {
  file("sub/a.fut", 'import "../b"\nmodule m (P: {}) = { type t = i32\n  local def x : bool = 1 }');
  file("b.fut", "def (+++) a b = a");
  file("top.fut", 'import "sub/a"\nimport "b"\nimport "/prelude/math"\ndef main = 1');
  assert.equal(kenaz(["imports", "top.fut"]).stdout, "b.fut\nsub/a.fut\ntop.fut\n");
  assert.deepEqual(kenaz(["defs", "top.fut"]).stdout.trim().split("\n"), [
    "value +++ b.fut:1:1-18",
    "type t sub/a.fut:2:22-34",
    "value x sub/a.fut:3:9-25",
    "value main top.fut:4:1-13",
  ]);
  assert.equal(kenaz(["defs", file("old.fut", "-- a\r\rdef x = 1\r")]).stdout, "value x old.fut:3:1-10\n");
  assert.equal(kenaz(["check-syntax", "sub/a.fut"]).status, 0);
  assert.equal(kenaz(["check-syntax", file("bad.fut", "def x = (1")]).status, 2);
  assert.match(kenaz(["imports", file("circle.fut", 'import "circle"')]).stderr, /in a circle/);
});

test("query describes the name at a place", () => {
  file("asked.fut", "def double (x: i32) = 2 * x\ndef main = double 1");
  const facts = [
    "Name: double",
    "Position: asked.fut:2:12-18",
    "Declaration: def double (x: i32) : i32",
    "Definition: asked.fut:1:5-11",
  ];
  assert.deepEqual(kenaz(["query", "asked.fut", "2", "13"]).stdout.trim().split("\n"), facts);
  assert.equal(kenaz(["query", "asked.fut", "9", "1"]).status, 1);
});

test("a hash changes with the program and its imports, and not with layout", () => {
  const hash = (text, imported = "def k = 1") => {
    file("part.fut", imported);
    return kenaz(["hash", file("hashed.fut", `import "part"\n${text}`)]).stdout;
  };
  const plain = hash("def f a = a[0]");
  assert.match(plain, /^[\da-f]{32}\n$/);
  assert.equal(hash("-- note\r\ndef  f a =\r\n\ta[ 0 ]\r\n"), plain);
  const others = [hash("def f a = a [0]"), hash("def f a = a[0.0]"), hash("def f a = a[0]", "def k = 2")];
  assert.equal(new Set([plain, ...others, hash("def f a = a[-0.0]")]).size, 5);
});

test("doc writes linked pages, in which comments stay text", () => {
  file("outside.fut", "type far = i32");
  file("library/tests.fut", "-- | ignore\ndef t = 1");
  file(
    "library/deep/stack.fut",
    `-- | Stacks of *anything*.

import "../../outside"
-- | Any stack.
module type stack = {
  type t
  -- | Is like \`map\`@term, and gives a \`t\`@type. <script>alert(1)</script> [x](javascript:alert(1))
  val push : far -> t -> t
}
module plain : stack = { type t = i32
  def push a b : t = a + b
  def hidden = 1 }
-- | Calls \`plain.push\`@term, of \`stack\`@mtype, not \`absent\`@term.
def twice x = plain.push x >-> plain.push x
def half x = x / 2f32
local def secret = 1`,
  );
  const { status, stderr } = kenaz(["doc", "library", "-o", "site"]);
  assert.equal(status, 0);
  assert.equal(stderr, "warning: library/deep/stack.fut: `absent`@term links to nothing that is documented.\n");
  const read = (name) => readFileSync(join(folder, "site", name), "utf8");
  const page = read("doc/deep/stack.html");
  assert.match(page.replace(/<.*?>/g, ""), /def half \(x: f32\) : f32/);
  assert.match(page, /href="stack\.html#term%3Astack\.push"><code>plain\.push</);
  assert.match(page, /href="\.\.\/\.\.\/prelude\/soacs\.html#term%3Amap"/);
  assert.match(page, /href="\.\.\/~up\/outside\.html#type%3Afar"/);
  assert.doesNotMatch(page, /<script|href="javascript|hidden|secret/);
  assert.match(read("index.html"), /Stacks of <em>anything<\/em>/);
  assert.ok(!existsSync(join(folder, "site/doc/tests.html")));
  for (const name of readdirSync(join(folder, "site"), { recursive: true }).filter((name) => name.endsWith(".html"))) {
    for (const [, path, anchor] of read(name).matchAll(/href="([^":#]+)(?:#([^"]+))?"/g)) {
      const target = read(join(dirname(name), decodeURIComponent(path)));
      assert.ok(
        !anchor ||
          target
            .replaceAll("&lt;", "<")
            .replaceAll("&gt;", ">")
            .replaceAll("&amp;", "&")
            .includes(` id="${decodeURIComponent(anchor)}"`),
        `${name}: ${anchor}`,
      );
    }
  }
  assert.equal(kenaz(["doc", file("wrong/a.fut", "def x : bool = 1"), "-o", "never"]).status, 2);
  assert.ok(!existsSync(join(folder, "never")));
  assert.match(kenaz(["doc", "outside.fut", "-o", "/proc/absent"]).stderr, /Cannot make the folder \/proc\/absent/);
});
