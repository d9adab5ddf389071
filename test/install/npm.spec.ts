import { globSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { electronExecutable } from "../../scripts/set-up/electron.ts";
import { root } from "../../scripts/set-up/tools.ts";
import { expect, test } from "./user.ts";
import { withWindow } from "./window.ts";

test("the tarball of npm pack, installed globally", async ({ user }) => {
  user.npm(["pack", "--pack-destination", user.home], root);
  user.npm([
    "install",
    "--global",
    "--prefix",
    user.home,
    ...globSync("*.tgz", { cwd: user.home }).map((name) => `./${name}`),
  ]);
  const [kenaz, dist] = [join(user.home, "bin/kenaz"), join(user.home, "lib/node_modules/kenaz/dist")];
  expect(readFileSync(kenaz, "utf8")).not.toContain(root);
  expect(readFileSync(join(dist, "cli/code/main.licences.txt"), "utf8")).toContain("# commander");
  user.expectProfile(kenaz, dist, "opencl");
  expect(globSync(".cache/kenaz/starts/*/*.blob", { cwd: user.home })).toHaveLength(1);

  const env = { ...user.env, ELECTRON_OVERRIDE_DIST_PATH: dirname(electronExecutable()) };
  await withWindow(kenaz, [], env, (page) =>
    expect(page.getByRole("textbox", { name: /^Source of.*kmeans/ })).toBeVisible(),
  );
});

test("an install from a git URL", async ({ user }) => {
  const [repository, project] = ["repository", "project"].map((name) => join(user.home, name));
  const settings = [
    "-c",
    "user.name=a",
    "-c",
    "user.email=a@localhost",
    `--git-dir=${repository}`,
    `--work-tree=${root}`,
  ];
  const git = (...args) => user.run("git", [...settings, ...args], { cwd: root });
  user.run("git", ["init", "--bare", repository]);
  git("add", ".");
  // With their stamps, what the C++ compiler made need not be made again. The bundles are.
  git("add", "--force", "native/build", "compiler/prebuilt", ".stamps");
  git("commit", "-m", "First");

  mkdirSync(project);
  user.npm(["install", "--prefix", project, `git+${pathToFileURL(repository)}`]);
  user.expectProfile(join(project, "node_modules/.bin/kenaz"), join(project, "node_modules/kenaz/dist"), "multicore");
});
