import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { quote } from "shlex";
import { commitOf } from "../../profiles/history/commit.ts";
import { distrust, isTrusted, requireTrust, trust, trustedFolders } from "../../profiles/trust.ts";
import { temporaryFolder } from "./samples.ts";

const scratch = temporaryFolder();
process.env.XDG_CONFIG_HOME = join(scratch, "config");

function folder(name) {
  mkdirSync(join(scratch, name), { recursive: true });
  return join(scratch, name);
}

test("trust is given to one real folder, until it is taken back", () => {
  const [project, link] = [folder("project"), join(scratch, "link")];
  symlinkSync(project, link);
  assert.throws(() => requireTrust(link, "make"), { question: { folder: project, what: "make" } });
  trust(link);
  requireTrust(project, "make");
  assert.deepEqual(trustedFolders(), [project]);
  assert.deepEqual([folder("project/inner"), folder("project2"), scratch].filter(isTrusted), []);

  rmSync(link);
  symlinkSync(folder("other"), link);
  assert.equal(isTrusted(link), false);
  distrust(project);
  assert.deepEqual(trustedFolders(), []);
  assert.throws(() => trust(join(scratch, "absent")), /There is no folder/);
});

test("finding a program's commit runs no command from the repository's settings", async () => {
  const [cwd, mark] = [folder("repository"), join(scratch, "ran")];
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  writeFileSync(join(cwd, "a.fut"), "def main = 1\n");
  git("init");
  git("add", ".");
  git("-c", "user.name=a", "-c", "user.email=a@localhost", "commit", "-m", "First");
  rmSync(join(cwd, ".git/objects", git("rev-parse", "HEAD:a.fut").replace(/^../, "$&/")));
  git("config", "remote.origin.url", cwd);
  git("config", "remote.origin.promisor", "true");
  git("config", "remote.origin.uploadpack", `touch ${quote(mark)}; false`);
  assert.match(await commitOf([{ path: join(cwd, "a.fut"), text: "def main = 1\n" }]), /^\w{40}\+$/);
  assert.equal(existsSync(mark), false);
});
