import assert from "node:assert/strict";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { manifestText, parseManifest } from "../../compiler/packages/manifest.ts";
import { localHost } from "../packages/local-host.ts";
import { command, environment, folder } from "./kenaz.ts";

const host = localHost(join(folder, "host"));
const [foo, bar, baz] = ["foo", "bar", "baz"].map((name) => `example.test/me/${name}`);
const commits = {
  bar1: host.release(bar, "1.0.0", { "bar.fut": "def bar = 100" }),
  bar2: host.release(bar, "1.2.0", { "bar.fut": "def bar = 120", "deep/er.fut": "" }),
  bar3: host.release(bar, "1.10.0", { "bar.fut": "def bar = 1100" }),
  baz: host.release(baz, undefined, { "baz.fut": "def baz = 7" }),
};
host.release(`${bar}@2`, "2.0.0", { "bar.fut": "def bar = 200" });
host.release(foo, "0.1.0", { "foo.fut": "def foo = 1" }, { requires: `${baz} 0.0.0-20240101000000+${commits.baz}` });
host.release(
  foo,
  "0.2.0",
  { "foo.fut": 'import "../bar/bar"\ndef foo = bar' },
  { requires: `${bar} 1.2.0 #${commits.bar2}` },
);

let projects = 0;
function project(files = {}) {
  const root = join(folder, `project${projects++}`);
  mkdirSync(root);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const run = (...args) =>
    spawnSync(command, args, { cwd: root, env: { ...environment, ...host.env }, encoding: "utf8" });
  const pkg = (...args) => {
    const { status, stdout, stderr } = run("pkg", ...args);
    assert.equal(status, 0, stderr);
    return stdout;
  };
  const refused = (pattern, ...args) => {
    const { status, stderr } = run("pkg", ...args);
    assert.match(stderr, pattern);
    assert.equal(status, 1);
  };
  const tree = () =>
    readdirSync(root, { recursive: true })
      .filter((name) => !lstatSync(join(root, name)).isDirectory())
      .sort();
  return { root, run, pkg, refused, tree, read: (name) => readFileSync(join(root, name), "utf8") };
}

test("add, sync, upgrade and remove keep the manifest and lib/ in step", () => {
  const { run, pkg, tree, read } = project({ "main.fut": `open import "lib/${foo}/foo"` });
  assert.match(run("check", "main.fut").stderr, /kenaz pkg sync/);
  pkg("add", bar, "1.0.0");
  assert.equal(read("futhark.pkg"), `require {\n  ${bar} 1.0.0 #${commits.bar1}\n}\n`);
  pkg("add", foo);
  pkg("sync");
  // foo asks for bar 1.2.0, which is taken over both 1.0.0 and the newest.
  assert.equal(run("eval", "-w", "-f", "main.fut", "foo").stdout, "120\n");
  assert.equal(pkg("upgrade"), `Upgraded ${bar} 1.0.0 => 1.10.0.\n`);
  pkg("remove", foo);
  pkg("add", `${bar}@2`);
  pkg("sync");
  assert.deepEqual(tree(), ["futhark.pkg", `lib/${bar}/bar.fut`, `lib/${bar}@2/bar.fut`, "main.fut"]);
  assert.equal(pkg("versions", bar), "1.0.0\n1.2.0\n1.10.0\n");
});

test("a package without releases is taken by its commit, and one that only an old version needs is left out", () => {
  const { pkg, read } = project();
  pkg("add", baz);
  assert.match(read("futhark.pkg"), new RegExp(`0\\.0\\.0-\\d{14}\\+${commits.baz} #`));
  assert.equal(pkg("upgrade"), "");
  host.release("example.test/me/new-foo", "1.0.0", { "a.fut": "" }, { requires: `${foo} 0.2.0` });
  const other = project({ "futhark.pkg": `require { ${foo} 0.1.0 example.test/me/new-foo 1.0.0 }` });
  assert.equal(other.pkg("check"), `${bar} 1.2.0\n${foo} 0.2.0\nexample.test/me/new-foo 1.0.0\n`);
});

