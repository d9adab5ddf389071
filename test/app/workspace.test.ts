import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { Workspace } from "../../electron/workspace.ts";

function setUp(t: TestContext, content: string) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const folder = fs.mkdtempSync(join(tmpdir(), "kenaz-workspace-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const [path, session] = [join(folder, "a.fut"), join(folder, "session.json")];
  fs.writeFileSync(path, content);
  return { folder, path, session, workspace: new Workspace(session) };
}

for (const [name, before, after] of [
  ["line feeds", "a\nb\n", "a\nb\nc\n"],
  ["Windows line endings", "a\r\nb\r\n", "a\r\nb\r\nc\r\n"],
  ["a byte order mark", "\uFEFFa\r\nb\r\n", "\uFEFFa\r\nb\r\nc\r\n"],
  ["the first of mixed line endings", "a\r\nb\n", "a\r\nb\r\nc\r\n"],
]) {
  test(`saving keeps ${name}`, (t) => {
    const { path, workspace } = setUp(t, before);
    assert.equal(workspace.open(path).text, "a\nb\n");
    workspace.save(path);
    assert.equal(fs.readFileSync(path, "utf8"), before);
    workspace.edit(path, "a\nb\nc\n");
    workspace.save(path);
    assert.equal(fs.readFileSync(path, "utf8"), after);
  });
}

test("saving keeps a file's mode, and writes through a symbolic link", (t) => {
  const { folder, path, workspace } = setUp(t, "old");
  const link = join(folder, "link.fut");
  fs.chmodSync(path, 0o640);
  fs.symlinkSync(path, link);
  workspace.open(link);
  workspace.edit(link, "new");
  workspace.save(link);
  assert.equal(fs.readFileSync(path, "utf8"), "new");
  assert.ok(fs.lstatSync(link).isSymbolicLink());
  assert.equal(fs.statSync(path).mode & 0o777, 0o640);
});

test("a save that fails says so and leaves the text unsaved", (t) => {
  const { path, workspace } = setUp(t, "old");
  workspace.open(path);
  workspace.edit(path, "new");
  assert.throws(() => workspace.save(path, join(path, "b.fut")), /Cannot save b\.fut/);
  assert.deepEqual(workspace.files, [{ path, text: "new", saved: "old" }]);
});

test("restored text still knows that the file changed under it", (t) => {
  const { path, session, workspace } = setUp(t, "old");
  workspace.open(path);
  workspace.edit(path, "mine");
  workspace.backUp();
  fs.writeFileSync(path, "theirs");
  const restored = new Workspace(session);
  assert.deepEqual(restored.diskChanges(), [{ path, text: "theirs" }]);
  restored.acknowledge(path, "an earlier text of theirs");
  assert.equal(restored.texts[path], "mine");
  assert.ok(restored.isChangedOnDisk(path));
});

test("a damaged session is set aside, not overwritten", (t) => {
  const { folder, session } = setUp(t, "");
  fs.writeFileSync(session, '{"files": [{"unsaved": "precious');
  new Workspace(session).backUp();
  const aside = fs.readdirSync(folder).find((name) => name.includes("damaged"));
  assert.match(fs.readFileSync(join(folder, aside), "utf8"), /precious/);
});