test("sync keeps the project's own package where it is, and takes a moved one from its old folder", () => {
  host.release("example.test/new/home", "1.0.0", { "moved.fut": "" }, { as: "example.test/old/home" });
  const { root, pkg, refused, tree } = project();
  pkg("init", "example.test/me/mine");
  refused(/already/, "init", "example.test/me/other");
  refused(/\.fut files belong in/, "check");
  const own = join(root, "lib/example.test/me/mine");
  writeFileSync(join(own, "mine.fut"), "");
  const { ino } = statSync(own);
  pkg("add", "example.test/new/home");
  pkg("sync");
  assert.deepEqual(tree(), ["futhark.pkg", "lib/example.test/me/mine/mine.fut", "lib/example.test/new/home/moved.fut"]);
  assert.equal(statSync(own).ino, ino);
  mkdirSync(join(root, "lib~old"));
  refused(/lib~old is left from a sync/, "sync");
  assert.ok(existsSync(join(root, "lib~old")));
});

test("a sync touches nothing that is in order, and undoes any change", () => {
  const { root, pkg, read, tree } = project({ "futhark.pkg": `require { ${bar} 1.2.0 }` });
  const path = join(root, "lib", bar, "bar.fut");
  pkg("sync");
  const [{ ino, mtimeMs }, files] = [statSync(path), tree()];
  pkg("sync");
  assert.deepEqual([statSync(path).ino, statSync(path).mtimeMs], [ino, mtimeMs]);
  for (const change of [
    () => writeFileSync(path, "def bar = 121"),
    () => writeFileSync(`${path}~`, ""),
    () => rmSync(path),
  ]) {
    change();
    pkg("sync");
    assert.deepEqual([read(`lib/${bar}/bar.fut`), tree()], ["def bar = 120", files]);
  }
});

test("a link inside a package becomes a file", () => {
  host.release("example.test/me/linked", "1.0.0", { "a.fut": "def a = 1" }, { links: { "b.fut": "a.fut" } });
  const { root, pkg, read } = project({ "futhark.pkg": "require { example.test/me/linked 1.0.0 }" });
  pkg("sync");
  assert.equal(read("lib/example.test/me/linked/b.fut"), "def a = 1");
  assert.ok(lstatSync(join(root, "lib/example.test/me/linked/b.fut")).isFile());
});

test("a sync that is refused leaves everything as it was", () => {
  host.release("example.test/me/leaves", "1.0.0", { "a.fut": "" }, { links: { out: "../../../../../outside" } });
  host.release("example.test/me/odd", "1.0.0", { "a.fut": "" }, { requires: "example.test/../../up 1.0.0" });
  host.release(`${bar}/inner`, "1.0.0", { "a.fut": "" });
  for (const [requirement, pattern] of [
    [`${foo} 0.9.0`, /has no version 0\.9\.0/],
    [`${foo} 0.2.0 #${commits.bar1}`, /0\.2\.0 has changed/],
    ["example.test/me/absent 1.0.0", /Cannot fetch example\.test\/me\/absent/],
    ["example.test/me/leaves 1.0.0", /a link that leads to no file/],
    ["example.test/me/odd 1.0.0", /odd 1\.0\.0, futhark\.pkg:2: .* is not a package's path/],
    [`${bar}/inner 1.0.0`, /would lie within/],
  ]) {
    const { refused, tree } = project({ "futhark.pkg": `require { ${bar} 1.0.0 ${requirement} }`, "lib/kept.fut": "" });
    refused(pattern, "sync");
    assert.deepEqual(tree(), ["futhark.pkg", "lib/kept.fut"]);
  }
  const { refused, tree } = project({ "lib/kept.fut": "" });
  refused(/no futhark\.pkg/, "sync");
  refused(/belongs to the package example\.test\/me\/bar@2/, "add", bar, "2.0.0");
  refused(/has no protocol/, "add", `https://${bar}`);
  assert.deepEqual(tree(), ["lib/kept.fut"]);
});

test("fmt keeps every comment, of a file saved in any way", () => {
  const tidy = `-- a\npackage ${foo}\n\n-- b\nrequire {\n  -- c\n  ${bar} 1.0.0 #abcdef0\n  -- d\n  ${baz} 0.1.0\n  -- e\n}\n-- f\n`;
  const loose = `\uFEFF-- a\r\npackage  ${foo}\r\n-- b\r\nrequire{${bar}\t1.0.0#abcdef0\r\n${baz} 0.1.0 -- d\r\n-- e\r\n}\r\n-- f`;
  const { pkg, read } = project({ "futhark.pkg": loose.replace("require{", "require{\r\n-- c\r\n") });
  pkg("fmt");
  assert.equal(read("futhark.pkg"), tidy);
  assert.equal(manifestText(parseManifest(tidy)), tidy);
  assert.throws(() => parseManifest(`require {\n${bar} 1.0\n}`), /2: "1\.0" is not a version/);
});
